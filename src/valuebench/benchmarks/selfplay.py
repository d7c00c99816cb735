"""Times net-guided self-play on one core: its speed, where its time goes, and what batching is worth."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Final

import numpy as np
from threadpoolctl import threadpool_limits

from valuebench.api.config.training import TrainConfig
from valuebench.api.training_run import TrainingRun
from valuebench.api.weights import load_weights
from valuebench.benchmarks.timing import Figure
from valuebench.engine.runner import Runner
from valuebench.engine.traits import Ints
from valuebench.envs.simulator import CompiledSimulator
from valuebench.learn.presets import TRAINING
from valuebench.learn.selfplay import SEARCH_RATE, SHARD_GAMES, SelfPlay
from valuebench.learn.watching import position_rate
from valuebench.nets.net import Net, Tower
from valuebench.runs.progress import Progress
from valuebench.search.moves import NO_MOVE
from valuebench.search.policy import Search
from valuebench.search.simulations import Roots, Simulations
from valuebench.stats.snapshots import Floats

_ROUNDS: Final = 3
_LONE_GAMES: Final = 6
_FEATURIZERS: Final = ("list_actions", "summarize_rows", "action_features", "observe_rows")


class _Clock:
    def __init__(self) -> None:
        self.seconds = dict.fromkeys(("engine", "featurizer", "network"), 0.0)

    def run(self, part: str, function: Callable[..., Any], *arguments: Any) -> Any:
        started = time.perf_counter()
        result = function(*arguments)
        self.seconds[part] += time.perf_counter() - started
        return result


class _TimedEngine(Runner):
    def __init__(self, engine: Runner, clock: _Clock) -> None:
        self.game, self.tables, self._engine, self._clock = engine.game, engine.tables, engine, clock

    def launch(self, kernel: str, *arguments: Any) -> None:
        self._clock.run(
            "featurizer" if kernel in _FEATURIZERS else "engine", self._engine.launch, kernel, *arguments
        )


@dataclass(frozen=True)
class _TimedTower(Tower):
    clock: _Clock

    def values(self, *arguments: Any) -> Any:
        return self.clock.run("network", super().values, *arguments)

    def logits(self, *arguments: Any) -> Any:
        return self.clock.run("network", super().logits, *arguments)


class _OneByOne(Simulations):
    """Runs the same simulations, each with its own calls of the engine and of the network."""

    def try_moves(self, roots: Roots, owners: Ints, visits: Ints, actions: Ints) -> Floats:
        values = np.zeros(actions.shape)
        for row, column in np.argwhere(actions != NO_MOVE):
            one = slice(row, row + 1)
            values[row, column] = (
                super().try_moves(roots, owners[one], visits[one], actions[one, [column]]).item()
            )
        return values


class _Unbatched(SelfPlay):
    def search(self) -> Search:
        search = super().search()
        return replace(search, simulations=_OneByOne(**vars(search.simulations)))


def _rates(plan: SelfPlay) -> tuple[float, float]:
    """Play the plan, and return its games and its records a second."""
    started = time.perf_counter()
    records = sum(len(plan.play_shard(index).get("moves", ())) for index in range(plan.shards))
    seconds = time.perf_counter() - started
    return plan.games / seconds, records / seconds


def self_play_figures(decks: Any, shown: Progress) -> Iterator[Figure]:
    run = TrainingRun(TrainConfig("ptcg", decks=decks, workers=1, device="cpu", progress=False))
    simulator, net, sims = run.simulator, load_weights(run.game, None), TRAINING["quick"].sims
    rate = position_rate(simulator, run.blanks)
    batched = SelfPlay(simulator, run.blanks, 0, SHARD_GAMES, SHARD_GAMES, net, sims, SEARCH_RATE, rate)
    lone = replace(batched, games=_LONE_GAMES, shard_games=1)
    plans, clock = (batched, lone, _Unbatched(**vars(lone))), _Clock()
    timed = replace(
        batched,
        simulator=CompiledSimulator(_TimedEngine(simulator.engine, clock), simulator.policy),  # type: ignore[arg-type]
        net=Net(
            net.game,
            _TimedTower(**vars(net.policy), clock=clock),
            _TimedTower(**vars(net.critic), clock=clock),
        ),
    )
    with threadpool_limits(1, "blas"):
        _rates(lone)  # Loads the kernels.
        rounds = [[_rates(replace(plan, key=key)) for plan in plans] for key in range(_ROUNDS)]
        seconds = timed.games / _rates(timed)[0]
    (games, records), (_, by_game), (_, by_one) = sorted(rounds, key=lambda each: each[0][1] / each[2][1])[
        _ROUNDS // 2
    ]
    yield Figure("self_play_games_per_second", "ptcg: net-guided self-play, one core", games, "games/s")
    yield Figure("self_play_records_per_second", "Its searched decisions", records, "records/s")
    for part, spent in (clock.seconds | {"search": seconds - sum(clock.seconds.values())}).items():
        yield Figure(f"self_play_{part}_percent", f"Of its time: the {part}", 100 * spent / seconds, "%")
    yield Figure("self_play_batch_ratio", "Its records over a batch of one's", records / by_one, "times")
    yield Figure(
        "self_play_game_ratio", "Over one game's, with simulations batched", records / by_game, "times"
    )
