"""A decision's time in a default `ceiling` run, over its time in a loop that only steps the same game.

Our side pays for snapshots, for restoring them and for reseeding. The bare loop only plays new games. With a
batched policy it steps many games at once, and calls the same policy once for all of them.
"""

import random
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from valuebench.api.names import load_simulator
from valuebench.benchmarks.timing import Figure, median_round
from valuebench.envs.distributions import Normal
from valuebench.measure.check import probe
from valuebench.measure.plan import Plan, ReplaySetup, usual_plan
from valuebench.measure.positions import Positions
from valuebench.measure.replay import make_shard

_LANES: Final = 256
_BARE_SECONDS: Final = 0.25
_PIG_GOAL: Final = 30

Loop = Iterator[int]  # It plays for ever, and now and then yields the number of decisions that it has made.


class Pig:
    """The plain class of docs/guides/your-game.md."""

    seats = actions = 2
    outcomes = ("loss", "win")
    perfect_information = only_wins_count = True

    def __init__(self, rng: random.Random) -> None:
        self.scores, self.at_stake, self.seat = [0, 0], 0, 0

    def to_move(self) -> int | None:
        return None if max(self.scores) >= _PIG_GOAL else self.seat

    def legal(self) -> list[int]:
        return [0, 1] if self.at_stake else [0]

    def step(self, action: int, rng: random.Random) -> None:
        if action == 1:
            self.scores[self.seat] += self.at_stake
        elif (face := rng.randint(1, 6)) > 1:
            self.at_stake += face
            return
        self.at_stake, self.seat = 0, 1 - self.seat

    def returns(self, seat: int) -> int:
        return (self.scores[seat] >= _PIG_GOAL) - (self.scores[1 - seat] >= _PIG_GOAL)

    def outcome(self, seat: int) -> str:
        return "win" if self.returns(seat) > 0 else "loss"

    def observe(self, seat: int) -> list[int]:
        return [self.scores[seat], self.scores[1 - seat], self.at_stake]


# The policies are nearly free, so that they hide none of our time.
def _discrete_policy(observations: NDArray[Any], masks: NDArray[Any]) -> NDArray[Any]:
    weights: NDArray[Any] = masks * (2 + np.tanh(observations[:, :1]) * np.linspace(-1, 1, masks.shape[1]))
    return weights


def _gaussian_policy(observations: NDArray[Any]) -> Normal:
    return Normal(np.tanh(observations[:, :1]), 0.5)


def _choose(observations: Any, masks: Any, rng: np.random.Generator) -> list[int]:
    cumulative = _discrete_policy(np.array(observations, np.float32), np.array(masks)).cumsum(axis=1)
    chosen: list[int] = (cumulative <= rng.random((_LANES, 1)) * cumulative[:, -1:]).sum(axis=1).tolist()
    return chosen


def _make(name: str, is_wrapped: bool) -> Any:
    import gymnasium

    env = gymnasium.make(name, disable_env_checker=True)
    return gymnasium.wrappers.RecordEpisodeStatistics(env) if is_wrapped else env


def _gymnasium_at_random(make: Callable[[], Any]) -> Loop:
    """Actions are drawn beforehand, since sampling a space takes as long as a step."""
    env = make()
    env.reset(seed=0)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(1000)]
    actions = [action if action.ndim else int(action) for action in actions]
    while True:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        yield len(actions)


def _gymnasium_in_batches(make: Callable[[], Any]) -> Loop:
    envs = [make() for _ in range(_LANES)]
    seen, rng = [env.reset(seed=seed)[0] for seed, env in enumerate(envs)], np.random.default_rng(0)
    masks = np.ones((_LANES, getattr(envs[0].action_space, "n", 0)), np.bool_)
    while True:
        observations = np.array(seen, np.float32).reshape(_LANES, -1)
        if masks.size:
            actions: Any = _choose(observations, masks, rng)
        else:
            normal = _gaussian_policy(observations)
            actions = rng.normal(normal.mean, normal.std).astype(np.float32)
        for lane, (env, action) in enumerate(zip(envs, actions, strict=True)):
            observation, _, terminated, truncated, _ = env.step(action)
            seen[lane] = env.reset()[0] if terminated or truncated else observation
        yield _LANES


def _next_turn(env: Any) -> Any:
    """Return the observation of the agent to move, in a new game if this one is over."""
    observation, _, terminated, truncated, _ = env.last()
    if not (terminated or truncated):
        return observation
    env.reset()
    return env.last()[0]


def _connect_four() -> Any:
    import pettingzoo

    (env := pettingzoo.make("aec", "classic/connect_four_v3")).reset()
    return env


def _pettingzoo_at_random() -> Loop:
    env, choose = _connect_four(), random.Random(0).choice
    while True:
        env.step(choose(_next_turn(env)["action_mask"].nonzero()[0].tolist()))
        yield 1


def _pettingzoo_in_batches() -> Loop:
    envs, rng = [_connect_four() for _ in range(_LANES)], np.random.default_rng(0)
    while True:
        seen = [*map(_next_turn, envs)]
        boards, masks = [each["observation"].ravel() for each in seen], [each["action_mask"] for each in seen]
        for env, action in zip(envs, _choose(boards, masks, rng), strict=True):
            env.step(action)
        yield _LANES


def _pig_at_random() -> Loop:
    rng = random.Random(0)
    while True:
        game, decisions = Pig(rng), 0
        while game.to_move() is not None:
            game.step(rng.choice(game.legal()), rng)
            decisions += 1
        yield decisions


def _pig_in_batches() -> Loop:
    dice, rng = random.Random(0), np.random.default_rng(0)
    games = [Pig(dice) for _ in range(_LANES)]
    while True:
        seen, masks = [game.observe(game.seat) for game in games], np.zeros((_LANES, Pig.actions), np.bool_)
        legal = [(lane, action) for lane, game in enumerate(games) for action in game.legal()]
        masks[tuple(zip(*legal, strict=True))] = True
        for lane, action in enumerate(_choose(seen, masks, rng)):
            games[lane].step(action, dice)
            if games[lane].to_move() is None:
                games[lane] = Pig(dice)
        yield _LANES


@dataclass(frozen=True)
class _Case:
    label: str
    game: Any
    library: str | None
    policy: Callable[..., Any]
    at_random: Callable[[], Loop]
    in_batches: Callable[[], Loop]
    games: int | None = None  # Fewer than the default, where a whole shard would take many seconds.


def _gymnasium_case(name: str, policy: Callable[..., Any], *, is_wrapped: bool = False) -> _Case:
    """Stock Taxi and CartPole are played in batches. Inside a wrapper, they take the general path."""
    make, label = partial(_make, name, is_wrapped), name.partition("-")[0] + " in a wrapper" * is_wrapped
    loops = partial(_gymnasium_at_random, make), partial(_gymnasium_in_batches, make)
    return _Case(label, make if is_wrapped else f"gymnasium:{name}", "gymnasium", policy, *loops)


CASES: Final = {
    "taxi": _gymnasium_case("Taxi-v4", _discrete_policy),
    "cartpole": _gymnasium_case("CartPole-v1", _discrete_policy),
    "wrapped_cartpole": _gymnasium_case("CartPole-v1", _discrete_policy, is_wrapped=True),
    "pendulum": _gymnasium_case("Pendulum-v1", _gaussian_policy),
    "pettingzoo": _Case(
        "PettingZoo's Connect Four",
        "pettingzoo:connect_four_v3",
        "pettingzoo",
        _discrete_policy,
        _pettingzoo_at_random,
        _pettingzoo_in_batches,
        games=6,
    ),
    "plain_class": _Case("Pig, a plain class", Pig, None, _discrete_policy, _pig_at_random, _pig_in_batches),
}


def _bare_rate(loop: Loop, _: int) -> float:
    decisions, started = 0, time.process_time()
    while time.process_time() < started + _BARE_SECONDS:
        enough = decisions + 1000  # Reading the clock must not count.
        while decisions < enough:
            decisions += next(loop)
    return decisions / (time.process_time() - started)


def _default_plan(case: _Case, policy: Any) -> Plan:
    simulator = load_simulator(case.game, policy)
    positions = Positions.parse(simulator.traits)
    return usual_plan(
        ReplaySetup(simulator, positions, probe(simulator, 0).typical_decisions), case.games, None, None, 0
    )


def _our_rate(plan: Plan, index: int) -> float:
    started, shard = time.process_time(), make_shard(plan, index % plan.shards)
    return int(shard["game_decisions"] + shard["replay_decisions"]) / (time.process_time() - started)


def loop_figures(scratch: Path) -> Iterator[Figure]:
    for name, case in CASES.items():
        for kind, policy, make_loop in (
            ("random", "random", case.at_random),
            ("batched", case.policy, case.in_batches),
        ):
            key, label = f"{name}_{kind}", f"{case.label}, {kind} policy"
            if case.library and not find_spec(case.library):
                yield Figure(f"{key}_time_ratio", label, None, f"needs: pip install {case.library}")
                continue
            next(loop := make_loop())
            bare, ours = median_round(
                partial(_bare_rate, loop), partial(_our_rate, _default_plan(case, policy))
            )
            yield Figure(f"{key}_decisions_per_second", label, ours, "decisions/s")
            yield Figure(f"{key}_time_ratio", "Its time over a bare loop's", bare / ours, "times")
