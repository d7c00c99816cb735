"""Times two kinds of work apart, since only like compares with like: value playouts and featurized steps."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Final, NamedTuple

import numpy as np

from valuebench.api.decks import seat_decks
from valuebench.api.devices import engine_on
from valuebench.api.names import load_engine, load_game
from valuebench.benchmarks.timing import Figure
from valuebench.engine import lane
from valuebench.engine.compiler import Engine
from valuebench.engine.cuda.engine import CudaEngine, tunings
from valuebench.engine.features import Allocator
from valuebench.engine.layout import Records
from valuebench.engine.random import derive_keys
from valuebench.envs.compiled.env import play_out
from valuebench.envs.compiled.playouts import Playouts
from valuebench.envs.interface import Policy
from valuebench.envs.policies import RANDOM, RULES
from valuebench.envs.vector import VectorEnv
from valuebench.runs.progress import Progress

_GAMES: Final = ("ptcg", "mahjong")
_CPU_PLAYOUTS: Final = 2048
CPU_LANES: Final = 256
_GPU_LANES: Final = 65_536
_GAMES_PER_THREAD: Final = 8  # With fewer, the wait for the longest games would count for too much.
_WARM_STEPS, _TIMED_STEPS = 200, 400  # The first spread the lanes over the stages of a game.
_BLOCKS: Final = (64, 32, 128)
_ROUNDS: Final = 3


class Rate(NamedTuple):
    decisions: float  # A second, like the next.
    games: float


def playout_rate(engine: Engine, blanks: Records, policy: Policy, games: int, seed: int) -> Rate:
    """Time whole games, from the deal to results on the host."""
    rows, started = np.arange(games), time.perf_counter()
    keys = derive_keys(seed, 0, rows), derive_keys(seed, 1, rows)
    lanes = play_out(
        engine, Playouts(blanks, rows % len(blanks), lane.START, *keys), [policy] * engine.game.seats
    )
    seconds = time.perf_counter() - started
    return Rate(int(lanes["prompts"].sum()) / seconds, games / seconds)


def step_rate(engine: Engine, blanks: Records, lanes: int, seed: int) -> Rate:
    """Time steps that give the seat's view, masks and options. Picking a random option is timed too."""
    memory = Allocator(engine, tensors=isinstance(engine, CudaEngine))
    env = VectorEnv(memory, lanes, blanks, is_one_each=False, oracle=False, seed=seed)
    draws = memory.array(
        np.random.default_rng(seed).integers(2**31, size=(_WARM_STEPS + _TIMED_STEPS, lanes))
    )
    step, rows = env.reset(), memory.array(np.arange(lanes))
    decisions: Any = 0
    games: Any = 0
    for index, drawn in enumerate(draws):
        if index == _WARM_STEPS:
            decisions, games, started = 0, 0, time.perf_counter()
        decisions += (~step.mid_prompt).sum()
        step = env.step(step.options[rows, drawn % step.counts, 0])
        games += step.terminated.sum()
    totals = int(decisions), int(games)  # This waits for the device.
    return Rate(*(total / (time.perf_counter() - started) for total in totals))


def _figures(key: str, label: str, measure: Callable[[int], Rate], rounds: int = _ROUNDS) -> Iterator[Figure]:
    rate = sorted(map(measure, range(rounds)))[rounds // 2]
    yield Figure(f"{key}_games_per_second", label, rate.games, "games/s")
    yield Figure(f"{key}_decisions_per_second", "", rate.decisions, "decisions/s")


def _hosts(decks: Any, shown: Progress) -> Iterator[tuple[str, Engine, Records]]:
    for name in _GAMES:
        engine, seating = (
            load_engine(load_game(name), shown),
            seat_decks(name, decks if name == "ptcg" else ()),
        )
        yield name, engine, seating.blanks() if seating else engine.game.blank_states()


def _streams(
    name: str, engine: Engine, blanks: Records, device: str, playouts: int, lanes: int
) -> Iterator[Figure]:
    for policy in (RANDOM, RULES):
        label = f"{name}, {device}: value playouts, {policy.name}"
        yield from _figures(
            f"{name}_{device}_{policy.name}", label, partial(playout_rate, engine, blanks, policy, playouts)
        )
    label = f"{name}, {device}: featurized steps"
    yield from _figures(f"{name}_{device}_steps", label, partial(step_rate, engine, blanks, lanes))


def cpu_figures(decks: Any, shown: Progress) -> Iterator[Figure]:
    """Time both kinds of work on one core."""
    for name, host, blanks in _hosts(decks, shown):
        yield from _streams(name, host, blanks, "cpu", _CPU_PLAYOUTS, CPU_LANES)


def _gpus(decks: Any, shown: Progress) -> Iterator[tuple[str, CudaEngine, Records, int]]:
    for name, host, blanks in _hosts(decks, shown):
        gpu = engine_on("cuda", host, shown)
        assert isinstance(gpu, CudaEngine)
        yield (
            name,
            gpu,
            blanks,
            min(gpu.capacity(), _GAMES_PER_THREAD * gpu.resident_threads(gpu.kernel("play"))),
        )


def gpu_figures(decks: Any, shown: Progress) -> Iterator[Figure]:
    for name, gpu, blanks, games in _gpus(decks, shown):
        yield from _streams(name, gpu, blanks, "cuda", games, min(games, _GPU_LANES))


def tuning_figures(decks: Any, shown: Progress) -> Iterator[Figure]:
    """Time random playouts on the GPU, once under each tuning."""
    for name, gpu, blanks, games in _gpus(decks, shown):
        gpu.kernel("group")
        for tuning in tunings(_BLOCKS):
            form = tuning.form + "_by_kind" * tuning.by_kind
            key = f"{name}_{form}_{tuning.layout}_{tuning.block}" + "_limited" * bool(tuning.registers)
            tuned = gpu.tuned(tuning)
            tuned.kernel("play")  # So that compiling is not timed.
            measure = partial(playout_rate, tuned, blanks, RANDOM, games)
            yield from _figures(key, f"{name}: {tuning}", measure, rounds=1)
