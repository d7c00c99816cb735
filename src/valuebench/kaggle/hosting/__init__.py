"""Runs other people's Kaggle agents as players in our matches."""
