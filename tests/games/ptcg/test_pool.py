"""The whole pool: its scripts, the decks generated from it, and play on them."""

import json
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import valuebench
from support.ptcg_play import needs_official
from valuebench.cli.main import app
from valuebench.games.ptcg.cards.assembler import missing_parts
from valuebench.games.ptcg.cards.bare_attacks import measured_events
from valuebench.games.ptcg.cards.pool import plain_name, pool
from valuebench.games.ptcg.cards.scripts import SCRIPTS
from valuebench.games.ptcg.decks.deck import load_deck
from valuebench.games.ptcg.decks.generator import scripted_cards, whole_pool
from valuebench.kaggle.official.library import OfficialBattle
from valuebench.kaggle.parity.bare_table import spelt, trials
from valuebench.kaggle.parity.trace import load_trace

RIOLU, CRUSHING_HAMMER, MEGA_SIGNAL = 677, 1120, 1145
some_cards = st.lists(st.sampled_from(scripted_cards()), min_size=1, max_size=4)


def test_every_card_has_its_scripts():
    assert len(pool()) == 1431
    assert [card.name for card in pool().values() if missing_parts(card)] == []
    assert missing_parts(pool()[RIOLU], {id: each for id, each in SCRIPTS.items() if id != RIOLU})


@given(st.integers(0, 2**32), some_cards, some_cards)
def test_generated_decks_are_legal_and_have_whole_lines(seed, first, second):
    decks = whole_pool().pair(Random(seed), first, second)
    assert decks == whole_pool().pair(Random(seed), first, second)
    assert first[0] in decks[0]
    for deck in decks:
        assert len(load_deck(deck).cards) == 60
        names = {plain_name(pool()[id].name) for id in deck}
        assert {plain_name(pool()[id].evolves_from) for id in deck} <= names | {""}


@needs_official
def test_the_official_engine_takes_generated_decks():
    rng = Random(0)
    for card in scripted_cards()[::10]:
        with OfficialBattle(*whole_pool().pair(rng, [card], rng.sample(scripted_cards(), 5))) as battle:
            assert json.loads(battle.observation())["select"]["option"]


@needs_official
def test_the_table_of_bare_attacks_is_what_the_official_engine_does():
    """These texts are too short to make it abort, so they can be played in this process."""
    for name, events in {"Collect": "c", "Rock Tomb": "h", "Body Slam": "hc"}.items():
        trial = next(each for each in trials() if each.attack.name == name)
        played = next(logs for logs in map(trial.play, range(100)) if logs is not None)
        assert spelt(played) == measured_events()[trial.attack.id] == events


def test_a_deck_gets_what_its_cards_speak_of():
    def has_mega(seed, wanted):
        return any("mega" in pool()[id].marks for id in whole_pool().pair(Random(seed), wanted, [])[0])

    assert sum(has_mega(seed, [MEGA_SIGNAL]) for seed in range(100)) > 70
    assert sum(has_mega(seed, [CRUSHING_HAMMER]) for seed in range(100)) < 40


@needs_official
def test_parity_builds_decks_around_a_card(ptcg):
    done = CliRunner().invoke(
        app, ["parity", "ptcg", "--card", "1131", "--games", "3", "--record", "kept", "--json"]
    )
    assert json.loads(done.stdout)["source"] == "New games, on decks generated around the cards 1131"
    assert [1131 in load_trace(path).ids for path in Path("kept").iterdir()] == [True] * 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cards": [1432]}, "No card has the ID 1432"),
        ({"pool": True, "decks": ["lucario"]}, "Leave out --deck"),
    ],
)
def test_parity_refuses_decks_that_it_cannot_generate(options, message):
    with pytest.raises(valuebench.ValuebenchError, match=message):
        valuebench.parity("ptcg", **options)
