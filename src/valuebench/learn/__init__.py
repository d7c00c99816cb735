"""Datasets, training, self-play and the experiments on them."""
