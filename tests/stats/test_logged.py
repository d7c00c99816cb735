"""The logged `explained_variance`, against Stable-Baselines3's own rollout buffer."""

import numpy as np
import torch
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.utils import explained_variance as librarys_figure

from valuebench.stats.logged import Episode, EpisodePool, RolloutConfig, explained_variance

ROLLOUTS = 3


@given(
    st.builds(RolloutConfig, st.floats(0.5, 1), st.floats(0, 1), st.integers(4, 12), st.integers(1, 3)),
    st.integers(0, 1000),
)
def test_each_rollout_gets_the_figure_that_the_librarys_buffer_gives(config, seed):
    rng, size = np.random.default_rng(seed), ROLLOUTS * config.n_steps + 1
    episodes = [Episode(*rng.normal(size=(2, length))) for length in rng.integers(1, 20, 6)]
    order = rng.integers(6, size=(config.n_envs, size))
    steps = [np.c_[each.values, each.rewards, np.arange(len(each.values)) == 0] for each in episodes]
    values, rewards, starts = np.array([np.vstack([steps[each] for each in row])[:size] for row in order]).T
    space, expected = spaces.Discrete(2), []
    buffer = RolloutBuffer(
        config.n_steps, space, space, "cpu", config.gae_lambda, config.gamma, config.n_envs
    )
    for end in config.n_steps * np.arange(1, ROLLOUTS + 1):
        held = slice(end - config.n_steps, end)
        buffer.values, buffer.rewards, buffer.episode_starts = values[held], rewards[held], starts[held]
        buffer.compute_returns_and_advantage(torch.tensor(values[end]), starts[end])
        expected.append(librarys_figure(buffer.values.ravel(), buffer.returns.ravel()))
    assert np.allclose(EpisodePool(episodes, config).logged(order, ROLLOUTS), expected, 1e-4, 1e-4)


def test_targets_that_never_vary_give_no_figure():
    episodes = [Episode(np.zeros(1), np.ones(1))] * 10
    assert explained_variance(episodes, RolloutConfig(0.99, 0.95, 4, 2)) is None
