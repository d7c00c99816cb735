import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit
from typer.testing import CliRunner

import valuebench
from valuebench.cli.main import app
from valuebench.stats import ratings
from valuebench.stats.nash import nash_weights
from valuebench.stats.ratings import ELO, PairTotals, ResultRows, bradley_terry

CYCLE = (
    "a,b,score\n"
    + "rock,scissors,1\npaper,rock,1\npaper,scissors,0\nrock,stone,0.5\nstone,scissors,1\nstone,paper,0\n" * 9
)
THIRDS = {"rock": 1 / 6, "stone": 1 / 6, "paper": 1 / 3, "scissors": 1 / 3}


@pytest.fixture(autouse=True)
def _fewer_draws(monkeypatch):
    monkeypatch.setattr(ratings, "_DRAWS", 60)


def rated(text, **options):
    Path("results.csv").write_text(text)
    return valuebench.nash("results.csv", **options)


def some_scores(seed, agents, levels):
    """Few levels make ties, and so many equilibria."""
    upper = np.triu(
        np.random.default_rng(seed).integers(-levels, levels + 1, (agents, agents)) / levels / 2, 1
    )
    return 0.5 + upper - upper.T


games = st.builds(some_scores, st.integers(0, 10**6), st.integers(2, 8), st.sampled_from([1, 2, 1000]))


@given(games, st.integers(0, 7))
def test_no_agent_beats_the_mixture_and_a_clone_moves_no_rating(scores, cloned):
    before = scores @ nash_weights(scores)
    assert before.max() == pytest.approx(0.5, abs=1e-7)
    rows = [*range(len(scores)), cloned % len(scores)]
    larger = scores[np.ix_(rows, rows)]
    np.testing.assert_allclose(larger @ nash_weights(larger), before[rows], atol=1e-6)


def test_of_many_equilibria_it_takes_that_of_most_entropy():
    """The first two tie. The third beats one, and so caps its weight at a quarter."""
    for loss, weight in ((0.3, 0.25), (0.05, 0.5)):
        scores = 0.5 + np.array([[0, 0, -loss], [0, 0, 0.1], [loss, -0.1, 0]])
        assert nash_weights(scores) == pytest.approx([weight, 1 - weight, 0], abs=1e-6)


def test_an_uneven_cycle_has_its_known_equilibrium():
    scores = 0.5 + np.array([[0, 0.1, -0.2], [-0.1, 0, 0.3], [0.2, -0.3, 0]])
    assert nash_weights(scores) == pytest.approx([3 / 6, 2 / 6, 1 / 6])


def test_bradley_terry_is_the_likeliest_fit():
    scores, counts = 0.5 + (some_scores(3, 5, 1000) - 0.5) * 0.8, 10_000 * (1 - np.eye(5))
    fit = minimize(lambda x: -(scores * np.log(expit(np.subtract.outer(x, x)))).sum(), np.zeros(5)).x
    np.testing.assert_allclose(bradley_terry(scores, counts), fit - fit.mean(), atol=1e-3)


def test_intervals_are_as_wide_as_theory_says(monkeypatch):
    monkeypatch.setattr(ratings, "_DRAWS", 600)
    strengths, (first, second) = np.array([0.5, 0.1, -0.6]), np.repeat([[0, 0, 1], [1, 2, 2]], 2000, axis=1)
    odds = expit(np.subtract.outer(strengths, strengths))
    wins = np.tile(np.arange(2000), 3) < 2000 * odds[first, second]
    found = ratings.rate(
        PairTotals.of(
            3, ResultRows(first, second, wins * 1.0, np.arange(6000), np.ones(6000), np.zeros(6000))
        )
    )
    weights = 2000 * odds * (1 - odds)
    errors = np.diag(np.linalg.pinv(np.diag(weights.sum(1)) - weights)) ** 0.5
    assert [each.value for each in found.elo] == pytest.approx(ELO * strengths, abs=0.5)
    assert [each.half_width for each in found.elo] == pytest.approx(1.96 * ELO * errors, rel=0.12)
    assert [each.half_width for each in found.nash[1:]] == pytest.approx(
        1.96 * weights[0, 1:] ** 0.5 / 2000, rel=0.12
    )


def test_the_command_splits_a_weight_between_clones():
    Path("results.csv").write_text(CYCLE)
    result = json.loads(CliRunner().invoke(app, ["nash", "results.csv", "--json"]).stdout)
    assert result["weights"] == pytest.approx(THIRDS)
    assert result["nash"]["paper"]["value"] == pytest.approx(0.5)
    assert result["elo"]["paper"]["value"] > 50 > -50 > result["elo"]["scissors"]["value"]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "Round robin\n\n" + text.replace(",", ";").replace(".", ",") + ";;\n",
        lambda text: text.replace("a,b,score", " A , B ,Score").replace("paper,rock", "PAPER , Rock"),
        lambda text: text.replace(",1\n", ",Win\n").replace(",0\n", ",loss\n").replace("0.5", "1/2"),
        lambda text: text.replace("paper,rock", "\uff50aper,rock\u200b"),
        lambda text: text + "rock,rock,1\n",
    ],
)
def test_a_table_as_people_save_it_gives_the_same_weights(change):
    assert {name.lower(): weight for name, weight in rated(change(CYCLE)).weights.items()} == pytest.approx(
        THIRDS
    )


def test_pairs_that_have_not_met_are_forecast_and_counted():
    result = rated("a,b,score\n" + "x,y,1\nx,y,1\ny,x,1\ny,z,1\ny,z,1\nz,y,1\n" * 50)
    assert result.unplayed_pairs == 1
    assert result.nash["z"].value == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\nx,y\n", "missing the column `score`"),
        ("a,b,score\n", "no rows"),
        ("a,b,score\nx,y,-1\n", "line 2.*from 0 to 1"),
        ("a,b,score\nx,y,\n", "line 2.*not a number"),
        ("a,b,score\nx,,1\n", "`b` is empty"),
        ("a,b,score\nx,x,1\n", "two different agents"),
        ("a,b,score\nx,y,1\nv,w,1\n", "No chain of games"),
        ("a,b,score\n" + "".join(f"x,{n},1\n" for n in range(200)), "200 is the most"),
    ],
)
def test_a_bad_table_is_named(text, message):
    with pytest.raises(valuebench.TableError, match=message):
        rated(text)


def test_names_stay_text():
    result = rated("a,b,score\n<script>x</script>,=cmd $\\frac{,1\n")
    assert "<script>" not in result.report.read_text()


def test_a_gauntlet_carries_on_and_its_table_gives_the_same_ratings(monkeypatch):
    monkeypatch.setattr("valuebench.stats.ratings._DRAWS", 4)  # The intervals need only come out the same.

    def run():
        return valuebench.gauntlet(
            "ptcg", ["rules", "random@starmie"], decks=["lucario", "dragapult"], games=40, out="run"
        )

    result = run()
    assert list(result.nash)[-1] == "random@starmie"
    assert (set(result.nash), result.games) == ({"rules@lucario", "rules@dragapult", "random@starmie"}, 120)
    first, shards = Path("run/result.json").read_bytes(), sorted(Path("run/shards").iterdir())
    kept = shards[1].stat().st_mtime_ns
    shards[0].unlink()
    assert (run().out / "result.json").read_bytes() == first
    assert shards[1].stat().st_mtime_ns == kept
    assert valuebench.nash("run/results.csv").weights == result.weights
    assert "Who beats whom" in result.report.read_text()


@pytest.mark.parametrize("game", ["leduc", "mahjong"])
def test_a_gauntlet_goes_by_returns_where_they_differ_in_size(game):
    result = valuebench.gauntlet(game, ["random", "rules", "rules"], games=4000)
    assert result.weights == pytest.approx({"rules": 0.5, "rules #2": 0.5, "random": 0})
    assert result.nash["random"].high < 0.5
    assert pd.read_csv(result.out / "results.csv").score.nunique() > 3
