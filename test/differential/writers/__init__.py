"""Writes random kernels, with a bias to what the optimiser looks for and just misses."""
