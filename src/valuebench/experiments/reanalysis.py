"""Searches positions again with two critics, on the same luck, to see whether the better one matters."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from typing import Final

import numpy as np

from valuebench.engine.layout import Records, join, take
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Ints
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.simulator import CompiledSimulator
from valuebench.errors import ValuebenchError
from valuebench.nets.features import feature_map
from valuebench.nets.inference import CompiledNetwork
from valuebench.nets.net import Net, Network
from valuebench.runs.folder import Shard
from valuebench.search.gumbel import Gumbel
from valuebench.search.moves import NO_MOVE, list_moves
from valuebench.search.policy import Search
from valuebench.stats.bootstrap import Population
from valuebench.stats.estimate import Estimate
from valuebench.stats.score import score_estimate
from valuebench.training.collector import Collector, start_games
from valuebench.training.dataset import typical_actions
from valuebench.training.evaluation import argmax_of
from valuebench.training.self_play import kept_states, leads_of, training_search, unplayed

_POSITIONS_A_GAME: Final = 4
_SHARD_POSITIONS: Final = 256
_CONSIDERED: Final = 16
_COUNTS: Final = ("branching", "distinct_moves")
_SHARES: Final = ("all_visited", "changed_by_completion", "changed_at_leaves", "changed_by_luck")


def positions_in_play(
    simulator: CompiledSimulator, blanks: Records, net: Net, count: int, key: int
) -> tuple[Records, Ints]:
    """About so many states of the policy's own games, and each one's game."""
    rate = min(1.0, _POSITIONS_A_GAME / (typical := typical_actions(simulator, blanks)))
    engine, games, states, owners = simulator.engine, ceil(count / rate / typical), [], []
    recorder, lineup = (
        CompiledNetwork.recorder(feature_map(engine.game)),
        [argmax_of(engine, net)] * engine.game.seats,
    )
    for part in np.array_split(np.arange(games), ceil(games / _SHARD_POSITIONS)):
        started = start_games(engine, blanks, derive_keys(key, part))
        collector = Collector(started, recorder, rate, with_forced=True, keeps_states=True)
        collector.play(lineup, np.arange(len(part)))
        states.append((played := collector.trajectories()).states_of(engine.game))
        owners.append(part[played.games])
    return join(states), np.concatenate(owners)


def positions_in_buffer(simulator: CompiledSimulator, shards: list[Path], count: int) -> tuple[Records, Ints]:
    """Whole games' worth, from the latest shards."""
    states, owners = list[Records](), list[Ints]()
    for number, path in enumerate(reversed(shards)):
        kept, games = kept_states(simulator, path)
        rows = np.argsort(games, kind="stable")[: count - sum(map(len, owners))]
        states.append(take(kept, rows))
        owners.append(games[rows].astype(np.int64) * len(shards) + number)
        if sum(map(len, owners)) == count:
            break
    return join(states), np.concatenate(owners)


@dataclass(frozen=True)
class Reanalyzing:
    """Its shards hold the new targets as a dataset's do, and the comparisons."""

    simulator: CompiledSimulator
    states: Records
    games: Ints
    net: Net
    old: Network | None  # None values each leaf by a rollout.
    sims: int
    key: int

    @property
    def shards(self) -> int:
        return ceil(len(self.games) / _SHARD_POSITIONS)

    def _search(self, critic: Network | None, *, at_leaves: bool) -> Search:
        search = training_search(
            self.simulator, replace(self.net, critic=critic or self.net.critic), self.sims
        )
        assert isinstance(search.method, Gumbel)
        method = replace(search.method, considered=_CONSIDERED, asks_critic=bool(critic) and not at_leaves)
        mix = 0.0 if critic and at_leaves else 1.0
        return replace(search, method=method, simulations=replace(search.simulations, mix=mix))

    def play_shard(self, index: int) -> Shard:
        places = np.arange(len(self.games))[index * _SHARD_POSITIONS :][:_SHARD_POSITIONS]
        rows, keys = np.arange(len(places)), derive_keys(self.key, places)
        batch, new = (
            CompiledGames.reopen(self.simulator.engine, take(self.states, places), keys, keys),
            self.net.critic,
        )

        def targets(critic: Network | None, at_leaves: bool, luck: int = 0) -> Ints:
            search = self._search(critic, at_leaves=at_leaves)
            found = search.decide(
                batch.states, derive_keys(keys, luck) if luck else batch.decision_keys(rows)
            )
            favourites: Ints = found.moves[rows, found.policy.argmax(1)]
            return favourites

        found = self._search(new, at_leaves=True).decide(batch.states, batch.decision_keys(rows))
        are_real, favourites = found.moves != NO_MOVE, found.moves[rows, found.policy.argmax(1)]
        by_rollouts = targets(self.old, False)
        # Copies of a card are one move, which other luck may name by another of them.
        column_of = list_moves(batch, rows, keys).columns_by_action(batch.traits.actions)
        lucky, usual = (column_of[rows, each] for each in (targets(new, True, 1), favourites))
        figures = {
            "position_game": self.games[places],
            "branching": batch.observe(rows)[1].sum(1),
            "distinct_moves": are_real.sum(1),
            "all_visited": ((found.visits > 0) == are_real).all(1),
            "changed_by_completion": targets(new, False) != by_rollouts,
            "changed_at_leaves": favourites != (targets(self.old, True) if self.old else by_rollouts),
            "changed_by_luck": lucky != usual,
        }
        has_choice = are_real.sum(1) > 1
        searched = unplayed(self.simulator, feature_map(batch.traits), batch.states)
        leads = leads_of(batch, found, searched) / ((new and new.unit) or 1)
        shard = replace(searched, leads=leads, states=None).to_shard()
        return {**shard, **{name: each[has_choice] for name, each in figures.items()}}


def tally_changes(shards: Iterable[Shard]) -> tuple[int, dict[str, Estimate]]:
    """The number of positions that have a choice, and the figures over them."""
    parts = [[shard[name] for name in ("position_game", *_COUNTS, *_SHARES)] for shard in shards]
    owners, *columns = (np.concatenate(each) for each in zip(*parts, strict=True))
    distinct, games = np.unique(owners, return_inverse=True)
    if len(distinct) < 2:
        raise ValuebenchError("Fewer than two games have a position with a choice. Give more --positions.")
    everyone, figures = Population(games, np.ones(len(games))), {}
    for name, column in zip((*_COUNTS, *_SHARES), columns, strict=True):
        figures[name] = (
            everyone.interval(everyone.mean(column.astype(np.float64)))
            if name in _COUNTS
            else score_estimate(np.bincount(games, column), np.bincount(games))  # It has width at 0%, too.
        )
    return len(games), figures
