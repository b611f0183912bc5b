"""The same workloads in other tools. Each function lists the candidates to search."""
