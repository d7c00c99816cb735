"""The same kernels on an NVIDIA GPU. Importing this package does not yet import numba-cuda."""
