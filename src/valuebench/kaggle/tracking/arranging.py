"""Moves hidden cards to where the log is about to find them.

The tracked state holds one of the many worlds that the player thinks possible. Any two cards whose places
the player does not know may trade them, and what the player knows stays as it is.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from valuebench.games.ptcg.rules.prompts import offers_cards
from valuebench.games.ptcg.rules.state import Mark
from valuebench.games.ptcg.rules.terms import CARDS, DECK_SIZE, HIDDEN_PILES, NONE, SEATS, Area, Event
from valuebench.kaggle.formats.position import listed
from valuebench.kaggle.tracking.logs import SOMEWHERE, LogEntry

_PILES = (Area.DECK, Area.HAND, Area.PRIZE, Area.LOOKING)


def _cards_in(bits: int, owner: int) -> set[int]:
    return {owner * DECK_SIZE + bit for bit in range(bits.bit_length()) if (bits >> bit) & 1}


class HiddenCards:
    """The cards that `viewer` cannot place, in a state. Trades take effect with `commit`."""

    def __init__(self, state: Any, viewer: int) -> None:
        self._state, players = state, state["players"]
        cards, counts = players["piles"]["cards"].tolist(), players["piles"]["count"].tolist()
        self._beliefs = players["beliefs"]["may_be_in"][:, viewer].tolist()
        placed = players["beliefs"]["placed"][:, viewer].tolist()
        fixed = _cards_in(placed[0], 0) | _cards_in(placed[1], 1)
        self.knows_top = [
            cards[owner][Area.DECK][counts[owner][Area.DECK] - 1] in fixed for owner in range(SEATS)
        ]
        fixed.update(np.flatnonzero(state["cards"]["marks"] & Mark.FACE_UP).tolist())
        seen = {(viewer, Area.HAND)} | {
            (owner, Area.LOOKING) for owner in range(SEATS) if state["looker"] == viewer
        }
        self.piles: dict[tuple[int, int], list[int]] = {
            (owner, area): []
            if (owner, area) in seen
            else [card for card in cards[owner][area][: counts[owner][area]] if card not in fixed]
            for owner in range(SEATS)
            for area in _PILES
        }
        self.areas = {card: area for (_, area), pile in self.piles.items() for card in pile}
        self._before = {key: pile.copy() for key, pile in self.piles.items()}

    def may_be_in(self, card: int, area: int) -> bool:
        owner, number = divmod(card, DECK_SIZE)
        return bool((self._beliefs[owner][area if area < HIDDEN_PILES else Area.DECK] >> number) & 1)

    def trade(self, card: int, other: int) -> None:
        one, two = (self.piles[each // DECK_SIZE, self.areas[each]] for each in (card, other))
        here, there = one.index(card), two.index(other)
        one[here], two[there] = other, card
        self.areas[card], self.areas[other] = self.areas[other], self.areas[card]

    def _effects_lists(self) -> list[Any]:
        prompt, effect = self._state["prompt"], self._state["effect"]
        options = [prompt["options"]] if offers_cards(int(prompt["context"])) else []
        return options + (list(effect["lists"]) if effect["pc"] or not self._state["turn"] else [])

    def gather(self, wishes: Mapping[int, int]) -> dict[int, int]:
        """Move each card to its wished area in turn, while there is room. Return the wishes denied."""
        # A card that is on offer or already chosen has passed its effect's filter, and stays.
        settled = {card for pile in self._effects_lists() for card in listed(pile) if card in wishes}
        denied = {}
        for card, area in wishes.items():
            if card in self.areas and card not in settled:
                left = self.areas[card]
                pile = [] if left == area else self.piles[card // DECK_SIZE, area]
                if spare := [each for each in pile if each not in settled]:
                    self.trade(
                        card, min(spare, key=lambda each: (each in wishes, not self.may_be_in(each, left)))
                    )
                elif left != area:
                    denied[card] = area
                    continue
                settled.add(card)
        return denied

    def commit(self) -> None:
        trades = [
            (old, new)
            for key, pile in self.piles.items()
            for old, new in zip(self._before[key], pile, strict=True)
            if old != new
        ]
        if not trades:
            return
        olds, news = map(list, zip(*trades, strict=True))
        renamed = np.array([*range(CARDS), NONE], np.int8)
        renamed[olds] = news
        state = self._state
        state["cards"]["area"][news] = state["cards"]["area"][olds]
        piles = state["players"]["piles"]
        piles["cards"] = renamed[piles["cards"]]
        for pile in self._effects_lists():
            pile["cards"][: pile["count"]] = renamed[pile["cards"][: pile["count"]]]
        for record, name in ((state["effect"], "each"), (state["prompt"], "context_card")):
            record[name] = renamed[record[name]]
        self._before = {key: pile.copy() for key, pile in self.piles.items()}


def wishes_of(coming: Iterable[LogEntry], somewhere: int) -> dict[int, int]:
    """Return the hidden pile that each card is in when the log next names it, the soonest first."""
    wishes: dict[int, int] = {}
    for each in coming:
        if each.mover != NONE and each.source != NONE:
            source = somewhere if each.source == SOMEWHERE else each.source
            wishes.setdefault(each.mover, source if source in _PILES else NONE)
    return {card: area for card, area in wishes.items() if area != NONE}


def name_the_draws(
    coming: Sequence[LogEntry],
    hidden: HiddenCards,
    wishes: Mapping[int, int],
    denied: Mapping[int, int],
    loose: Sequence[int],
) -> list[int]:
    """Return a card for each entry. An unseen draw gets a card that will be needed, or else a spare one.

    `loose` cards are in the deck, but may have been looked at first.
    """
    cards, waiting, spare = [each.card for each in coming], dict(denied), dict[int, list[int]]()
    waiting |= {card: Area.LOOKING for card in loose if hidden.areas.get(card) == Area.DECK}
    is_stacked = hidden.knows_top.copy()  # Then the cards on top are the ones to be drawn.
    for index, each in enumerate(coming):
        if each.kind == Event.SHUFFLE or (each.kind == Event.MOVE_CARD and each.second == Area.DECK):
            is_stacked[each.seat] = each.kind != Event.SHUFFLE
        elif each.card == NONE and each.source == Area.DECK and not is_stacked[each.seat]:
            if each.seat not in spare:
                spare[each.seat] = [card for card in hidden.piles[each.seat, Area.DECK] if card not in wishes]
            target = Area.HAND if each.kind == Event.DRAW else each.second
            needed = (
                card for card, area in waiting.items() if area == target and card // DECK_SIZE == each.seat
            )
            cards[index] = next(needed, NONE)
            if waiting.pop(cards[index], None) is None and spare[each.seat]:
                cards[index] = spare[each.seat].pop()
    return cards
