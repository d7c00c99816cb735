from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import valuebench
from support import nim
from valuebench.arena.summary import MatchAccumulator
from valuebench.stats.score import games_to_show
from valuebench.stats.sequential import BettingTest, anytime_lower_bound

RUNS, ROUNDS = 400, 1500


def scores(rng, edge=0.0):
    return rng.binomial(2, 0.5 + edge, ROUNDS) / 2


def returns(rng, edge=0.0):
    """Most rounds cancel, and a few are large. They are scaled from a range of -10 to 30."""
    return 0.25 + edge + rng.standard_t(4, ROUNDS).clip(-9, 9) * (rng.random(ROUNDS) < 0.4) / 40


@pytest.mark.parametrize(("draw", "even"), [(scores, 0.5), (returns, 0.25)])
def test_between_equals_it_seldom_stops_where_looking_at_a_plain_interval_often_would(draw, even):
    rng, stops, naive = np.random.default_rng(0), 0, 0
    for _ in range(RUNS):
        results, test = draw(rng), BettingTest(even)
        test.add(results, results)
        stops += test.has_stopped
        centred = results - even
        naive += (np.abs(centred.cumsum()) > 1.96 * centred.std() * np.arange(1, ROUNDS + 1) ** 0.5)[
            20:
        ].any()
    assert stops / RUNS <= 0.05
    assert naive / RUNS > 0.3


@pytest.mark.parametrize(("draw", "even", "edge"), [(scores, 0.5, -0.06), (returns, 0.25, 0.15 / 40)])
def test_it_finds_an_edge_and_its_interval_covers_where_it_stops(draw, even, edge):
    rng, covered, lengths = np.random.default_rng(1), 0, []
    for _ in range(200):
        results, whole, by_parts = draw(rng, edge), BettingTest(even), BettingTest(even)
        lengths.append(whole.add(results, results))
        parts = np.split(results, 3)
        assert sum(by_parts.add(part, part) for part in parts if not by_parts.has_stopped) == lengths[-1]
        taken = results[: lengths[-1]]
        low, high = anytime_lower_bound(taken), 1 - anytime_lower_bound(1 - taken)
        assert whole.has_stopped == (not low < even < high)
        covered += low <= even + edge <= high
    assert covered >= 190
    assert np.mean(lengths) < ROUNDS / 3


def test_so_many_games_find_the_edge_four_times_in_five():
    games = games_to_show(0.05, 0.25)
    assert stats.binom.sf(games / 2 + 0.98 * games**0.5, games, 0.55) == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize("mirrored", [0.0, 0.6])
def test_pairing_removes_the_variance_that_was_planted(mirrored):
    first, fresh, tied = np.random.default_rng(0).random((3, 20_000))
    signs = np.sign(np.r_[first, np.where(tied < mirrored, 1 - first, fresh)] - 0.5)
    accumulator, nothing = MatchAccumulator(by_score=True), np.zeros(40_000, bool)
    accumulator.add(
        {"round": np.tile(np.arange(20_000), 2), "return": signs, "capped": nothing, "decisions": nothing}
    )
    found = accumulator.summary(0.05)
    assert found.variance_removed == pytest.approx(mirrored, abs=0.02)
    assert found.games_needed["0.05"] == pytest.approx(785 * (1 - mirrored), rel=0.05)


def test_a_match_stops_at_the_same_round_on_any_workers_and_when_run_again():
    def run(workers):
        return valuebench.match(
            "leduc", "rules", "random", sequential=True, workers=workers, out=str(workers)
        )

    result = run(1)
    assert (result.stopped_early, result.judged_by) == (True, "mean_return")
    assert result.mean_return.low > 0
    assert result.games < 2048
    first = Path("1/result.json").read_bytes()
    assert first == (run(2).out / "result.json").read_bytes() == (run(1).out / "result.json").read_bytes()


def test_equals_play_every_game():
    result = valuebench.match(nim.GAME, "random", "random", sequential=True, games=5001)
    assert (result.stopped_early, result.judged_by, result.games) == (False, "score", 5000)
    assert "do not tell" in repr(result)
