import numpy as np
import pytest

import valuebench
from support.positions import held, reopened
from support.ptcg_play import deck_of, every_state
from valuebench.engine import lane
from valuebench.engine.layout import copy
from valuebench.envs.policies import RULES
from valuebench.games.ptcg.cards.assembler import program
from valuebench.games.ptcg.decks.deck import all_pairings, load_deck
from valuebench.games.ptcg.interpreter.opcodes import Measure
from valuebench.games.ptcg.rules.terms import ATTACK, RETREAT, Area, Context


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
        sizes = {"games": 30, "replays": 4, "player_replays": 2, "metropolis_steps": 2}
        return valuebench.ceiling("ptcg", decks=decks, turns="3-6", **sizes)

    mirror, other = run("lucario"), run("lucario", "starmie")
    assert (mirror.to_dict()["decks"], other.to_dict()["decks"]) == (
        "lucario against lucario",
        "lucario against starmie",
    )
    assert mirror.out != other.out
    assert 0 < mirror.flip_rate.value < 0.6


def test_rules_does_not_see_its_prize_cards(ptcg):
    """Lt. Surge's Bargain may take one."""
    deck = deck_of({77: 4, 935: 4, 791: 4, 1226: 4, 1198: 4, 1225: 4, 1227: 4}, energy=2)
    states = every_state(ptcg, lane.RANDOM, 300, all_pairings([deck]))
    states = states[(states["prompt"]["context"] == Context.MAIN) & (states["turn"] < 8)]
    batches = held(ptcg, copy(states)), reopened(ptcg, copy(states), 1, resample=True)
    for batch in batches:
        batch.advance_for(batch.running(), lane.EXPERT, 1)
    assert len(states) > 3000
    assert np.array_equal(*(batch.lanes["action"] for batch in batches))


def test_no_forecast_counts_hidden_cards_by_their_kind():
    tables = program().tables[0]
    checks = {int(each) for each in tables["prospects"]["check"]}
    while (
        more := {
            int(tables["checks"][way][each]) for each in checks for way in ("if_true", "if_false") if each > 0
        }
        - checks
    ):
        checks |= more
    terms = {
        *tables["prospects"]["amount"],
        *(tables["checks"]["amount"][each] for each in checks if each > 0),
    }
    while more := {tables["terms"]["plus"][each] for each in terms} - terms:
        terms |= more
    counting = tables["terms"][sorted(terms)]
    queries = tables["queries"][counting["query"][counting["measure"] < Measure.ONE]]
    is_hidden = np.isin(queries["area"], (Area.DECK, Area.HAND, Area.PRIZE, Area.LOOKING))
    assert is_hidden.any()
    assert not (queries["kind"] | queries["test"])[is_hidden].any()
