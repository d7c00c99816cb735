"""The functions of the game contract, for the Pokémon TCG."""

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.belief.hidden import redraw, resample
from valuebench.games.ptcg.belief.proposals import perturb
from valuebench.games.ptcg.features.options import describe, move_key
from valuebench.games.ptcg.features.summary import summarize
from valuebench.games.ptcg.features.view import observe
from valuebench.games.ptcg.heuristic.plain import plain, random
from valuebench.games.ptcg.heuristic.policy import expert, rate
from valuebench.games.ptcg.rules.flow import step
from valuebench.games.ptcg.rules.menu import legal
from valuebench.games.ptcg.rules.opening import start
from valuebench.games.ptcg.rules.state import Ptcg
from valuebench.games.ptcg.rules.terms import DRAWN_GAME, NONE, Context

__all__ = [
    "decision_kind",
    "describe",
    "expert",
    "legal",
    "move_key",
    "observe",
    "outcome",
    "perturb",
    "plain",
    "random",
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
def returns(state: Ptcg, seat: int) -> int:
    if state.result in (NONE, DRAWN_GAME):
        return 0
    return 1 if state.result == seat else -1


@compiled
def outcome(state: Ptcg, seat: int) -> int:
    return 1 + returns(state, seat)


@compiled
def turn(state: Ptcg) -> int:
    """Return the turn's number. The setup counts as part of turn 1."""
    return max(1, state.turn)


@compiled
def decision_kind(state: Ptcg) -> int:
    if state.turn == 0:
        return 2
    return 0 if state.prompt.context == Context.MAIN else 1
