import numpy as np
import pytest
from scipy import stats

from support.positions import decisions, reopened, started
from valuebench.envs.policies import RANDOM, RULES


def copies_of_each_tile(states):
    in_wall = np.arange(144) < states["board"]["wall_left"][:, None]
    wall = np.stack([((states["wall"] == tile) & in_wall).sum(axis=1) for tile in range(42)], axis=1)
    hands, board = states["hands"], states["board"]
    face_down = 4 * (hands["hidden_kongs"][..., None] >> np.arange(34) & 1).sum(axis=1)
    flowers = (board["fronts"]["flowers"][..., None] >> np.arange(8) & 1).sum(axis=1)
    return wall + np.hstack([hands["counts"].sum(axis=1) + board["seen"] + face_down, flowers])


@pytest.mark.parametrize("policy", [RANDOM, RULES])
def test_resampling_keeps_144_tiles_and_every_hands_size(mahjong, policy):
    states = decisions(mahjong, policy, 400)
    resampled = reopened(mahjong, states, 1, resample=True).states
    assert states["hands"]["hidden_kongs"][:, 1:].any()
    for world in (states, resampled):
        assert (copies_of_each_tile(world) == [4] * 34 + [1] * 8).all()
    for field in ("counts", "melded"):
        assert (resampled["hands"][field].sum(axis=2) == states["hands"][field].sum(axis=2)).all()
    assert (resampled["hands"]["hidden_kongs"] != states["hands"]["hidden_kongs"]).any()


def test_every_unseen_tile_is_equally_likely_in_an_opponents_hand(mahjong):
    state = decisions(mahjong, RULES, 1)[4:5]
    worlds = reopened(mahjong, np.repeat(state, 5000), 1, resample=True).states
    unseen = 4 - state["board"]["seen"][0] - state["hands"]["counts"][0, 0]
    for seat in (1, 2, 3):
        dealt = worlds["hands"]["counts"][:, seat].sum(axis=0)
        assert not dealt[unseen == 0].any()
        assert (
            stats.chisquare(dealt[unseen > 0], (unseen * dealt.sum() / unseen.sum())[unseen > 0]).pvalue
            > 0.001
        )


def test_a_redrawn_wall_is_uniform_at_both_ends(mahjong):
    state = decisions(mahjong, RULES, 1)[4:5]
    left = state["board"]["wall_left"][0]
    walls = reopened(mahjong, np.repeat(state, 20_000), 1).states["wall"]
    held = np.bincount(state["wall"][0, :left], minlength=42)
    for place in (0, left - 1):
        found = np.bincount(walls[:, place], minlength=42)
        assert stats.chisquare(found[held > 0], held[held > 0] * len(walls) / left).pvalue > 0.001


def test_dealer_and_round_wind_vary_evenly(mahjong):
    board = started(mahjong, 8000).states["board"]
    assert (
        stats.chisquare(np.bincount(4 * board["dealer"] + board["round_wind"], minlength=16)).pvalue > 0.001
    )
