"""The `explained_variance` that on-policy trainers log, which compares a critic with its own GAE targets.

A trainer cuts the steps of its parallel environments into rollouts, and logs one figure for each:
1 - Var(target - value) / Var(target), where target = value + GAE(lambda) (Schulman et al. 2016).
"""

from dataclasses import dataclass
from math import ceil
from typing import Final, NamedTuple

import numpy as np

from valuebench.stats.estimate import Estimate
from valuebench.stats.snapshots import Floats, Ints

_RESAMPLES: Final = 200
_POINT_RUNS: Final = 16
_FEWEST_ROLLOUTS: Final = 4
_FEWEST_EPISODES: Final = 3  # That each environment plays in a simulated run.


@dataclass(frozen=True)
class RolloutConfig:
    """The settings of a trainer on which its `explained_variance` depends."""

    gamma: float
    gae_lambda: float
    n_steps: int
    n_envs: int


class Episode(NamedTuple):
    """A critic's values and the rewards, at each step. The last reward includes any bootstrapped value."""

    values: Floats
    rewards: Floats


class EpisodePool:
    """Episodes laid end to end, with each step's advantage up to the end of its episode."""

    def __init__(self, episodes: list[Episode], config: RolloutConfig) -> None:
        from scipy.signal import lfilter

        self.config, self.decay = config, config.gamma * config.gae_lambda
        self.lengths = np.array([len(each.values) for each in episodes])
        self.ends = self.lengths.cumsum()
        self.values = np.concatenate([each.values for each in episodes])
        errors = (rewards + config.gamma * np.append(values[1:], 0) - values for values, rewards in episodes)
        self.advantages = np.concatenate(
            [lfilter([1], [1, -self.decay], each[::-1])[::-1] for each in errors]
        )

    def logged(self, order: Ints, rollouts: int) -> Floats:
        """Return each rollout's figure, when each environment plays its row of episodes in `order`."""
        n_steps, n_envs = self.config.n_steps, len(order)
        lengths, size = self.lengths[order], rollouts * n_steps
        starts = lengths.cumsum(axis=1) - lengths
        played = np.clip(size - starts, 0, lengths).ravel()
        clock, ends = np.tile(np.arange(size), n_envs), self.ends[order].ravel().repeat(played)
        steps = ends - (starts + lengths).ravel().repeat(played) + clock
        # Where the rollout ends before the episode does, the later TD errors are left out.
        left = n_steps - clock % n_steps
        later = np.where(steps + left < ends, self.advantages[np.minimum(steps + left, ends - 1)], 0)
        advantages = self.advantages[steps] - (self.decay ** np.arange(n_steps + 1))[left] * later
        residual, total = (
            each.reshape(n_envs, rollouts, n_steps).var(axis=(0, 2))
            for each in (advantages, advantages + self.values[steps])
        )
        figures: Floats = 1 - residual[total > 0] / total[total > 0]
        return figures

    def simulate(self, chosen: Ints, rng: np.random.Generator) -> Floats:
        """Return the figures of a run that draws from the chosen episodes, about as long as they are."""
        config, typical = self.config, self.lengths[chosen].mean()
        steps = max(self.ends[-1] / config.n_envs, _FEWEST_EPISODES * typical)
        rollouts = max(_FEWEST_ROLLOUTS, ceil(steps / config.n_steps))
        order = np.zeros((config.n_envs, 0), np.int64)
        while self.lengths[order].sum(axis=1).min() < rollouts * config.n_steps:
            more = rng.choice(chosen, (config.n_envs, ceil(rollouts * config.n_steps / typical)))
            order = np.hstack([order, more])
        return self.logged(order, rollouts)


def explained_variance(episodes: list[Episode], config: RolloutConfig) -> Estimate | None:
    """Return the median figure of a rollout, or None if no target varies. The interval resamples episodes.

    The mean would not do: a rollout whose targets hardly vary can log any negative number.
    """
    pool, rng, every = EpisodePool(episodes, config), np.random.default_rng(0), np.arange(len(episodes))
    figures = np.concatenate([pool.simulate(every, rng) for _ in range(_POINT_RUNS)])
    resampled = (pool.simulate(rng.choice(every, len(every)), rng) for _ in range(_RESAMPLES))
    if not len(figures):
        return None
    value = float(np.median(figures))
    low, high = np.quantile([value, *(np.median(each) for each in resampled if len(each))], [0.025, 0.975])
    return Estimate(value, min(float(low), value), max(float(high), value))
