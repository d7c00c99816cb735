import json
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import valuebench
from support.ptcg_play import deck_of
from valuebench.cli.main import app
from valuebench.stats.score import score_estimate


def test_the_command_gives_the_fixed_fields_on_any_number_of_workers():
    def run(workers):
        command = f"match leduc rules random --games 4101 --workers {workers} --out {workers} --json"
        return json.loads(CliRunner().invoke(app, command.split()).stdout)

    result = run(1)
    assert result["games"] == result["wins"] + result["draws"] + result["losses"] == 4101
    assert result["score"]["value"] == (result["wins"] + result["draws"] / 2) / 4101
    assert result["score"]["low"] < result["score"]["value"] < result["score"]["high"]
    assert result["decisions"] > 4101
    assert result["seconds"] > 0
    run(2)
    assert Path("1/result.json").read_bytes() == Path("2/result.json").read_bytes()


@pytest.mark.parametrize("game", ["ptcg", "leduc", "mahjong"])
@pytest.mark.slow
def test_paired_seeds_cancel_all_luck_between_equals(game):
    result = valuebench.match(game, "rules", "rules", games=200)
    assert result.wins > 0
    assert result.mean_return.value == result.t_interval.high == 0


def test_the_first_deck_goes_with_the_first_agent_in_both_seats(ptcg):
    harmless = deck_of({119: 4}, energy=3)  # Its attacks need other Energy.
    ahead = valuebench.match("ptcg", "rules", "rules", games=100, decks=["lucario", harmless])
    behind = valuebench.match("ptcg", "rules", "rules", games=100, decks=[harmless, "lucario"])
    assert ahead.wins >= 98 <= behind.losses


def test_a_batched_agent_plays_its_own_seat_only():
    def uniform(observations, masks):
        return masks

    batched, compiled = (valuebench.match("leduc", each, "rules", games=500) for each in (uniform, "random"))
    assert (batched.score, batched.decisions) == (compiled.score, compiled.decisions)
    assert batched.mean_return.high < 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"game": "leduc", "a": "plain"}, "no policy 'plain'"),
        ({"game": "leduc", "decks": ["lucario"]}, "for ptcg only"),
        ({"game": "ptcg", "decks": ["absent"]}, "no deck file absent"),
        ({"game": "openspiel:2048"}, "two or more seats"),
        ({"game": "leduc", "games": 0}, "--games"),
    ],
)
def test_a_mistake_is_named(arguments, message):
    with pytest.raises(valuebench.ValuebenchError, match=message):
        valuebench.match(**{"a": "random", "b": "random"} | arguments)


@pytest.mark.parametrize(
    ("pairs", "edge", "shared_luck"), [(20, 0.5, 0.0), (50, 0.95, 0.5), (200, 0.6, 0.8), (200, 0.5, -0.9)]
)
def test_the_interval_covers_the_true_score(pairs, edge, shared_luck):
    """With a chance of |shared_luck|, a pair's second game mirrors its first or, if negative, repeats it."""
    rng, covered = np.random.default_rng(0), 0
    for _ in range(1500):
        first, fresh, tied = rng.random((3, pairs))
        second = np.where(tied < abs(shared_luck), 1 - first if shared_luck > 0 else first, fresh)
        estimate = score_estimate((first < edge) * 1.0 + (second < edge), np.full(pairs, 2))
        covered += estimate.low <= edge <= estimate.high
    assert 0.935 < covered / 1500 < 0.99


def test_replays_find_the_same_edge_as_play_does_with_less_noise():
    """One agent is `rules` but for a few moves. Its true gain is its return in a far longer match."""

    def nearly_rules(observations, masks):
        view = valuebench.load_game("leduc").unpack(observations)
        is_strong = (view.card[:, 2] == 1) | (view.card * view.public).any(1)
        return masks * np.where(is_strong[:, None], [0, 0.001, 1], [0, 1, 0.1])

    truth = valuebench.match("leduc", nearly_rules, "rules", games=200_000).mean_return
    found = valuebench.match("leduc", nearly_rules, "rules", games=4000, replays=32)
    assert abs(found.gain.value - truth.value) < 1.5 * found.gain.half_width < abs(truth.value)
    assert found.mean_return == valuebench.match("leduc", nearly_rules, "rules", games=4000).mean_return
    assert found.gain.half_width < found.t_interval.half_width
