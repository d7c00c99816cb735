"""Encodes what a player's own deck list tells: its archetype, and what each Pokémon may evolve into."""

from typing import Final

from valuebench.engine.jit import compiled, lowest_bit
from valuebench.games.ptcg.belief.knowledge import pile_bits
from valuebench.games.ptcg.encoding.records import MOST_LACKING, Position, pokemon_at
from valuebench.games.ptcg.interpreter.tables import FORMS, Tables, facts_of
from valuebench.games.ptcg.rules.energy import shortfall
from valuebench.games.ptcg.rules.state import Ptcg
from valuebench.games.ptcg.rules.terms import DECK_SIZE, NONE, SEATS, Area

_HP_A_STAGE: Final = 60  # So that a deck is named after its Stage 2, and not after a Basic ex beside it.


@compiled
def strongest_attack(tables: Tables, id: int) -> int:
    """Return which of the card's two attacks does more damage in a typical position."""
    return 1 if tables.profiles[id].powers[1] > tables.profiles[id].powers[0] else 0


@compiled
def lacks_as(tables: Tables, id: int, supply: int) -> int:
    """Return the Energy that a Pokémon would lack for its strongest attack, after evolving into that card."""
    attack = tables.facts[id].attacks[strongest_attack(tables, id)]
    return min(MOST_LACKING, shortfall(supply, tables.attacks[attack].cost, 0))


@compiled
def _last_stage(state: Ptcg, tables: Tables, evolutions: int, species: int) -> int:
    """Return the ID of the strongest of those cards that the species may evolve into, or 0."""
    best = 0
    while evolutions:
        facts = facts_of(state, tables, state.seat * DECK_SIZE + lowest_bit(evolutions))
        if species in (facts.parent, facts.grandparent):
            best = max(best, tables.profiles[facts.id].power * FORMS + facts.id)
        evolutions &= evolutions - 1
    return best % FORMS


@compiled
def _size(tables: Tables, id: int) -> int:
    """Return a number that ranks a deck's Pokémon, and whose remainder by FORMS is the ID."""
    facts = tables.facts[id]
    return (facts.hp + _HP_A_STAGE * facts.stage) * FORMS + id if facts.stage else 0


@compiled
def encode_list(state: Ptcg, tables: Tables, position: Position) -> None:
    """Ties go to the higher ID, so that the order of a list changes nothing."""
    leader, evolutions, player = 0, 0, state.players[state.seat]
    hand = pile_bits(state, state.seat, Area.HAND)
    for place in range(DECK_SIZE):
        facts = facts_of(state, tables, state.seat * DECK_SIZE + place)
        leader = max(leader, _size(tables, facts.id))
        evolutions |= (1 if facts.stage > 1 else 0) << place
    position.archetype = leader % FORMS
    for place in range(player.benched + 1):
        if player.line[place] != NONE:
            pokemon, token = state.slots[player.line[place]], pokemon_at(position, 0, place)
            species = tables.facts[token.card].species
            token.last_stage = _last_stage(state, tables, evolutions, species)
            if token.last_stage:
                token.last_stage_lacks = 1 + lacks_as(tables, token.last_stage, pokemon.supply)
                token.stage_in_hand = _last_stage(state, tables, evolutions & hand, species)


@compiled
def encode_matchup(tables: Tables, position: Position) -> None:
    """Name the opponent's deck by what the position shows of it, and tell every Pokémon both names."""
    leader = 0
    for place in range(position.their_benched + 1):
        leader = max(leader, _size(tables, pokemon_at(position, 1, place).card))
    for place in range(len(position.piles.their_discards)):
        leader = max(leader, _size(tables, position.piles.their_discards[place]))
    position.rival = leader % FORMS
    for side in range(SEATS):
        for place in range(1 + (position.their_benched if side else position.benched)):
            token = pokemon_at(position, side, place)
            if token.card:
                token.archetype, token.rival = position.archetype, position.rival
