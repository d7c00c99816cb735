"""Makes one shard: a range of games, their snapshots, and the replays of each."""

from collections.abc import Callable
from functools import partial
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.layout import take
from valuebench.engine.random import uniforms
from valuebench.engine.traits import Ints, States
from valuebench.envs.interface import Forks, Standing
from valuebench.errors import GameError, naming_games
from valuebench.measure.collect import SampledSnapshots, collect
from valuebench.measure.history import HistorySampler
from valuebench.measure.plan import DEEP_REPLAYS, TWIN_REPLAYS, Plan, Stream
from valuebench.measure.table.columns import CHANCE, ORACLE, PLAYER, TWIN
from valuebench.runs.folder import Shard

KINDS: Final = (ORACLE, PLAYER, CHANCE, TWIN)  # The order of a snapshot's replays in a shard.
_HOPELESS_COUNT = 10  # With more capped replays than this in a batch, and over a tenth, the run stops.

Arrays = dict[str, NDArray[Any]]
# It maps the snapshots' rows, and a key for each replay, to the states that the replays start from.
Worlds = Callable[[Ints, Ints], States]


def make_shard(plan: Plan, index: int) -> Shard:
    if index in (twins := plan.twin_shards):
        return _twin_shard(plan, np.array(plan.twin_games[index - twins.start]))
    first = (index - plan.main_shards.start) * plan.games_per_shard
    found = collect(plan, np.arange(first, min(first + plan.games_per_shard, plan.games)))
    # Counts are fixed before any return is seen.
    usual = np.array([plan.replays, plan.player_replays, plan.chance_replays, 0])
    many = np.maximum(usual, [DEEP_REPLAYS, DEEP_REPLAYS if plan.player_replays else 0, 0, 0])
    worlds: dict[int, Worlds] = {}
    if plan.setup.samples_posterior and plan.player_replays:
        worlds[PLAYER] = HistorySampler.of(plan, found).sample
    shard = _play(plan, found, np.where(_is_deep(plan, found)[:, None], many, usual), worlds)
    return shard if plan.is_pilot else shard | _observations(plan, found)


def _twin_shard(plan: Plan, games: Ints) -> Shard:
    """Collect some games' snapshots again, and replay a twin of each, for the gain's lower bound."""
    found = collect(plan, games)
    keys = plan.keys(Stream.PROPOSALS, found.game, found.snapshot, TWIN)
    twins = HistorySampler.of(plan, found).walk(keys, plan.setup.metropolis_steps)
    counts = np.tile([0, 0, 0, TWIN_REPLAYS], (len(twins), 1))
    shard = _play(plan, found, counts, {TWIN: lambda owner, _: take(twins, owner)})
    return shard | {"game_decisions": np.array(0), "capped_games": np.array(0)}


def expand_counts(counts: Ints) -> tuple[Ints, Ints, Ints]:
    """Expand counts of [snapshots, kinds] into each replay's snapshot, kind and number within both."""
    flat = counts.ravel()
    cell = np.repeat(np.arange(len(flat)), flat)
    owner, kind = np.divmod(cell, len(KINDS))
    return owner, kind, np.arange(len(cell)) - (flat.cumsum() - flat)[cell]


def _is_deep(plan: Plan, found: SampledSnapshots) -> NDArray[np.bool_]:
    return uniforms(plan.keys(Stream.DEPTH, found.game, found.snapshot)) < plan.deep_share


def _play(plan: Plan, found: SampledSnapshots, counts: Ints, worlds: dict[int, Worlds]) -> Arrays:
    owner, kind, number = expand_counts(counts)
    returns, outcomes = np.zeros(len(owner)), np.zeros(len(owner), np.int8)
    capped, decisions = np.zeros(len(owner), np.bool_), 0
    truncated = 0
    batch_size = plan.setup.simulator.env.batch_size
    for code in KINDS:
        of_kind = np.flatnonzero(kind == code)
        for start in range(0, len(of_kind), batch_size):
            rows = of_kind[start : start + batch_size]
            with naming_games(partial(_replay_name, found, owner[rows])):
                ended = _replay(plan, found, code, owner[rows], number[rows], worlds.get(code))
            returns[rows], outcomes[rows], capped[rows] = ended.total, ended.outcome, ended.capped
            decisions += int(ended.prompts.sum())
            truncated += 0 if ended.truncated is None else int(ended.truncated.sum())
            if ended.capped.sum() > max(_HOPELESS_COUNT, len(rows) / 10):
                raise GameError(
                    f"The game seems never to end: {ended.capped.sum():,} of {len(rows):,} replays were "
                    f"still going after {plan.setup.traits.max_steps:,} actions."
                )
    shard = {name: getattr(found, name) for name in ("game", "snapshot", "turn", "weight", "source_return")}
    shard |= {
        "deep": _is_deep(plan, found),
        "counts": counts,
        "return": returns,
        "outcome": outcomes,
        "capped": capped,
        "game_decisions": np.array(found.decisions),
        "replay_decisions": np.array(decisions),
        "capped_games": np.array(found.capped_games),
    }
    if found.truncated_games is not None:
        shard |= {
            "truncated_games": np.array(found.truncated_games),
            "truncated_replays": np.array(truncated),
        }
    return shard


def _replay_name(found: SampledSnapshots, owner: Ints, row: int) -> str:
    return f"a replay of game {found.game[owner[row]]} from snapshot {found.snapshot[owner[row]]}"


def _replay(
    plan: Plan, found: SampledSnapshots, kind: int, owner: Ints, number: Ints, worlds: Worlds | None
) -> Standing:
    setup = plan.setup
    path = (found.game[owner], found.snapshot[owner], kind)
    forks = Forks(
        worlds(owner, plan.keys(Stream.PROPOSALS, *path, number)) if worlds else found.states,
        np.arange(len(owner)) if worlds else owner,
        plan.keys(Stream.REPLAY_CHANCE, *path, number),
        plan.keys(Stream.REPLAY_POLICY, *path, 0 if kind == CHANCE else number),
        seat=setup.seat,
        resample=kind == PLAYER and worlds is None,
        discount=setup.discount,
    )
    return setup.simulator.env.replay(setup.simulator.policy, forks)


def _observations(plan: Plan, found: SampledSnapshots) -> Arrays:
    """Return what a critic would be shown of each snapshot."""
    keys, rows = np.zeros_like(found.game), np.arange(len(found.game))
    still = plan.setup.simulator.env.fork(Forks(found.states, rows, keys, keys, seat=plan.setup.seat))
    observations, masks = still.observe(rows, seat=still.seat)
    is_shown = plan.setup.traits.perfect_information
    revealed = observations if is_shown else still.observe(rows, oracle=True, seat=still.seat)[0]
    arrays = {"observation": observations, "oracle_observation": revealed, "mask": masks}
    if not found.states.dtype.hasobject:
        arrays["state"] = found.states.view(np.uint8).reshape(len(rows), found.states.itemsize)
    return arrays
