"""Our mahjong beside riichienv, and our OpenSpiel adapter beside a bare loop."""

import random
import time
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from valuebench.api.ceiling import ceiling
from valuebench.api.names import load_engine, load_game
from valuebench.benchmarks.timing import Figure, median_round
from valuebench.engine.random import derive_keys
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.policies import RULES
from valuebench.runs.progress import Progress

_ADAPTER_REPLAYS = 16


def _expert_rate(seed: int) -> float:
    engine, games = load_engine(load_game("mahjong"), Progress()), np.arange(15_000)
    started = time.perf_counter()
    batch = CompiledGames.start(engine, derive_keys(seed, 0, games), derive_keys(seed, 1, games))
    RULES.play(batch)
    return int(batch.lanes["prompts"].sum()) / (time.perf_counter() - started)


def _riichienv_rate(seed: int) -> float:
    """Time riichienv's own documented loop, with its logging off."""
    from riichienv import RiichiEnv

    choose, decisions = random.Random(seed).choice, 0
    env = RiichiEnv(seed=seed, skip_mjai_logging=True)
    started = time.perf_counter()
    for _ in range(500):
        observations = env.reset()
        while not env.done():
            decisions += len(observations)
            observations = env.step(
                {seat: choose(seen.legal_actions()) for seat, seen in observations.items()}
            )
    return decisions / (time.perf_counter() - started)


def speed_figures(scratch: Path) -> Iterator[Figure]:
    installed = find_spec("riichienv") is not None
    ours, theirs = median_round(_expert_rate, _riichienv_rate if installed else lambda _: 1.0)
    yield Figure("expert_decisions_per_second", "Mahjong, expert play, one core", ours, "decisions/s")
    unit = "decisions/s" if installed else "needs: pip install riichienv"
    yield Figure(
        "riichienv_decisions_per_second", "riichienv, random play", theirs if installed else None, unit
    )
    yield Figure("speed_ratio", "Ours over riichienv's", ours / theirs if installed else None, "times")


def _bare_rate(game: Any, seed: int) -> float:
    """Time the loop that anyone would write: clone a position, and play it out at random."""
    rng, decisions, started = random.Random(seed), 0, time.perf_counter()

    def play(state: Any, positions: list[Any] | None) -> int:
        count = 0
        while not state.is_terminal():
            if state.is_chance_node():
                outcomes, chances = zip(*state.chance_outcomes(), strict=True)
                state.apply_action(rng.choices(outcomes, chances)[0])
                continue
            if positions is not None and state.current_player() == 0:
                positions.append(state.clone())
            state.apply_action(rng.choice(state.legal_actions()))
            count += 1
        state.returns()
        return count

    while time.perf_counter() < started + 1:
        positions: list[Any] = []
        decisions += play(game.new_initial_state(), positions)
        for position in rng.sample(positions, min(3, len(positions))):
            decisions += sum(play(position.clone(), None) for _ in range(_ADAPTER_REPLAYS))
    return decisions / (time.perf_counter() - started)


def adapter_figures(scratch: Path) -> Iterator[Figure]:
    def our_rate(name: str, games: int, seed: int) -> float:
        size: dict[str, Any] = {
            "games": games,
            "replays": _ADAPTER_REPLAYS,
            "player_replays": 0,
            "seed": seed,
        }
        run = ceiling(
            f"openspiel:{name}",
            policy="random",
            workers=1,
            out=scratch / f"{name}-{seed}",
            progress=False,
            **size,
        )
        return (run.decisions or 0) / run.seconds

    for name, games in (("leduc_poker", 1000), ("connect_four", 300), ("backgammon", 10)):
        label, ratio, unit = (
            f"OpenSpiel {name}, time over a bare loop's",
            None,
            "needs: pip install open_spiel",
        )
        if find_spec("pyspiel"):
            import pyspiel

            bare, ours = median_round(
                partial(_bare_rate, pyspiel.load_game(name)), partial(our_rate, name, games)
            )
            ratio, unit = bare / ours, "times"
        yield Figure(f"{name}_time_ratio", label, ratio, unit)
