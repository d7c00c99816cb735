"""Proposes Metropolis steps between deals, for the oracle gain's lower bound. See `measure/history.py`."""

from typing import Final

from valuebench.engine.jit import compiled
from valuebench.engine.random import below, derive
from valuebench.games.ptcg.interpreter.tables import Tables
from valuebench.games.ptcg.rules.state import Player, Ptcg, bit_of, owner_of, place_in
from valuebench.games.ptcg.rules.terms import HIDDEN_PILES, NONE, Area

_ATTEMPTS: Final = 8
_HAND_WEIGHT: Final = 3  # A Prize card's is 1. The past constrains it less, so its swaps are accepted more.


@compiled
def _pick_hidden_card(present: Ptcg, key: int) -> int:
    """Pick a card of the opponent's hand or of either player's Prize cards."""
    own, theirs = present.players[present.seat].piles, present.players[1 - present.seat].piles
    in_hand, prized = _HAND_WEIGHT * theirs[Area.HAND].count, theirs[Area.PRIZE].count
    place = below(key, in_hand + prized + own[Area.PRIZE].count)
    if place < in_hand:
        return theirs[Area.HAND].cards[place // _HAND_WEIGHT]
    if place < in_hand + prized:
        return theirs[Area.PRIZE].cards[place - in_hand]
    return own[Area.PRIZE].cards[place - in_hand - prized] if own[Area.PRIZE].count else NONE


@compiled
def _pick_partner(player: Player, key: int) -> int:
    """Pick a card of the player's deck or Prize cards."""
    deck, prizes = player.piles[Area.DECK], player.piles[Area.PRIZE]
    place = below(key, deck.count + prizes.count)
    if place < deck.count:
        return deck.cards[place]
    return prizes.cards[place - deck.count] if prizes.count else NONE


@compiled
def _may_swap(present: Ptcg, card: int, other: int) -> bool:
    """Say whether swapping the cards changes the world, and nothing that the acting seat knows of it."""
    if other == NONE:
        return False
    first, second = present.cards[card], present.cards[other]
    belief, both = present.players[owner_of(card)].beliefs[present.seat], bit_of(card) | bit_of(other)
    may_swap = first.id != second.id and first.area != second.area and belief.placed & both == 0
    for area in range(HIDDEN_PILES):
        may_swap &= belief.may_be_in[area] & both in (0, both)
    return may_swap


@compiled
def perturb(origin: Ptcg, present: Ptcg, tables: Tables, key: int) -> None:
    """Swap, in the first shuffle, two cards that now lie in different hidden piles of one player.

    A later shuffle permutes places whatever they hold, so each card goes the way that the other went.
    """
    for attempt in range(_ATTEMPTS):
        card = _pick_hidden_card(present, derive(key, 2 * attempt))
        if card == NONE:
            return
        other = _pick_partner(present.players[owner_of(card)], derive(key, 2 * attempt + 1))
        if _may_swap(present, card, other):
            deck = origin.players[owner_of(card)].piles[Area.DECK]
            here, there = place_in(deck, card), place_in(deck, other)
            deck.cards[here], deck.cards[there] = other, card
            return
