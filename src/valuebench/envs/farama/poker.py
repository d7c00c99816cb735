"""`redraw` and `resample` for PettingZoo's pokers, which RLCard deals from a deck shuffled at the reset."""

import random
from typing import Any


class Dealer:
    """Deals anew in one game of Leduc, limit or no-limit hold'em."""

    def __init__(self, env: Any) -> None:
        self._game = env.env.game

    def redraw(self, rng: random.Random) -> None:
        deck = self._game.dealer.deck
        deck.sort(key=str)  # So the new order owes nothing to the old.
        rng.shuffle(deck)

    def resample(self, seat: int, rng: random.Random) -> None:
        """Deal the others' hands anew. No action's legality depends on a card, so any deal is possible."""
        deck = self._game.dealer.deck
        others = [player for number, player in enumerate(self._game.players) if number != seat]
        for player in others:  # A hand of Leduc is a card, and not a list.
            deck += player.hand if isinstance(player.hand, list) else [player.hand]
        self.redraw(rng)
        for player in others:
            player.hand = [deck.pop() for _ in player.hand] if isinstance(player.hand, list) else deck.pop()
