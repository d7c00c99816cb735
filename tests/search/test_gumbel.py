"""The schedule and the targets, against mctx."""

from functools import partial

import jax
import mctx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mctx._src.seq_halving import get_sequence_of_considered_visits

from valuebench.engine.random import derive_keys
from valuebench.nets.arithmetic import softmax
from valuebench.search.gumbel import Gumbel, completed_values, schedule, sigma
from valuebench.search.simulations import Roots

ROOTS, WIDTH = 40, 12


def visit_by_visit(phases):
    """Each simulation's move has had so many visits before it, which is how mctx writes a schedule."""
    sequence, done = [], 0
    for moves, visits in phases:
        sequence += [done + each for each in range(visits) for _ in range(moves)]
        done += visits
    return tuple(sequence)


@given(st.integers(1, 70), st.integers(1, 3000))
def test_any_schedule_is_that_of_mctx(considered, sims):
    assert visit_by_visit(schedule(considered, sims)) == get_sequence_of_considered_visits(considered, sims)


def test_every_small_schedule_is_that_of_mctx():
    for considered in range(1, 18):
        for sims in range(1, 130):
            assert visit_by_visit(schedule(considered, sims)) == get_sequence_of_considered_visits(
                considered, sims
            )


def by_mctx(logits, rewards, prior_values, sims, considered, scale):
    """Each move ends the game with its reward."""

    def step(parameters, key, action, embedding):
        zero = jax.numpy.zeros(len(action))
        reward = jax.numpy.asarray(rewards)[np.arange(len(action)), action]
        return mctx.RecurrentFnOutput(
            reward=reward, discount=zero, prior_logits=logits, value=zero
        ), embedding

    return mctx.gumbel_muzero_policy(
        (),
        jax.random.PRNGKey(0),
        mctx.RootFnOutput(prior_logits=logits, value=prior_values, embedding=np.zeros(ROOTS, np.float32)),
        step,
        sims,
        qtransform=partial(mctx.qtransform_completed_by_mix_value, value_scale=scale, rescale_values=False),
        max_num_considered_actions=considered,
        gumbel_scale=0.0,
    )


class Bandit:
    def __init__(self, rewards):
        self.rewards = rewards

    def try_moves(self, roots, owners, visits, actions):
        return np.where(actions >= 0, self.rewards[owners], 0.0)


def roots_with(logits):
    rows = np.arange(len(logits))
    return Roots(None, rows, rows, rows, np.tile(np.arange(logits.shape[1]), (len(logits), 1)), logits)


@pytest.mark.parametrize(("sims", "considered"), [(5, 8), (50, 6)])
def test_targets_and_visits_are_those_of_mctx(sims, considered):
    rng = np.random.default_rng(sims)
    logits, rewards = rng.normal(size=(2, ROOTS, WIDTH)).astype(np.float32)
    prior_values = rng.normal(size=ROOTS).astype(np.float32)
    theirs = by_mctx(logits, rewards, prior_values, sims, considered, 0.03)
    visits = np.asarray(theirs.search_tree.summary().visit_counts)

    def target(values):
        return softmax(logits + sigma(completed_values(logits, rewards, visits, values), visits, 0.03))

    np.testing.assert_allclose(target(prior_values), theirs.action_weights, atol=1e-5)
    assert not np.allclose(target(prior_values + 1), theirs.action_weights, atol=1e-3)
    ours = Gumbel(sims, None, considered, 0.03, 0).search(Bandit(rewards), roots_with(logits))
    assert (np.sort(ours.visits) == np.sort(visits)).all()
    assert ((ours.visits > 0) == (visits > 0)).all()


def test_with_noise_it_samples_from_the_improved_policy():
    logits, rewards = np.tile([0.0, 1.0], (4000, 1)), np.tile([1.0, -1.0], (4000, 1))
    found = Gumbel(2, None, 2, 0.015, 1).search(Bandit(rewards), roots_with(logits))
    assert found.policy[0, 0] == pytest.approx(1 / (1 + np.exp(1 - 51 * 0.015 * 2)))
    assert (found.columns == 0).mean() == pytest.approx(found.policy[0, 0], abs=0.025)


def test_halving_biases_values_toward_the_favourite_but_leaves_the_leads_fair():
    class EqualMoves:
        def try_moves(self, roots, owners, visits, actions):
            return np.random.default_rng(visits.max()).normal(size=actions.shape) * (actions >= 0)

    count, logits = 20_000, [3.0, 0, 0, 0]
    keys, moves = derive_keys(0, np.arange(count)), np.tile(np.arange(4), (count, 1))
    roots = Roots(None, keys, 0 * keys, 0 * keys, moves, np.tile(logits, (count, 1)))
    found = Gumbel(12, None, 4, 0.08, 1.0).search(EqualMoves(), roots)
    assert (found.values[:, 0] - found.values[:, 1]).mean() > 0.05
    assert found.leads.mean(0) == pytest.approx(0, abs=0.04)
