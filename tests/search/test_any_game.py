"""Search at games that are not compiled."""

import copy
from pathlib import Path

import numpy as np
import pyspiel
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import valuebench
from support.positions import keys
from support.small_games import Guess, Heap, Longshot
from valuebench import ValuebenchError, agent
from valuebench.api.names import load_policy, load_simulator
from valuebench.engine.traits import Traits
from valuebench.envs.python.stepwise import StepwiseGame

METHODS = ["oneply:worlds=8", "puct:sims=40", "gumbel:sims=40"]


def started(game, policy, count, moves=(), **options):
    """Return the policy, some games after those moves, and their rows."""
    simulator, rows = load_simulator(game, policy, **options), np.arange(count)
    games = simulator.env.reset(keys(0, count), keys(1, count))
    for move in moves:
        games.step(rows, np.full(count, move))
    return simulator.policy, games, rows


def choices(*arguments, **options):
    policy, games, rows = started(*arguments, **options)
    return policy.choose(games, rows)


def decided(*arguments):
    policy, games, rows = started(*arguments)
    return policy.decide(games.snapshots(rows), keys(2, len(rows)))


def match(game, a, b="random", **options):
    return valuebench.match(game, a, b, **{"games": 4, "workers": 1, "progress": False} | options)


@pytest.mark.parametrize(
    "game",
    [
        "openspiel:tic_tac_toe",
        pytest.param("pgx:tic_tac_toe", marks=pytest.mark.slow),
        "pettingzoo:tictactoe_v3",
    ],
)
def test_every_method_completes_a_row_in_every_library(game):
    """Any other move lets the second seat complete its own."""
    for method in METHODS:
        assert choices(game, method, 2, [0, 3, 1, 4, 7, 8]).tolist() == [2, 2]


@settings(max_examples=6)
@given(st.integers(2, 9))
def test_the_solver_finds_the_values_of_nim_theory(stones):
    found = decided(type("Heap", (Heap,), {"first": stones}), "puct:sims=200", 1)
    assert found.values[found.moves == found.actions[0]] == (1 if stones % 4 else -1)
    assert stones % 4 in (0, found.actions[0] + 1)


def test_without_the_solver_the_same_values_are_only_means():
    found = decided(Heap, "puct:sims=200,solve=0", 1)
    assert found.actions == 1
    assert 0 < found.values[0, 1] < 1


def test_a_lucky_win_is_not_taken_for_a_proof():
    assert not choices(Longshot, "puct:sims=100", 40).any()


def test_a_small_budget_reaches_every_action():
    assert {*choices("openspiel:tic_tac_toe", "puct:sims=1", 100).tolist()} == {*range(9)}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("moves", [(), (0,), (0, 0), (0, 0, 0)])
def test_a_search_is_the_same_whatever_is_hidden(method, moves):
    policy, games, rows = started(Guess, method, 4, moves)
    states, others = games.snapshots(rows), games.snapshots(rows)
    for game in (state.game for state in others):
        rival = 1 - game.to_move()
        game.hands[rival], game.deck = game.deck[0], [*game.deck[:0:-1], game.hands[rival]]
    np.testing.assert_array_equal(*(policy.decide(each, keys(2, 4)).values for each in (states, others)))


def test_a_search_that_is_shown_the_cards_names_them_but_not_the_next_one():
    policy, games, rows = started(Guess, "oneply:worlds=2,sees=all", 40)
    cards = [state.game for state in games.snapshots(rows)]
    assert policy.choose(games, rows).tolist() == [game.hands[1] for game in cards]
    for _ in range(2):
        games.step(rows, 0 * rows)
    assert (policy.choose(games, rows) == [game.deck[-1] for game in cards]).mean() < 0.5


def without(name):
    return type(
        "Guess",
        (),
        {key: value for key, value in vars(Guess).items() if key != name and key[:3] not in ("__d", "__w")},
    )


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (without("resample"), "needs `resample`"),
        ("openspiel:liars_dice", "needs `resample`"),
        (type("Idle", (Guess,), {"resample": lambda self, seat, rng: None}), "returns the true world"),
        (type("Stacked", (Guess,), {"redraw": lambda self, rng: None}), "dealt in advance"),
        (type("Shallow", (Guess,), {"copy": copy.copy, "__copy__": None}), "shares state"),
    ],
)
def test_a_game_in_which_a_search_would_peek_is_refused(game, message):
    with pytest.raises(ValuebenchError, match=message):
        match(game, "puct:sims=2")
    with pytest.raises(ValuebenchError, match=message):
        valuebench.ceiling(game, policy="oneply", games=2, player_replays=0, progress=False)


def test_actions_that_cannot_be_listed_are_refused():
    with pytest.raises(ValuebenchError, match="not Discrete"):
        load_simulator("gymnasium:Pendulum-v1", "puct")


class Envelopes(StepwiseGame):
    """Both seats name the other's card at once. The state is the two cards, and then the two guesses."""

    traits, can_resample = Traits(name="envelopes", seats=2, actions=3), True

    def start(self, key):
        return [key % 3, key // 3 % 3]

    def copy(self, state):
        return [*state]

    def redraw(self, state, key):
        pass

    def resample(self, state, seat, key):
        state[1 - seat] = key % 3

    def movers(self, state):
        return (0, 1) if len(state) == 2 else ()

    def legal(self, state, seat):
        return range(3)

    def step(self, state, actions):
        state += actions

    def returns(self, state, seat):
        return float(len(state) == 4 and state[2 + seat] == state[1 - seat])

    def observe(self, state, seat):
        return np.float32([state[seat]])


@pytest.mark.parametrize(("sees", "hit_rate"), [("own", 1 / 3), ("all", 1)])
def test_seats_that_move_at_once_each_see_only_their_own_card(sees, hit_rate):
    env = Envelopes()
    games = env.reset(keys(0, 150), keys(1, 150))
    load_policy(env, f"oneply:worlds=2,sees={sees}").play(games)
    assert games.returns().mean(0) == pytest.approx([hit_rate] * 2, abs=0.15)


def matrix_game(payoffs):
    return pyspiel.create_matrix_game(payoffs, (-np.array(payoffs)).tolist())


OPEN = {"declared": {"perfect_information": True}}


@pytest.mark.parametrize("method", METHODS)
def test_the_later_seat_is_not_shown_the_earlier_ones_choice(method):
    pennies = matrix_game([[1, -1], [-1, 1]])
    np.testing.assert_array_equal(*(choices(pennies, method, 20, [first], **OPEN) for first in (0, 1)))


def test_the_tree_does_not_let_the_later_seat_answer_the_earlier_one():
    """Matching pennies is worth 0. Only against a seat that sees the penny is it better to pay a half."""
    game = matrix_game([[1, -1], [-1, 1], [-0.5, -0.5]])
    assert (choices(game, "puct:sims=200", 20, **OPEN) == 2).mean() < 0.5


@pytest.mark.parametrize("game", [Guess, "openspiel:pig(winscore=10)", "openspiel:goofspiel(num_cards=4)"])
@pytest.mark.parametrize("max_steps", [3, 1000])
def test_a_quick_rollout_is_the_general_one(game, max_steps):
    policy, games, rows = started(game, "random", 20, declared={"max_steps": max_steps})
    games.play_for(policy, rows, 0 * rows + 2)
    policy.play(general := games.clone())
    np.testing.assert_array_equal(games.roll_out(policy), general.returns())


def takes_one(observations, masks):
    return np.eye(3)[np.zeros(len(masks), int)]


def test_any_policy_can_be_the_rollout():
    """If both take one stone at a time, the seat that leaves an even number wins."""
    Path("one.py").write_text("def act(seen, masks):\n    return masks * [1, 0, 0]\n", encoding="utf-8")
    nested = agent("argmax", evaluator=lambda seen, masks: (takes_one(seen, masks), np.zeros(len(masks))))
    for rollout in (takes_one, "one.py:act", nested):
        assert decided(Heap, agent("oneply", rollout=rollout), 1).values.tolist() == [[-1, 1, -1]]


def test_a_compiled_game_takes_a_function_as_its_rollout():
    """If both always call, the seat's raise doubles the stake of its call, and adds one."""
    calls = agent("oneply:worlds=50", rollout=lambda seen, masks: masks * [0, 1, 0])
    call, bet = decided("leduc", calls, 12).values.T
    assert call.any()
    np.testing.assert_allclose(bet, 3 * call)


def test_another_rollout_is_another_run():
    match(Heap, agent("oneply:worlds=1", rollout=lambda seen, masks: masks * [9, 1, 1]), out="run")
    match(Heap, agent("oneply:worlds=1", rollout=lambda seen, masks: masks * [9, 1, 1.0001]), out="run")
    assert Path("run/earlier-1").is_dir()


def test_the_games_expert_is_the_default_prior():
    np.testing.assert_array_equal(*(choices("openspiel:2048", each, 20) for each in ("argmax", "rules")))


@pytest.mark.parametrize(("zero_sum", "value"), [(True, -7), (False, 7)])
def test_an_evaluator_is_negated_only_where_returns_sum_to_zero(zero_sum, value):
    shared = type(
        "Shared", (Heap,), {"only_wins_count": False, "returns": lambda self, seat: 1 - bool(self.stones)}
    )
    search = agent("oneply:worlds=1", evaluator=lambda seen, masks: (masks, np.full(len(masks), 7)))
    assert (decided(Heap if zero_sum else shared, search, 1).values == value).all()


def test_a_search_wins_a_match():
    assert match("openspiel:tic_tac_toe", "puct:sims=24", games=24).mean_return.low > 0


def test_a_match_takes_the_promise_that_nothing_is_hidden():
    silent = type("Silent", (Heap,), {"perfect_information": False})
    assert match(silent, "puct", perfect_information=True).games == 4


def test_the_solver_is_refused_where_cards_are_hidden():
    with pytest.raises(ValuebenchError, match="hide nothing"):
        match(Guess, "puct:solve=1")
