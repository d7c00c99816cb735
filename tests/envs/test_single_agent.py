"""Our compiled games as Gymnasium environments, and in Stable-Baselines3."""

import copy
import random
import warnings
from dataclasses import replace
from itertools import permutations

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import valuebench
from support.dice import dice
from valuebench import ValuebenchError

GAMES = ["leduc", "mahjong", "ptcg"]
LEDUC = valuebench.load_game("leduc")
FOLD, CALL, RAISE = range(3)


def single(game="leduc", **options):
    return valuebench.gymnasium_env(game, progress=False, **options)


def vector(game, count, **options):
    return valuebench.gymnasium_vector_env(game, count, progress=False, **options)


def always_call(observations, masks):
    return np.tile([0, 1, 0], (len(masks), 1))


def at_random(masks, rng):
    return (rng.random(masks.shape) * masks).argmax(axis=-1)


def first_returns(env, act):
    """Return what each environment earns in its first episode."""
    (seen, _), totals, is_over = env.reset(seed=0), np.zeros(env.num_envs), np.zeros(env.num_envs, bool)
    while not is_over.all():
        seen, rewards, terminated, truncated, _ = env.step(act(seen, env.action_masks()))
        totals += rewards * ~is_over
        is_over |= terminated | truncated
    return totals


@pytest.mark.parametrize("game", GAMES)
def test_gymnasiums_checker_passes_without_a_warning(game):
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        check_env(gymnasium.make(f"valuebench.gym:valuebench/{game}", progress=False).unwrapped)


def test_gymnasium_makes_our_vector_from_the_id():
    env = gymnasium.make_vec("valuebench.gym:valuebench/leduc", 5, seat=1, progress=False)
    assert type(env) is type(vector("leduc", 1))
    assert env.reset()[1]["seat"].tolist() == [1] * 5


@pytest.mark.parametrize("seat", [0, 1, "random"])
def test_the_mean_reward_is_the_one_found_by_enumeration(seat):
    """The learner raises a king once, and otherwise calls, as the opponent always does."""

    def strength(card, public):
        return 3 if card // 2 == public // 2 else card // 2

    def act(observations, masks):
        seen = LEDUC.unpack(observations)
        return np.where((seen.card[:, 2] == 1) & (seen.stake == 1), RAISE, CALL)

    exact = np.mean(
        [
            (3 if own >= 4 else 1) * np.sign(strength(own, public) - strength(other, public))
            for own, other, public in permutations(range(6), 3)
        ]
    )
    totals = first_returns(vector("leduc", 10_000, opponent=always_call, seat=seat), act)
    assert abs(totals.mean() - exact) < 4 * totals.std() / 100 < exact / 2


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(("game", "opponent"), [("leduc", always_call), ("mahjong", "rules")])
def test_the_vector_gives_what_gymnasiums_own_makes_of_single_environments(game, opponent, mode):
    options = {"opponent": opponent, "seat": "random", "render_mode": "ansi"}
    ours = vector(game, 3, autoreset_mode=mode, **options)
    theirs = SyncVectorEnv([lambda: single(game, **options)] * 3, autoreset_mode=mode)
    assert data_equivalence(ours.reset(seed=5), theirs.reset(seed=5), exact=True)
    rng, endings = np.random.default_rng(0), 0
    for step in range(60):
        actions = at_random(ours.action_masks() | (step == 50), rng)
        stepped = ours.step(actions)
        assert data_equivalence(stepped, theirs.step(actions), exact=True)
        assert ours.render() == theirs.render()
        endings += (ended := stepped[2] | stepped[3]).sum()
        if mode is AutoresetMode.DISABLED and ended.any():
            resets = [env.reset(options={"reset_mask": ended}) for env in (ours, theirs)]
            assert data_equivalence(*resets, exact=True)
    assert endings > 5


def test_the_final_observation_is_of_the_finished_game():
    env = vector("leduc", 8, opponent=always_call, autoreset_mode="SameStep")
    env.reset(seed=0)
    env.step(np.full(8, RAISE))
    seen, rewards, terminated, _, infos = env.step(np.full(8, RAISE))
    assert terminated.all()
    assert {*LEDUC.unpack(np.stack(infos["final_obs"])).stake} == {7} == {*np.abs(rewards)} - {0}
    assert {*LEDUC.unpack(seen).stake} == {1}


def test_the_opponent_is_the_one_that_was_chosen():
    rng = np.random.default_rng(0)
    against_rules, against_random = (
        first_returns(vector("mahjong", 200, opponent=name), lambda _, masks: at_random(masks, rng))
        for name in ("rules", "random")
    )
    assert (against_rules < 0).mean() > 0.3 > 0.1 > (against_random < 0).mean()


def test_an_illegal_action_forfeits_the_game():
    env = single()
    assert not env.reset(seed=0)[1]["action_mask"][FOLD]
    _, reward, terminated, _, info = env.step(FOLD)
    assert (reward, terminated, info["illegal_action"]) == (-13, True, True)


def test_a_game_of_ones_own_is_paid_as_it_goes_and_rendered_by_its_fields():
    env, rng = single(dice(), render_mode="ansi"), np.random.default_rng(0)
    env.reset(seed=1)
    assert "\n[1]" in env.render()
    rewards, is_over = [], False
    while not is_over:
        _, reward, is_over, _, _ = env.step(at_random(env.action_masks(), rng))
        rewards.append(reward)
    assert np.count_nonzero(rewards) > 1
    assert sum(rewards) == env._episodes._games.returns()[0, 0]


@pytest.mark.parametrize(
    ("game", "words"), [("leduc", "Your card: "), ("mahjong", "Your hand: "), ("ptcg", "end the turn")]
)
def test_the_text_lists_exactly_the_legal_actions(game, words):
    env, rng, texts = single(game, render_mode="ansi"), np.random.default_rng(0), []
    env.reset(seed=0)
    for _ in range(150):
        texts.append(env.render())
        listed = [int(line[1 : line.index("]")]) for line in texts[-1].splitlines() if line[0] == "["]
        assert listed == np.flatnonzero(env.action_masks()).tolist()
        if env.step(at_random(env.action_masks(), rng))[2]:
            assert env.render().endswith("The game is over.")
            env.reset()
    assert any(words in text for text in texts)


def test_a_copy_plays_alike_until_its_future_is_redrawn():
    def play_on(env):
        return [env.step(env.action_masks().argmax())[0].tobytes() for _ in range(3)]

    (env := single("mahjong")).reset(seed=0)
    twin, redrawn = copy.deepcopy(env), copy.deepcopy(env)
    redrawn.redraw(random.Random(0))
    assert play_on(env) == play_on(twin) != play_on(redrawn)


def started(env):
    env.reset(seed=0)
    return env


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: single().step(CALL), "Call reset"),
        (lambda: single(render_mode="ansi").render(), "Call reset"),
        (lambda: vector("leduc", 2).step([CALL, CALL]), "Call reset"),
        (lambda: started(single()).step(3), "from 0 to 2"),
        (lambda: started(single()).step(1.0), "from 0 to 2"),
        (lambda: started(single()).step([1, 1]), "one action"),
        (lambda: started(vector("leduc", 2)).step([1]), "Give 2 actions"),
        (lambda: started(single(replace(LEDUC, return_range=None))).step(FOLD), "is illegal"),
        (lambda: vector("leduc", 2).reset(seed=[1]), "one for each"),
        (lambda: vector("leduc", 2).reset(options={"reset_mask": [True, False]}), "first reset"),
        (lambda: vector("leduc", 2, autoreset_mode="never"), "autoreset_mode must be"),
        (lambda: single(seat=2), "seat must be"),
        (lambda: single(render_mode="rgb_array"), "render_mode must be"),
        (lambda: single(opponent="nobody"), "no policy 'nobody'"),
        (lambda: single("gymnasium:CartPole-v1"), "takes a compiled game"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(ValuebenchError, match=message):
        mistake()


def test_the_form_for_stable_baselines_gives_what_its_own_makes_of_single_environments():
    from sb3_contrib.common.maskable.utils import get_action_masks
    from stable_baselines3.common.vec_env import DummyVecEnv

    ours, theirs = valuebench.sb3_vector_env("leduc", 4, progress=False), DummyVecEnv([single] * 4)
    assert ours.seed(3) == theirs.seed(3)
    assert (ours.reset() == theirs.reset()).all()
    rng, endings = np.random.default_rng(0), 0
    for _ in range(20):
        masks = get_action_masks(theirs)
        assert (get_action_masks(ours) == masks).all()
        actions = at_random(masks, rng)
        (*stepped, infos), (*expected, their_infos) = ours.step(actions), theirs.step(actions)
        assert data_equivalence(tuple(stepped), tuple(expected), exact=True)
        for row in np.flatnonzero(expected[2]):
            assert (infos[row]["terminal_observation"] == their_infos[row]["terminal_observation"]).all()
            endings += 1
    assert endings > 20


@pytest.mark.slow
def test_maskable_ppo_learns_to_beat_the_rules_of_leduc():
    from sb3_contrib import MaskablePPO

    def evaluate():
        return first_returns(
            vector("leduc", 4000), lambda seen, masks: model.predict(seen, action_masks=masks)[0]
        )

    env = valuebench.sb3_vector_env("leduc", 128, progress=False)
    model = MaskablePPO("MlpPolicy", env, 3e-3, n_steps=16, batch_size=512, n_epochs=4, seed=0, device="cpu")
    before = evaluate()
    model.learn(20_000)
    after = evaluate()
    assert before.mean() < 0 < after.mean() - 3 * after.std() / len(after) ** 0.5
