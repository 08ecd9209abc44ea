"""Migrate C++ and CUDA source trees, and prove that the kernels did not change."""
