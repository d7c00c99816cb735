"""Gymnasium environments that keep their chance in awkward places.

Unless it says otherwise, each shows a fair bit and then pays that plus a second bit, so its ceiling is 1/2.
"""

import itertools
import random
import struct
import weakref

import gymnasium
import numpy as np
from gymnasium import spaces, wrappers

MODULE_DICE = np.random.default_rng(0)
REGISTRY = {}


class Bits(gymnasium.Env):
    def __init__(self):
        self.action_space, self.observation_space = spaces.Discrete(2), spaces.Box(-9, 9, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.shown = self.show()
        self.set_up(seed)
        return np.float32([self.shown]), {}

    def show(self):
        return int(self.np_random.integers(2))

    def set_up(self, seed):
        pass

    def bit(self):
        return int(self.np_random.integers(2))

    def step(self, action):
        return np.float32([0]), self.shown + self.bit(), True, False, {}


def keeping(make, draw, base=Bits):
    """The environment whose second bit is `draw` of what `make` gave at the reset."""

    class Keeps(base):
        def set_up(self, seed):
            self.kept = make(self, seed)

        def bit(self):
            return int(draw(self.kept))

    return Keeps


class Slotted:
    __slots__ = ("dice",)

    def __init__(self, dice):
        self.dice = dice


def _bits(dice):
    while True:
        yield dice.randrange(2)


def _closure(dice):
    return lambda: dice.randrange(2)


def _in_array(dice):
    array = np.empty(3, object)
    array[2] = dice
    return array


def _seeded_space(seed):
    space = spaces.Dict({"bit": spaces.Discrete(2)})
    space.seed(seed + 1)
    return space


def _nested(dice, depth=40):
    return dice if depth == 0 else [{"in": _nested(dice, depth - 1)}]


def _innermost(nest):
    return _innermost(nest[0]["in"]) if isinstance(nest, list) else nest


def _seeded_global(env, seed):
    np.random.seed(seed)  # noqa: NPY002


class ClassSpace(Bits):
    coin = spaces.Discrete(2)

    def bit(self):
        return int(self.coin.sample())


class NoisyReward(gymnasium.RewardWrapper):
    def reset(self, *, seed=None, options=None):
        self.dice = [[random.Random(seed)]]
        return super().reset(seed=seed)

    def reward(self, reward):
        return self.env.unwrapped.shown + self.dice[0][0].randrange(2)


REACHED = {
    "space": keeping(lambda env, seed: _seeded_space(seed), lambda space: space.sample()["bit"]),
    "unseeded space": keeping(lambda env, seed: env.action_space, lambda space: space.sample()),
    "class's space": ClassSpace,
    "long list": keeping(
        lambda env, seed: [0] * 5000 + env.np_random.spawn(1), lambda all: all[-1].integers(2)
    ),
    "nested": keeping(
        lambda env, seed: _nested(random.Random(seed)), lambda nest: _innermost(nest).randrange(2)
    ),
    "slot": keeping(lambda env, seed: Slotted(random.Random(seed)), lambda it: it.dice.randrange(2)),
    "closure": keeping(lambda env, seed: _closure(random.Random(seed)), lambda call: call()),
    "bound method": keeping(lambda env, seed: random.Random(seed).random, lambda call: call() < 0.5),
    "suspended": keeping(lambda env, seed: _bits(random.Random(seed)), next),
    "object array": keeping(
        lambda env, seed: _in_array(random.Random(seed)), lambda all: all[2].randrange(2)
    ),
    "legacy": keeping(lambda env, seed: np.random.RandomState(seed), lambda dice: dice.randint(2)),
    "spawned late": keeping(lambda env, seed: env.np_random, lambda dice: dice.spawn(1)[0].integers(2)),
    "unseeded": keeping(lambda env, seed: np.random.default_rng(), lambda dice: dice.integers(2)),
    "global": keeping(_seeded_global, lambda _: np.random.randint(2)),  # noqa: NPY002
    "Python's global": keeping(lambda env, seed: None, lambda _: random.randrange(2)),
    "module's": keeping(lambda env, seed: None, lambda _: MODULE_DICE.integers(2)),
    "beside a dead proxy": keeping(
        lambda env, seed: [weakref.proxy(Congruence(0)), random.Random(seed)], lambda all: all[1].randrange(2)
    ),
    "wrapper's": lambda: NoisyReward(Bits()),
}


class Smooth(Bits):
    """No two starts look alike."""

    def show(self):
        return float(self.np_random.normal(scale=0.5))


class Congruence:
    def __init__(self, seed):
        self.word = seed

    def bit(self):
        self.word = (self.word * 6364136223846793005 + 1) % 2**64
        return self.word >> 63


def _register(env, seed):
    REGISTRY[id(env)] = random.Random(seed)
    return struct.Struct("i"), lambda: REGISTRY[id(env)].randrange(2)


def _deck(env, seed):
    return env.np_random.permutation([0, 1] * 4).tolist()


def _settled(base):
    return {
        "deck": (keeping(_deck, list.pop, base), r"samples when it is set up \(Keeps.kept\)"),
        "one draw": (
            keeping(lambda env, seed: env.np_random.integers(2), int, base),
            r"set up \(Keeps.kept\)",
        ),
        "own generator": (keeping(lambda env, seed: Congruence(seed), Congruence.bit, base), "Keeps.kept"),
        "compiled object": (
            keeping(lambda env, seed: itertools.cycle(_deck(env, seed)), next, base),
            r"cannot reach \(Keeps.kept\)",
        ),
        "outside the object": (keeping(_register, lambda kept: kept[1](), base), "cannot reach"),
    }


SETTLED = {
    f"{name}, {base.__name__}": fault for base in (Bits, Smooth) for name, fault in _settled(base).items()
}


class Redrawn(keeping(_deck, list.pop)):
    def redraw(self, rng):
        rng.shuffle(self.kept)


class ShufflesLate(Smooth):
    """It shuffles at its fourth step, and pays a card at the fifth."""

    def set_up(self, seed):
        self.steps, self.deck = 0, []

    def step(self, action):
        self.steps += 1
        if self.steps == 4:
            self.deck = _deck(self, None)
        self.shown = self.show()
        return np.float32([self.shown]), self.deck.pop() if self.steps == 5 else 0, self.steps == 5, False, {}


class HiddenWalk(Bits):
    """Four unseen fair bits are added up, and paid at the end."""

    def show(self):
        return 0

    def set_up(self, seed):
        self.steps = self.sum = 0

    def step(self, action):
        self.steps, self.sum = self.steps + 1, self.sum + self.bit()
        return np.float32([self.steps]), self.sum * (self.steps == 4), self.steps == 4, False, {}


class Masked(Bits):
    def action_masks(self):
        return np.array([True, False])

    def step(self, action):
        observation, reward, *rest = super().step(action)
        return observation, reward - 10 * action, *rest


class Switch(Bits):
    """It pays its state, which flips one time in five. It never ends, but truncates itself at `limit`."""

    perfect_information = True

    def __init__(self, limit=np.inf, fails_late=False):
        super().__init__()
        self.limit, self.fails_late = limit, fails_late

    def set_up(self, seed):
        self.steps = 0

    def step(self, action):
        assert not (self.fails_late and self.steps >= self.limit)
        reward, self.steps = self.shown, self.steps + 1
        self.shown ^= int(self.np_random.random() < 0.2)
        return np.float32([self.shown]), reward, False, self.steps >= self.limit, {}


def limited(*outer):
    env = wrappers.TimeLimit(Switch(), 4)
    for wrapper in outer:
        env = wrapper(env)
    return env


def cartpole(wrapper):
    return lambda: wrapper(gymnasium.make("CartPole-v1"))


def blinded(env):
    return wrappers.TransformObservation(env, lambda seen: seen * 0, env.observation_space)


def frozen(env):
    (env := wrappers.NormalizeObservation(env)).update_running_mean = False
    return env


class Untouched(gymnasium.Wrapper):
    pass


class BonusAhead(gymnasium.RewardWrapper):
    def reset(self, *, seed=None, options=None):
        started = super().reset(seed=seed)
        self.bonuses = self.np_random.normal(size=600).tolist()
        return started

    def reward(self, reward):
        return reward + self.bonuses.pop()


class Maze(Bits):
    """It starts in one of 2,500 cells, which it keeps as a row and a column, and shows as one number."""

    def __init__(self):
        super().__init__()
        self.observation_space = spaces.Discrete(2500)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = self.np_random.integers(50, size=2)
        self.shown = self.place[0] % 2
        return self.place @ [50, 1], {}

    def step(self, action):
        return 0, *super().step(action)[1:]


class Wordy(Bits):
    def __init__(self):
        super().__init__()
        self.observation_space = spaces.Dict({"words": spaces.Sequence(spaces.Discrete(3))})
