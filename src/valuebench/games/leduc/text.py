"""A seat's view of Leduc poker, in words."""

from typing import Any, Final

from valuebench.engine.layout import Records
from valuebench.games.leduc.rules import BETS_PER_ROUND

_RANKS: Final = ("jack", "queen", "king")
_BETS: Final = ("fold", "call", "raise")


def _card(one_hot: Any) -> str:
    return _RANKS[one_hot.argmax()] if one_hot.any() else "not dealt yet"


def render(view: Any, options: Records) -> list[str]:
    """Return lines that show one observation, and the legal actions with their numbers."""
    rounds = [[_BETS[bet - 1] for bet in bets if bet] for bets in view["history"].reshape(-1, BETS_PER_ROUND)]
    return [
        f"Your card: {_card(view['card'])}. Public card: {_card(view['public'])}.",
        f"Your stake: {view['stake']}. The opponent's: {view['opponent_stake']}.",
        *(f"Round {number}: {', '.join(bets)}" for number, bets in enumerate(rounds, 1) if bets),
        *(f"[{action}] {_BETS[action]}" for action in options["action"]),
    ]
