"""A game with no resampler gets its player ceiling from the seat's observations."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import valuebench
from support import blackjack_exact, cartpole_hidden, leduc_exact
from support.in_memory import analyse_frames, subject_of
from support.running import assert_close, ceiling
from valuebench import Bracket
from valuebench.envs.policies import RULES
from valuebench.measure import annotations
from valuebench.measure.export import replay_rows
from valuebench.measure.measurement import measure_table
from valuebench.measure.plan import Plan
from valuebench.measure.replay import make_shard
from valuebench.report.figures import span

HIDDEN_VELOCITIES = f"gymnasium:{cartpole_hidden.__file__}:make"


def test_blackjacks_exact_critic_has_nothing_left_to_gain_and_a_blunt_one_has():
    options = {"policy": blackjack_exact.policy, "games": 2000, "replays": 2, "workers": 1, "progress": False}
    result = valuebench.audit("gymnasium:Blackjack-v1", blackjack_exact.critic, **options)
    assert result.training_can_pay is False
    for name, truth in blackjack_exact.solved()[1].items():
        assert_close(getattr(result.measured, name), truth)
    assert result.measured.repeated_share > 0.95
    assert "one observation" in result.measured.notes[-1]
    run = result.measured.table.parent
    assert valuebench.audit(run, lambda seen: blackjack_exact.critic(seen) / 2).training_can_pay
    far_off = " ".join(repr(valuebench.audit(run, lambda seen: blackjack_exact.critic(seen) + 2)).split())
    assert f"the ceiling for its view is {span(result.measured.player_ceiling)}" in far_off


@pytest.mark.slow
def test_cartpole_without_its_velocities_is_bracketed_from_what_a_fit_reaches():
    result = ceiling(HIDDEN_VELOCITIES, games=500, replays=4, workers=1)
    truth = cartpole_hidden.binned_player_ceiling(10_000)
    assert isinstance(result.player_ceiling, Bracket)
    assert (result.player_ceiling_from, result.repeated_share) == ("observations", 0)
    assert 0 < result.player_ceiling.low < truth < result.player_ceiling.high == result.ceiling.high
    assert_close(result.fitted_r2, truth)


def test_a_regression_on_the_first_shards_bounds_the_player_ceiling_of_all(monkeypatch):
    monkeypatch.setattr(annotations, "_SAMPLE_SNAPSHOTS", 1500)
    result = ceiling("leduc", policy="random", games=4000, player_replays=0, gain="bracket", workers=1)
    assert len(list((result.out / "shards").iterdir())) > 1
    player, exact = result.player_ceiling, leduc_exact.exact_values()["player_ceiling"]
    assert exact / 3 < player.low < exact < player.high == result.ceiling.high
    assert "Fitted R²" in repr(result)
    pd.read_parquet(result.table).to_parquet("without-metadata.parquet")
    assert measure_table(Path("without-metadata.parquet"))[0].player_ceiling == player


def test_equal_observations_have_one_id_whatever_their_type():
    ids = annotations.observation_ids(np.array([[0.0, 1], [-0.0, 1], [1, 0]]))
    assert ids[0] == ids[1] == annotations.observation_ids(np.array([[0, 1]], np.int16))[0] != ids[2]


@pytest.mark.slow
def test_the_intervals_from_leducs_observations_cover_its_exact_values(leduc):
    """The policy's bets give its card away, and no player replay is made."""
    exact, hits = leduc_exact.exact_values(leduc_exact.expert), []
    ids = {"observation_id": lambda shard: annotations.observation_ids(shard["observation"])}
    for seed in range(500):
        plan = Plan(subject_of(leduc, RULES, seed), 1000, 2, 4, 0)
        shards = (make_shard(plan, index) for index in range(plan.shards))
        result = analyse_frames(*(replay_rows(plan, shard, ids).to_pandas() for shard in shards))
        found = {name: getattr(result, name) for name in ("player_ceiling", "oracle_gain")}
        hits.append([each.low <= exact[name] <= each.high for name, each in found.items()])

    assert (np.mean(hits, axis=0) >= 0.93).all()
