"""A twin is a second draw from the posterior, by likelihoods and by kept seeds alike."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import valuebench
from support import leduc_exact
from support.in_memory import subject_of
from support.leduc_policy import exact_critic, loose_policy, tight_policy
from support.networks import midgame, random_sparse
from support.positions import held, keys, observed, reopened
from support.running import ceiling
from valuebench.envs.lineup import Lineup
from valuebench.envs.policies import RULES, BatchedPolicy
from valuebench.games.ptcg.rules.terms import Area
from valuebench.measure.collect import collect
from valuebench.measure.history import HistorySampler
from valuebench.measure.moves import find_moves, name_moves
from valuebench.measure.plan import Plan, usual_steps
from valuebench.measure.positions import Positions
from valuebench.nets.policy import NetworkPolicy
from valuebench.runs.folder import settings_of

LOOSE = BatchedPolicy("loose", loose_policy)


def walked(setup, games, steps):
    plan = Plan(setup, games, 1, 2, 0)
    found = collect(plan, np.arange(games))
    sampler = HistorySampler.of(plan, found)
    assert sampler.is_repeatable.all()
    return found, sampler.walk(keys(0, len(found.states)), steps)


def standard_errors(terms, weight, truth=0.0):
    """How far the weighted mean lies from the truth."""
    gaps = weight * (terms - truth)
    return gaps.sum(axis=-1) / np.sqrt((gaps**2).sum(axis=-1))


def leduc_errors(setup, exact_policy, steps=24):
    """In standard errors: the twins' drift in value, and their bound less the exact concealed variance."""
    found, twins = walked(setup, 6000, steps)
    critic, exact = exact_critic(True, exact_policy), leduc_exact.exact_values(exact_policy)
    true, other = (
        critic(held(setup.simulator.engine, each).observe(np.arange(len(each)), oracle=True)[0])
        for each in (found.states, twins)
    )
    concealed = exact["oracle_gain"] * exact["total_variance"]
    return (
        standard_errors(other - true, found.weight),
        standard_errors((other - true) ** 2 / 2, found.weight, concealed),
    )


@pytest.mark.parametrize(
    ("policy", "exact_policy"),
    [
        (LOOSE, leduc_exact.loose),
        (BatchedPolicy("tight", tight_policy), leduc_exact.expert),
        (Lineup(RULES, BatchedPolicy("tight", tight_policy), 0), leduc_exact.expert),
    ],
)
def test_likelihoods_lead_to_leducs_exact_concealed_variance(leduc, policy, exact_policy):
    assert np.abs(leduc_errors(subject_of(leduc, policy), exact_policy)).max() < 3


@pytest.mark.parametrize("power", [0, 2, -1])
def test_a_wrong_likelihood_would_be_caught(leduc, monkeypatch, power):
    right = BatchedPolicy.likelihoods
    monkeypatch.setattr(BatchedPolicy, "likelihoods", lambda *given: right(*given) ** power)
    assert np.abs(leduc_errors(subject_of(leduc, LOOSE), leduc_exact.loose, 8)).max() > 4


def test_kept_seeds_bound_it_from_below_and_rise_to_it(leduc):
    setup = subject_of(leduc, RULES)
    setup.simulator.env.has_independent_proposals = False
    few, many = (leduc_errors(setup, leduc_exact.expert, steps) for steps in (2, 128))
    assert abs(few[0]) < 3
    assert few[1] < -4
    assert np.abs(many).max() < 3


@pytest.mark.parametrize("is_checked", [True, False])
def test_a_proposal_that_could_not_be_undone_is_refused(leduc, monkeypatch, is_checked):
    """This one never takes a king away. The check sees that only if the king is read from the present."""
    setup = subject_of(leduc, LOOSE)
    fair = setup.simulator.env.perturb

    def biased(origins, presents, *others, **seat):
        games = fair(origins, presents, *others, **seat)
        has_king = (presents if is_checked else origins)["cards"][:, 1] >= 4
        games.states[has_king] = origins[has_king]
        return games

    monkeypatch.setattr(setup.simulator.env, "perturb", biased)
    drift = abs(leduc_errors(setup, leduc_exact.loose, 8)[0])
    assert drift < 3 if is_checked else drift > 6


def test_a_networks_likelihoods_are_how_often_it_samples_each_action(leduc):
    network = random_sparse(leduc.game)
    sharp = {**network.weights, "heads.weight": 4 * network.weights["heads.weight"]}
    policy = NetworkPolicy(replace(network, weights=sharp).compiled, samples=True)
    games, rows = midgame(leduc, 20_000)
    chosen = policy.choose(games, rows)
    odds = np.array([policy.likelihoods(games, rows, np.full_like(rows, action)) for action in range(3)])
    assert odds.sum(axis=0) == pytest.approx(1)
    assert ((odds > 0) == games.legal(rows).T).all()
    hits = chosen == np.arange(3)[:, None]
    assert np.abs(standard_errors((hits - odds) * odds, 1.0)).max() < 3
    uniform = (odds > 0) / (odds > 0).sum(axis=0)
    assert np.abs(standard_errors((hits - uniform) * odds, 1.0)).max() > 6
    assert not NetworkPolicy(network.compiled).offers_likelihoods


def lone_tiles_first(observations, masks):
    """A mahjong policy that samples: it likes to discard tiles that it holds once, and seldom claims."""
    odds = np.full(masks.shape, 0.05)
    counts = valuebench.load_game("mahjong").unpack(observations).seats.concealed[:, 0]
    odds[:, :34], odds[:, -1] = np.where(counts == 1, 1, 0.05), 1
    return odds * masks


@pytest.mark.parametrize("power", [1, 0])
def test_mahjong_twins_keep_the_posterior_though_other_deals_ask_for_other_claims(
    mahjong, monkeypatch, power
):
    right = BatchedPolicy.likelihoods
    monkeypatch.setattr(BatchedPolicy, "likelihoods", lambda *given: right(*given) ** power)
    setup = subject_of(mahjong, BatchedPolicy("lone", lone_tiles_first))
    setup = replace(setup, positions=Positions.parse(mahjong.game, "all", "3"))
    found, twins = walked(setup, 300, 40)
    assert (observed(held(mahjong, twins)) == observed(held(mahjong, found.states))).all()
    assert (twins["hands"]["counts"] != found.states["hands"]["counts"]).sum(axis=(1, 2)).mean() > 10

    def held_and_discarded(states):
        return (states["hands"]["counts"] * states["board"]["fronts"]["discarded"])[:, 1:].sum(axis=(1, 2))

    drift = standard_errors(held_and_discarded(twins) - held_and_discarded(found.states), 1.0)
    assert abs(drift) < 3 if power == 1 else drift > 5


def test_ptcg_twins_look_the_same_and_are_distributed_like_true_worlds_and_uniform_deals_are_not(ptcg):
    found, twins = walked(subject_of(ptcg, RULES), 240, 12)
    true = found.states
    assert (observed(held(ptcg, twins)) == observed(held(ptcg, true))).all()
    assert (twins["cards"]["area"] != true["cards"]["area"]).any(axis=1).mean() > 0.8

    def drift(others):
        """Of the opponent's cards in hand, by their type."""
        types = ptcg.tables["facts"]["type"][0][true["cards"]["id"][:, 60:]]
        before, after = (each["cards"]["area"][:, 60:] == Area.HAND for each in (true, others))
        gaps = np.array([((types == kind) * (1 * after - before)).sum(axis=1) for kind in np.unique(types)])
        return np.abs(standard_errors(gaps[gaps.any(axis=1)], 1.0)).max()

    assert drift(twins) < 3.3
    assert drift(reopened(ptcg, true, 1, resample=True).states) > 4


def test_a_move_is_found_again_by_its_name_and_an_illegal_one_is_not(ptcg):
    games, rows = midgame(ptcg, 80)
    owners, actions = np.nonzero(games.legal(rows))
    moves = name_moves(games, rows[owners], actions)
    assert moves[:, 1].max() >= 2
    assert (find_moves(games, rows[owners], moves) == actions).all()
    assert (find_moves(games, rows[owners], moves + np.array([0, 60])) == -1).all()


def test_ptcg_twins_move_under_a_policy_that_samples(ptcg):
    setup = subject_of(ptcg, BatchedPolicy("uniform", lambda observations, masks: masks))
    setup = replace(setup, positions=Positions.parse(ptcg.game, "all", "3-4"))
    found, twins = walked(setup, 30, 8)
    assert (observed(held(ptcg, twins)) == observed(held(ptcg, found.states))).all()
    assert (twins["cards"]["area"] != found.states["cards"]["area"]).any(axis=1).mean() > 0.8


def test_a_large_run_of_a_quick_game_takes_more_steps_and_a_stored_run_keeps_its_own(mahjong):
    def steps(policy, games):
        return usual_steps(Plan(replace(subject_of(mahjong, policy), typical_decisions=53), games, 3, 8, 8))

    assert [steps(RULES, games) for games in (2, 600, 2000, 4000, 10**6)] == [128, 128, 512, 1024, 1024]
    assert steps(LOOSE, 4000) == 128

    def recorded(out, **options):
        ceiling("leduc", gain="bracket", games=800, replays=2, player_replays=2, out=out, **options)
        return settings_of(Path(out), "ceiling")["metropolis_steps"]

    assert (recorded("new"), recorded("old", metropolis_steps=128), recorded("old")) == (256, 128, 128)
