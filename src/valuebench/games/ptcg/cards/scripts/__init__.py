"""Every card that has a script, by ID. A Pokémon with no text at all needs none."""

from valuebench.games.ptcg.cards.scripts import energy, fossils, items, pokemon, stadiums, supporters, tools

SCRIPTS = {
    script.id: script
    for module in (pokemon, energy, fossils, items, stadiums, supporters, tools)
    for script in module.CARDS
}
