"""The tracker is given one seat's observations, and held against the game that made them."""

from random import Random

import numpy as np
import orjson
import pytest

from support.positions import held
from support.ptcg_play import needs_official
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.decks.deck import load_decks
from valuebench.games.ptcg.decks.generator import pairing_led_by, scripted_cards
from valuebench.games.ptcg.rules.terms import Context, Event
from valuebench.kaggle.formats.battle import Battle
from valuebench.kaggle.official.library import OfficialBattle
from valuebench.kaggle.parity.drivers import DRIVERS
from valuebench.kaggle.tracking.tracker import Tracker

DECKS = [deck.cards for deck in load_decks(())]


def follow(engine, decks, battle, rng, spoil=None):
    """Yields each observation, its seat's tracker, and whether that followed."""
    trackers = [Tracker(engine, deck, seat) for seat, deck in enumerate(decks)]
    for _ in range(300):
        seen = battle.observation()
        seen = orjson.loads(seen) if isinstance(seen, bytes) else seen
        if seen["current"]["result"] >= 0:
            return
        tracker = trackers[seen["current"]["yourIndex"]]
        yield seen, tracker, tracker.see(spoil(seen) if spoil else seen)
        tracker.note(picks := DRIVERS["thorough"](seen, rng))
        battle.select(picks)


def lasting(engine, states):
    """What no observation has a field for: lingering effects, Abilities used, and the last turn's losses."""
    view = GAME.unpack(held(engine, states).observe(np.zeros(1, np.int64))[0])
    return (
        view.lingering.tobytes(),
        view.sides.line.ability_used[:, 0].tobytes(),
        view.sides.lost_a_pokemon.tobytes(),
    )


@pytest.mark.parametrize("from_the_pool", [False, True])
def test_it_knows_what_the_true_state_does(ptcg, from_the_pool):
    rng, followed, agreed, lingering = Random(1), [], [], 0
    for game in range(12):
        decks = (
            pairing_led_by(rng.choice(scripted_cards()), rng) if from_the_pool else rng.choices(DECKS, k=2)
        )
        battle = Battle(ptcg, [*decks[0], *decks[1]], key=game, chooser=game % 2)
        for _, tracker, is_followed in follow(ptcg, decks, battle, rng):
            followed.append(is_followed)
            agreed.append(lasting(ptcg, tracker.stepper.states) == lasting(ptcg, battle.stepper.states))
            lingering += battle.state["lingering_count"] > 0
    assert len(followed) > 1000
    assert lingering > 20
    assert all(followed)
    assert all(agreed)


@needs_official
def test_it_follows_the_official_engine(ptcg):
    rng, followed = Random(2), []
    for _ in range(6):
        decks = rng.choices(DECKS, k=2)
        with OfficialBattle(*decks) as battle:
            followed += [is_followed for _, _, is_followed in follow(ptcg, decks, battle, rng)]
    assert len(followed) > 200
    assert np.mean(followed) > 0.98  # That engine takes no seed, so a rare miss must not fail the test.


def test_a_log_that_cannot_be_is_noticed_and_the_next_main_prompt_mends_it(ptcg):
    def without_a_draw(seen):
        is_spoilt = seen["current"]["turn"] in (4, 5)
        return seen | {
            "logs": [log for log in seen["logs"] if not is_spoilt or log["type"] != Event.DRAW_REVERSE]
        }

    rng, lost, later = Random(3), 0, []
    for game in range(6):
        decks = rng.choices(DECKS, k=2)
        battle = Battle(ptcg, [*decks[0], *decks[1]], key=game)
        for seen, tracker, is_followed in follow(ptcg, decks, battle, rng, without_a_draw):
            lost += not is_followed
            if seen["current"]["turn"] > 7:
                later.append(is_followed and tracker.has_state)
    assert lost >= 12
    assert len(later) > 200
    assert np.mean(later) > 0.98


def test_the_opponents_attachment_is_taken_from_the_observation(ptcg):
    """The log cannot tell whether an Ability made it, or the turn's one."""

    def with_the_other_reading(seen):
        is_in_their_turn = seen["select"]["context"] == Context.TO_ACTIVE
        attached = seen["current"]["energyAttached"] != is_in_their_turn
        return seen | {"current": seen["current"] | {"energyAttached": attached}}

    rng, followed = Random(4), []
    for game in range(3):
        decks = rng.choices(DECKS, k=2)
        battle = Battle(ptcg, [*decks[0], *decks[1]], key=game)
        for seen, _, is_followed in follow(ptcg, decks, battle, rng, with_the_other_reading):
            if (
                seen["select"]["context"] == Context.TO_ACTIVE
                and battle.state["mover"] != battle.state["seat"]
            ):
                followed.append(is_followed)
    assert len(followed) >= 5
    assert all(followed)
