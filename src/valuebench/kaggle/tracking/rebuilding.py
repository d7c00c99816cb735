"""Rebuilds a state from one observation of the main prompt, when the log could not be followed.

It lacks what no field shows: lingering effects, last turn's events, and where cards seen before have gone.
"""

from collections.abc import Sequence
from typing import Any

from valuebench.engine.interpreted import as_python
from valuebench.games.ptcg.rules.board import attach, evolve, put_in_play
from valuebench.games.ptcg.rules.derived import refresh
from valuebench.games.ptcg.rules.prompts import open_prompt
from valuebench.games.ptcg.rules.state import STALE_BOARD, Mark, Opening, Phase, bit_of
from valuebench.games.ptcg.rules.terms import EVERYONE, Area, Context
from valuebench.games.ptcg.rules.zones import stow, take_out
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.formats.naming import AREAS, OptionType
from valuebench.kaggle.formats.position import AILMENT_NAMES, DONE_NAMES
from valuebench.kaggle.formats.stepper import Stepper
from valuebench.kaggle.tracking.logs import number_of


def _put_pokemon(state: Any, tables: Any, shown: Json, area: int) -> None:
    basic, *evolutions = map(number_of, [*shown["preEvolution"], shown])
    slot = put_in_play(state, tables, basic, area, EVERYONE)
    for card in evolutions:
        evolve(state, tables, card, slot)
    for card in (*shown["energyCards"], *shown["tools"]):
        attach(state, tables, number_of(card), slot)
    pokemon = state.slots[slot]
    pokemon.damage, pokemon.arrived = shown["maxHp"] - shown["hp"], state.turn - (not shown["appearThisTurn"])


def _lay_out(state: Any, tables: Any, seat: int, shown: Json) -> None:
    player = state.players[seat]
    for area, name in ((Area.ACTIVE, "active"), (Area.BENCH, "bench")):
        for pokemon in shown[name]:
            _put_pokemon(state, tables, pokemon, area)
    for area, cards, audience in ((Area.DISCARD, shown["discard"], EVERYONE), (Area.HAND, shown["hand"], 0)):
        for card in cards or ():
            stow(state, number_of(card), area, audience)
    for card in filter(None, shown["prize"]):
        stow(state, number_of(card), Area.PRIZE, EVERYONE)
        state.cards[number_of(card)].marks |= Mark.FACE_UP
    deck = player.piles[Area.DECK]
    for area, count in ((Area.HAND, shown["handCount"]), (Area.PRIZE, len(shown["prize"]))):
        while player.piles[area].count < count:
            stow(state, deck.cards[deck.count - 1], area, 0)
    player.ailments = sum(shown[name] << bit for bit, name in enumerate(AILMENT_NAMES))
    player.opening = Opening.READY


def _spend_abilities(state: Any, select: Json) -> None:
    """Mark the Abilities that are not on offer as used."""
    offered = {
        (each["area"], each["index"]) for each in select["option"] if each["type"] == OptionType.ABILITY
    }
    player = state.players[state.mover]
    state.stadium_used = (AREAS[Area.STADIUM], 0) not in offered
    for place in range(player.benched + 1):
        if (AREAS[Area.BENCH if place else Area.ACTIVE], max(0, place - 1)) not in offered:
            player.spent |= bit_of(state.slots[player.line[place]].card)


def rebuild(stepper: Stepper, ids: Sequence[int], observation: Json) -> None:
    current = observation["current"]
    stepper.start(ids, 0, 0)
    state, tables = as_python(stepper.states)[0], as_python(stepper.engine.tables)[0]
    state.turn, state.first, state.mover = current["turn"], current["firstPlayer"], current["yourIndex"]
    state.phase, state.done = Phase.MAIN, sum(bit for name, bit in DONE_NAMES.items() if current[name])
    for card in current["stadium"]:
        take_out(state, number_of(card), Area.STADIUM)
        state.stadium = number_of(card)
    for seat, shown in enumerate(current["players"]):
        _lay_out(state, tables, seat, shown)
    state.stale |= STALE_BOARD
    refresh(state, tables)
    _spend_abilities(state, observation["select"])
    open_prompt(state, state.mover, Context.MAIN, 1, 1)
