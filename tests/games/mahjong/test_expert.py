import random

import numpy as np

from support import mahjong_solver as solver
from support.mahjong_referee import KONG, PASS, PUNG, WIN
from support.mahjong_solver import tiles
from support.mahjong_table import EVERY_TILE, Table
from support.positions import started
from valuebench.envs.policies import RULES

OTHERS = ("258m 258p 258s 1234567z", "369m 369p 369s 1234567z", "147m 147p 147s 2234567z")


def test_self_play_is_zero_sum_and_mostly_ends_in_a_win(mahjong):
    batch = started(mahjong, 10_000)
    RULES.play(batch)
    payoffs = batch.states["payoffs"]
    assert not payoffs.sum(axis=1).any()
    assert set((payoffs < 0).sum(axis=1)) == {0, 1, 3}
    assert ((payoffs > 0).mean(axis=0) > 0.22).all()


def test_early_discards_keep_the_least_distance_and_the_most_unseen_useful_tiles(mahjong):
    for seed in range(40):
        table = Table(mahjong, random.Random(seed).sample(EVERY_TILE, 144))
        hand = np.repeat(range(34), table.state.hands[0].counts).tolist()

        def worth(tile, hand=hand):
            rest = list(hand)
            rest.remove(tile)
            return -solver.distance(rest), sum(4 - hand.count(wanted) for wanted in solver.useful(rest))

        before = table.batch.states.tobytes()
        choice = table.expert()
        assert table.batch.states.tobytes() == before
        assert choice >= KONG or worth(choice) == max(map(worth, set(hand)))


def test_it_waits_on_the_tile_of_which_more_are_unseen(mahjong):
    table = Table.staged(mahjong, ["123m 456m 789p 123s 789s 1z", *OTHERS], draws="9m")
    for wanted, dead in (("1z", "9m"), ("9m", "1z")):
        table.state.board.seen[:] = 0
        table.state.board.seen[tiles(dead)] = 2
        assert [table.expert()] == tiles(dead), wanted


def test_it_claims_what_brings_it_closer_and_nothing_else(mahjong):
    def answer(hand):
        table = Table.staged(mahjong, [OTHERS[0], hand, *OTHERS[1:]], draws="9s").act("9s")
        assert table.seat == 1
        return table.expert()

    assert answer("123m 456m 123p 45p 99s 11s 1z") == PUNG
    assert answer("123m 456m 123p 45p 789s 11s") == PASS
    assert answer("123m 456m 123p 456p 78s 11s") == WIN


def test_far_behind_a_threat_it_breaks_its_hand_for_a_safe_tile(mahjong):
    table = Table.staged(mahjong, ["123m 47m 147p 147s 369s 69p", *OTHERS], draws="9m")
    assert [table.expert()] != tiles("2m")
    threat = table.state.board.fronts[2]
    threat.discards, threat.melds, threat.passed = 12, 3, 1 << tiles("2m")[0]
    assert [table.expert()] == tiles("2m")
