"""Cases that must each fail."""

from harness import Module, close, exact, refused

kernels = Module(
    """
kernel fill(f32 y[n] by [4], f32 value) { store(y, value); }
kernel first_only(f32 y[n] by [n]) { store(y[0], 0); }
""",
    configurations=["-O0"],
    layouts=["scattered"],
)
kernels.fill(exact([1, 1, 2]), 1)
kernels.fill(exact([0.0]), -0.0)
kernels.fill(close([1.001]), 1)
kernels.fill(close([1]), float("nan"))
kernels.first_only(exact([0, 0]))
kernels.fill(exact([1]), 1, error="some message")
kernels.fill(exact([1]), 1, prints="some text")
kernels.program("int main(void) { return 3; }")
refused("kernel k() grid(1) {}")
refused("kernel k() grid(1) { quoted; }", "grid(1)")
