"""`--blind-critic`, and what the reports say of luck and hidden information."""

import json
from pathlib import Path

import pandas as pd
import pytest

import valuebench
from support import leduc_exact
from support.leduc_policy import exact_critic
from support.networks import random_net, random_sparse
from support.running import assert_close, ceiling
from valuebench.measure.measurement import measure_table
from valuebench.nets.net import Net
from valuebench.nets.stored import save_net

EXACT = leduc_exact.exact_values(leduc_exact.expert)


def test_the_exact_blind_critic_closes_the_bracket_on_leducs_gain_and_needs_no_new_replays():
    options = {
        "gain": "bracket",
        "games": 2500,
        "replays": 8,
        "player_replays": 4,
        "metropolis_steps": 8,
        "out": "run",
    }
    alone = ceiling("leduc", **options)
    helped = ceiling("leduc", blind_critic=exact_critic(False, leduc_exact.expert), **options)
    assert helped.seconds == alone.seconds
    assert (alone.to_dict()["blind_critic"], helped.to_dict()["blind_critic"]) == (None, "critic")
    for name in ("oracle_gain", "player_ceiling", "hidden_share"):
        assert_close(getattr(helped, name), EXACT[name])
    assert helped.oracle_gain.high < min(alone.oracle_gain.high, EXACT["oracle_gain"] + 0.04)

    # A planted fault: the column of a critic that has seen the snapshot's true value.
    table = pd.read_parquet(helped.table)
    means = table["return"].where(table["kind"] == "oracle").groupby([table["game"], table["snapshot"]])
    table.assign(player_prediction=means.transform("mean")).to_parquet("peeking.parquet")
    assert measure_table(Path("peeking.parquet"))[0].oracle_gain.high < EXACT["oracle_gain"] / 2


def test_without_player_replays_a_critic_of_any_scale_bounds_the_player_ceiling():
    exact = exact_critic(False, leduc_exact.expert)
    result = ceiling(
        "leduc", gain="bracket", games=800, player_replays=0, blind_critic=lambda seen: 5 - 100 * exact(seen)
    )
    assert_close(result.fitted_r2, EXACT["player_ceiling"])


def test_weights_serve_unless_they_see_hidden_cards(leduc):
    blind = random_sparse(leduc.game)
    save_net(Path("blind.safetensors"), Net("leduc", blind, blind))
    save_net(Path("oracle.safetensors"), random_net(leduc.game))
    options = {"gain": "bracket", "games": 400, "metropolis_steps": 2}
    result = ceiling("leduc", blind_critic="blind.safetensors", **options)
    assert "Blind critic: blind" in str(result)
    assert_close(result.oracle_gain, EXACT["oracle_gain"])
    for critic, message in (("oracle.safetensors", "sees hidden cards"), ("nonsense", "must be a function")):
        with pytest.raises(valuebench.ValuebenchError, match=message):
            ceiling("leduc", blind_critic=critic, out="refused", **options)
    assert not Path("refused").exists()


def test_ptcg_takes_the_shipped_critic_and_its_twins_have_their_snapshots_columns(ptcg):
    options = {"games": 8, "replays": 2, "player_replays": 2, "metropolis_steps": 2, "workers": 1}
    result = ceiling("ptcg", **options)
    assert result.to_dict()["blind_critic"] == "alphamon"
    table = pd.read_parquet(result.table)
    assert (table["kind"] == "twin").any()
    assert table.groupby(["game", "snapshot"])[["group", "player_prediction"]].nunique().max().max() == 1
    assert table["player_prediction"].nunique() > 20
    assert "player_prediction" not in pd.read_parquet(ceiling("ptcg", blind_critic="none", **options).table)


@pytest.mark.parametrize(
    ("options", "dominant", "words"),
    [
        ({"policy": "random"}, "luck", "Luck dominates. Of what the seat cannot foresee"),
        ({"policy": "rules", "turns": "2"}, "hidden_information", "Hidden information dominates."),
    ],
)
def test_every_report_says_which_dominates(options, dominant, words):
    result = ceiling("leduc", games=300, replays=4, **options)
    assert json.loads((result.out / "result.json").read_text())["dominant_uncertainty"] == dominant
    assert words in " ".join(str(result).split())
    assert words in result.report.read_text()


def test_the_atlas_says_so_too():
    text = " ".join(str(valuebench.atlas(["leduc@random"], games=200, replays=4, progress=False)).split())
    assert "Hidden share" in text
    assert "Luck dominates in leduc (random)." in text
