"""The quick ways to restore and to replay a state give what the slow ways do."""

import copy
import pickle
import random
from collections import deque
from functools import partial

import gymnasium
import numpy as np
import pettingzoo
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import chancy
from support.high_card import HighCard
from valuebench import GameError
from valuebench.api.names import load_simulator
from valuebench.benchmarks.loops import Pig
from valuebench.engine.random import derive_keys
from valuebench.envs.farama.game import EnvironmentGame
from valuebench.envs.interface import Env, Forks
from valuebench.envs.python.stepwise import RANDOM
from valuebench.envs.python.templates import NoTemplateError, Template, copier

KEYS = derive_keys(7, np.arange(12))


class Node:
    pass


def _link(holder, member):
    if isinstance(holder, dict):
        holder[len(holder)] = member
    elif isinstance(holder, Node):
        setattr(holder, f"a{len(vars(holder))}", member)
    elif isinstance(holder, tuple):
        holder[1].append(member)
    elif isinstance(holder, list | deque):
        holder.append(member)


def _walk(root):
    """Return the mutable parts in the order met, and the graph with each part as its place in that order."""
    parts, graph = [root], []
    for part in parts:
        is_leaf = isinstance(part, set | np.ndarray)
        held = vars(part) if isinstance(part, Node) else part
        members = [] if is_leaf else [*held.items()] if isinstance(held, dict) else [*enumerate(held)]
        for _, member in members:
            parts += [member] * (not isinstance(member, str) and not any(member is each for each in parts))
        places = {id(each): place for place, each in enumerate(parts)}
        graph.append((type(part), is_leaf and repr(part), [(k, places.get(id(m), m)) for k, m in members]))
    return {*map(id, parts)}, graph


@given(
    st.lists(
        st.sampled_from([list, dict, deque, Node, lambda: {1}, lambda: np.eye(2), str, lambda: ("", [])]),
        max_size=6,
    ),
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=20),
)
def test_a_template_copies_any_graph_as_deepcopy_does(kinds, links):
    parts = [[], *(kind() for kind in kinds)]
    for holder, member in links:
        _link(parts[holder % len(parts)], parts[member % len(parts)])
    template, (own, _), (_, expected) = Template(parts[0]), _walk(parts[0]), _walk(copy.deepcopy(parts[0]))
    for part in parts:
        _link(part, "a later change")
    one, other = template(), template()
    assert _walk(one)[1] == _walk(other)[1] == expected
    assert len(own | _walk(one)[0] | _walk(other)[0]) == 3 * len(own)


class Hooked:
    def __deepcopy__(self, memo):
        return "its own way"


@pytest.mark.parametrize(
    "state", [[Hooked()], [(([],),)], {Node(): 1}, [grid := np.eye(2), grid[0]], [chancy.Slotted([])]]
)
def test_what_a_template_cannot_copy_is_left_to_deepcopy(state):
    with pytest.raises(NoTemplateError):
        Template(state)
    assert pickle.dumps(copier(state)()) == pickle.dumps(copy.deepcopy(state))


def snapshots_of(env):
    RANDOM.play(games := env.reset(KEYS, KEYS), pause=True)
    rows = games.running()
    return games.snapshots(rows), np.resize(np.arange(len(rows)), len(KEYS))


@pytest.mark.parametrize(
    "make",
    [
        partial(gymnasium.make, "CartPole-v1"),
        partial(gymnasium.make, "Pendulum-v1", max_episode_steps=5),
        partial(gymnasium.make, "Blackjack-v1"),
        lambda: gymnasium.wrappers.StickyAction(gymnasium.make("FrozenLake-v1"), 0.3),
        partial(pettingzoo.make, "aec", "classic/tictactoe_v3"),
    ],
)
def test_a_saved_environment_plays_as_one_replayed_from_its_seed(make):
    env = EnvironmentGame("Case", make)
    snapshots, owners = snapshots_of(env)
    forks = Forks(snapshots, owners, KEYS[::-1], KEYS, discount=0.9)
    assert all(each.saved for each in snapshots)
    restored = env.replay(RANDOM, forks)
    for each in snapshots:
        each.saved = None
    assert restored.total.tolist() == env.replay(RANDOM, forks).total.tolist()


PRIZE = Node()


class ComparesByIdentity(chancy.Bits):
    """Only a rare action looks at the prize, so no trial would notice that a copy has lost it."""

    def __init__(self):
        super().__init__()
        self.action_space, self.item = gymnasium.spaces.Discrete(1000), PRIZE

    def step(self, action):
        return np.float32([0]), action == 7 and self.item is PRIZE, True, False, {}


def test_a_users_own_objects_are_not_copied():
    env, row = EnvironmentGame("Case", ComparesByIdentity), np.arange(1)
    games = env.fork(Forks(env.reset(KEYS[:1], KEYS[:1]).snapshots(row), row, KEYS[:1], KEYS[:1]))
    games.step(row, np.array([7]))
    assert games.returns().tolist() == [[1]]


class Brief(Pig):
    max_steps = 25

    def legal(self):
        return reversed(super().legal())


@pytest.mark.parametrize(("game", "resample"), [(Pig, False), (Brief, False), (HighCard, True)])
def test_the_bare_loop_of_a_plain_class_plays_the_general_loops_games(game, resample):
    env = load_simulator(game).env
    games = env.reset(KEYS, KEYS)
    forks = Forks(games.snapshots(np.arange(3)), np.arange(12) % 3, KEYS[::-1], KEYS, 0, resample)
    bare, general = env.replay_at_random(forks), Env.replay(env, RANDOM, forks)
    for name in ("total", "outcome", "prompts", "capped"):
        assert getattr(bare, name).tolist() == getattr(general, name).tolist()
    assert bare.capped.any() == (game is Brief)


class OneBuffer(Pig):
    buffer = [0]  # noqa: RUF012

    def __init__(self, rng):
        super().__init__(rng)
        self.at_stake = rng.randrange(1000)

    def observe(self, seat):
        self.buffer[0] = self.at_stake
        return self.buffer


def test_games_that_write_their_observations_into_one_buffer_are_told_apart():
    seen = load_simulator(OneBuffer).env.reset(KEYS, KEYS).observe(np.arange(12))[0]
    assert seen[:, 0].tolist() == [random.Random(key).randrange(1000) for key in KEYS.tolist()]


@pytest.mark.parametrize("action", [-1, 2])
def test_a_legal_action_that_does_not_exist_is_refused(action):
    games = load_simulator(type("Odd", (Pig,), {"legal": lambda self: [action]})).env.reset(KEYS, KEYS)
    with pytest.raises(GameError, match="actions go from 0 to 1"):
        games.observe(np.arange(12))
