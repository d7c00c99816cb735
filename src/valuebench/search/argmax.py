"""`argmax` and `sample` of a sparse network, which need no search and so play inside its kernel."""

from dataclasses import dataclass
from typing import Any

from valuebench.engine.layout import Records
from valuebench.engine.traits import Ints
from valuebench.envs.compiled.games import CompiledGames, KernelPolicy
from valuebench.nets.policy import NetworkPolicy
from valuebench.search.policy import Search
from valuebench.stats.snapshots import Floats


@dataclass(frozen=True)
class NetworkAlone(Search, KernelPolicy):
    player: NetworkPolicy
    holds_the_gil = False
    cost = NetworkPolicy.cost

    def advance(self, games: CompiledGames, rows: Ints, params: Records) -> None:
        self.player.advance(games, rows, params)

    def choose(self, games: Any, rows: Ints) -> Ints:
        return self.player.choose(games, rows)

    @property
    def offers_likelihoods(self) -> bool:  # type: ignore[override]
        return self.player.offers_likelihoods

    def likelihoods(self, games: Any, rows: Ints, actions: Ints) -> Floats:
        return self.player.likelihoods(games, rows, actions)
