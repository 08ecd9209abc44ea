"""Suites: kernels that a manifest lists and NVRTC compiles."""
