"""The language's constructs, each with its source text and its meaning in NumPy."""
