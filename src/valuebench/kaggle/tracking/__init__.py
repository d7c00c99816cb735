"""Pieces our state together from what the official engine shows one player."""
