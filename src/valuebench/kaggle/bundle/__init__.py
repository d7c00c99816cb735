"""Packs one of our agents as a Kaggle submission, and plays it there with no compiler."""
