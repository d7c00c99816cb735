"""Environments, for training with code of one's own."""
