"""No verdict between equals, whatever their returns look like, and none from games that did not end."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import valuebench
from support import leduc_exact, wager
from valuebench.api.names import load_simulator
from valuebench.arena.returns import Range
from valuebench.arena.summary import MatchAccumulator
from valuebench.engine.compiler import engine_for
from valuebench.envs.policies import RULES
from valuebench.envs.simulator import CompiledSimulator
from valuebench.stats import ratings
from valuebench.stats.bounded import lower_bound
from valuebench.stats.ratings import PairTotals, ResultRows
from valuebench.training.evaluation import _Duel

UNDECLARED = replace(wager.GAME, return_range=None)


@pytest.fixture(autouse=True)
def _fewer_draws(monkeypatch):
    monkeypatch.setattr(ratings, "_DRAWS", 60)


def counted(returns, capped=None, edge=None, **options):
    """Each round is one game."""
    accumulator, nothing = MatchAccumulator(**options), np.zeros(len(returns), bool)
    shard = {"round": np.arange(len(returns)), "return": returns, "decisions": nothing}
    accumulator.add(shard | {"capped": nothing if capped is None else capped})
    return accumulator.summary(edge)


def fair_bets(rng, odds, count):
    return np.where(rng.random(count) < 1 / odds, odds - 1.0, -1.0)


@pytest.mark.parametrize(
    ("wins", "games"), [(1, 1), (1, 200), (5, 100), (50, 100), (100, 100), (10**5, 10**6)]
)
def test_for_wins_and_losses_the_bound_is_clopper_and_pearsons(wins, games):
    exact = stats.binomtest(wins, games).proportion_ci().low
    found = lower_bound(1.0 * (np.arange(games) < wins))
    assert found == pytest.approx(exact, abs=0.01 * (wins / games - exact))


def test_the_bound_is_a_quantile_of_the_bayesian_bootstrap_with_a_zero_added():
    rng = np.random.default_rng(0)
    results = rng.beta(8, 1, 30)
    means = rng.dirichlet(np.ones(31), 100_000)[:, 1:] @ results
    assert lower_bound(results) == pytest.approx(np.quantile(means, 0.025), abs=0.002)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_the_bound_lies_between_zero_and_the_mean(results):
    assert 0 <= lower_bound(np.array(results)) <= np.mean(results)


@pytest.mark.parametrize("sequential", [False, True])
@pytest.mark.parametrize(("odds", "games"), [(50, 100), (50, 1000), (2000, 1000)])
@pytest.mark.parametrize("side", [1, -1])
def test_a_fair_bet_at_long_odds_seldom_gets_a_verdict(sequential, odds, games, side):
    rng, limits = np.random.default_rng(0), Range(*sorted([-side, side * (odds - 1)]))
    options = {"by_score": False, "sequential": sequential, "return_range": limits}
    verdicts = [counted(side * fair_bets(rng, odds, games), **options).verdict for _ in range(150)]
    assert np.mean(np.array(verdicts) != "undecided") <= 0.07


def test_a_t_interval_would_call_that_bet_a_sure_loss():
    found = counted(np.full(1000, -1.0), by_score=False, return_range=Range(-1, 1999))
    assert found.t_interval.high < 0 < found.mean_return.high
    # The payout could hide until a run of losses this long has a chance of 1 in 40.
    assert found.games_for_verdict == pytest.approx(stats.geom.isf(0.025, 1 / 2000), rel=0.01)


@pytest.mark.parametrize("reach", [8, 100])
def test_so_many_games_find_an_edge_in_return_four_times_in_five(reach):
    rng, options = np.random.default_rng(0), {"by_score": False, "return_range": Range(-reach, reach)}
    games = counted(rng.integers(-5, 6, 20_000), edge=0.5, **options).games_needed["0.5"]
    found = [counted(rng.integers(-5, 6, games) + 0.5, **options).is_ahead for _ in range(200)]
    assert np.mean(found) == pytest.approx(0.8, abs=0.09)


def test_a_gambler_is_not_told_from_one_who_never_bets():
    for seed in range(4):
        for options in ({"games": 20}, {"games": 2000, "sequential": True}):
            assert (
                valuebench.match(wager.GAME, wager.gambler, "rules", seed=seed, **options).verdict
                == "undecided"
            )
        assert valuebench.gauntlet(wager.GAME, [wager.gambler, "rules"], games=20, seed=seed).beaten == []


def test_ratings_allow_for_a_score_too_rare_to_have_come_up():
    """One round in 100 would score 1, and make the two equal. There is none in 300 rounds 5% of the time."""

    def highest(rounds):
        ones = np.ones(rounds, int)
        rows = ResultRows(0 * ones, ones, 0.49495 * ones, np.arange(rounds), ones, 0 * ones)
        found = ratings.rate(PairTotals.of(2, rows))
        return found.nash[0].high, found.elo[0].high

    assert highest(300)[0] == 0.5
    assert highest(300)[1] > 0
    assert highest(600)[0] < 0.5


def test_without_a_range_there_are_figures_but_no_verdict():
    result = valuebench.match(UNDECLARED, wager.gambler, "rules", games=20)
    assert (result.verdict, result.mean_return) == (None, result.t_interval)
    assert "return_range" in result.no_verdict_because
    assert "comes out" not in repr(result)
    rated = valuebench.gauntlet(UNDECLARED, [wager.gambler, "rules"], games=20)
    assert rated.beaten is None
    assert "return_range" in rated.notes[-1]
    with pytest.raises(valuebench.ValuebenchError, match=r"--sequential.*return_range"):
        valuebench.match(UNDECLARED, wager.gambler, "rules", sequential=True)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (replace(wager.GAME, return_range=(-5, 5)), "returned (48|50), outside .* -5 to 5"),
        (wager.NO_BETS, "returned -?[0-9]+, outside .* -1 to 1"),
        (replace(wager.GAME, return_range=(5, -5)), "two finite numbers"),
        (replace(wager.GAME, return_range=(-1, np.inf)), "two finite numbers"),
        (replace(wager.GAME, return_range=5), "two finite numbers"),
    ],
)
def test_a_wrong_range_is_refused(game, message):
    with pytest.raises(valuebench.GameError, match=message):
        valuebench.match(game, wager.gambler, "rules", sequential=True, games=2000)
    with pytest.raises(valuebench.GameError, match=message):
        valuebench.gauntlet(game, [wager.gambler, "rules"], games=2000)


def test_leduc_declares_the_range_of_an_independent_game_tree():
    payoffs = [
        payoff
        for cards in ((0, 4), (4, 0))
        for payoff in leduc_exact._payoff_odds(leduc_exact.uniform, (cards, None, ""))
    ]
    assert valuebench.load_game("leduc").return_range == (min(payoffs), max(payoffs))


def test_a_return_that_both_sides_get_is_no_lead():
    game = replace(wager.GAME, blanks=wager.with_a_gift)
    result = valuebench.match(game, "rules", "rules", games=2000)
    assert result.mean_return.low > 0
    assert result.verdict is None
    with pytest.raises(valuebench.ValuebenchError, match="do not sum to zero"):
        valuebench.match(game, "rules", "rules", sequential=True)
    with pytest.raises(valuebench.ValuebenchError, match="do not sum to zero"):
        valuebench.gauntlet(game, ["rules", "rules"])


@pytest.mark.parametrize("sequential", [False, True])
@pytest.mark.parametrize("game", [wager.NO_BETS, wager.GAME])
def test_stalling_wins_no_match(game, sequential):
    for sides in ((wager.staller, "rules"), ("rules", wager.staller)):
        result = valuebench.match(game, *sides, games=600, sequential=sequential)
        assert (result.wins + result.losses, result.capped) == (300, 300)
        assert (result.verdict, result.score.value, result.mean_return.value) == ("undecided", 0.5, 0)
        assert "comes out" not in repr(result)


@given(st.integers(1, 60), st.integers(0, 60), st.integers(0, 30), st.booleans(), st.booleans())
def test_a_verdict_stands_just_if_it_does_with_capped_games_against_the_leader(
    wins, losses, capped, sequential, by_score
):
    returns = np.random.default_rng(0).permutation(np.repeat([1.0, -1, 0], [wins, losses, capped]))
    options = {"by_score": by_score, "sequential": sequential, "return_range": Range(-1, 1)}
    found = counted(returns, returns == 0, **options).verdict
    as_losses, as_wins = (counted(np.where(returns, returns, each), **options).verdict for each in (-1, 1))
    assert (found == "ahead", found == "behind") == (as_losses == "ahead", as_wins == "behind")


def test_stalling_wins_no_gauntlet_nor_do_the_ratings_of_its_table():
    result = valuebench.gauntlet(wager.NO_BETS, [wager.staller, "rules", "rules"], games=200)
    assert (result.games, result.capped, result.beaten) == (600, 200, [])
    assert {score for row in result.scores.values() for score in row.values()} == {0.5}
    assert all(each.low < 0 < each.high for each in result.elo.values())
    again = valuebench.nash(result.out / "results.csv")
    assert (again.capped, again.beaten, again.scores) == (200, [], result.scores)


def test_in_training_a_capped_game_is_the_networks_loss():
    stalling = load_simulator(wager.NO_BETS, wager.staller).policy
    simulator, accumulator = (
        CompiledSimulator(engine_for(wager.NO_BETS), RULES),
        MatchAccumulator(by_score=True),
    )
    accumulator.add(_Duel(100, 0, CompiledSimulator(simulator.engine, stalling), simulator).play_shard(0))
    assert (accumulator.summary().wins, accumulator.summary().losses) == (50, 50)
