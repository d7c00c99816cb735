"""Plays a model's episodes as its training would, to find the `explained_variance` that it would log."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Final

import numpy as np

from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Ints
from valuebench.envs.simulator import Simulator
from valuebench.errors import naming_games
from valuebench.stats.estimate import Estimate
from valuebench.stats.logged import Episode, RolloutConfig, explained_variance
from valuebench.stats.snapshots import Floats

if TYPE_CHECKING:
    from valuebench.envs.sb3.model import TrainedModel

_STREAM: Final = 2  # Under a seed, streams 0 and 1 are those of a run and of its pilot.
_GAMES_AT_ONCE: Final = 128
_FEWEST_STEPS: Final = 2**15
_MOST_GAMES: Final = 4096


@dataclass(frozen=True)
class Logged:
    """What a model's training would log of its critic, and what that depends on."""

    explained_variance: Estimate | None
    config: RolloutConfig
    clipped_share: float  # Of the rewards, those that VecNormalize clips.


def logged_in_training(simulator: Simulator, model: "TrainedModel", seat: int, seed: int) -> Logged:
    """The simulator must run at least a step past a time limit, since the trainer bootstraps there."""
    episodes: list[Episode] = []
    steps = clipped = 0
    for first in range(0, _MOST_GAMES, _GAMES_AT_ONCE):
        keys = derive_keys(seed, _STREAM, np.array([[0], [1]]), first + np.arange(_GAMES_AT_ONCE))
        with naming_games(lambda row: "a training episode"):
            played = _play(simulator, model, keys, seat)
        for values, rewards, last_value in played:
            kept = rewards.clip(-model.reward_limit, model.reward_limit)
            steps, clipped = steps + len(kept), clipped + int((kept != rewards).sum())
            kept[-1] += model.rollouts.gamma * last_value
            episodes.append(Episode(values, kept))
        if steps >= _FEWEST_STEPS:
            break
    return Logged(explained_variance(episodes, model.rollouts), model.rollouts, clipped / steps)


def _play(
    simulator: Simulator, model: "TrainedModel", keys: Ints, seat: int
) -> list[tuple[Floats, Floats, float]]:
    """Return each episode's values and rewards, and the value at its time limit or else 0."""
    env, count = simulator.env, keys.shape[1]
    games = env.reset(*keys, seat=seat)
    standing, values, rewards = games.standing(), [], []
    lengths, last_values = np.zeros(count, np.int64), np.zeros(count)
    while standing.running.any():
        value, rows = np.zeros(count), np.flatnonzero(standing.running & standing.at_prompt)
        if len(rows):
            value[rows] = model.value(env.unflatten(games.observe(rows, seat=seat)[0], seat))
        if standing.truncated is not None:
            games.stop(cut := rows[standing.truncated[rows]])
            last_values[cut], rows = value[cut], rows[~standing.truncated[rows]]
        simulator.policy.play(games, pause=True)
        before, standing = standing, games.standing()
        values.append((rows, value[rows]))
        rewards.append((standing.total - before.total)[rows])
        lengths[rows] += 1
    owners, in_time = map(np.concatenate, zip(*values, strict=True))
    order, ends = np.argsort(owners, kind="stable"), lengths.cumsum()[:-1]
    parts = (np.split(each[order], ends) for each in (in_time, np.concatenate(rewards)))
    return [each for each in zip(*parts, last_values, strict=True) if len(each[0])]
