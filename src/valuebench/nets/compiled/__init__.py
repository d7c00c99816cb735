"""The compiled code of sparse networks. Every file here shapes it, and so names its cache."""
