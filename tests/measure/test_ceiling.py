import numpy as np
import pandas as pd
import pytest

import valuebench
from support import leduc_exact
from support.dice import dice, rules
from support.leduc_policy import tight_policy
from support.running import assert_close, ceiling
from valuebench import Bracket, GameError, ValuebenchError


@pytest.mark.parametrize(
    ("options", "exact"),
    [
        ({"policy": "random"}, {}),
        ({"policy": "random", "snapshots": 1}, {}),
        ({"policy": "random", "seat": 1, "replays": 2}, {"seat": 1}),
        ({"policy": "random", "turns": "2"}, {"betting_round": 2}),
        ({"policy": "random", "positions": "Bet:1"}, {"first_only": True}),
        ({"policy": "rules", "seat": 1}, {"policy": leduc_exact.expert, "seat": 1}),
        ({"policy": tight_policy, "games": 10_000}, {"policy": leduc_exact.expert}),
        ({"policy": "rules", "seat": 1, "gain": "bracket"}, {"policy": leduc_exact.expert, "seat": 1}),
        ({"policy": tight_policy, "gain": "bracket", "metropolis_steps": 8}, {"policy": leduc_exact.expert}),
    ],
)
def test_every_estimate_matches_enumeration(options, exact):
    result = ceiling("leduc", **{"games": 20_000, "replays": 8} | options)
    assert result.ceiling.half_width < 0.015
    assert isinstance(result.oracle_gain, Bracket) == ("gain" in options)
    for name, truth in leduc_exact.exact_values(**exact).items():
        assert_close(getattr(result, name), truth)


def test_without_its_weights_the_same_table_gives_a_wrong_ceiling():
    result = ceiling("leduc", policy="random", games=20_000, snapshots=1, replays=8)
    pd.read_parquet(result.table).drop(columns="weight").to_parquet("flat.parquet")
    assert valuebench.analyze("flat.parquet").ceiling.high < leduc_exact.exact_values()["ceiling"] - 0.015


@pytest.mark.parametrize(
    ("game", "options", "regime"),
    [
        ("leduc", {"policy": "random"}, "mixed"),
        ("leduc", {"policy": "random", "turns": "2"}, "concealment"),
        (dice(), {}, "chance"),
        (dice(rules.NO_DICE), {"policy": "random"}, "deterministic"),
        ("leduc", {"policy": "rules", "gain": "bracket"}, "mixed"),
        ("leduc", {"policy": "rules", "gain": "bracket", "metropolis_steps": 0}, "undecided"),
    ],
)
def test_regimes(game, options, regime):
    assert ceiling(game, games=1000, **options).regime == regime


@pytest.mark.parametrize("discount", [1.0, 0.5])
def test_the_return_is_what_comes_after_the_snapshot_and_positions_go_by_prompts(discount):
    result = ceiling(dice(), games=3000, discount=discount, save_snapshots=True)
    factors = [discount ** np.arange(left) for left in (3, 2, 1)]
    values = [4.5 * each.sum() for each in factors]
    assert result.snapshots == 3 * 3000
    assert result.decisions == 3 * 3000 + (3 + 2 + 1) * 3000 * (16 + 2)
    assert_close(result.mean_return, np.mean(values))
    assert_close(result.explainable_variance, np.var(values))
    assert_close(result.noise_variance, np.mean([35 / 12 * (each**2).sum() for each in factors]))
    saved = valuebench.load_snapshots(result.out)
    assert [saved.source_return[saved.snapshot == index].mean() for index in range(3)] == pytest.approx(
        values, rel=0.03
    )


def test_a_game_without_classes_or_secrets_has_no_accuracy_and_no_gain():
    result = ceiling(dice(), games=200)
    assert result.flip_rate is result.accuracy_ceiling is None
    assert vars(result.oracle_gain) == {"value": 0, "low": 0, "high": 0}
    assert result.player_ceiling == result.ceiling


def test_no_noise_is_a_ceiling_of_one_and_no_variance_is_none():
    assert ceiling(dice(rules.NO_DICE), games=50).ceiling.low == 1
    with pytest.raises(ValuebenchError, match="constant"):
        ceiling(dice(rules.NO_DICE), games=50, turns="1")


def test_games_that_hit_the_cap_are_counted_and_never_scored():
    result = ceiling(dice(rules.SELDOM_ENDLESS), games=3000)
    assert result.origin.capped_games == 3000 - result.games_with_snapshots > 0
    assert result.origin.capped_replays == 18 * result.snapshots - result.replays > 0
    assert pd.read_parquet(result.table)["return"].max() <= 3 * 7
    assert "length cap" in str(result)
    with pytest.raises(GameError, match="never ends"):
        ceiling(dice(rules.ENDLESS), games=50)


def test_the_first_three_discards():
    result = ceiling(
        "mahjong", games=60, replays=2, player_replays=0, positions="discards:1-3", save_snapshots=True
    )
    saved = valuebench.load_snapshots(result.out)
    seen = valuebench.load_game("mahjong").unpack(saved.observation)
    assert result.origin.positions == "discard decisions 1-3"
    assert set(seen.stage) == {0}
    assert set(seen.seats.discarded[:, 0].sum(axis=1)) == {0, 1, 2}
    assert result.player_ceiling_from == "observations"


def test_a_critic_can_be_scored_on_the_saved_positions():
    result = ceiling("leduc", policy="random", games=8000, save_snapshots=True)
    saved = valuebench.load_snapshots(result.out)
    means = (
        pd.read_parquet(result.table).query("kind == 'oracle'").groupby(["game", "snapshot"])["return"].mean()
    )
    value = means.loc[list(zip(saved.game, saved.snapshot, strict=True))].to_numpy()
    assert len(value) == len(means) == result.snapshots
    exact = leduc_exact.exact_values()
    for observation, name in ((saved.observation, "player_ceiling"), (saved.oracle_observation, "ceiling")):
        position = np.unique(observation, axis=0, return_inverse=True)[1]
        critic = (np.bincount(position, value) / np.bincount(position))[position]
        error = np.average((critic - saved.source_return) ** 2, weights=saved.weight)
        assert 1 - error / exact["total_variance"] == pytest.approx(exact[name], abs=0.04)


@pytest.mark.parametrize("seed", range(4))
def test_precision_sizes_the_run_from_a_pilot_that_is_discarded(seed):
    result = ceiling("leduc", policy="random", precision=0.005, seed=seed)
    assert 0.003 < result.ceiling.half_width <= 0.005
    assert_close(result.ceiling, leduc_exact.exact_values()["ceiling"])
    table = pd.read_parquet(result.table).query("kind == 'oracle'").groupby(["game", "snapshot"]).size()
    size = {
        "games": result.games,
        "snapshots": int(table.groupby("game").size().max()),
        "replays": int(table.min()),
    }
    assert table.max() == table.min()

    def first_returns(run):
        rows = pd.read_parquet(run.table).query("kind == 'oracle'")
        return rows.groupby(["game", "snapshot"]).head(size["replays"])["return"].tolist()

    assert first_returns(ceiling("leduc", policy="random", seed=seed, **size)) == first_returns(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"replays": 1}, "--replays must be"),
        ({"games": 10**12}, "--games must be"),
        ({"games": 2.5}, "--games must be"),
        ({"player_replays": 1}, "0 or at least 2"),
        ({"seat": 2}, "from 0 to 1"),
        ({"seed": -1}, "--seed"),
        ({"workers": 0}, "--workers"),
        ({"discount": float("nan")}, "--discount"),
        ({"precision": 0}, "half-width"),
        ({"precision": 0.01, "games": 100}, "chooses --games"),
        ({"positions": "discard"}, "one of all, bet"),
        ({"positions": "bet:3-1"}, "no range"),
        ({"turns": "0"}, "no range"),
        ({"turns": "5"}, "never reached"),
        ({"turns": "5", "precision": 0.1}, "too few to size"),
        ({"policy": "best"}, "no policy 'best'"),
        ({"policy": "absent.py:act"}, "no file absent.py"),
        ({"metropolis_steps": 3}, "must be even"),
        ({"device": "gpu"}, "--device must be"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValuebenchError, match=message):
        ceiling("leduc", **options)
