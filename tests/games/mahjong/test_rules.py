import random

import numpy as np
import pytest

from support.mahjong_referee import CHOW, CLAIM_KONG, KONG, PASS, PUNG, WIN, Referee
from support.mahjong_solver import tiles
from support.mahjong_table import EVERY_TILE, Table
from valuebench.engine.contract import GAME_OVER
from valuebench.errors import GameError

# Hands that are far from winning, and can claim none of the tiles that these tests discard.
IDLE = ("147m 147p 147s 1234567z", "258m 258p 258s 1234567z", "369m 369p 369s 1234567z")


def play_in_lockstep(engine, seed, dead_wall=16):
    """Mixes expert and eager play. Many of the walls are sorted in clumps, which brings rare events."""
    rng = random.Random(seed)
    clumping = rng.choice([1000, 1000, 1, 2, 6, 12])
    order = sorted(
        EVERY_TILE, key=lambda tile: rng.gauss(-tile if tile < 34 else -rng.randrange(34), clumping)
    )
    mixed = rng.choice([1, 70, 90])
    order[-mixed:] = rng.sample(order[-mixed:], mixed)
    winds = rng.randrange(4), rng.randrange(4)
    table, referee = Table(engine, order, *winds), Referee(order, *winds, dead_wall)
    turns, action, eagerness = referee.play(), None, rng.choice([0, 0.3, 0.9])
    while True:
        try:
            seat, legal = turns.send(action)
        except StopIteration:
            break
        assert table.seat == seat
        assert table.legal == legal
        calls = [option for option in legal if KONG <= option < WIN]
        if rng.random() < eagerness and (calls or rng.random() < 0.3):
            action = rng.choice(calls or legal)
        else:
            action = table.expert()
        table.act(action)
    assert table.seat == GAME_OVER
    assert table.payoffs == referee.payoffs
    assert sum(table.payoffs) == 0
    return referee.events


def test_whole_hands_match_an_independent_referee(mahjong):
    events = set().union(*(play_in_lockstep(mahjong, seed) for seed in range(2500)))
    assert events >= {"chow", "pung", "open kong", "added kong", "concealed kong", "contested", "exhausted"}
    assert events >= {"self", "robbed", "replacement", "last", "first", "dealer"}


def test_the_lockstep_catches_a_wall_that_is_off_by_one(mahjong):
    with pytest.raises(AssertionError):
        [play_in_lockstep(mahjong, seed, dead_wall=15) for seed in range(200)]


def test_an_undisturbed_hand_has_63_draws_after_the_deal(mahjong):
    table = Table.staged(mahjong, [*IDLE, "112233m 112233p 1122s"])
    assert table.state.board.wall_left == 144 - 65
    while table.seat != GAME_OVER:
        table.act(PASS if PASS in table.legal else table.legal[0])
    assert table.state.board.discards == 1 + 63
    assert table.state.board.wall_left == 16
    assert table.payoffs == [0, 0, 0, 0]


def contested(mahjong, third="123p 456p 789p 123s 11z 46m", fourth="55m 19p 19s 2233445566z"):
    """The dealer discards 5m. The next seat can chow it, the third win on it, and the fourth pung it."""
    hands = ["189m 258p 258s 1234567z", "34m 67m 347p 347s 678s 99s 7z", third, fourth]
    return Table.staged(mahjong, hands, draws="5m").act("5m")


def test_every_claimant_is_asked_and_sees_only_its_own_options(mahjong):
    table = contested(mahjong)
    assert (table.seat, table.legal) == (1, [CHOW, CHOW + 1, CHOW + 2, PASS])
    assert (table.act(CHOW).seat, table.legal) == (2, [WIN, PASS])
    assert (table.act(WIN).seat, table.legal) == (3, [PUNG, PASS])


def test_a_win_beats_a_pung_which_beats_a_chow(mahjong):
    won = contested(mahjong).act(CHOW, WIN, PUNG)
    assert won.patterns == {"Human hand", "Single wait", "Dealer"}
    assert won.payoffs == [-11, 0, 11, 0]
    assert contested(mahjong).act(CHOW, PASS, PUNG).seat == 3
    chowed = contested(mahjong).act(CHOW + 1, PASS, PASS)
    assert chowed.seat == 1
    assert np.flatnonzero(chowed.state.board.fronts[1].melded).tolist() == tiles("456m")


def test_of_two_winners_the_nearer_takes_the_tile(mahjong):
    table = contested(mahjong, fourth="222z 333z 444z 555z 666z 5m").act(PASS, WIN, WIN)
    assert table.payoffs == [-11, 0, 11, 0]


def kong_to_rob(mahjong):
    """Seat 3 pungs 5m, later draws the fourth, and adds it. Seat 2 waits on it."""
    hands = [
        "189m 258p 258s 1234567z",
        "129m 347p 347s 678s 99s 77z",
        "123p 456p 789p 123s 11z 46m",
        "55m 19p 19s 2233445566z",
    ]
    table = Table.staged(mahjong, hands, draws="5m 1m 9m 2m 5m", replacements="6s")
    return table.act("5m", PASS, PUNG, "9p", "1m", "9m", "2m", KONG + tiles("5m")[0])


def test_an_added_kong_can_be_robbed(mahjong):
    table = kong_to_rob(mahjong)
    assert (table.seat, table.legal) == (2, [WIN, PASS])
    assert table.act(WIN).patterns == {"Robbing a kong", "Concealed hand", "Single wait"}
    assert table.payoffs == [0, 0, 4, -4]


def test_an_unrobbed_kong_draws_a_replacement(mahjong):
    table = kong_to_rob(mahjong).act(PASS)
    assert (table.seat, table.state.hands[3].drawn) == (3, *tiles("6s"))
    assert table.state.board.fronts[3].melded[tiles("5m")[0]] == 4


def test_a_concealed_kong_keeps_the_hand_concealed_and_all_three_pay_a_self_draw(mahjong):
    hands = ["1111m 234p 567p 234s 67s 9s", *IDLE[1:], "479m 147p 147s 1234567z"]
    table = Table.staged(mahjong, hands, draws="9s", replacements="8s", dealer=2).act(KONG + 0, WIN)
    assert table.patterns == {"Concealed self-draw", "Replacement tile", "Dealer"}
    assert table.payoffs == [-6, -6, 18, -6]


def test_the_dealer_alone_pays_one_more_for_anothers_self_draw(mahjong):
    hands = [IDLE[0], "123m 456m 234p 567p 23s 99s", *IDLE[1:]]
    table = Table.staged(mahjong, hands, draws="1z 4s").act("1z", WIN)
    assert table.patterns == {"Earthly hand", "Dealer"}
    assert table.payoffs == [-18, 52, -17, -17]


def test_the_dealer_may_win_on_the_deal(mahjong):
    table = Table.staged(mahjong, ["123m 456m 234p 567p 13s 99s", *IDLE], draws="2s").act(WIN)
    assert table.patterns == {"Heavenly hand", "Dealer"}
    assert table.payoffs == [78, -26, -26, -26]


def test_the_best_hand_reaches_both_ends_of_the_declared_range(mahjong):
    hands = ["1234567f 111222333z", *["123456789m 1234567p"] * 3]
    table = Table.staged(mahjong, hands, draws="6z", replacements="444555z 6z").act(WIN)
    assert (min(table.payoffs), max(table.payoffs)) == mahjong.game.return_range


def test_a_claimed_kong_draws_a_replacement_but_a_pung_may_only_discard(mahjong):
    def offered():
        hands = [IDLE[0], "999m 2222p 369p 369s 123z", "258m 588p 258s 1234567z", "336m 369p 369s 1234567z"]
        return Table.staged(mahjong, hands, draws="9m", replacements="1s").act("9m")

    assert offered().legal == [PUNG, CLAIM_KONG, PASS]
    assert KONG + tiles("2p")[0] in offered().act(CLAIM_KONG).legal
    assert max(offered().act(PUNG).legal) < KONG


@pytest.mark.parametrize(
    ("first", "second", "replacements", "pattern", "payoffs"),
    [
        ("1f", "", "2345678f 1m", "Eight flowers", [30, -10, -10, -10]),
        ("1f", "8f", "234567f 1m 2m", "Seven flowers rob one", [10, -10, 0, 0]),
    ],
)
def test_flowers_can_end_the_hand(mahjong, first, second, replacements, pattern, payoffs):
    table = Table.staged(mahjong, [first + "47m 147p 147s 1234567z", second], replacements=replacements)
    assert (table.seat, table.patterns, table.payoffs) == (GAME_OVER, {pattern, "Dealer"}, payoffs)


@pytest.mark.parametrize("action", ["9s", WIN, PASS, KONG, 75, -1])
def test_an_illegal_action_is_an_error(mahjong, action):
    with pytest.raises(GameError, match="illegal action"):
        Table.staged(mahjong, IDLE, draws="").act(action)
