import numpy as np
import pandas as pd
import pytest

import valuebench
from support import leduc_exact
from support.in_memory import subject_of
from support.positions import held, keys, observed, reopened
from support.running import assert_close, ceiling
from valuebench.envs.policies import RULES
from valuebench.measure.collect import collect
from valuebench.measure.history import HistorySampler
from valuebench.measure.plan import Plan
from valuebench.measure.table.columns import open_replays
from valuebench.measure.table.summary import summarize
from valuebench.stats.bootstrap import Population
from valuebench.stats.gain import least_concealed


def test_the_bound_from_below_rises_with_the_steps_to_the_true_gain():
    exact = leduc_exact.exact_values(leduc_exact.expert, 1)
    none, few, many = (
        ceiling("leduc", seat=1, gain="bracket", player_replays=8, metropolis_steps=steps)
        for steps in (0, 2, 64)
    )
    assert 0 == none.oracle_gain.low < few.oracle_gain.low < many.oracle_gain.low
    assert_close(many.oracle_gain, exact["oracle_gain"])
    snapshots = summarize(open_replays(many.table)).snapshots
    everyone = Population(snapshots.game, snapshots.weight)
    assert_close(
        everyone.interval(least_concealed(everyone, snapshots)),
        exact["oracle_gain"] * exact["total_variance"],
    )


def test_a_uniform_deal_taken_for_the_posterior_would_be_wrong():
    """So the tests against enumeration can tell the two apart."""
    result = ceiling("leduc", seat=1, gain="bracket", metropolis_steps=0, replays=8, player_replays=8)
    table = pd.read_parquet(result.table)
    table.assign(kind=table["kind"].astype(str).replace("player", "posterior")).to_parquet("raw.parquet")
    truth = leduc_exact.exact_values(leduc_exact.expert, 1)["oracle_gain"]
    assert valuebench.analyze("raw.parquet").oracle_gain.low > truth + 0.02


@pytest.fixture(scope="module")
def worlds(mahjong):
    plan = Plan(subject_of(mahjong, RULES), 1200, 1, 2, 0)
    found = collect(plan, np.arange(plan.games))
    return found.states, HistorySampler.of(plan, found).walk(keys(0, len(found.states)), 96)


def test_a_mahjong_twin_looks_the_same_to_the_seat_and_holds_the_same_tiles_elsewhere(mahjong, worlds):
    true, twins = worlds
    assert (observed(held(mahjong, twins)) == observed(held(mahjong, true))).all()
    assert (twins["hands"]["counts"] != true["hands"]["counts"]).any(axis=(1, 2)).mean() > 0.9

    def hidden(states):
        in_wall = np.arange(144) < states["board"]["wall_left"][:, None]
        wall = np.stack([((states["wall"] == tile) & in_wall).sum(axis=1) for tile in range(34)], axis=1)
        return wall + (states["hands"]["counts"] + states["hands"]["melded"]).sum(axis=1)

    assert (hidden(twins) == hidden(true)).all()


def test_mahjong_twins_are_distributed_like_true_worlds_and_uniform_deals_are_not(mahjong, worlds):
    def drift(others):
        """In standard errors: of the opponents' honours, pairs and neighbouring tiles."""
        features = []
        for states in (worlds[0], others):
            counts = states["hands"]["counts"][:, 1:].astype(int)
            neighbours = (counts[..., :26] > 0) & (counts[..., 1:27] > 0)
            features.append([part.sum(axis=(1, 2)) for part in (counts[..., 27:], counts >= 2, neighbours)])
        gaps = np.subtract(*features)
        return np.abs(gaps.mean(axis=1) / gaps.std(axis=1) * np.sqrt(gaps.shape[1])).max()

    assert drift(worlds[1]) < 3
    assert drift(reopened(mahjong, worlds[0], 1, resample=True).states) > 10
