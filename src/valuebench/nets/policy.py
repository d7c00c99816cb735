"""A sparse network as a policy, which plays whole games without returning to Python."""

from dataclasses import dataclass

import numpy as np

from valuebench.engine import lane
from valuebench.engine.layout import Records, take
from valuebench.engine.traits import Ints
from valuebench.envs.compiled.games import CompiledGames, KernelPolicy, step_params
from valuebench.nets.inference import CompiledNetwork, recording_of
from valuebench.stats.snapshots import Floats


@dataclass(frozen=True, eq=False)
class NetworkPolicy(KernelPolicy):
    network: CompiledNetwork
    samples: bool = False  # Else it plays its most likely move.
    name: str = "argmax"
    lines: Ints | None = None  # For each game, moves to play first. See `search/lines.py`.
    cost = 2

    def advance(self, games: CompiledGames, rows: Ints, params: Records) -> None:
        buffer = self.network.new_buffer(games.traits, 1)
        self.network.play(games, rows, params, recording_of(samples=self.samples), buffer, self.lines)

    def choose(self, games: CompiledGames, rows: Ints) -> Ints:
        """Let it move in copies of the games, which are on the CPU wherever the games are."""
        aside = CompiledGames(games.engine.on_cpu, games.snapshots(rows), take(games.lanes, rows), games.seat)
        aside.lanes["last_turn"] = 0
        self.advance(aside, np.arange(len(rows)), step_params(games.traits, lane.NETWORK, once=True))
        return aside.lanes["action"].astype(np.int64)

    @property
    def offers_likelihoods(self) -> bool:  # type: ignore[override]
        return self.samples

    def likelihoods(self, games: CompiledGames, rows: Ints, actions: Ints) -> Floats:
        found = self.network.evaluate(games.engine, games.states, rows)
        counts = found.decisions["count"].astype(np.int64)
        firsts, logits = counts.cumsum() - counts, found.logits.astype(np.float64)
        odds = np.exp(logits - np.maximum.reduceat(logits, firsts).repeat(counts))
        is_taken = found.moves["action"] == actions.repeat(counts)
        shares: Floats = np.add.reduceat(odds * is_taken, firsts) / np.add.reduceat(odds, firsts)
        return shares
