"""The batched CartPole, against Gymnasium's own environment played one step at a time."""

import gymnasium
import numpy as np
import pandas as pd
import pytest

from support.running import ceiling
from valuebench.api.names import load_simulator
from valuebench.envs.farama.cartpole import BatchedCartPole


def cartpole(**constants):
    env = gymnasium.make("CartPole-v1", max_episode_steps=30)
    vars(env.unwrapped).update(constants)
    return env


def leaning(observations, masks):
    right = 0.25 + 0.5 * (observations[:, 2] + observations[:, 3] > 0)
    return np.stack([1 - right, right], axis=1)


@pytest.mark.parametrize(
    ("policy", "discount", "gravity"),
    [pytest.param("random", 1.0, 9.8, marks=pytest.mark.slow), (leaning, 0.8, 15.0)],
)
def test_it_gives_the_replays_that_the_environment_gives(policy, discount, gravity, monkeypatch):
    monkeypatch.setattr("valuebench.api.result.render_html", lambda page: "")
    makers = (
        lambda: cartpole(gravity=gravity),
        lambda: gymnasium.wrappers.FlattenObservation(cartpole(gravity=gravity)),
    )
    assert [type(load_simulator(each).env) is BatchedCartPole for each in makers] == [True, False]
    ours, theirs = (
        ceiling(each, policy=policy, discount=discount, games=12, replays=2, workers=1) for each in makers
    )
    pd.testing.assert_frame_equal(pd.read_parquet(ours.table), pd.read_parquet(theirs.table))
    assert 0 < ours.origin.truncated_share == theirs.origin.truncated_share < 1


@pytest.mark.parametrize(
    "make",
    [
        lambda: cartpole(kinematics_integrator="semi-implicit"),
        lambda: cartpole(_sutton_barto_reward=True),
        lambda: cartpole(x_threshold=np.random.default_rng().uniform(2, 3)),
    ],
)
def test_a_cartpole_with_other_rules_is_played_as_it_is(make):
    assert type(load_simulator(make).env) is not BatchedCartPole
