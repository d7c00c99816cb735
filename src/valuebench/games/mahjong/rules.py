"""The functions of the game contract, for mahjong."""

from valuebench.engine.jit import compiled, wide
from valuebench.games.mahjong.expert import expert
from valuebench.games.mahjong.hidden import perturb, redraw, resample
from valuebench.games.mahjong.options import describe, rate
from valuebench.games.mahjong.play import legal, step
from valuebench.games.mahjong.state import OWN_TURN, SEATS, Mahjong
from valuebench.games.mahjong.summary import summarize
from valuebench.games.mahjong.view import observe
from valuebench.games.mahjong.wall import start

__all__ = [
    "decision_kind",
    "describe",
    "expert",
    "legal",
    "observe",
    "outcome",
    "perturb",
    "rate",
    "redraw",
    "resample",
    "returns",
    "start",
    "step",
    "summarize",
    "turn",
]


@compiled
def returns(state: Mahjong, seat: int) -> int:
    return wide(state.payoffs[seat])


@compiled
def outcome(state: Mahjong, seat: int) -> int:
    return 1 + max(-1, min(1, returns(state, seat)))


@compiled
def turn(state: Mahjong) -> int:
    """Return the turn's number. A turn is four discards, by whichever seats."""
    return 1 + wide(state.board.discards) // SEATS


@compiled
def decision_kind(state: Mahjong) -> int:
    return 0 if state.board.stage == OWN_TURN else 1
