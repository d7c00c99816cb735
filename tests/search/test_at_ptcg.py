import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from support.positions import held, keys, observed, reopened
from support.ptcg_play import every_state, pile
from valuebench.api.searches import build_search
from valuebench.api.weights import load_weights
from valuebench.engine import lane
from valuebench.engine.layout import take
from valuebench.envs.compiled.env import CompiledEnv
from valuebench.envs.compiled.games import CompiledGames
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.belief.guessing import DeckGuesser, printed_ids, unseen_cards
from valuebench.games.ptcg.decks.deck import load_deck, load_decks
from valuebench.games.ptcg.rules.terms import ATTACK, END_TURN, Area, Context
from valuebench.search.config import agent
from valuebench.search.evaluators import NetworkEvaluator
from valuebench.search.moves import list_moves


@pytest.fixture(scope="module")
def states(ptcg):
    return every_state(ptcg, lane.EXPERT, 40)


def some(states, wanted, count):
    rows = np.flatnonzero(wanted)
    assert len(rows) >= count
    return take(states, rows[:: len(rows) // count][:count])


def decide(name, engine, states):
    return build_search(agent(name), engine).decide(states, keys(5, len(states)))


def after(engine, states, actions):
    batch = held(engine, states.copy())
    batch.step(np.arange(len(states)), actions)
    return batch


@pytest.mark.parametrize("name", ["oneply:worlds=2", "puct:sims=60,expand=60", "gumbel:sims=60"])
def test_it_finds_the_attack_that_wins_at_once_without_any_knowledge(ptcg, name):
    states = every_state(ptcg, lane.PLAIN, 60)
    states = take(states, np.flatnonzero(states["prompt"]["context"] == Context.MAIN))
    states = take(states, np.flatnonzero(held(ptcg, states).observe(np.arange(len(states)))[1][:, ATTACK]))
    ends = [
        after(ptcg, reopened(ptcg, states, seed).states, np.full(len(states), ATTACK)) for seed in range(6)
    ]
    wins = np.all([batch.states["result"] == states["seat"] for batch in ends], axis=0)
    assert wins.sum() >= 3
    states = take(states, np.flatnonzero(wins))
    found = decide(f"{name},evaluator=uniform,mix=0", ptcg, states)
    assert (after(ptcg, states, found.actions).states["result"] == states["seat"]).all()


def disguised(engine, states):
    """Other hidden cards, another future, and another list wherever the seat has not seen it."""
    others = reopened(engine, states, 9, resample=True).states
    rows, columns = np.nonzero(unseen_cards(others) & (states["turn"] > 0)[:, None])
    others["cards"]["id"][rows, (1 - others["seat"][rows]) * 60 + columns] = 3
    return others


@pytest.mark.parametrize("name", ["oneply:worlds=2", "puct:sims=6", "gumbel:sims=12"])
def test_it_cannot_peek_unless_it_is_told_to(ptcg, states, name):
    states = some(states, np.ones(len(states)), 150)
    others = disguised(ptcg, states)

    def is_moved(option):
        one, two = (decide(name + option, ptcg, each).values for each in (states, others))
        return not np.array_equal(one, two, equal_nan=True)

    assert not is_moved("")
    assert is_moved(",sees=lists")
    assert is_moved(",sees=all")


def test_a_guessed_world_looks_the_same_to_the_seat(ptcg, states):
    guess = DeckGuesser([load_deck("lucario").cards])
    worlds = CompiledEnv(ptcg).determinize(states, np.arange(len(states)), keys(3, len(states)), guess)
    assert (observed(worlds) == observed(held(ptcg, states))).all()
    assert (worlds.states["cards"]["id"] != states["cards"]["id"]).any()


def test_the_guess_narrows_to_the_true_list_if_that_is_known(ptcg, states):
    late = some(states, states["turn"] >= 6, 100)

    def hits(known):
        worlds = CompiledEnv(ptcg).determinize(
            late, np.arange(100), keys(3, 100), DeckGuesser([deck.cards for deck in known])
        )
        guessed, true = (np.sort(printed_ids()[each["cards"]["id"]]) for each in (worlds.states, late))
        return (guessed == true).all(1).mean()

    assert hits(load_decks(())) > 0.95
    assert hits(load_decks(["lucario"])) < 0.3


def public_face(batch):
    """Both seats' views, with each list of cards in order of ID."""
    rows, faces = np.arange(len(batch.states)), []
    for seat in range(2):
        view = GAME.unpack(batch.observe(rows, seat=seat)[0])
        line = view.sides.line
        parts = (
            view.sides.counts,
            view.sides.discard,
            line.id,
            line.damage,
            line.energy,
            view.context[:, None],
        )
        faces += [np.sort(part, -1).reshape(len(rows), -1) for part in parts]
    return np.hstack(faces)


def test_merged_actions_are_the_same_move(ptcg, states):
    rows = np.arange(len(states))
    moves = list_moves(CompiledGames(ptcg, states, None, 0), rows, rows)
    owners, actions, columns = moves.members
    assert len(actions) == held(ptcg, states).observe(rows)[1].sum()
    copies = np.flatnonzero(actions != moves.actions[owners, columns])
    assert len(copies) > len(actions) / 10
    sources = take(states, owners[copies])
    sources["is_imagined"] = 1
    ours, leaders = (
        public_face(after(ptcg, sources, each[copies])) for each in (actions, moves.actions[owners, columns])
    )
    assert (ours == leaders).all(1).mean() > 0.995  # Which copy is shuffled back can change a draw.
    others = public_face(after(ptcg, sources, moves.actions[owners, 0][copies]))
    assert (ours == others).all(1).mean() < 0.9


def test_it_searches_each_pick_of_a_prompt(ptcg, states):
    states = some(states, states["mid_prompt"] == 1, 40)
    found = decide("gumbel:sims=8", ptcg, states)
    assert (found.visits.sum(1) == 8).sum() > 20
    assert held(ptcg, states).observe(np.arange(40))[1][np.arange(40), found.actions].all()


def test_shared_luck_draws_every_card_equally_often_and_turn_after_turn(ptcg, states):
    start = some(states, (states["turn"] == 1) & (states["prompt"]["context"] == Context.MAIN), 1)
    start["is_imagined"], count = 1, 6000
    batch, rows = reopened(ptcg, take(start, np.zeros(count, int)), 1), np.arange(count)
    seat = 1 - int(start["seat"][0])
    for _ in range(3):
        batch.step(rows, np.full(count, END_TURN))
    hand = batch.states["players"]["piles"][:, seat, Area.HAND]
    first, second = (hand["cards"][rows, hand["count"] - back] for back in (2, 1))
    deck = pile(start[0], seat, Area.DECK)
    for drawn in (first, second):
        assert stats.chisquare([(drawn == card).sum() for card in deck]).pvalue > 0.001
    assert abs(np.corrcoef(first, second)[0, 1] + 1 / (len(deck) - 1)) < 0.045


def test_shared_luck_keeps_values_and_steadies_their_differences(ptcg, states):
    states = some(states, (states["turn"] >= 5) & (states["prompt"]["context"] == Context.MAIN), 250)
    moves = list_moves(CompiledGames(ptcg, states, None, 0), np.arange(250), np.arange(250)).actions
    moves = np.sort(np.where((moves >= 0) & (moves < ATTACK), moves, END_TURN), 1)
    owners = np.flatnonzero(moves[:, 1] < ATTACK).repeat(8)

    def returns(is_imagined, column):
        worlds = take(states, owners)
        worlds["is_imagined"] = is_imagined
        batch = reopened(ptcg, worlds, 2)
        batch.step(np.arange(len(owners)), moves[owners, column])
        values = simulations.leaf_values(batch, states["turn"][owners], states["seat"][owners])
        return values[np.arange(len(owners)), states["seat"][owners]]

    simulations = build_search(agent("gumbel:horizon=2"), ptcg).simulations
    plain, shared = (np.array([returns(each, column) for column in (0, 1)]) for each in (0, 1))
    gaps = (plain - shared).mean(0).reshape(-1, 8).mean(1)  # For each position.
    assert abs(gaps.mean()) < 4 * gaps.std() / len(gaps) ** 0.5
    plain_noise, shared_noise = (
        np.diff(each, axis=0).reshape(-1, 8).var(1).mean() for each in (plain, shared)
    )
    assert shared_noise < 0.85 * plain_noise


def test_the_shipped_critic_foretells_new_games(ptcg):
    batch = CompiledGames.start(ptcg, keys(11, 600), keys(12, 600))
    batch.lanes["last_turn"] = 7
    batch.advance(batch.running(), lane.EXPERT)
    rows, batch.lanes["last_turn"] = batch.running(), 0
    said = NetworkEvaluator(load_weights(GAME, "alphamon")).values(batch, rows)[:, 0]
    batch.advance(rows, lane.EXPERT)
    returns = batch.returns()[rows, 0]
    assert 1 - ((said - returns) ** 2).mean() / returns.var() > 0.4
    assert np.polyfit(said, returns, 1)[0] == pytest.approx(1, abs=0.15)


def test_the_shipped_policy_is_small_and_beats_rules_without_pytorch():
    assert GAME.weights.stat().st_size < 20e6
    script = (
        "import sys, valuebench; "
        "print(valuebench.match('ptcg', 'argmax', 'rules', games=2000, workers=1, progress=False).score.low);"
        "assert 'torch' not in sys.modules"
    )
    assert float(subprocess.check_output([sys.executable, "-c", script])) > 0.62


def test_the_shipped_policy_ends_a_turn_that_has_gone_on_too_long(ptcg, states):
    states = some(states, states["prompt"]["context"] == Context.MAIN, 200)
    assert (decide("argmax", ptcg, states).actions < ATTACK).any()
    states["prompts_this_turn"] = 101
    assert (decide("argmax", ptcg, states).actions >= ATTACK).all()
