import json
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from typer.testing import CliRunner

import valuebench
from valuebench.cli.main import app
from valuebench.stats.ladder import AgentRatings, correlate, unsettled_because

TABLE = """agent,rating,gauntlet,loss,remark
ash,1010.5,0.61,,first
ash,1090.5,0.61,,again
brock,940,0.55,1.2,
brock,1000,0.55,1.2,
misty,1500,0.58,0.9,lucky
may,700,0.40,1.5,
dawn,1020,0.52,1.1,
"""
GROUPS = [[1010.5, 1090.5], [940, 1000], [1500], [700], [1020]]


def read(text, history=None):
    Path("ratings.csv").write_text(text)
    if history is not None:
        history.to_csv("history.csv", index=False)
    return valuebench.ladder("ratings.csv", history=None if history is None else "history.csv")


def test_the_command_gives_the_figures_of_a_hand_calculation():
    Path("ratings.csv").write_text(TABLE)
    result = json.loads(CliRunner().invoke(app, ["ladder", "ratings.csv", "--json"]).stdout)
    assert result["noise"]["value"] == pytest.approx(((80**2 / 2 + 60**2 / 2) / 2) ** 0.5)
    assert (result["median_gap"], result["largest_gap"], result["spread"]) == (70, 80, 800)
    assert result["distinguishable"] == [["misty", "brock"], ["misty", "may"]]
    means, metric = list(map(np.mean, GROUPS)), [0.61, 0.55, 0.58, 0.40, 0.52]
    found = result["metrics"]["gauntlet"]
    assert found["spearman"] == pytest.approx(stats.spearmanr(metric, means).statistic)
    assert found["r_squared"] == pytest.approx(stats.linregress(metric, means).rvalue ** 2)
    others = [abs(stats.spearmanr(each, means).statistic) for each in permutations(metric)]
    assert found["p"] == pytest.approx(np.mean(np.array(others) >= found["spearman"] - 1e-9))
    assert (result["metrics"]["loss"]["agents"], result["ignored_columns"]) == (4, ["remark"])


def test_pairs_are_told_apart_as_by_tukeys_test():
    ratings = np.random.default_rng(0).normal(np.repeat([0, 1, 2, 3, 5], 3))
    labels, theirs = AgentRatings.of(np.repeat(range(5), 3), ratings), stats.tukey_hsd(*ratings.reshape(5, 3))
    assert ((labels.is_above() | labels.is_above().T) == (theirs.pvalue < 0.05)).all()
    assert 0 < labels.is_above().sum() < 10


def test_the_best_correlation_is_that_of_true_strength_and_its_intervals_cover():
    rng, agents, covered, reached = np.random.default_rng(0), np.repeat(np.arange(30), 2), np.zeros(2), []
    truth = (1 / (1 + 1.5**2 / 2)) ** 0.5
    for _ in range(300):
        strengths = rng.normal(size=30)
        labels = AgentRatings.of(agents, rng.normal(strengths[agents], 1.5))
        best = labels.best_correlation()
        covered += [labels.noise.low < 1.5 < labels.noise.high, best.low < truth < best.high]
        reached.append(np.corrcoef(strengths, labels.means)[0, 1])
    assert np.mean(reached) == pytest.approx(truth, abs=0.02)
    assert covered / 300 == pytest.approx(0.95, abs=0.035)


def test_a_metric_that_says_nothing_has_no_correlation():
    assert correlate(np.ones(5), np.arange(5.0)) is None
    assert correlate(*np.random.default_rng(0).normal(size=(2, 40))).p > 0.05


def test_climbing_ratings_are_flagged_and_level_ones_are_not():
    rng, steps = np.random.default_rng(0), np.arange(60)
    for _ in range(100):
        jitter = rng.normal(0, 10, 60)
        assert unsettled_because(1000 - 400 * np.exp(-steps / 5) + jitter, 50) is None
        assert "risen" in unsettled_because(1000 - 400 * np.exp(-steps / 50) + jitter, 50)
    assert "ranged" in unsettled_because(1000 + 90 * (-1.0) ** steps, 50)
    assert "only 3" in unsettled_because(np.ones(3), 50)


def histories(spelling):
    days = pd.date_range("2026-03-05", periods=24).strftime(spelling)
    parts = {"level": np.r_[600, 800, np.full(22, 1000)], "sinking": 1200 - 10 * np.arange(24)}
    tables = [
        pd.DataFrame({"Submission": name, "Date": days, "Rating": each}) for name, each in parts.items()
    ]
    return pd.concat(tables).sample(frac=1, random_state=0)


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y 9:30", "%d.%m.%Y", "%b %d, %Y", "%j"])
def test_histories_are_put_in_order_however_dates_are_spelt(spelling):
    assert read(TABLE, histories(spelling)).unsettled == {
        "sinking": "it has fallen by 120 over its second half"
    }


def test_dates_that_could_be_read_two_ways_are_refused():
    history = pd.DataFrame({"submission": "x", "time": ["01/02/2026", "02/01/2026"], "rating": 1})
    with pytest.raises(valuebench.TableError, match="day or the month"):
        read(TABLE, history)


def test_a_table_from_a_european_spreadsheet_gives_the_same():
    saved = "Ladder\n" + TABLE.replace(",", ";").replace(".", ",").replace("agent;rating", "Agent;RATING")
    one, other = read(TABLE), read(saved)
    assert (one.noise, one.metrics) == (other.noise, other.metrics)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("agent,rating\nx,1\ny,2\n", "submitted twice"),
        (TABLE + "Total,7261,,,\n", "row of totals"),
        ("agent,elo\nx,1\n", "missing the column `rating`"),
        (TABLE.replace("0.40", "O.40"), "line 7, `gauntlet`"),
    ],
)
def test_a_bad_table_is_named(text, message):
    with pytest.raises(valuebench.TableError, match=message):
        read(text)
