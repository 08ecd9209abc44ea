"""Comparing the machine code of two trees. Importing this package loads neither CUDA nor NumPy."""
