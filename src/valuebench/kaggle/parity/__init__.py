"""Compares our Pokémon TCG engine with the official one, decision by decision."""
