"""The vector environment, against the engine that it wraps."""

from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import valuebench
from support.dice import dice
from valuebench import ValuebenchError
from valuebench.benchmarks.streams import playout_rate, step_rate
from valuebench.engine.compiler import engine_for
from valuebench.engine.features import Allocator
from valuebench.engine.random import derive_keys
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.policies import RANDOM
from valuebench.envs.vector import VectorEnv
from valuebench.games.ptcg.decks.deck import load_deck


def make(game, lanes, **options):
    return valuebench.vector_env(game, lanes, progress=False, **options)


def last_options(step):
    return step.options[np.arange(len(step.counts)), step.counts - 1, 0]


def any_options(step, rng):
    return step.options[np.arange(len(step.counts)), rng.integers(step.counts), 0]


def same(one, other):
    return all(np.array_equal(*pair) for pair in zip(one, other, strict=True))


@pytest.mark.parametrize(
    "name", ["leduc", "mahjong", "ptcg", dice()], ids=lambda game: getattr(game, "name", game)
)
def test_a_lane_plays_the_engines_own_games_one_after_another(name):
    env, engine = make(name, 3, oracle=True), engine_for(valuebench.load_game(name))
    rng, step, row = np.random.default_rng(0), env.reset(5), np.zeros(1, np.int64)
    for number in range(3):
        key = derive_keys(5, 0, 2, number)
        batch, paid = CompiledGames.start(engine, key, key), 0
        while len(batch.running()):
            (view,), (mask,) = batch.observe(row)
            assert same(
                (view, mask, batch.observe(row, oracle=True)[0][0]),
                (step.view[2], step.mask[2], step.oracle[2]),
            )
            assert (step.seat[2], step.mid_prompt[2]) == (
                batch.states["seat"][0],
                batch.states["mid_prompt"][0],
            )
            assert step.options[2, : step.counts[2], 0].tolist() == np.flatnonzero(mask).tolist()
            assert (step.options[2, step.counts[2] :, 0] == -1).all()
            actions = any_options(step, rng)
            batch.step(row, actions[2])
            step = env.step(actions)
            paid += step.rewards[2]
            assert paid.tolist() == batch.returns()[0].tolist()
            assert (step.terminated[2], step.truncated[2]) == (len(batch.running()) == 0, False)


def test_a_seed_fixes_each_lane_and_a_reset_without_one_moves_on():
    few, many = make("ptcg", 2, oracle=True), make("ptcg", 7, oracle=True, seed=9)
    first = many.reset().oracle
    assert np.array_equal(few.reset(9).oracle, first[:2])
    assert not np.array_equal(many.reset().oracle, first)
    assert len(np.unique(first, axis=0)) > 1


def test_steps_that_a_user_keeps_are_not_written_over():
    env = make("mahjong", 2)
    step = env.reset()
    kept = [np.copy(each) for each in step]
    env.step(last_options(step))
    assert same(kept, step)


@given(st.integers(0, 2**40), st.integers(0, 12), st.booleans())
def test_a_restored_game_goes_on_as_the_original_did(seed, before, tensors):
    env = make("leduc", 4, tensors=tensors)
    step = env.reset(seed)
    for _ in range(before):
        step = env.step(last_options(step))
    saved, played = env.snapshot(), []
    for _ in range(2):
        played.append([step := env.step(last_options(step)) for _ in range(9)])
        step = env.restore(saved)
        assert not step.rewards.any()
    assert all(same(*pair) for pair in zip(*played, strict=True))
    assert isinstance(step.view, torch.Tensor) == tensors


def test_lanes_that_were_filled_from_one_go_their_own_ways_in_the_next_game():
    env = make("mahjong", 4)
    env.reset()
    step = env.restore(env.snapshot([0]))
    while not step.terminated.any():
        assert len(np.unique(step.view, axis=0)) == 1
        step = env.step(last_options(step))
    assert len(np.unique(step.view, axis=0)) == 4


def cards_of(env, step, lane):
    side = env.game.unpack(step.oracle).sides[lane, int(step.seat[lane] != 0)]
    return {card for pile in (side.hand, side.deck) for card in pile.tolist()} - {0}


def test_each_lane_keeps_its_decks_also_after_taking_anothers_position():
    names = ["lucario", "starmie"]
    env = make("ptcg", 2, pairings=[(name, list(load_deck("alakazam").cards)) for name in names], oracle=True)
    lists, step, rng = [set(load_deck(name).cards) for name in names], env.reset(), np.random.default_rng(0)
    assert [cards_of(env, step, lane) for lane in range(2)] == lists
    step = env.restore(env.snapshot([0]), [1])
    assert cards_of(env, step, 1) == lists[0]
    while not step.terminated[1]:
        step = env.step(any_options(step, rng))
    assert cards_of(env, step, 1) == lists[1]


def test_a_game_at_the_length_cap_is_truncated():
    env = make("leduc", 1)
    env._params["max_steps"] = 1
    step = env.step(last_options(env.reset()))
    assert (step.terminated[0], step.truncated[0], step.seat[0]) == (False, True, 0)


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([1, 0], "0 is illegal in lane 1"),
        ([1, 2**32 + 1], "illegal in lane 1"),
        ([1], "one for each lane"),
        ([1.0, 1.5], "integers"),
        ([[1], [1]], "integers"),
    ],
)
def test_bad_actions_are_refused_and_no_lane_moves(actions, message):
    env = make("leduc", 2)
    first = env.reset()
    with pytest.raises(ValuebenchError, match=message):
        env.step(actions)
    assert same(env.restore(env.snapshot()), first)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda env: make("leduc", 2).step([1, 1]), "reset"),
        (lambda env: env.reset(-1), "seed"),
        (lambda env: env.snapshot([3]), "from 0 to 2"),
        (lambda env: env.restore(env.snapshot([0, 1])), "does not fit"),
        (lambda env: env.restore(env.snapshot([0, 1]), [2, 2]), "twice"),
        (lambda env: make("mahjong", 3).restore(env.snapshot()), "is of leduc"),
        (lambda env: make("leduc", 1, pairings=[("a", "b")]), "ptcg only"),
        (lambda env: make("ptcg", 2, pairings=[("lucario", "lucario")]), "each of the 2 lanes"),
        (lambda env: make("ptcg", 1, pairings=["lucario"]), "two decks"),
        (lambda env: make("openspiel:kuhn_poker", 1), "compiled game"),
    ],
)
def test_misuse_gets_a_message(misuse, message):
    env = make("leduc", 3)
    env.reset()
    with pytest.raises(ValuebenchError, match=message):
        misuse(env)


def test_more_lanes_than_the_memory_holds_are_refused(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=2**30))
    with pytest.raises(ValuebenchError, match="there is 1 GiB"):
        make("mahjong", 2**20)
    assert len(make("mahjong", 2**8).reset().counts) == 2**8


def test_a_fault_in_the_rules_is_raised_with_its_lane():
    env = make("leduc", 3)
    step = env.reset()
    env._lent()[0]["error"][1] = 4
    with pytest.raises(valuebench.GameError, match=r"lane 1.*error code 4"):
        env.step(last_options(step))


def test_the_benchmark_counts_prompts_and_games_as_playouts_do(leduc):
    blanks = leduc.game.blank_states()
    played, stepped = playout_rate(leduc, blanks, RANDOM, 20_000, 0), step_rate(leduc, blanks, 64, 0)
    assert stepped.decisions / stepped.games == pytest.approx(played.decisions / played.games, rel=0.03)


def test_copies_share_their_games_and_lanes_that_are_left_out_stand_still():
    env = make("mahjong", 6, copies=3, oracle=True)
    first = env.reset(seed=1)
    assert [len(np.unique(each, axis=0)) for each in (first.oracle[:3], first.oracle[3:], first.oracle)] == [
        1,
        1,
        2,
    ]
    step = env.step(last_options(first)[[0, 2]], [0, 2])
    assert [np.array_equal(*pair) for pair in zip(first.oracle, step.oracle, strict=True)] == [
        0,
        1,
        0,
        1,
        1,
        1,
    ]
    assert np.array_equal(step.oracle[0], step.oracle[2])


def test_autoplay_gives_the_other_seats_to_a_compiled_agent():
    env, seats = make("leduc", 4000), np.arange(4000) % 2
    env.reset(seed=0)
    step = env.autoplay("rules", seats)
    assert np.array_equal(step.seat, seats)
    raised = env.game.unpack(step.view[1::2]).opponent_stake > 1
    assert raised.mean() == pytest.approx(1 / 3 + 2 / 3 / 5, abs=0.04)  # Every king, and a fifth of the rest.
    for agent, until, message in (
        ("plain", seats, "no compiled agent"),
        ("rules", seats + 1, "numbered from 0"),
    ):
        with pytest.raises(ValuebenchError, match=message):
            env.autoplay(agent, until)


def test_a_hand_that_is_won_by_its_deal_is_dealt_again(mahjong):
    keys = derive_keys(0, 0, np.arange(2**17), 0)
    assert len(CompiledGames.start(mahjong, keys, keys).running()) < len(keys)
    step = VectorEnv(
        Allocator(mahjong), len(keys), mahjong.game.blank_states(), seed=0, features=False
    ).reset()
    assert (step.seat >= 0).all()
    assert not step.terminated.any()
    assert not step.rewards.any()
