"""Small Gymnasium environments for trained models, whose values can be worked out by hand."""

import gymnasium
import numpy as np
from gymnasium import spaces

STEPS = 3


class Cued(gymnasium.Env):
    """Each step shows a coin, far from the origin. Heads pays 30, and calling the coin pays 20."""

    observation_space = spaces.Box(0, 200, (2,))
    action_space = spaces.Discrete(2)
    perfect_information = True

    @staticmethod
    def seen(step, coin):
        return np.array([100 + 10 * coin, step], np.float32)

    @staticmethod
    def reward(coin, action):
        return 30.0 * coin + 20.0 * (action == coin)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps, self.coin = 0, int(self.np_random.integers(2))
        return self.seen(self.steps, self.coin), {}

    def step(self, action):
        reward = self.reward(self.coin, action)
        self.steps, self.coin = self.steps + 1, int(self.np_random.integers(2))
        return self.seen(self.steps, self.coin), reward, self.steps == STEPS, False, {}


class OneShot(gymnasium.Env):
    """It always shows the same observation, and pays a weighted sum of its one action."""

    def __init__(self, observation_space, action_space, mask=None):
        self.observation_space, self.action_space = observation_space, action_space
        observation_space.seed(0)
        self.shown = observation_space.sample()
        if mask:
            self.action_masks = lambda: np.array(mask, bool)

    @staticmethod
    def reward(action):
        return float(np.ravel(action) @ np.arange(1, np.size(action) + 1))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.shown, {}

    def step(self, action):
        return self.shown, self.reward(action), True, False, {}
