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
from valuebench.learn.greedy import Greedy
from valuebench.learn.records import Recorder, were_chosen
from valuebench.learn.selfplay import kept_states, teach, training_search
from valuebench.learn.watching import SAMPLING, draws, start_games, typical_actions
from valuebench.nets.net import Net, Tower
from valuebench.runs.folder import Shard
from valuebench.search.evaluators import NetworkEvaluator
from valuebench.search.gumbel import Gumbel
from valuebench.search.moves import NO_MOVE, list_moves
from valuebench.search.policy import Search
from valuebench.stats.bootstrap import Population
from valuebench.stats.estimate import Estimate
from valuebench.stats.score import score_estimate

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
    games, policy, states, owners = ceil(count / rate / typical), Greedy(NetworkEvaluator(net)), [], []
    for part in np.array_split(np.arange(games), ceil(games / _SHARD_POSITIONS)):
        batch = start_games(simulator, blanks, keys := derive_keys(key, part))
        while len(rows := batch.running()):
            drawn = rows[draws(batch, rows, keys, SAMPLING) < rate]
            states.append(batch.snapshots(drawn))
            owners.append(part[drawn])
            batch.step(rows, policy.choose(batch, rows))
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
    old: Tower | None  # None values each leaf by a rollout.
    sims: int
    key: int

    @property
    def shards(self) -> int:
        return ceil(len(self.games) / _SHARD_POSITIONS)

    def _search(self, critic: Tower | None, *, at_leaves: bool) -> Search:
        search = training_search(
            self.simulator, replace(self.net, critic=critic or self.net.critic), self.sims
        )
        assert isinstance(search.method, Gumbel)
        method = replace(search.method, considered=_CONSIDERED, asks_critic=bool(critic) and not at_leaves)
        mix = 0.0 if critic and at_leaves else 1.0
        return replace(search, method=method, simulations=replace(search.simulations, mix=mix))

    def play_shard(self, index: int) -> Shard:
        places = np.arange(len(self.games))[index * _SHARD_POSITIONS :][:_SHARD_POSITIONS]
        rows, keys, recorder = np.arange(len(places)), derive_keys(self.key, places), Recorder(())
        batch, new = (
            CompiledGames.reopen(self.simulator.engine, take(self.states, places), keys, keys),
            self.net.critic,
        )

        def targets(critic: Tower | None, at_leaves: bool, luck: int = 0) -> Ints:
            search = self._search(critic, at_leaves=at_leaves)
            found = search.decide(
                batch.states, derive_keys(keys, luck) if luck else batch.decision_keys(rows)
            )
            favourites: Ints = found.moves[rows, found.policy.argmax(1)]
            return favourites

        found = teach(self._search(new, at_leaves=True), self.net, batch, rows, self.games[places], recorder)
        are_real, favourites = found.moves != NO_MOVE, found.moves[rows, found.policy.argmax(1)]
        by_rollouts = targets(self.old, False)
        # Copies of a card are one move, which other luck may name by another of them.
        moves = list_moves(batch, rows, keys)
        lucky, usual = (were_chosen(moves, each).argmax(1) for each in (targets(new, True, 1), favourites))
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
        shard = recorder.shard(np.zeros((0, 0)), np.zeros(0, np.bool_))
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
