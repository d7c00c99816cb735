"""CartPole with its velocities hidden, and its player ceiling under random play, found without replays."""

import gymnasium
import numpy as np


def make():
    env = gymnasium.make("CartPole-v1")
    shown = gymnasium.spaces.Box(env.observation_space.low[::2], env.observation_space.high[::2])
    return gymnasium.wrappers.TransformObservation(env, lambda seen: seen[::2], shown)


def binned_player_ceiling(episodes, bins=24):
    """The held-out R² of a table over position and angle, on very many episodes' own returns."""
    env = gymnasium.make_vec("CartPole-v1", episodes, vectorization_mode="vector_entry_point")
    rng, seen, going = np.random.default_rng(0), env.reset(seed=0)[0], np.ones(episodes, np.bool_)
    steps, lengths = [], np.zeros(episodes)
    while going.any():
        steps.append(np.column_stack([seen[going][:, ::2], np.flatnonzero(going), lengths[going]]))
        lengths += going
        seen, _, ended, _, _ = env.step(rng.integers(2, size=episodes))
        going &= ~ended
    position, angle, episode, step = np.concatenate(steps).T
    returns, is_fitted = lengths[episode.astype(int)] - step, episode % 2 == 0
    edges = np.linspace(0, 1, bins + 1)[1:-1]
    across, up = (np.searchsorted(np.quantile(each, edges), each) for each in (position, angle))
    cell = across * bins + up
    sums, counts = (np.bincount(cell[is_fitted], each, bins**2) for each in (returns[is_fitted], None))
    errors = (sums / np.maximum(counts, 1))[cell] - returns
    return 1 - np.mean(errors[~is_fitted] ** 2) / returns[~is_fitted].var()
