"""Dense networks, which read every number of a summary. They run in NumPy, and may be transformers."""
