"""Trains our networks: one collector, trajectory format, trainer and checkpoint, and the methods on them."""
