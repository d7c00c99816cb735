"""Compares a tracked state with an observation."""

from collections.abc import Sequence
from typing import Any

from valuebench.games.ptcg.belief.guessing import printed_ids
from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.rules.prompts import offers_cards
from valuebench.games.ptcg.rules.state import Once
from valuebench.games.ptcg.rules.terms import Area
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.formats.position import CardObjects, Position, listed
from valuebench.kaggle.formats.selection import Selection
from valuebench.kaggle.formats.stepper import Stepper
from valuebench.kaggle.tracking.logs import number_of

# Kaggle keeps the match's score there. The count of prompts would tell of choices that left no trace.
_UNCOMPARED = ("draw", "round", "turnActionCount", "players")


def show(stepper: Stepper) -> Json:
    """Return the `select` and `current` of the seat that is to act."""
    ids, position = printed_ids()[stepper.state["cards"]["id"]].tolist(), Position(stepper.state)
    position.read()
    objects, selection = CardObjects(ids), Selection(position, [pool()[id or 1] for id in ids])
    select = selection.in_observation(objects, *stepper.legal())
    return {"select": select, "current": position.current(objects, masked=True)}


def _reorder(state: Any, pile: Any, order: Sequence[int]) -> None:
    if sorted(order) != sorted(listed(pile)):
        return
    pile["cards"][: len(order)], options = order, state["prompt"]["options"]
    if offers_cards(int(state["prompt"]["context"])) and set(listed(options)) <= set(order):
        options["cards"][: options["count"]] = sorted(listed(options), key=order.index)


def _take_orders_from(observation: Json, state: Any) -> None:
    """Copy what no log gives: the order of a searched deck, and the places of face-up Prize cards."""
    current, deck = observation["current"], observation["select"]["deck"]
    if deck:
        _reorder(state, state["players"][current["yourIndex"]]["piles"][Area.DECK], [*map(number_of, deck)])
    for player, shown in zip(state["players"], current["players"], strict=True):
        if face_up := [number_of(card) for card in shown["prize"] if card]:
            face_down = iter([card for card in listed(player["piles"][Area.PRIZE]) if card not in face_up])
            order = [number_of(card) if card else next(face_down, 0) for card in shown["prize"]]
            _reorder(state, player["piles"][Area.PRIZE], order)


def _agree(ours: Json, theirs: Json, but: Sequence[str]) -> bool:
    return all(value == theirs.get(key) for key, value in ours.items() if key not in but)


def shows(stepper: Stepper, observation: Json) -> bool:
    """Adopt what only an observation tells, and return whether the state then matches it."""
    current = observation["current"]
    if stepper.state["prompt"]["context"] != observation["select"]["context"]:
        return False
    _take_orders_from(observation, stepper.state)
    stepper.state["prompts_this_turn"] = current["turnActionCount"]
    if stepper.state["mover"] != current["yourIndex"]:  # An Ability may attach with the same log.
        stepper.state["done"] = stepper.state["done"] & ~Once.ENERGY | Once.ENERGY * current["energyAttached"]
    ours = show(stepper)
    sides = zip(ours["current"]["players"], current["players"], strict=True)
    return (
        _agree(ours["select"], observation["select"], ())
        and _agree(ours["current"], current, _UNCOMPARED)
        and all(_agree(side, theirs, ("win",)) for side, theirs in sides)
    )
