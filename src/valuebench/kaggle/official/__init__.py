"""The binding to Kaggle's official Pokémon TCG engine, which is a black box to us."""
