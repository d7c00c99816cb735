"""Pokémon, by type, each file in the order of their IDs."""

from valuebench.games.ptcg.cards.scripts.pokemon import (
    colorless,
    darkness,
    dragon,
    fighting,
    fire,
    grass,
    lightning,
    metal,
    psychic,
    water,
)

_TYPES = (colorless, darkness, dragon, fighting, fire, grass, lightning, metal, psychic, water)
CARDS = tuple(script for module in _TYPES for script in module.CARDS)
