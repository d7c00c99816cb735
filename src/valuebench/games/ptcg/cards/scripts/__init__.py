"""Every card that has a script, by ID. A Pokémon with no text at all needs none."""

from valuebench.games.ptcg.cards.scripts import (
    colorless,
    darkness_and_metal,
    dragon,
    energy,
    fighting,
    fire_and_water,
    grass,
    items,
    lightning_and_psychic,
    stadiums,
    supporters,
    tools,
)

_POKEMON = (colorless, darkness_and_metal, dragon, fighting, fire_and_water, grass, lightning_and_psychic)
_OTHERS = (energy, items, stadiums, supporters, tools)

SCRIPTS = {script.id: script for module in (*_POKEMON, *_OTHERS) for script in module.CARDS}
