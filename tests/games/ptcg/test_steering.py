"""Decks that are steered toward what a run has not covered."""

from collections import Counter
from pathlib import Path
from random import Random

import pytest

import valuebench
from support.ptcg_play import needs_official
from valuebench.games.ptcg.cards.assembler import program
from valuebench.games.ptcg.decks.deck import load_deck
from valuebench.games.ptcg.decks.generator import scripted_cards
from valuebench.games.ptcg.decks.showcases import SHOWCASES
from valuebench.games.ptcg.interpreter.opcodes import Code
from valuebench.games.ptcg.interpreter.tables import Ran
from valuebench.kaggle.parity import gate
from valuebench.kaggle.parity.coverage import coverage_of, no_marks, unfinished_cards
from valuebench.kaggle.parity.steering import promising_pairings
from valuebench.kaggle.parity.trace import load_trace

CRUSHING_HAMMER, MEGA_ABOMASNOW = 1120, 723


def ops_of(card):
    return [op for piece in program().pieces if piece.card == card for op in piece.ops]


def test_a_coin_that_fell_one_way_leaves_its_card_unfinished():
    marks = ~no_marks()
    assert unfinished_cards(marks) == set()
    coin = next(op for op in ops_of(CRUSHING_HAMMER) if program().tables["ops"]["code"][0, op] == Code.FLIP)
    marks[coin] &= ~Ran.NO
    coverage = coverage_of([CRUSHING_HAMMER], marks)
    assert unfinished_cards(marks) == {CRUSHING_HAMMER}
    assert (coverage.not_covered, coverage.one_way) == ([], ["Crushing Hammer #1120: Crushing Hammer"])
    assert coverage.both_ways == coverage.branches - 1


def test_the_most_promising_decks_hold_the_card_that_is_missing(ptcg):
    met = ~no_marks()
    met[ops_of(MEGA_ABOMASNOW)] = 0
    best = promising_pairings(ptcg, met, scripted_cards(), Random(0))[:5]
    assert [MEGA_ABOMASNOW in [*first, *second] for first, second in best] == [True] * 5
    assert not ptcg.tables["journal"]["is_on"].any()


@pytest.mark.parametrize("card", SHOWCASES)
def test_a_showcase_is_a_legal_deck_with_its_card(card):
    assert card in load_deck(list(Counter(SHOWCASES[card]).elements())).cards


@needs_official
@pytest.mark.slow
def test_a_run_steers_some_shards_after_its_first_round(ptcg, monkeypatch):
    """Of five shards the last is steered, and plays each of its pairings five times."""
    monkeypatch.setattr(gate, "ROUND_SHARDS", 4)
    valuebench.parity("ptcg", pool=True, games=110, record="kept", workers=1, progress=False)
    games_of_pairings = Counter(tuple(load_trace(path).ids) for path in Path("kept").iterdir())
    assert Counter(games_of_pairings.values()) == {1: 100, 5: 2}
