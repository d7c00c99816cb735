"""Decks that are built for training must be legal, and look like those that players bring."""

import runpy
from collections import Counter
from pathlib import Path
from random import Random
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from valuebench.games.ptcg.cards.pool import ENERGY_LETTERS, plain_name, pool
from valuebench.games.ptcg.decks.builder import Builder
from valuebench.games.ptcg.decks.deck import Deck, load_deck, load_decks, shipped_decks
from valuebench.games.ptcg.rules.terms import CardType

TOOL = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[3] / "tools" / "breed_decks.py")))
NO_TRAINERS = Deck("no trainers", (119,) * 4 + (3,) * 56)


def built(count):
    builder = Builder(shipped_decks(), Random(0))
    return [[pool()[id] for id in builder.deck()] for _ in range(count)]


@given(st.lists(st.sampled_from([NO_TRAINERS, *shipped_decks()]), min_size=1, max_size=3), st.integers())
def test_any_lists_give_a_legal_deck_that_can_pay_for_its_main_attacks(known, seed):
    cards = [pool()[id] for id in load_deck(Builder(known, Random(seed)).deck()).cards]
    held = {ENERGY_LETTERS[card.energy] for card in cards if card.type == CardType.BASIC_ENERGY}
    assert {letter for attack in cards[0].attacks for letter in attack.cost} <= held | {"C"}
    assert cards.count(cards[0]) >= 3


def test_a_card_comes_with_what_it_is_for():
    seen = Counter()
    for cards in built(600):
        names = {plain_name(card.name) for card in cards}
        pokemon = [card for card in cards if card.type == CardType.POKEMON]
        is_useful = {
            "Rare Candy": any(card.stage == 3 for card in pokemon),
            "Mega Signal": any("mega" in card.marks for card in pokemon),
            "Team Rocket's Energy": any(card.name.startswith("Team Rocket") for card in pokemon),
            "Wondrous Patch": "Basic {P} Energy" in names,
        }
        assert all(is_useful[name] for name in names & is_useful.keys())
        assert "Rare Candy" in names or cards[0].stage < 3
        seen.update(names)
    assert all(seen[name] for name in is_useful)
    assert seen["Lillie's Determination"] > 400  # Any deck can play it, whatever its name says.


def test_breeding_ranks_a_real_list_above_one_with_the_wrong_energy():
    lucario = load_deck("lucario")
    is_energy = [pool()[id].type >= CardType.BASIC_ENERGY for id in lucario.cards]
    starved = Deck(
        "starved", tuple(3 if wrong else id for id, wrong in zip(lucario.cards, is_energy, strict=True))
    )
    decks = [starved, lucario, lucario]
    rates = TOOL.win_rates(decks, load_decks(()), 100, 0)
    assert rates[0] + 0.2 < rates[1] == rates[2]
    assert TOOL.best(decks, rates, count=2, most_alike=1) == [lucario, starved]


def test_breeding_keeps_out_the_archetypes_that_test_the_network():
    kept_out = {"Ceruledge ex", "Mega Charizard X ex", "Mega Gardevoir ex", "Mega Manectric ex"}
    kept_out |= {"Mega Sharpedo ex", "Mega Venusaur ex"}
    assert any(card.name in kept_out for cards in built(300) for card in cards)
    decks = TOOL.candidates(shipped_decks(), 300)
    assert not any(pool()[id].name in kept_out for deck in decks for id in deck.cards)
