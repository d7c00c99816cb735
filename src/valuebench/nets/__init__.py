"""Our networks' layers and files, and inference with NumPy alone."""
