"""Replays recorded value tests on the simulator or a GPU, with the standard library alone."""
