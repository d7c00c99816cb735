"""A linear system with Gaussian noise and quadratic costs, and its exact moments under a linear policy."""

import gymnasium
import numpy as np
from gymnasium import spaces

DYNAMICS = np.array([[0.9, 0.3], [0.0, 0.8]])
GAIN = np.array([[-0.3, 0.0], [0.1, -0.2]])
STD = np.array([0.6, 0.3])
NOISE = 0.3
STEPS = 3


class Regulator(gymnasium.Env):
    perfect_information = True
    observation_space = spaces.Box(-np.inf, np.inf, (3,), np.float64)
    action_space = spaces.Box(-np.inf, np.inf, (2,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place, self.steps = self.np_random.normal(size=2), 0
        return np.append(self.place, 0), {}

    def step(self, action):
        self.place = DYNAMICS @ self.place + action + NOISE * self.np_random.normal(size=2)
        self.steps += 1
        cost = self.place @ self.place + action @ action
        action[:] = np.nan  # An environment may do as it likes with its action.
        return np.append(self.place, self.steps), -cost, self.steps == STEPS, False, {}


def _cost_matrix(steps, std):
    """The cost of so many steps is z'Mz, where z is the place followed by independent standard normals."""
    basis = np.eye(2 + 4 * steps).reshape(-1, 2, 2 + 4 * steps)
    place, matrix = basis[0], 0
    for step in range(steps):
        action = GAIN @ place + std[:, None] * basis[1 + 2 * step]
        place = DYNAMICS @ place + action + NOISE * basis[2 + 2 * step]
        matrix = matrix + place.T @ place + action.T @ action
    return matrix


def value(observations):
    matrices = [_cost_matrix(STEPS - int(steps), STD) for steps in observations[:, 2]]
    pairs = zip(observations[:, :2], matrices, strict=True)
    return np.array([-(place @ each[:2, :2] @ place + np.trace(each[2:, 2:])) for place, each in pairs])


def exact(std=STD):
    """Return the mean return, the noise variance and the explainable variance over all decisions."""
    spread, means, noises, variances = np.eye(2), [], [], []
    for left in range(STEPS, 0, -1):
        matrix = _cost_matrix(left, std)
        known, mixed, fresh = matrix[:2, :2], matrix[:2, 2:], matrix[2:, 2:]
        means.append(-np.trace(known @ spread) - np.trace(fresh))
        variances.append(2 * np.trace(known @ spread @ known @ spread))
        noises.append(4 * np.trace(mixed @ mixed.T @ spread) + 2 * np.trace(fresh @ fresh))
        spread = (DYNAMICS + GAIN) @ spread @ (DYNAMICS + GAIN).T + np.diag(std**2 + NOISE**2)
    return np.mean(means), np.mean(noises), np.mean(variances) + np.var(means)
