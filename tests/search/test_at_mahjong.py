import numpy as np
import pytest

import valuebench
from support.positions import decisions, held, keys, observed
from valuebench.api.searches import build_search
from valuebench.engine.layout import take
from valuebench.envs.compiled.env import CompiledEnv
from valuebench.envs.policies import RULES
from valuebench.search.config import agent


@pytest.fixture(scope="module")
def late(mahjong):
    states = decisions(mahjong, RULES, 600)
    return take(states, np.flatnonzero(states["board"]["discards"] >= 24))


def played(engine, states, **options):
    rows = np.arange(len(states))
    batch = CompiledEnv(engine).determinize(states, rows, keys(1, len(rows)), None, **options)
    assert (observed(batch) == observed(held(engine, states))).all()
    RULES.play(batch)
    return batch.lanes


def test_imagined_opponents_are_as_far_on_as_real_ones(mahjong, late):
    real, imagined, uniform = (
        played(mahjong, late, resample=resample, is_imagined=is_imagined)["steps"].mean()
        for resample, is_imagined in ((False, False), (True, True), (True, False))
    )
    assert imagined == pytest.approx(real, rel=0.15)
    assert uniform > 1.4 * real


def test_draws_from_a_seats_own_places_are_as_fair_as_the_walls(mahjong, late):
    usual, own = (played(mahjong, late, resample=False, is_imagined=each) for each in (False, True))
    assert own["steps"].mean() == pytest.approx(usual["steps"].mean(), rel=0.05)
    assert (own["total"] > 0).mean() == pytest.approx((usual["total"] > 0).mean(), abs=0.03)


def test_it_cannot_peek(mahjong, late):
    states, rows = take(late, np.arange(60)), np.arange(60)
    others, search = (
        CompiledEnv(mahjong).determinize(states, rows, keys(2, 60), None).states,
        build_search(agent("gumbel:sims=16"), mahjong),
    )
    np.testing.assert_array_equal(*(search.decide(each, keys(3, 60)).values for each in (states, others)))


def test_a_blind_critic_is_asked_only_at_the_searching_seats_turn(mahjong, late, monkeypatch):
    states = take(late, np.flatnonzero(late["seat"] == 0)[:20])
    search, actors = build_search(agent("gumbel:sims=8"), mahjong), []
    values = type(search.simulations.evaluator).values

    def spy(self, games, rows):
        actors.extend(games.current_player(rows))
        return values(self, games, rows)

    monkeypatch.setattr(type(search.simulations.evaluator), "values", spy)
    search.decide(states, keys(3, 20))
    assert len(actors) > 100
    assert not any(actors)


def test_the_shipped_network_holds_its_own_against_the_expert():
    played = valuebench.match("mahjong", "argmax", "rules", games=8000, workers=1, progress=False)
    assert played.t_interval.value > 0
