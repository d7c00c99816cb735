"""Forced wins and lines of several moves, against a search of every sequence of actions."""

from dataclasses import replace

import numpy as np
import pytest

from support.positions import keys, reopened
from support.ptcg_play import every_state
from support.ptcg_wins import has_forced_win, wins_in_the_turn
from valuebench.api.searches import build_search
from valuebench.api.weights import load_weights
from valuebench.engine import lane
from valuebench.engine.layout import take
from valuebench.games.ptcg.rules.terms import Area, Context
from valuebench.nets.net import Net
from valuebench.search.config import agent
from valuebench.search.lines import Planner
from valuebench.search.simulations import Simulations


@pytest.fixture(scope="module")
def late(ptcg):
    states = every_state(ptcg, lane.EXPERT, 150)
    prizes = states["players"]["piles"]["count"][np.arange(len(states)), states["seat"], Area.PRIZE]
    is_late = (states["prompt"]["context"] == Context.MAIN) & (states["prompts_this_turn"] < 3) & (prizes < 3)
    return take(states, np.flatnonzero(is_late & (states["turn"] > 2)))


def test_a_search_takes_the_forced_wins_that_its_network_misses(ptcg, late, monkeypatch):
    shipped, rng = load_weights(ptcg.game, None).policy, np.random.default_rng(0)
    heads = shipped.weights["heads.weight"].copy()
    blurs = rng.normal(1, 1, (2 * shipped.shape.width, 1))  # So that it misses more.
    heads[: len(blurs)] *= blurs
    blurred = replace(shipped, weights={**shipped.weights, "heads.weight": heads})
    search = build_search(agent("gumbel:sims=1", evaluator=Net("ptcg", blurred, blurred)), ptcg)
    missed = take(late, np.flatnonzero(~wins_in_the_turn(ptcg, search.simulations.rollout, late))[:260])
    won = take(
        missed, np.flatnonzero([has_forced_win(ptcg, each, 200) for each in np.split(missed, len(missed))])
    )
    assert len(won) >= 8
    assert wins_in_the_turn(ptcg, search, won).mean() > 0.75
    monkeypatch.setattr("valuebench.search.policy._BEAM", (1024, 1024))  # The rest fall off a narrow beam.
    assert wins_in_the_turn(ptcg, search, won).all()
    monkeypatch.setattr(Planner, "of", lambda simulations: None)
    unplanned = wins_in_the_turn(ptcg, search, won)
    assert unplanned.mean() < 0.25  # With other luck, the network's own line may win.
    assert (unplanned == wins_in_the_turn(ptcg, search.simulations.rollout, won)).all()


def test_a_win_that_takes_luck_is_not_forced(ptcg, late, monkeypatch):
    search = build_search(agent("gumbel:sims=1"), ptcg)
    roots = search.simulations.roots(late, keys(1, len(late)))
    is_forced = Planner.of(search.simulations).forced_wins(roots, 8) >= 0
    assert wins_in_the_turn(ptcg, search, take(late, np.flatnonzero(is_forced)[:50])).mean() > 0.97
    monkeypatch.setattr(Planner, "_always_win", lambda self, roots, found: np.ones(len(found.owners), bool))
    lucky = np.flatnonzero((Planner.of(search.simulations).forced_wins(roots, 8) >= 0) & ~is_forced)
    assert len(lucky) >= 5
    assert wins_in_the_turn(ptcg, search, take(late, lucky)).mean() < 0.9


def test_a_line_is_followed_where_its_moves_are_legal_and_never_for_the_opponent(ptcg, late):
    player, rows = build_search(agent("gumbel"), ptcg).simulations.rollout, np.arange(50)
    games = reopened(ptcg, take(late, rows), 1)
    found = player.network.evaluate(ptcg, games.states, rows)
    last = found.decisions["count"].cumsum() - 1  # It ends the turn.
    steps = found.step_keys[last, None].repeat(60, 1)
    plain, led = games.clone(), games.clone()
    plain.step(rows, found.moves["action"][last].astype(int))
    player.play(plain)
    replace(player, lines=steps).play(led)
    assert led.states.tobytes() == plain.states.tobytes()
    player.play(games)
    assert games.states.tobytes() != plain.states.tobytes()


def test_lines_share_the_simulations_and_are_reported_under_their_first_moves(ptcg, late):
    states = take(late, np.arange(6))
    plain, found = (
        build_search(agent(f"gumbel:sims=96,lines={count}"), ptcg).decide(states, keys(2, 6))
        for count in (0, 8)
    )
    assert (found.moves == plain.moves).all()
    assert (found.visits.sum(1) == plain.visits.sum(1)).all()
    assert (found.visits != plain.visits).any()
    assert not found.visits[found.moves < 0].any()
    assert found.policy.sum(1) == pytest.approx(1)


@pytest.mark.parametrize(("sims", "scale", "other"), [(12, 0.08, 0.5), (48, 0.5, 0.08)])
def test_the_prior_gives_way_only_to_enough_simulations(ptcg, late, sims, scale, other):
    default, same, differing = (
        build_search(agent(f"gumbel:sims={sims}{option}"), ptcg)
        .decide(take(late, np.arange(3)), keys(2, 3))
        .policy
        for option in ("", f",scale={scale}", f",scale={other}")
    )
    assert (default == same).all()
    assert (default != differing).any()


@pytest.mark.parametrize("planning", ["forced_wins", "promising"])
def test_planning_counts_toward_a_time_budget(ptcg, late, monkeypatch, planning):
    """On a clock that ticks a millisecond for each simulation, and half of the budget for the planning."""
    clock, plan, simulate = [0.0], getattr(Planner, planning), Simulations.leaf_values

    def slow_plan(*arguments):
        clock[0] += 0.2
        return plan(*arguments)

    def timed(self, games, *roots):
        clock[0] += len(games.lanes) / 1000
        return simulate(self, games, *roots)

    monkeypatch.setattr(Planner, planning, slow_plan)
    monkeypatch.setattr(Simulations, "leaf_values", timed)
    for module in ("policy", "gumbel"):
        monkeypatch.setattr(f"valuebench.search.{module}.perf_counter", lambda: clock[0])
    build_search(agent("gumbel:seconds=0.4,horizon=2"), ptcg).decide(take(late, np.arange(1)), keys(3, 1))
    assert clock[0] == pytest.approx(0.4, abs=0.03)
