"""Our state in the official engine's formats."""
