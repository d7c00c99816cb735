"""Times the networks at ptcg: playouts and PPO beside `rules`, and self-play with search."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Final

import numpy as np
from threadpoolctl import threadpool_limits

from valuebench.api.config.ppo import PpoConfig
from valuebench.api.devices import engine_on
from valuebench.api.ppo_run import PpoRun
from valuebench.api.training_run import need_pytorch
from valuebench.api.weights import load_weights
from valuebench.benchmarks.streams import playout_rate
from valuebench.benchmarks.timing import Figure, median_round
from valuebench.engine.traits import Ints
from valuebench.envs.policies import RULES
from valuebench.runs.executor import available_cores
from valuebench.runs.progress import Progress
from valuebench.search.moves import NO_MOVE
from valuebench.search.policy import Search
from valuebench.search.simulations import Roots, Simulations
from valuebench.stats.snapshots import Floats
from valuebench.training.hyperparameters import PPOConfig
from valuebench.training.presets import TRAINING

_PLAYOUTS: Final = 512
_UPDATES: Final = 8
_DEFAULTS, _ON_A_GPU = PPOConfig(), PPOConfig(rollout_games=16_384, minibatch_size=65_536)
_GPU_PLAYOUTS: Final = 65_536
_SEARCHED_GAMES, _LONE_GAMES = 64, 2


def _run(decks: Any) -> PpoRun:
    need_pytorch()
    return PpoRun(PpoConfig("ptcg", decks=decks, variety=0, device="cpu", progress=False))


def _training_rate(run: PpoRun, workers: int, seed: int, config: PPOConfig = _DEFAULTS) -> float:
    """Return the games a second of `ppo` on the run's device, from the weights that we ship."""
    from valuebench.training.ppo_loop import PpoLoop, Task
    from valuebench.training.threads import open_threads

    blanks, device = [run.blanks] * run.game.seats, run.simulator.env.device.torch_device
    task = Task(
        run.simulator, blanks, blanks, load_weights(run.game, None), (None,), (run.simulator,), 1, 2**20, 2
    )
    with open_threads(workers) as threads:
        loop = PpoLoop(task, config, seed, seed, device, threads)
        events = loop.run()
        for _ in range(2):  # The first evaluation, and the update that fills the pipeline.
            next(events)
        started, before = time.perf_counter(), loop.history.games
        for _ in range(_UPDATES):
            next(events)
        return (loop.history.games - before) / (time.perf_counter() - started)


def learner_figures(decks: Any, shown: Progress) -> Iterator[Figure]:
    from valuebench.training.evaluation import argmax_of

    run = _run(decks)
    engine = run.simulator.engine

    def playouts(policy: Any, seed: int) -> float:
        return playout_rate(engine, run.blanks, policy, _PLAYOUTS, seed).games

    rules, one_core = partial(playouts, RULES), partial(_training_rate, run, 1)
    network, usual = median_round(partial(playouts, argmax_of(engine, load_weights(run.game, None))), rules)
    yield Figure("network_games_per_second", "ptcg: playouts under the network, one core", network, "games/s")
    yield Figure("network_ratio", "Over those under rules", network / usual, "times")
    trained, usual = median_round(one_core, rules)
    yield Figure("ppo_games_per_second", "PPO with its learning, one core", trained, "games/s")
    yield Figure("ppo_ratio", "Over playouts under rules", trained / usual, "times")
    two, one = median_round(partial(_training_rate, run, 2), one_core) if available_cores() > 1 else (None, 1)
    yield Figure("ppo_cores_ratio", "PPO on two cores, over one", two and two / one, "times")


def gpu_learner_figures(decks: Any, shown: Progress) -> Iterator[Figure]:
    from valuebench.training.evaluation import argmax_of

    run = _run(decks)
    host, env = run.simulator.engine, run.simulator.env
    env.device = gpu = engine_on("cuda", host, shown, networks=True)
    rate = playout_rate(gpu, run.blanks, argmax_of(host, load_weights(run.game, None)), _GPU_PLAYOUTS, 0)
    yield Figure(
        "cuda_network_games_per_second", "ptcg, cuda: playouts under the network", rate.games, "games/s"
    )
    trained = _training_rate(run, 2, 0, _ON_A_GPU)
    yield Figure("cuda_ppo_games_per_second", "ptcg, cuda: PPO with its learning", trained, "games/s")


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


def self_play_figures(decks: Any, shown: Progress) -> Iterator[Figure]:
    run = _run(decks)
    from valuebench.training.self_play import SelfPlay

    class Unbatched(SelfPlay):
        def search(self) -> Search:
            search = super().search()
            return replace(search, simulations=_OneByOne(**vars(search.simulations)))

    def searches(kind: type[SelfPlay], games: int, seed: int) -> float:
        started = time.perf_counter()
        plan = kind(run.simulator, run.blanks, seed, games, games, net, TRAINING["quick"].sims)
        return len(plan.play_shard(0)["games"]) / (time.perf_counter() - started)

    net = load_weights(run.game, None)
    with threadpool_limits(1, "blas"):
        batched, lone = median_round(
            partial(searches, SelfPlay, _SEARCHED_GAMES), partial(searches, Unbatched, _LONE_GAMES)
        )
    yield Figure(
        "self_play_records_per_second",
        "ptcg: searched decisions in self-play, one core",
        batched,
        "records/s",
    )
    yield Figure("self_play_batch_ratio", "Over one simulation at a time", batched / lone, "times")
