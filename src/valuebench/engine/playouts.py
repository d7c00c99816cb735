"""Games that are played to their ends in one go, on whichever device."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from valuebench.engine import lane
from valuebench.engine.batch import Batch, orders_for
from valuebench.engine.compiler import Engine
from valuebench.engine.cuda.engine import CudaEngine
from valuebench.engine.layout import Records, take
from valuebench.engine.policy import CompiledPolicy, Policy, play_lineup
from valuebench.engine.simulator import Ints


class Playouts(NamedTuple):
    origins: Records
    owners: Ints  # For each game, the index of the state that it is opened from.
    opening: int  # `lane.START`, `REDRAW` or `RESAMPLE`.
    chance_keys: Ints
    policy_keys: Ints


def play_out(
    engine: Engine, games: Playouts, lineup: Sequence[Policy], *, seat: int = 0, discount: float = 1.0
) -> Records:
    """Their lanes, at the end."""
    choosers = [policy.chooser for policy in lineup if isinstance(policy, CompiledPolicy)]
    if isinstance(engine, CudaEngine) and engine.tuning.form == "fused" and len(choosers) == len(lineup):
        lanes, orders = lane.new_lanes(games.policy_keys), orders_for(engine.game, choosers, seat, discount)
        engine.play_out(games.origins, games.owners, games.opening, games.chance_keys, lanes, orders)
        lane.raise_faults(lanes, np.arange(len(lanes)))
        return lanes
    states, keys = take(games.origins, games.owners), (games.chance_keys, games.policy_keys)
    if games.opening == lane.START:
        batch = replace(Batch.start_from(engine, states, *keys, seat=seat), discount=discount)
    else:
        resample = games.opening == lane.RESAMPLE
        batch = Batch.reopen(engine, states, *keys, seat=seat, resample=resample, discount=discount)
    play_lineup(batch, lineup)
    return batch.lanes
