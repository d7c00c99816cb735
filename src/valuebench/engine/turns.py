"""When a lane acts and when it stops, which the engine's kernels and the networks' must agree on."""

from valuebench.engine.jit import inlined, wide
from valuebench.engine.lane import GIVEN, RUNNING, Lane, StepParams
from valuebench.engine.random import derive


@inlined
def is_due(lane: Lane, turn: int) -> bool:
    return lane.status == RUNNING and not (lane.last_turn != 0 and turn > lane.last_turn)


@inlined
def decision_key(lane: Lane, actor: int) -> int:
    return derive(derive(lane.policy_key, actor), wide(lane.picks[actor]))


@inlined
def goes_on(lane: Lane, params: StepParams, chooser: int) -> bool:
    """Say whether `params` call for another action, after one that `chooser` chose."""
    return lane.status == RUNNING and not (
        chooser == GIVEN or params.once or (params.pause and lane.at_prompt)
    )
