"""Actions of any space are sampled as the policy says, and observations reach it as it asks."""

import gymnasium
import numpy as np
import pettingzoo
import pytest
import torch
from gymnasium import spaces
from gymnasium.vector.utils import concatenate, create_empty_array
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from torch import distributions

import valuebench
from support import linear_gaussian
from support.linear_gaussian import GAIN, STD
from support.running import assert_close, ceiling
from valuebench import GameError, ValuebenchError
from valuebench.api.names import load_simulator
from valuebench.engine.random import derive_keys
from valuebench.envs.distributions import Normal
from valuebench.envs.farama.drivers import driver_for
from valuebench.envs.farama.game import EnvironmentGame
from valuebench.envs.farama.observations import flatten, stack, unflatten
from valuebench.envs.policies import BatchedPolicy
from valuebench.envs.python.stepwise import RANDOM

REGULATOR = f"gymnasium:{linear_gaussian.__file__}:Regulator"
COUNT = 4000
KEYS = derive_keys(5, np.arange(COUNT))


class Payer(gymnasium.Env):
    """It pays the sum of its one action."""

    observation_space = spaces.Discrete(1)

    def __init__(self, action_space, mask=None):
        self.action_space, self.info = action_space, {} if mask is None else {"action_mask": mask}

    def reset(self, *, seed=None, options=None):
        return 0, self.info

    def step(self, action):
        assert action in self.action_space
        return 0, np.sum(action), True, False, {}


def sample(space, answer=None, masks=None):
    (ours,) = driver_for("Payer", Payer(space)).action_spaces
    masks = np.ones((COUNT, ours.width), bool) if masks is None else masks
    return ours.sample_uniformly(masks, KEYS) if answer is None else ours.sample("p", answer, masks, KEYS)


def rows(*numbers):
    return torch.tensor(numbers).expand(COUNT, -1)


def payments(make, policy, count=300):
    games = EnvironmentGame("Case", make).reset(KEYS[:count], KEYS[:count])
    (RANDOM if policy is None else BatchedPolicy("p", policy)).play(games)
    return games.returns()


def test_a_linear_gaussian_system_gives_its_exact_values():
    def act(observations):
        return Normal(observations[:, :2] @ GAIN.T, STD)

    result = valuebench.audit(
        REGULATOR, linear_gaussian.value, policy=act, games=700, replays=3, workers=1, progress=False
    )
    mean, noise, explainable = linear_gaussian.exact()
    assert_close(result.measured.mean_return, mean)
    assert_close(result.measured.noise_variance, noise)
    assert_close(result.measured.ceiling, explainable / (explainable + noise))
    assert_close(result.left_to_gain, 0)
    with pytest.raises(AssertionError):  # The test is sharp enough to see a variance taken for a deviation.
        assert_close(result.measured.noise_variance, linear_gaussian.exact(STD**2)[1])


@pytest.mark.parametrize(
    ("answer", "cdf"),
    [
        (Normal(np.ones((COUNT, 2)), 2.0), stats.norm(1, 2).cdf),
        (distributions.Independent(distributions.Normal(rows(1.0, 1.0), 2), 1), stats.norm(1, 2).cdf),
        (distributions.Beta(rows(2.0, 2.0), rows(5.0, 5.0)), stats.beta(2, 5).cdf),
        (distributions.Laplace(rows(1.0, 1.0), 0.5), stats.laplace(1, 0.5).cdf),
        (distributions.LogNormal(rows(0.0, 0.0), 0.5), stats.lognorm(0.5).cdf),
        (Normal(rows(0.5, 0.5), 1, squash=True), lambda x: stats.norm(0.5).cdf(np.arctanh((x - 10) / 30))),
        (None, stats.uniform(-20, 60).cdf),
    ],
    ids=["ours", "PyTorch's", "beta", "icdf", "transformed", "squashed", "random"],
)
def test_a_box_is_sampled_from_the_distribution_in_each_dimension_apart(answer, cdf):
    actions = sample(spaces.Box(-20, 40, (2,)), answer).astype(float)
    assert min(stats.kstest(column, cdf).pvalue for column in actions.T) > 0.001
    assert abs(stats.spearmanr(actions).statistic) < 0.06


def test_a_full_covariance_is_kept():
    covariance = torch.tensor([[1.0, 0.8], [0.8, 2.0]])
    actions = sample(spaces.Box(-99, 99, (2,)), distributions.MultivariateNormal(rows(0.0, 3.0), covariance))
    assert np.cov(actions.T) == pytest.approx(covariance.numpy(), abs=0.15)
    assert actions.mean(axis=0) == pytest.approx([0, 3], abs=0.1)


def test_a_sample_is_clipped_and_an_array_is_its_own_sample():
    box = spaces.Box(-1, 1, (1,))
    assert np.mean(sample(box, Normal(np.zeros(COUNT), 1)) == 1) == pytest.approx(stats.norm.sf(1), abs=0.02)
    assert {*sample(box, np.resize([0.5, 7], (COUNT, 1))).ravel()} == {0.5, 1}


@pytest.mark.parametrize(
    "space",
    [
        spaces.Box(np.float32([-np.inf, 2, -np.inf]), np.float32([np.inf, np.inf, 3])),
        spaces.Box(-1, 2, (2, 1), np.int16),
        spaces.MultiDiscrete([[2, 5]], start=[[3, -1]]),
        spaces.MultiBinary((2, 2)),
    ],
    ids=str,
)
def test_the_random_policy_samples_as_gymnasium_does(space):
    space.seed(0)
    ours, theirs = sample(space), np.array([space.sample() for _ in range(500)])
    assert (ours.dtype, ours.shape[1:]) == (theirs.dtype, theirs.shape[1:])
    assert (
        stats.ks_2samp(ours.reshape(COUNT, -1), theirs.reshape(500, -1), method="asymp").pvalue.min() > 0.001
    )


@pytest.mark.parametrize(
    ("space", "answer", "means"),
    [
        (spaces.MultiDiscrete([2, 3]), rows(1, 3, 5, 0, 5), [0.75, 1]),
        (spaces.MultiDiscrete([2, 3]), [distributions.Categorical(rows(1.0, 3)), rows(5, 0, 5)], [0.75, 1]),
        (spaces.MultiBinary(2), distributions.Bernoulli(rows(0.1, 0.6)), [0.1, 0.6]),
        (spaces.MultiBinary(2), rows(9, 1, 2, 3), [0.1, 0.6]),
    ],
)
def test_the_parts_of_an_action_are_drawn_apart(space, answer, means):
    actions = sample(space, answer)
    assert actions.mean(axis=0) == pytest.approx(means, abs=0.05)
    assert abs(np.corrcoef(actions.T)[0, 1]) < 0.06


@pytest.mark.parametrize("mask", [[0, 1, 1, 0, 1], (np.int8([0, 1]), np.int8([1, 0, 1]))])
@pytest.mark.parametrize("policy", [None, lambda observations, masks: masks])
def test_the_masks_of_a_multi_discrete_action_are_kept(mask, policy):
    assert {*payments(lambda: Payer(spaces.MultiDiscrete([2, 3]), mask), policy).ravel()} == {1, 3}


@pytest.mark.parametrize(
    ("space", "answer", "message"),
    [
        (
            spaces.Box(0, 1, (2,)),
            (np.ones((COUNT, 2)), np.ones((COUNT, 2))),
            r"valuebench.Normal\(mean, std\)",
        ),
        (spaces.Box(0, 1, (2,)), Normal(np.ones((COUNT, 2)), -1), "not its logarithm"),
        (spaces.Box(0, 1, (2,)), Normal(np.ones((2, COUNT)), 1), rf"not \({COUNT}, 2\)"),
        (spaces.Box(0, 1, (2,)), np.full((COUNT, 2), np.nan), "NaN"),
        (spaces.Box(0, 1, (2,)), distributions.Gamma(rows(1.0, 1.0), 1), "Gamma has no `icdf`"),
        (spaces.Box(0, np.inf, (2,)), Normal(np.ones((COUNT, 2)), 1, squash=True), "no bounds"),
        (spaces.MultiDiscrete([2, 3]), np.ones((COUNT, 2)), rf"not \({COUNT}, 5\)"),
        (spaces.MultiBinary(2), np.full((COUNT, 2), 1.5), "not logits"),
        (spaces.MultiBinary(2), Normal(0, 1), "need an array of probabilities"),
    ],
)
def test_a_wrong_answer_is_explained(space, answer, message):
    with pytest.raises(GameError, match=message):
        sample(space, answer)


def test_a_policy_that_samples_for_itself_and_a_nested_action_are_refused():
    noise = np.random.default_rng(0)
    with pytest.raises(GameError, match="draws its own random numbers"):
        ceiling(REGULATOR, policy=lambda seen: noise.normal(size=(len(seen), 2)), games=4, workers=1)
    with pytest.raises(ValuebenchError, match="Wrap it so that it is Discrete, MultiDiscrete"):
        payments(lambda: Payer(spaces.Tuple([spaces.Discrete(2)])), None)


class Unlike(pettingzoo.ParallelEnv):
    """Two agents with spaces of their own, each of which is paid the sum of its action."""

    possible_agents = ("dial", "switch")

    def observation_space(self, agent):
        return spaces.Box(0, 9, (2, 2)) if agent == "dial" else spaces.Discrete(7)

    def action_space(self, agent):
        return spaces.Box(0, 9, (2,)) if agent == "dial" else spaces.Discrete(3, start=4)

    def reset(self, seed=None, options=None):
        self.agents = [*self.possible_agents]
        return {"dial": np.float32([[1, 2], [3, 4]]), "switch": 2}, {}

    def step(self, actions):
        self.agents = []
        return {}, {agent: np.sum(action) for agent, action in actions.items()}, {}, {}, {}


def test_each_seat_is_asked_in_its_own_spaces():
    def act(seen):
        return seen[:, 1] if seen.ndim == 3 else np.eye(3)[seen]

    act.raw_observations = True
    assert payments(Unlike, act, 5).tolist() == [[7, 6]] * 5


_LEAVES = [
    spaces.Box(0, 255, (2, 3, 3), np.uint8),
    spaces.Box(-1, 1, ()),
    spaces.Discrete(4, start=-1),
    spaces.MultiDiscrete([2, 3]),
    spaces.MultiBinary((2, 1)),
    spaces.Text(5),
]


def _nested(inner):
    parts = st.lists(inner, min_size=1, max_size=3)
    return parts.map(spaces.Tuple) | parts.map(lambda all: spaces.Dict([*zip("cab", all, strict=False)]))


@settings(max_examples=30)
@given(st.recursive(st.sampled_from(_LEAVES), _nested, max_leaves=4), st.integers(0, 99))
def test_batches_of_observations_are_gymnasiums_and_survive_flattening(space, seed):
    space.seed(seed)
    seen = [space.sample() for _ in range(3)]
    flat, theirs = flatten(space, seen), concatenate(space, seen, create_empty_array(space, 3))
    assert flat.tolist() == np.float32([spaces.flatten(space, each) for each in seen]).tolist()
    assert repr(stack(space, seen)) == repr(theirs) == repr(unflatten(space, flat))


class Stander(torch.nn.Module):
    raw_observations = True

    def forward(self, observations):
        total, _, _ = observations
        return distributions.Categorical(torch.stack([total >= 17, total < 17], dim=1).float())


def by_cell(cells, masks):
    return masks * (1 + (cells[:, None] + np.arange(6)) % 3)


by_cell.raw_observations = True


@pytest.mark.parametrize(
    ("game", "raw", "flat"),
    [
        ("Blackjack-v1", Stander(), lambda seen, _: np.eye(2)[(seen[:, :32].argmax(axis=1) < 17) * 1]),
        ("Taxi-v4", by_cell, lambda seen, masks: by_cell(seen.argmax(axis=1), masks)),
    ],
)
def test_a_policy_plays_the_same_games_on_raw_observations(game, raw, flat):
    def play(policy):
        simulator = load_simulator(f"gymnasium:{game}", policy)
        return simulator.env.play_games([simulator.policy], KEYS[:50], KEYS[50:100]).prompts.tolist()

    assert play(raw) == play(flat)


def test_pendulum_under_a_policy_that_never_varies_has_a_ceiling_of_1():
    game = "gymnasium:Pendulum-v1(max_episode_steps=10)"
    result = ceiling(game, policy=lambda seen: -seen[:, 2:], games=6, replays=2, workers=1)
    assert result.ceiling.value == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "library"),
    [("LunarLanderContinuous-v3", "Box2D"), ("Hopper-v5", "mujoco"), ("MiniGrid-LavaGapS5-v0", "minigrid")],
)
def test_the_usual_benchmarks_earn_what_they_do_in_gymnasiums_own_loop(game, library):
    pytest.importorskip(library)
    result = ceiling(f"gymnasium:{game}", positions="move:1", games=60, replays=2, workers=1)
    env, totals = gymnasium.make(game), np.zeros(60)
    env.action_space.seed(0)
    for episode in range(len(totals)):
        env.reset(seed=episode)
        ends = [False]
        while not any(ends):
            _, reward, *ends, _ = env.step(env.action_space.sample())
            totals[episode] += reward
    gap = abs(result.mean_return.value - totals.mean())
    assert gap < 2 * np.hypot(result.mean_return.half_width, 2 * stats.sem(totals))


@pytest.mark.slow
def test_minigrids_mission_reaches_a_policy_and_its_limit_ends_the_return():
    pytest.importorskip("minigrid")

    def turn(seen):
        assert seen["image"].shape[1:] == (7, 7, 3)
        return np.eye(7)[[mission.startswith("go to the") * 1 for mission in seen["mission"]]]

    turn.raw_observations = True
    simulator = load_simulator("gymnasium:MiniGrid-GoToDoor-5x5-v0", turn, horizon=688)
    games, both = simulator.env.reset(KEYS[:2], KEYS[:2]), np.arange(2)
    assert (
        simulator.env.unflatten(games.observe(both)[0], 0)["mission"] == games.observe_raw(both)[0]["mission"]
    )
    simulator.policy.play(games)
    assert games.standing().prompts.tolist() == [100, 100]
