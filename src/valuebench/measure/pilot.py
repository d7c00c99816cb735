"""Sizes a run for a given precision, from a pilot that is then discarded.

Stopping at the first narrow interval would be cheaper, but such intervals cover too seldom.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from valuebench.errors import ValuebenchError
from valuebench.measure.plan import CHANCE_REPLAYS, Plan, ReplaySetup, player_replays_for
from valuebench.measure.replay import make_shard
from valuebench.runs.executor import Executor
from valuebench.stats.sizing import MIN_GAMES, Pilot, choose_size

PILOT_GAMES = 600
_RELEASED_PILOT_GAMES = 1000
_MOST_GAMES = 100_000
_SNAPSHOTS = 6
_REPLAYS = 24


def plan_for_precision(
    setup: ReplaySetup, half_width: float, player_replays: int | None, executor: Executor, is_released: bool
) -> Plan:
    """`is_released` resumes a run of release 0.1.0, which had a larger pilot, and deep replays."""
    first_games = _RELEASED_PILOT_GAMES if is_released else PILOT_GAMES
    pilot, game_cost, replay_cost = _run_pilot(setup, first_games, executor)
    held = np.bincount(pilot.game)

    def cost_per_game(snapshots: int, replays: int) -> float:
        """Count decisions, not seconds, so that a seed gives the same plan on every machine."""
        players = player_replays_for(replays, player_replays)
        taken = np.minimum(held, snapshots).sum() / pilot.games
        return float(game_cost + taken * (replays + players + CHANCE_REPLAYS) * replay_cost)

    size = choose_size(pilot, half_width, cost_per_game)
    players = player_replays_for(size.replays, player_replays)
    return Plan(setup, size.games, size.snapshots, size.replays, players, has_deep=is_released)


def _run_pilot(setup: ReplaySetup, first_games: int, executor: Executor) -> tuple[Pilot, float, float]:
    """Grow a pilot until enough games give snapshots. Return it, and the decisions per game and replay."""
    plan = Plan(setup, first_games, _SNAPSHOTS, _REPLAYS, 0, is_pilot=True, has_deep=False)
    while True:
        plan = replace(plan, games=plan.shards * plan.games_per_shard)  # Whole shards stay valid as it grows.
        executor.complete(plan.stage, "Pilot", plan.shards, partial(make_shard, plan))
        names = ("game", "weight", "return", "capped", "game_decisions", "replay_decisions")
        shards = executor.folder.read_shards(plan.stage, plan.shards)
        columns = zip(*([shard[name] for name in names] for shard in shards), strict=True)
        game, weight, returns, capped, in_games, in_replays = map(np.hstack, columns)
        whole = ~capped.reshape(-1, _REPLAYS).any(axis=1)
        reached = len(np.unique(game[whole]))
        if reached >= MIN_GAMES:
            break
        if plan.games >= _MOST_GAMES:
            raise ValuebenchError(
                f"Only {reached:,} of the pilot's {plan.games:,} games gave a snapshot at "
                f"{setup.positions.description}, too few to size a run. Give --games instead."
            )
        plan = replace(plan, games=min(2 * plan.games, _MOST_GAMES))
    if np.ptp(returns[~capped]) == 0:
        raise ValuebenchError(
            "The return was constant throughout the pilot, so there is no variance to explain."
        )
    pilot = Pilot(plan.games, game[whole], weight[whole], returns.reshape(-1, _REPLAYS)[whole])
    return pilot, in_games.sum() / plan.games, in_replays.sum() / len(returns)
