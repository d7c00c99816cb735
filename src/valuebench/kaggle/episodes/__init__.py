"""Kaggle's Pokémon TCG episodes: reading them, following them on our engine, and reviewing them."""
