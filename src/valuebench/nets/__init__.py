"""Our networks, their inference and their files. Nothing here needs PyTorch."""
