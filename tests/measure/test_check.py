"""Each known fault ends in the right number, or in a refusal that names it."""

import copy
import itertools
import random
import threading

import numpy as np
import pytest

import valuebench
from support.high_card import HighCard
from support.running import assert_close, ceiling
from valuebench import GameError, RunError


def variant(without=(), **changes):
    members = {
        name: member
        for name, member in vars(HighCard).items()
        if name not in ("__dict__", "__weakref__", *without)
    }
    return type("Variant", (), members | changes)


def forgetful_copy(self):
    other = copy.deepcopy(self)
    other.deck.sort()
    return other


def keep_a_generator(self, rng):
    HighCard.__init__(self, rng)
    self.rng = rng


def step_with_a_coin(self, action, rng):
    HighCard.step(self, action, rng)
    self.drawn = self.drawn and self.drawn + rng.randrange(2)


def start_in_order(self, rng):
    HighCard.__init__(self, random.Random(0))


def step_with_a_shuffle(self, action, rng):
    HighCard.step(self, action, rng)
    if len(self.bets) == 2:
        rng.shuffle(self.deck)


def swap_hands(self, seat, rng):
    self.hands.reverse()


SHARED = random.Random(0)
FAULTS = {
    "reset copy": (variant(copy=lambda self: type(self)(random.Random(0))), "comes back reset or empty"),
    "empty copy": (variant(copy=lambda self: object.__new__(type(self))), "comes back empty"),
    "shallow copy": (variant(copy=lambda self: copy.copy(self)), "shares state with its original"),
    "lossy copy": (variant(copy=forgetful_copy), "diverges from its original"),
    "generator in the state": (
        variant(__init__=keep_a_generator),
        r"generator \(self.rng\).*copied with the state",
    ),
    "deck dealt in advance": (variant(without=["redraw"]), "dealt in advance"),
    "deck dealt in advance, beside other chance": (
        variant(without=["redraw"], step=step_with_a_coin),
        r"set up \(Variant.deck, Variant.hands\), and has no `redraw`",
    ),
    "deck shuffled in play": (
        variant(without=["redraw", "resample"], __init__=start_in_order, step=step_with_a_shuffle),
        r"at step 2 \(Variant.deck\)",
    ),
    "idle redraw": (variant(redraw=lambda self, rng: None), "`redraw` does not reshuffle it"),
    "generator in the class": (variant(draw=lambda self: SHARED.choice(self.deck)), "workers would repeat"),
    "redraw changes hands": (variant(redraw=lambda self, rng: self.hands.reverse()), "changed the present"),
    "idle resampler": (variant(resample=lambda self, seat, rng: None), "returns the true world"),
    "resampler changes the view": (variant(resample=swap_hands), "changes what the seat has seen"),
    "endless": (variant(draw=lambda self: None, max_steps=200), "never ends"),
    "NaN": (variant(draw=lambda self: float("nan")), "probe game 0, at step 3, seat 0's return is NaN"),
    "exception": (
        variant(draw=lambda self: [][0]),
        r"probe game 0, at step 2.*IndexError.*test_check.py, line",
    ),
    "no action": (variant(legal=lambda self: []), "no legal action"),
    "no decision": (variant(to_move=lambda self: None), "nothing could be checked"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_fails_the_check_and_stops_a_measurement(fault):
    game, message = FAULTS[fault]
    assert not valuebench.check(game).passed
    with pytest.raises(GameError, match=message):
        ceiling(game)


def test_the_sound_game_passes_every_check_and_matches_enumeration():
    result = valuebench.check(HighCard, policy=lambda observations, masks: masks)
    assert all(finding.passed and finding.items for finding in result.checks)
    deals = np.array(list(itertools.permutations(range(6), 3)))
    returns = (deals @ [1, -1, 1]).reshape(6, 5, 4)
    measured = ceiling(HighCard, games=600, replays=6, workers=2)
    assert_close(measured.ceiling, returns.mean(axis=2).var() / returns.var())
    assert_close(measured.player_ceiling, returns.mean(axis=(1, 2)).var() / returns.var())


def test_without_a_resampler_a_small_class_is_solved():
    for game, options in (
        (variant(without=["resample"]), {}),
        (FAULTS["idle resampler"][0], {"player_replays": 0}),
    ):
        result = ceiling(game, games=50, workers=1, **options)
        assert result.player_ceiling_from == "player_values"


def test_a_user_may_vouch_that_nothing_is_dealt_ahead():
    assert valuebench.check(FAULTS["deck dealt in advance"][0], future_chance=False).passed


@pytest.mark.parametrize("game", [HighCard, "leduc", "openspiel:kuhn_poker", "pgx:kuhn_poker"])
@pytest.mark.parametrize("kind", ["counts its calls", "rolls its own dice"])
def test_a_policy_with_hidden_memory_is_refused(game, kind):
    calls, rng = itertools.count(1), np.random.default_rng(0)

    def policy(observations, masks):
        lean = next(calls) if kind == "counts its calls" else rng.uniform(1, 2, (len(masks), 1))
        return masks * lean ** np.arange(masks.shape[1])

    with pytest.raises(GameError, match="hidden memory"):
        ceiling(game, policy=policy)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_fault_too_rare_for_the_check_names_its_game_and_step(workers):
    def step(self, action, rng):
        HighCard.step(self, action, rng)
        if rng.random() < 1e-4:
            raise ValueError("rare")

    with pytest.raises(
        GameError, match=r"In a replay of game \d+ from snapshot \d, at step \d, .*ValueError: rare"
    ):
        ceiling(variant(step=step), games=1500, workers=workers)


@pytest.mark.parametrize("game", ["mahjong", "leduc"])
def test_our_own_games_pass_the_thorough_check(game):
    result = valuebench.check(game, progress=False)
    assert [finding.name for finding in result.checks if not finding.passed] == [
        "The policy has no hidden memory"
    ]


def test_a_game_that_cannot_reach_a_worker_says_what_to_do():
    with pytest.raises(RunError, match="--workers 1"):
        ceiling(variant(lock=threading.Lock()), games=30_000, workers=2)


def test_a_slow_run_says_so_before_it_begins(monkeypatch, capsys):
    monkeypatch.setattr("valuebench.api.ceiling._PATIENCE_MINUTES", 0)
    ceiling(HighCard, games=20, workers=1, progress=True)
    assert capsys.readouterr().err.index("lower --games") < 200
