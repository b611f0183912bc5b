"""Times ctilec's kernels beside PyTorch, torch.compile, Triton and cuTile."""
