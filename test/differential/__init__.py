"""Differential testing: random kernels, run by the compiler and by a model of the language.

model/ holds the language's constructs. Each carries its source text and its meaning in NumPy.
writers/ puts them together at random. calls.py turns a kernel into value tests, which the harness
builds and runs. `python -m differential --help` says how to use it.
"""
