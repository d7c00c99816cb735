"""Common random numbers for a search's worlds, so that two lines of play meet the same luck.

Shuffling one card more or fewer would change every later draw. So no deck is shuffled. Instead, the nth card
that a player draws in a turn is the one with the least hash of (turn, n, card): as fair, and it stays the
same card for as long as that is in the deck.
"""

from typing import Final

from valuebench.engine.jit import compiled
from valuebench.engine.random import derive
from valuebench.games.ptcg.rules.state import Ptcg, bit_of
from valuebench.games.ptcg.rules.terms import SEATS, Area

_ROLLS_A_TURN: Final = 1 << 16
_LAST_KEY: Final = (1 << 63) - 1


@compiled
def realign(state: Ptcg) -> None:
    """Reset the counters of chance as a turn starts, so that its luck does not depend on earlier draws."""
    state.rolls = state.turn * _ROLLS_A_TURN
    state.players[0].drawn = state.players[1].drawn = 0


@compiled
def stack_by_hash(state: Ptcg, seat: int, count: int, from_top: bool) -> None:
    """Draw the cards for one end of the deck. Those whose place is known stay put."""
    player = state.players[seat]
    deck, settled = player.piles[Area.DECK], player.beliefs[0].placed | player.beliefs[1].placed
    turn_key = derive(state.chance_key, -2 - SEATS * state.turn - seat)
    for depth in range(count):
        place = deck.count - 1 - depth if from_top else depth
        if settled & bit_of(deck.cards[place]):
            continue
        key, least, drawn = derive(turn_key, player.drawn), _LAST_KEY, place
        for other in range(deck.count):
            rank = _LAST_KEY if settled & bit_of(deck.cards[other]) else derive(key, deck.cards[other])
            least, drawn = (rank, other) if rank < least else (least, drawn)
        deck.cards[place], deck.cards[drawn] = deck.cards[drawn], deck.cards[place]
        settled |= bit_of(deck.cards[place])
        player.drawn += 1
