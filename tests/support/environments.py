"""Small Gymnasium environments: three rolls of a die, each paid at once."""

import itertools
import random

import gymnasium
from gymnasium.utils import EzPickle

RESETS = itertools.count()


class Rolls(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(0, 3, (1,))
    action_space = gymnasium.spaces.Discrete(2, start=5)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.rolled = 0
        return [0], {}

    def roll(self):
        return int(self.np_random.integers(6))

    def step(self, action):
        assert action in (5, 6)
        reward, self.rolled = self.roll(), self.rolled + 1
        return [self.rolled], reward, self.rolled == 3, False, {}


class CopiesAsNew(Rolls, EzPickle):
    def __init__(self):
        EzPickle.__init__(self)
        self.rolled = 0


class IgnoresItsSeed(Rolls):
    def reset(self, *, seed=None, options=None):
        return super().reset(seed=next(RESETS))


class OwnGenerator(Rolls):
    def reset(self, *, seed=None, options=None):
        self.helpers = {"dice": random.Random(seed)}
        return super().reset(seed=seed)

    def roll(self):
        return self.helpers["dice"].randrange(6)


class GlobalGenerator(Rolls):
    def roll(self):
        return random.randrange(6)


class ReadsTheSystems(Rolls):
    def roll(self):
        return random.SystemRandom().randrange(6)


class RollsAhead(Rolls):
    def reset(self, *, seed=None, options=None):
        started = super().reset(seed=seed)
        self.ahead = self.np_random.integers(6, size=3).tolist()
        return started

    def roll(self):
        return self.ahead[self.rolled]
