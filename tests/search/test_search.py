"""Search on positions whose best move is known."""

from collections import defaultdict
from itertools import permutations

import numpy as np
import pytest

import valuebench
from support import leduc_exact, nim
from support.positions import keys, started
from valuebench.api.searches import build_search
from valuebench.engine.compiler import engine_for
from valuebench.engine.layout import take
from valuebench.search.config import agent


def decide(name, engine, states, seed=5, **options):
    return build_search(agent(name, **options), engine).decide(states, keys(seed, len(states)))


@pytest.fixture(scope="module")
def heaps():
    engine = engine_for(nim.GAME)
    states = started(engine, 60).states
    assert set(states["stones"]) == set(range(1, 10))
    return engine, states


def best_at_nim(stones):
    """Leave a multiple of four. From one, perfect play loses, and the bet is better."""
    return stones % 4


def perfect_nim(observations, masks):
    """Knows every value but the bet's, and has no idea of the moves."""
    return masks, np.where(observations[:, 0] % 4, 1.0, -1.0)


def test_a_tree_finds_the_minimax_move_from_random_rollouts(heaps):
    engine, states = heaps
    states = take(states, np.flatnonzero(states["stones"] <= 6))
    assert (decide("puct:sims=1500,cpuct=3", engine, states).actions == best_at_nim(states["stones"])).all()


@pytest.mark.parametrize("name", ["oneply:worlds=60", "gumbel:sims=200", "puct:sims=200,expand=200"])
def test_with_true_values_one_move_of_lookahead_is_perfect(heaps, name):
    engine, states = heaps
    assert (
        decide(name, engine, states, evaluator=perfect_nim).actions == best_at_nim(states["stones"])
    ).all()


@pytest.mark.parametrize("name", ["oneply:worlds=300", "gumbel:sims=600,worlds=1", "puct:sims=300,worlds=1"])
def test_chance_is_drawn_afresh_in_each_simulation(heaps, name):
    engine, states = heaps
    found = decide(name, engine, take(states, np.flatnonzero(states["stones"] == 4)), evaluator=perfect_nim)
    assert found.values[found.moves == nim.rules.BET] == pytest.approx(1 / 3, abs=0.2)


def test_the_mix_weighs_the_rollout_against_the_value_and_skips_the_value_at_one(heaps):
    engine, states = heaps
    asked = []

    def counted(observations, masks):
        asked.append(observations[:, 1].max())
        return perfect_nim(observations, masks)

    rollouts = decide("oneply:mix=1", engine, states, evaluator=counted).values
    assert asked == [0]
    heads, mixed = (
        decide(f"oneply:lambda={mix}", engine, states, evaluator=counted).values for mix in (0, 0.25)
    )
    assert not np.allclose(heads, rollouts, equal_nan=True)
    np.testing.assert_allclose(mixed, 0.25 * rollouts + 0.75 * heads)


def test_first_play_urgency_decides_whether_unlikely_moves_are_tried(heaps):
    engine, states = heaps
    states = take(states, np.flatnonzero(states["stones"] >= 3))
    eager, wary = (decide(f"puct:sims=4,cpuct=0,fpu={fpu}", engine, states).visits for fpu in (-100, 100))
    assert (eager == 1).all()
    assert (wary.max(1) == 4).all()


@pytest.mark.parametrize("name", ["puct", "gumbel"])
def test_a_time_budget_takes_the_place_of_a_count(heaps, name, monkeypatch):
    """On a clock that ticks a millisecond for each game that is simulated."""
    engine, states = heaps
    clock = [0.0]

    search = build_search(agent(name, seconds=0.5, evaluator=perfect_nim), engine)
    honest = type(search.simulations).leaf_values

    def timed(self, batch, *roots):
        clock[0] += len(batch.lanes) / 1000
        return honest(self, batch, *roots)

    monkeypatch.setattr(type(search.simulations), "leaf_values", timed)
    monkeypatch.setattr(f"valuebench.search.{name}.perf_counter", lambda: clock[0])
    assert search.decide(take(states, np.arange(3)), keys(0, 3)).visits.sum() > 1300
    assert clock[0] == pytest.approx(1.5, abs=0.01)


def first_bets(see_both):
    """The exact values of a call and a raise at Leduc's start, under random play, by the ranks seen."""
    found = defaultdict(list)
    for cards in permutations(range(6), 2):
        odds = [leduc_exact._payoff_odds(leduc_exact.uniform, (cards, None, bet)) for bet in "cr"]
        means = [sum(payoff * chance for payoff, chance in each.items()) for each in odds]
        found[cards[0] // 2, cards[1] // 2 if see_both else None].append(means)
    return {ranks: np.mean(values, 0) for ranks, values in found.items()}


@pytest.mark.parametrize("sees", ["own", "all"])
def test_values_are_those_of_enumeration_given_what_the_seat_may_see(leduc, sees):
    states, exact = started(leduc, 12).states, first_bets(sees == "all")
    found = decide(f"oneply:worlds=8000,rollout=random,sees={sees}", leduc, states).values
    wanted = [exact[mine // 2, theirs // 2 if sees == "all" else None] for mine, theirs in states["cards"]]
    np.testing.assert_allclose(found, wanted, atol=0.2)


def test_argmax_of_rules_is_rules():
    result = valuebench.match("mahjong", "argmax:evaluator=rules", "rules", games=40, workers=1)
    assert result.t_interval.low == result.t_interval.high == 0


def test_search_beats_the_policy_that_it_rolls_out():
    result = valuebench.match("leduc", "gumbel:sims=64", "rules", games=2000, workers=1)
    assert result.mean_return.low > 0


def test_a_network_is_asked_for_each_of_four_seats(mahjong):
    def by_seat(observations, masks):
        return masks + 0.0, np.full(len(masks), 7.0)

    found = decide("oneply:worlds=2", mahjong, started(mahjong, 3).states, evaluator=by_seat)
    assert set(found.values[found.moves >= 0]) == {7.0}


def test_a_seed_gives_the_same_match_in_worker_processes():
    one, two = (
        valuebench.match("leduc", "puct:sims=8", "rules", games=1200, workers=n, out=str(n)) for n in (1, 2)
    )
    assert (one.mean_return, one.decisions) == (two.mean_return, two.decisions)


def test_a_search_can_be_the_policy_of_a_ceiling():
    result = valuebench.ceiling("leduc", policy="oneply:worlds=4", games=40, workers=1, progress=False)
    assert result.origin.policy == "oneply:worlds=4"
    assert 0 < result.ceiling.value < 1


@pytest.mark.parametrize(
    ("game", "name", "message"),
    [
        ("leduc", "puct:sim=3", "no option 'sim'"),
        ("leduc", "puct:sims=1.5", "whole number"),
        ("leduc", "puct:sims=nan", "whole number"),
        ("leduc", "puct:sims=4,seconds=1", "not both"),
        ("leduc", "puct:mix=1,lambda=1", "twice"),
        ("leduc", "puct:mix=0.5", "give no values"),
        ("leduc", "gumbel:sees=more", "own or lists or all"),
        ("leduc", "gumbel:rollout=plain", "no policy 'plain'"),
        ("leduc", "gumbel:known=lucario", "ptcg only"),
        ("leduc", "gumbel:evaluator=net", "no evaluator 'net'"),
        ("leduc", agent("puct", evaluator=lambda observations, masks: masks), "must return a pair"),
    ],
)
def test_a_mistake_is_named(game, name, message):
    with pytest.raises(valuebench.ValuebenchError, match=message):
        valuebench.ceiling(game, policy=name, games=50, workers=1, progress=False)


@pytest.mark.parametrize("tensors", [False, True])
def test_a_searcher_plays_the_lanes_of_an_environment(tensors):
    env = valuebench.vector_env(nim.GAME, 20, tensors=tensors)
    search, step = valuebench.searcher(env, agent("gumbel:sims=200", evaluator=perfect_nim)), env.reset()
    for _ in range(3):
        stones, found = np.asarray(step.view)[:, 0], search()
        assert (found.actions == best_at_nim(stones))[stones % 4 > 0].all()
        assert (found.moves[np.arange(20), found.policy.argmax(1)] == found.actions)[stones % 4 > 0].all()
        step = env.step(found.actions)
