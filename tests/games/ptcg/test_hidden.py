"""What each player has learnt, and that redrawing and resampling keep it."""

import numpy as np
import pytest

from support.positions import held, observed, reopened
from support.ptcg_play import deck_of, every_state, pile
from valuebench.engine import lane
from valuebench.envs.policies import RANDOM
from valuebench.games.ptcg.decks.deck import all_pairings, load_deck
from valuebench.games.ptcg.rules.terms import Area, Context
from valuebench.kaggle.parity.soak import false_beliefs

ERI, POKE_PAD, DRAKLOAK = 1186, 1152, 120


@pytest.fixture(scope="module")
def states(ptcg):
    peeking = deck_of(
        {666: 4, 119: 3, DRAKLOAK: 4, ERI: 4, POKE_PAD: 4, 1213: 4, 1185: 4, 1197: 4, 1129: 2}, energy=2
    )
    return every_state(
        ptcg, lane.RANDOM, 60, all_pairings([peeking, load_deck("dragapult"), load_deck("alakazam")])
    )


def worlds(ptcg, state, count=40, resample=True):
    return reopened(ptcg, np.repeat(state[None], count), 7, resample=resample).states


def after_effect(states, card, context):
    """Main prompts that come right after that card's prompt."""
    prompt = states["prompt"]
    sources = states["cards"]["id"][np.arange(len(states)), states["effect"]["source"]]
    return states[
        (prompt["context"] == context) & (sources == card) & (states["effect"]["seat"] == states["seat"])
    ]


def test_no_belief_is_ever_false(ptcg, states):
    assert not false_beliefs(states).any()
    resampled = reopened(ptcg, states, 1, resample=True)
    assert not false_beliefs(resampled.states).any()
    assert (observed(resampled) == observed(held(ptcg, states))).all()
    RANDOM.play(resampled)
    assert (resampled.lanes["status"] == lane.FINISHED).all()
    assert not false_beliefs(resampled.states).any()


def test_the_check_on_beliefs_catches_a_false_one(states):
    planted = states[-50:].copy()
    planted["players"]["beliefs"]["may_be_in"][..., Area.PRIZE] = 0
    assert false_beliefs(planted).any()


def test_prizes_are_anyones_guess_until_a_search_shows_them(ptcg, states):
    mine = states[
        (states["turn"] == 1) & (states["seat"] == 0) & (states["players"]["has_searched"][:, 0] == 0)
    ]
    blind = next(state for state in mine if state["prompts_this_turn"] == 1)
    unseen = pile(blind, 0, Area.DECK) + pile(blind, 0, Area.PRIZE)
    prized = (worlds(ptcg, blind, 4000)["cards"]["area"][:, unseen] == Area.PRIZE).mean(axis=0)
    assert np.abs(prized - 6 / len(unseen)).max() < 0.025

    searched = states[(states["seat"] == 0) & (states["players"]["has_searched"][:, 0] == 1)]
    assert len(searched) > 1000
    for state in searched[::200]:
        assert {frozenset(pile(world, 0, Area.PRIZE)) for world in worlds(ptcg, state)} == {
            frozenset(pile(state, 0, Area.PRIZE))
        }


@pytest.mark.parametrize("resample", [False, True])
def test_a_card_put_on_the_bottom_stays_there(ptcg, states, resample):
    found = [
        s for s in after_effect(states, DRAKLOAK, Context.MAIN) if len(pile(s, s["seat"], Area.DECK)) > 10
    ]
    assert len(found) > 10
    for state in found[:10]:
        decks = [pile(world, state["seat"], Area.DECK) for world in worlds(ptcg, state, resample=resample)]
        assert {deck[0] for deck in decks} == {pile(state, state["seat"], Area.DECK)[0]}
        assert len({deck[-1] for deck in decks}) > 1


def test_a_hand_that_was_shown_stays_and_one_that_was_not_changes(ptcg, states):
    def hands(state):
        return {frozenset(pile(world, 1 - state["seat"], Area.HAND)) for world in worlds(ptcg, state)}

    shown = after_effect(states, ERI, Context.MAIN)
    shown = shown[shown["prompts_this_turn"] > 1]
    assert len(shown) > 10
    for state in shown[:10]:
        assert hands(state) == {frozenset(pile(state, 1 - state["seat"], Area.HAND))}
    assert len(hands(states[states["turn"] == 1][0])) > 30


def test_a_card_revealed_by_a_search_stays_in_that_hand(ptcg, states):
    checked = 0
    for state in after_effect(states, POKE_PAD, Context.MAIN)[:30]:
        taken, searcher = state["effect"]["lists"][0], int(state["seat"])
        if (
            taken["count"]
            and state["prompts_this_turn"] > 1
            and taken["cards"][0] in pile(state, searcher, Area.HAND)
        ):
            as_opponent = state[None].copy()[0]
            as_opponent["seat"] = 1 - searcher
            checked += 1
            assert all(
                taken["cards"][0] in pile(world, searcher, Area.HAND) for world in worlds(ptcg, as_opponent)
            )
    assert checked > 5
