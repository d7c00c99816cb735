import base64
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import valuebench
from valuebench import Bracket, Estimate
from valuebench.report.advice import findings


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return valuebench.ceiling(
        "leduc", policy="random", games=1000, out=tmp_path_factory.mktemp("run"), progress=False
    )


def plot_texts(page):
    images = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', page)
    return ["".join(ElementTree.fromstring(base64.b64decode(image)).itertext()) for image in images]


def test_the_report_is_one_page_that_leads_with_sentences_and_has_five_plots(result):
    page = result.report.read_text(encoding="utf-8")
    assert len(plot_texts(page)) == page.count("src=") == 5
    assert not re.search(r"href=|<script|<link|url\(", page)
    assert (
        page.index(f"would explain {result.ceiling.value:.1%}")
        < page.index("What to do")
        < page.index("<img")
    )


def test_the_decomposition_adds_up(result):
    table = pd.read_csv(result.out / "decomposition.csv")
    total, noise, explainable = table["value"]
    assert total == pytest.approx(noise + explainable)
    assert table["fraction"].tolist() == pytest.approx([1, 1 - result.ceiling.value, result.ceiling.value])


def test_a_result_prints_well_in_a_shell_and_in_a_notebook(result):
    assert re.search(rf"Ceiling +{result.ceiling.value:.1%}", repr(result))
    assert "Value ceiling of leduc" in result._repr_html_()


def near(value):
    return Estimate(value, value - 0.005, value + 0.005)


@pytest.mark.parametrize(
    ("ceiling", "chance", "gain", "advised"),
    [
        (near(0.08), near(0.9), near(0.0), {"bootstrap", "search"}),
        (near(0.35), near(0.5), near(0.2), {"Train a critic", "search", "Model beliefs"}),
        (near(0.9), near(0.0), near(0.0), {"Train a critic"}),
        (near(0.9), near(0.0), None, {"whole state"}),
        (near(0.15), near(0.8), Bracket.between(0, 0.08), {"bootstrap", "search", "undecided"}),
        (Estimate(0.3, 0.05, 0.6), None, None, {"more games"}),
    ],
)
def test_the_advice_follows_the_figures(result, ceiling, chance, gain, advised):
    player = gain and near(ceiling.value - gain.value)
    changed = replace(result, ceiling=ceiling, chance_share=chance, oracle_gain=gain, player_ceiling=player)
    text = findings(changed)[2].text
    every = {
        "whole state",
        "bootstrap",
        "Train a critic",
        "search",
        "Model beliefs",
        "undecided",
        "more games",
    }
    assert {word for word in every if word in text} == advised


def test_users_text_stays_text():
    phases = np.array(["<script>x</script>", "[/bold] $\\frac$", "\x1b[2j 終盤"])
    snapshot = np.arange(600) // 4
    returns = np.random.default_rng(0).normal(size=600)
    table = pd.DataFrame(
        {"game": snapshot // 3, "snapshot": snapshot, "return": returns, "phase": phases[snapshot % 3]}
    )
    table.to_csv("<b>.csv", index=False)
    result = valuebench.analyze("<b>.csv")
    page = result.report.read_text(encoding="utf-8")
    assert "<script>" not in page
    assert "&lt;b&gt;.csv" in page
    assert "[/bold] $\\frac$" in plot_texts(page)[1]
    assert "[/bold]" in str(result)
    assert "\x1b" not in str(result)
    assert result.out.parent == Path("valuebench-runs")
