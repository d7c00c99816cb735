from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from valuebench.games.ptcg.belief.guessing import DeckGuesser
from valuebench.games.ptcg.cards.pool import plain_name, pool
from valuebench.games.ptcg.decks.deck import load_deck, shipped_decks
from valuebench.games.ptcg.decks.generator import whole_pool
from valuebench.games.ptcg.decks.names import cards_named
from valuebench.games.ptcg.rules.terms import CardType


@pytest.fixture(scope="module")
def guesser():
    return DeckGuesser([deck.cards for deck in shipped_decks()])


def names(ids):
    return Counter(plain_name(pool()[id].name) for id in ids)


def id_of(name):
    return cards_named(name)[0].id


@given(st.integers(0, 10**6), st.integers(0, 60))
def test_every_guess_completes_any_deck_within_the_rules(guesser, seed, count):
    rng = Random(seed)
    seen = rng.sample(whole_pool().deck(rng), count)
    for guess in guesser.guesses(seen).tolist():
        cards = [pool()[id] for id in seen + guess]
        assert len(cards) == 60
        assert max(names(card.id for card in cards if card.type != CardType.BASIC_ENERGY).values()) <= 4
        assert sum("ace" in card.marks for card in cards) <= 1


def test_half_of_a_known_list_gives_the_other_half(guesser):
    rng, right = Random(0), []
    for deck in shipped_decks():
        cards = rng.sample(deck.cards, 60)
        right += [sorted(guess) == sorted(cards[30:]) for guess in guesser.guesses(cards[:30]).tolist()]
    assert np.mean(right) > 0.9


def test_before_any_card_is_seen_the_guesses_are_different_lists(guesser):
    assert len({tuple(sorted(guess)) for guess in guesser.guesses([]).tolist()}) == 16


def test_a_printing_and_an_ace_spec_that_were_seen_replace_the_lists(guesser):
    seen = [id_of("Kadabra"), id_of("Dudunsparce"), 109, 743, id_of("Prime Catcher")]  # 109 is another Abra.
    for guess in guesser.guesses(seen).tolist():
        assert Counter(guess)[109] == 3
        assert not {741, id_of("Enriching Energy")} & set(guess)


def test_an_unknown_pokemon_brings_its_evolution_and_its_energy():
    guesser = DeckGuesser([load_deck("lucario").cards])
    guess = names(guesser.guesses([id_of("Dreepy")] * 2)[0].tolist())
    assert min(guess["Drakloak"], guess["Dragapult ex"], guess["Basic {P} Energy"]) >= 2
    assert guess["Mega Lucario ex"] == 0
    assert guess["Ultra Ball"] >= 2
