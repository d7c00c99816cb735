"""Proximal policy optimization with a choice of critic, and the experiments on that choice."""
