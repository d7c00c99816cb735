"""Our mahjong beside riichienv and mahjax, and our OpenSpiel adapter beside a bare loop."""

import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from valuebench.api.ceiling import ceiling
from valuebench.api.names import load_engine, load_game
from valuebench.benchmarks.streams import playout_rate
from valuebench.benchmarks.timing import Figure, median_round
from valuebench.envs.policies import RANDOM, RULES, CompiledPolicy
from valuebench.runs.progress import Progress

_ADAPTER_REPLAYS = 16
_MAHJAX_HANDS, _MAHJAX_STEPS = 256, 64  # Random hands last longer, so it never has to deal again.

_HANDS = 15_000


def _our_rate(policy: CompiledPolicy, seed: int) -> float:
    engine = load_engine(load_game("mahjong"), Progress())
    return playout_rate(engine, engine.game.blank_states(), policy, _HANDS, seed).decisions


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
    ours, theirs = median_round(partial(_our_rate, RULES), _riichienv_rate if installed else lambda _: 1.0)
    yield Figure("expert_decisions_per_second", "Mahjong, expert play, one core", ours, "decisions/s")
    unit = "decisions/s" if installed else "needs: pip install riichienv"
    yield Figure(
        "riichienv_decisions_per_second", "riichienv, random play", theirs if installed else None, unit
    )
    yield Figure("speed_ratio", "Ours over riichienv's", ours / theirs if installed else None, "times")


def _mahjax_timer() -> Callable[[int], float]:
    """Compile mahjax's random play as one loop, with no dealing and no observations, and return its timer."""
    import jax
    import mahjax

    env = mahjax.make("no_red_mahjong", round_mode="single")

    def step(state: Any, key: Any) -> tuple[Any, Any]:
        choice, chance = jax.random.split(key)
        action = jax.random.categorical(choice, jax.numpy.log(state.legal_action_mask))
        return env.step(state, action, chance), ~state.terminated

    # One hand after another. Under `vmap` every branch is computed, which suits a GPU and is slower on a CPU.
    deal, play = (
        jax.jit(jax.vmap(env.init)),
        jax.jit(partial(jax.lax.map, lambda hand: jax.lax.scan(step, *hand))),
    )

    def rate(seed: int) -> float:
        with jax.default_device(jax.devices("cpu")[0]):
            keys = jax.random.split(jax.random.PRNGKey(seed), (_MAHJAX_HANDS, 1 + _MAHJAX_STEPS))
            inputs = jax.block_until_ready((deal(keys[:, 0]), keys[:, 1:]))
            started = time.process_time()  # JAX uses every core.
            _, is_live = jax.block_until_ready(play(inputs))
            return int(is_live.sum()) / (time.process_time() - started)

    rate(0)
    return rate


def mahjax_figures(scratch: Path) -> Iterator[Figure]:
    label = "mahjax, random play, for each core"
    if find_spec("mahjax") is None:
        yield Figure("mahjax_decisions_per_second", label, None, "needs: pip install mahjax")
        return
    ours, theirs = median_round(partial(_our_rate, RANDOM), _mahjax_timer())
    yield Figure("random_decisions_per_second", "Mahjong, random play, one core", ours, "decisions/s")
    yield Figure("mahjax_decisions_per_second", label, theirs, "decisions/s")
    yield Figure("mahjax_ratio", "Ours over mahjax's", ours / theirs, "times")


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
