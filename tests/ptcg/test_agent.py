import numpy as np
import pytest

import valuebench
from support.positions import held
from support.ptcg_play import deck_of, every_state
from valuebench.engine import lane
from valuebench.engine.layout import copy
from valuebench.engine.policy import RULES
from valuebench.games.ptcg.decks.deck import all_pairings, load_deck
from valuebench.games.ptcg.terms import ATTACK, RETREAT, Context


@pytest.mark.parametrize(("rival", "least"), [("random", 0.95), ("plain", 0.85)])
def test_rules_beats_the_simple_policies(ptcg, rival, least):
    result = valuebench.match("ptcg", "rules", rival, games=2560)
    assert result.capped == 0
    assert result.score.low > least


def test_rules_plays_cards_that_it_was_not_tuned_on(ptcg):
    deck = deck_of({77: 4, 935: 4, 791: 4, 468: 4, 1235: 4, 1192: 4, 1121: 4, 1123: 4, 1182: 4}, energy=2)
    assert valuebench.match("ptcg", "rules", "plain", games=1000, decks=[deck]).score.low > 0.6


def test_rules_takes_a_win_that_one_attack_gives(ptcg):
    """Each legal attack is tried on a copy. This deck's attacks flip no coin."""
    states = every_state(ptcg, lane.EXPERT, 150, all_pairings([load_deck("lucario")]))
    states = states[states["prompt"]["context"] == Context.MAIN]
    rows, attacks = np.nonzero(held(ptcg, states).observe(np.arange(len(states)))[1][:, ATTACK:RETREAT])

    def wins_in_this_turn(batch):
        before = copy(batch.states)
        return lambda: (batch.states["result"] == before["seat"]) & (batch.states["turn"] == before["turn"])

    tried = held(ptcg, states[rows])
    could_win = wins_in_this_turn(tried)
    tried.step(np.arange(len(rows)), ATTACK + attacks)
    RULES.play(tried)
    free = held(ptcg, states[rows[could_win()]])
    did_win = wins_in_this_turn(free)
    RULES.play(free)
    assert len(free.states) > 50
    assert did_win().all()


def test_a_ceiling_names_its_decks_and_differs_with_them(ptcg):
    def run(*decks):
        return valuebench.ceiling("ptcg", decks=decks, games=30, replays=4, player_replays=2, turns="3-6")

    mirror, other = run("lucario"), run("lucario", "starmie")
    assert (mirror.to_dict()["decks"], other.to_dict()["decks"]) == (
        "lucario against lucario",
        "lucario against starmie",
    )
    assert mirror.out != other.out
    assert 0 < mirror.flip_rate.value < 0.6
