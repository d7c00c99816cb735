"""Plays a plan's shards, and joins them into a replay table."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from valuebench.envs.lineup import Lineup
from valuebench.errors import GameError, ValuebenchError
from valuebench.measure.annotations import BlindCritic, Column
from valuebench.measure.export import write_table
from valuebench.measure.plan import Plan
from valuebench.measure.replay import make_shard
from valuebench.measure.table.origin import Origin
from valuebench.runs.executor import Executor
from valuebench.runs.folder import Shard

# Games that hit the cap are the long ones, so leaving many out would change the population.
MAX_CAPPED_SHARE = 0.01


def run_protocol(
    plan: Plan,
    executor: Executor,
    invocation: dict[str, Any] | None = None,
    group: Column | None = None,
    critic: BlindCritic | None = None,
) -> Path:
    """Play the plan's missing shards, write the replay table, and return its path."""
    folder = executor.folder
    executor.complete(plan.stage, f"Replaying {plan.games:,} games", plan.shards, partial(make_shard, plan))
    origin = replace(_origin_of(plan, folder.read_shards(plan.stage, plan.shards)), invocation=invocation)
    return write_table(folder, plan, origin, group, critic)


def _origin_of(plan: Plan, shards: Iterator[Shard]) -> Origin:
    """Total the shards for the table's metadata, and refuse a run with no replays or too many capped."""
    setup, game = plan.setup, plan.setup.traits
    decisions = replays = capped_games = capped_replays = 0
    truncated: list[tuple[int, int]] = []
    for shard in shards:
        if "truncated_games" in shard:
            truncated.append((int(shard["truncated_games"]), int(shard["truncated_replays"])))
        capped = shard["capped"]
        decisions += int(shard["game_decisions"] + shard["replay_decisions"])
        replays += len(capped)
        capped_games += int(shard["capped_games"])
        capped_replays += int(capped.sum())
    if capped_games > MAX_CAPPED_SHARE * plan.games or capped_replays > MAX_CAPPED_SHARE * replays:
        raise GameError(
            f"{capped_games:,} of {plan.games:,} games and {capped_replays:,} of {replays:,} replays had not "
            f"ended after {game.max_steps:,} actions. That is too many to leave out. Does the policy loop?"
        )
    if replays == 0:
        raise ValuebenchError(
            f"In {plan.games:,} games, seat {setup.seat} never reached the positions asked for "
            f"({setup.positions.description})."
        )
    return Origin(
        game=game.name,
        policy=setup.simulator.policy_name,
        opponent=policy.opponent.name if isinstance(policy := setup.simulator.policy, Lineup) else None,
        positions=setup.positions.description,
        seat=setup.seat,
        discount=setup.discount,
        seed=setup.seed,
        games=plan.games,
        decisions=decisions,
        capped_games=capped_games,
        capped_replays=capped_replays,
        perfect_information=game.perfect_information,
        decks=setup.simulator.env.decks,
        truncated_share=sum(games for games, _ in truncated) / plan.games if truncated else None,
        truncation=setup.truncation if truncated else None,
        hidden_clock=setup.simulator.env.hides_the_clock and any(map(any, truncated)),
        oracle_sees_all=setup.simulator.env.oracle_sees_all,
    )
