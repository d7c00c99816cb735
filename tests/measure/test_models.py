"""Models of Stable-Baselines3 and sb3-contrib, taken as they are."""

import json
import pickle
import sys
from itertools import product
from pathlib import Path

import cloudpickle
import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.utils import explained_variance
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from typer.testing import CliRunner

import valuebench
from support.cued import STEPS, Cued, OneShot
from support.environments import GlobalGenerator
from support.running import assert_agree, assert_close
from valuebench import ValuebenchError
from valuebench.api.names import load_simulator
from valuebench.cli.main import app
from valuebench.envs.sb3 import model_of
from valuebench.measure.logged import logged_in_training

SMALL = {"games": 20, "replays": 2, "workers": 1, "progress": False}
GAMMA = 0.5


@pytest.fixture(autouse=True)
def _save_time(monkeypatch):
    monkeypatch.setattr("valuebench.measure.logged._FEWEST_STEPS", 3000)
    monkeypatch.setattr("valuebench.api.result.render_html", lambda page: "")


def opinionated(model):
    """Give an untrained model weights large enough that its answers depend on what it sees."""
    with torch.no_grad():
        for head in (model.policy.action_net, model.policy.value_net):
            head.weight.normal_(std=0.25)
    return model


@pytest.fixture(scope="module")
def trained():
    env = VecNormalize(make_vec_env(Cued, 8, seed=0), gamma=GAMMA)
    return PPO("MlpPolicy", env, 1e-3, n_steps=32, n_epochs=3, gamma=GAMMA, seed=0, device="cpu").learn(512)


def returns_under(env, model, count=1500):
    simulator, keys = load_simulator(env, model), np.arange(count) * 2**50 + 7
    return simulator.env.play_games([simulator.policy], keys, keys + 1).total


def test_the_audit_finds_the_values_that_enumeration_gives(trained):
    normalizer, coins = trained.get_vec_normalize_env(), (0, 1)
    calls, values = np.zeros((STEPS, 2, 2)), np.zeros((STEPS, 2))
    for step, coin in product(range(STEPS), coins):
        seen = trained.policy.obs_to_tensor(normalizer.normalize_obs(Cued.seen(step, coin)))[0]
        calls[step, coin] = trained.policy.get_distribution(seen).distribution.probs.detach()[0]
        values[step, coin] = normalizer.unnormalize_reward(trained.policy.predict_values(seen).item())
    rewards = np.array([[Cued.reward(coin, action) for action in coins] for coin in coins])
    means, noise = (calls * rewards).sum(2), (calls * rewards**2).sum(2) - (calls * rewards).sum(2) ** 2
    for step in reversed(range(STEPS - 1)):
        noise[step] += GAMMA**2 * (noise[step + 1].mean() + means[step + 1].var())
        means[step] += GAMMA * means[step + 1].mean()
    total = means.var() + noise.mean()

    result = valuebench.audit(trained.get_env(), trained, **SMALL | {"games": 300})
    assert result.measured.origin.discount == GAMMA
    assert_close(result.measured.ceiling, means.var() / total)
    assert_close(result.r2, 1 - (((values - means) ** 2).mean() + noise.mean()) / total)
    assert_close(result.bias, (values - means).mean())
    assert result.r2.half_width < 0.3
    assert result.to_dict()["explained_variance"]["value"] == result.explained_variance.value
    assert f"explained_variance of about {result.explained_variance.value:.2f}" in " ".join(
        repr(result).split()
    )


def test_the_explained_variance_is_the_one_that_training_logs():
    """The time limit is short and rewards are clipped, so both would show if they were mishandled."""

    class Figures(BaseCallback):
        def _on_step(self):
            return True

        def _on_rollout_end(self):
            buffer = self.model.rollout_buffer
            figures.append(explained_variance(buffer.values.ravel(), buffer.returns.ravel()))

    def make():
        return gymnasium.wrappers.TimeLimit(Cued(), 2)

    env, figures = VecNormalize(make_vec_env(make, 16, seed=0), clip_reward=1), []
    model = A2C("MlpPolicy", env, 3e-3, n_steps=5, gamma=0.9, gae_lambda=0.8, seed=0, device="cpu").learn(800)
    env.training, model.train = False, lambda: None
    model.learn(4000, Figures())
    simulator = load_simulator(make, model, horizon=1)
    logged = logged_in_training(simulator, model_of(simulator.policy), 0, 0)
    assert abs(logged.explained_variance.value - np.median(figures)) < 0.6 * np.std(figures) < 0.05
    assert logged.clipped_share > 0.2


BOX = spaces.Box(-1, 1, (3,))
IMAGE = spaces.Box(0, 255, (5, 6, 3), np.uint8)
SQUASHED = {
    "use_sde": True,
    "sde_sample_freq": 1,
    "policy_kwargs": {"squash_output": True, "log_std_init": -1},
}


@pytest.mark.parametrize(
    ("algorithm", "seen", "actions", "mask", "options"),
    [
        (PPO, BOX, spaces.Box(-0.5, 2, (2,)), None, {}),
        (PPO, BOX, spaces.Box(-0.5, 2, (1,)), None, SQUASHED),
        (A2C, spaces.Discrete(5), spaces.MultiDiscrete([2, 3]), None, {}),
        (PPO, spaces.Dict(b=BOX, a=spaces.MultiDiscrete([2, 4])), spaces.MultiBinary(3), None, {}),
        (PPO, IMAGE, spaces.Discrete(4), None, {}),
        (MaskablePPO, BOX, spaces.Discrete(4), [1, 0, 0, 1], {}),
        (MaskablePPO, BOX, spaces.MultiDiscrete([2, 3]), [1, 1, 1, 0, 1], {}),
        (MaskablePPO, BOX, spaces.MultiBinary(2), [1, 1, 0, 1], {}),
    ],
    ids=["box", "squashed", "multi-discrete", "dict", "image", "masked", "masked-parts", "masked-binary"],
)
def test_actions_are_spread_as_the_library_samples_them(algorithm, seen, actions, mask, options):
    env, is_dict = OneShot(seen, actions, mask), isinstance(seen, spaces.Dict)
    kind = "MultiInputPolicy" if is_dict else "MlpPolicy"
    model = opinionated(algorithm(kind, env, seed=0, device="cpu", **options))
    if options:
        model.policy.reset_noise(3000)
    batch = {
        name: np.stack([each] * 3000) for name, each in (env.shown if is_dict else {0: env.shown}).items()
    }
    masks = {"action_masks": np.tile(mask, (3000, 1))} if mask else {}
    theirs = np.array([*map(env.reward, model.predict(batch if is_dict else batch[0], **masks)[0])])
    ours = returns_under(env, model, 500)
    assert abs(ours.mean() - theirs.mean()) < 0.2 * theirs.std()
    assert ours.std() == pytest.approx(theirs.std(), rel=0.25)


def test_a_model_that_was_trained_without_masks_plays_without_them():
    """Taxi's masks forbid the wrong pickups, which cost 10. Within them, no return is below -200."""
    assert returns_under("Taxi-v4", PPO("MlpPolicy", "Taxi-v4", seed=0, device="cpu"), 20).mean() < -500


def test_every_way_to_give_the_environment_plays_the_same_games():
    model, short = PPO("MlpPolicy", "Pendulum-v1", seed=0, device="cpu"), {"max_episode_steps": 5}
    instance = Monitor(gymnasium.make("Pendulum-v1", **short), "log")
    Path("envs.py").write_text(
        f"import gymnasium\ndef make(): return gymnasium.make('Pendulum-v1', **{short})"
    )
    forms = (
        "Pendulum-v1(max_episode_steps=5)",
        "envs.py:make",
        instance,
        lambda: gymnasium.Wrapper(Monitor(gymnasium.make("Pendulum-v1", **short))),
        make_vec_env("Pendulum-v1", 2, env_kwargs=short),
    )
    played, keys = [], np.arange(3)
    for form in forms:
        simulator = pickle.loads(cloudpickle.dumps(load_simulator(form, model, horizon=4)))
        played.append(simulator.env.play_games([simulator.policy], keys, keys))
    assert all((each.total == played[0].total).all() and (each.prompts == 9).all() for each in played)
    assert instance.total_steps == 0
    instance.close()


def test_a_worker_gets_the_same_model_and_environment_without_the_users_modules(monkeypatch):
    Path("agent.py").write_text(
        """
import gymnasium
import stable_baselines3 as sb3
class Doubling(sb3.common.torch_layers.FlattenExtractor):
    def forward(self, observations):
        return 2 * observations
env = gymnasium.make("Cued-v0")
model = sb3.PPO("MlpPolicy", env, device="cpu", policy_kwargs={"features_extractor_class": Doubling})
"""
    )
    monkeypatch.setitem(gymnasium.registry, "Cued-v0", gymnasium.envs.registration.EnvSpec("Cued-v0", Cued))
    simulator, seen = load_simulator("Cued-v0", "agent.py:model"), Cued.seen(0, 0)[None] / 100
    sent = cloudpickle.dumps(simulator)
    del gymnasium.registry["Cued-v0"]
    for name in [name for name in sys.modules if name.startswith("user_agent_")]:
        del sys.modules[name]
    Path("agent.py").unlink()
    assert model_of(pickle.loads(sent).policy).value(seen) == model_of(simulator.policy).value(seen)


@pytest.mark.slow
def test_a_run_is_used_again_until_the_model_changes():
    model = A2C("MlpPolicy", Cued(), gamma=0.9, seed=0, device="cpu")
    first = valuebench.ceiling(Cued, policy=model, **SMALL)
    assert first.origin.discount == 0.9
    assert valuebench.audit(Cued, model, **SMALL).out.is_relative_to(first.out)
    assert valuebench.ceiling(Cued, policy=model.learn(5), **SMALL).out != first.out
    assert valuebench.ceiling(Cued, policy=model, discount=1.0, **SMALL).origin.discount == 1


@pytest.mark.slow
def test_the_command_line_takes_a_model_from_the_users_file(trained):
    trained.save("model.zip")
    trained.get_env().save("statistics.pkl")
    Path("agent.py").write_text(
        """
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize
from support.cued import Cued
bare = PPO.load("model.zip", device="cpu")
model = PPO.load("model.zip", VecNormalize.load("statistics.pkl", DummyVecEnv([Cued])), device="cpu")
"""
    )
    words = [
        "audit",
        "agent.py:Cued",
        "--games",
        "20",
        "--replays",
        "2",
        "--workers",
        "1",
        "--json",
        "--critic",
    ]
    printed = json.loads(CliRunner().invoke(app, [*words, "agent.py:model"]).stdout)
    same = valuebench.audit(Cued, trained, policy=trained, **SMALL)
    assert (printed["r2"], printed["discount"]) == (same.to_dict()["r2"], GAMMA)
    assert "loaded without its statistics" in CliRunner().invoke(app, [*words, "agent.py:bare"]).stderr


@pytest.mark.slow
def test_a_model_of_one_of_our_games_is_audited_against_its_opponent():
    env = valuebench.sb3_vector_env("leduc", 4, opponent="random", progress=False)
    model, sizes = (
        opinionated(MaskablePPO("MlpPolicy", env, seed=0, device="cpu")),
        SMALL | {"games": 200, "player_replays": 0},
    )
    through_gymnasium = valuebench.ceiling(env, policy=model, **sizes)
    compiled = valuebench.ceiling("leduc", policy=model, opponent="random", **sizes)
    for name in ("ceiling", "noise_variance"):
        assert_agree(getattr(through_gymnasium, name), getattr(compiled, name))


@pytest.mark.slow
def test_a_critic_may_ask_for_raw_observations():
    def value(observations):
        return observations["a"][:, 1] + 0.0

    env = OneShot(spaces.Dict(b=BOX, a=spaces.MultiDiscrete([2, 40])), spaces.Discrete(2))
    value.raw_observations = True
    result = valuebench.audit(env, value, **SMALL)
    assert_close(result.bias, env.shown["a"][1] - 0.5)
    with pytest.raises(ValuebenchError, match="Name the environment instead"):
        valuebench.audit(result.out.parent, value)


def test_the_callback_logs_to_tensorboard_and_leaves_training_as_it_was():
    def make():
        return gymnasium.wrappers.TransformAction(GlobalGenerator(), lambda act: act + 5, spaces.Discrete(2))

    def train(callback):
        model = A2C("MlpPolicy", make(), seed=0, device="cpu", tensorboard_log="logs" if callback else None)
        return model.learn(30, callback)

    watched = train(valuebench.ceiling_callback(make, 20, games=20, replays=2))
    assert (watched.policy.parameters_to_vector() == train(None).policy.parameters_to_vector()).all()
    events = EventAccumulator("logs/A2C_1").Reload()
    last = valuebench.audit(make, watched, policy=watched, **SMALL)
    for name, figure in {"ceiling": last.measured.ceiling, "share_of_ceiling": last.share_of_ceiling}.items():
        assert [each.step for each in events.Scalars(f"valuebench/{name}")] == [0, 20, 30]
        assert events.Scalars(f"valuebench/{name}")[-1].value == pytest.approx(figure.value)


@pytest.mark.slow
def test_a_constant_return_is_explained_and_does_not_stop_training():
    env = OneShot(BOX, spaces.Discrete(1))
    model = A2C("MlpPolicy", env, device="cpu").learn(5, valuebench.ceiling_callback(env, games=4))
    with pytest.raises(ValuebenchError, match="explained_variance means nothing"):
        valuebench.audit(env, model, **SMALL)


@pytest.mark.parametrize(
    ("env", "make_model", "message"),
    [
        (Cued, lambda: DQN("MlpPolicy", Cued(), buffer_size=1), "no critic of states"),
        (
            Cued,
            lambda: RecurrentPPO("MlpLstmPolicy", Cued(), policy_kwargs={"lstm_hidden_size": 2}),
            "recurrent",
        ),
        ("Pendulum-v1", lambda: PPO("MlpPolicy", "Pendulum-v1", use_sde=True), "gSDE"),
        ("Pendulum-v1", lambda: PPO("MlpPolicy", Cued()), "trained with the actions Discrete"),
        ("CartPole-v1", lambda: PPO("MlpPolicy", Cued()), r"trained on the observations Box\(2,\)"),
        (VecFrameStack(make_vec_env(Cued), 2), lambda: PPO("MlpPolicy", Cued()), "VecFrameStack changes"),
        (
            lambda: __import__("absent_physics"),
            lambda: PPO("MlpPolicy", Cued()),
            "absent_physics. Install it",
        ),
        ("CartPol-v1", lambda: PPO("MlpPolicy", Cued()), "Did you mean: `CartPole`"),
    ],
)
def test_what_cannot_be_measured_is_refused(env, make_model, message):
    with pytest.raises(ValuebenchError, match=message):
        valuebench.audit(env, make_model(), **SMALL)
