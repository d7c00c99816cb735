import subprocess
import sys
from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

import valuebench
from support.positions import held, keys
from support.ptcg_play import every_state
from valuebench.engine import lane
from valuebench.engine.layout import copy, dtype_of, take
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.policies import RANDOM
from valuebench.games.ptcg.cards.assembler import assemble, program
from valuebench.games.ptcg.cards.definitions import attack, pokemon
from valuebench.games.ptcg.rules.energy import shortfall, with_units
from valuebench.games.ptcg.rules.state import Ptcg
from valuebench.games.ptcg.rules.terms import STOP, Energy
from valuebench.kaggle.parity.drivers import at_random
from valuebench.kaggle.parity.soak import misplaced_cards


def test_the_state_fits_in_four_kilobytes():
    assert dtype_of(Ptcg).itemsize <= 4096


@pytest.mark.parametrize("chooser", [lane.RANDOM, lane.EXPERT, lane.PLAIN])
def test_every_card_is_in_just_one_place(ptcg, chooser):
    assert not misplaced_cards(every_state(ptcg, chooser, 40)[::7]).any()


def test_a_snapshot_at_any_prompt_holds_all_that_is_half_resolved(ptcg):
    states = every_state(ptcg, lane.RANDOM, 1)
    assert states["mid_prompt"].any()
    assert (states["effect"]["pc"] != 0).any()
    whole = CompiledGames.start(ptcg, keys(0, 1), keys(1, 1))
    RANDOM.play(whole)
    resumed = held(ptcg, copy(states))
    resumed.lanes["policy_key"] = keys(1, 1)
    for seat in range(2):
        resumed.lanes["picks"][:, seat] = np.cumsum(states["seat"] == seat) - (states["seat"] == seat)
    RANDOM.play(resumed)
    assert {take(resumed.states, np.array([row])).tobytes() for row in range(len(states))} == {
        whole.states.tobytes()
    }


def test_play_leaves_the_shared_tables_alone(ptcg):
    every_state(ptcg, lane.EXPERT, 5)
    assert ptcg.tables.tobytes() == program().tables.tobytes()


def test_random_makes_the_most_picks_that_it_may(ptcg):
    states = every_state(ptcg, lane.RANDOM, 30)
    batch = held(ptcg, states[states["prompt"]["least"] == 0])
    batch.lanes["policy_key"], batch.lanes["steps"] = keys(2, len(batch.states)), ptcg.game.max_steps
    assert batch.observe(batch.running())[1][:, STOP].all()
    RANDOM.play(batch)
    assert len(batch.states) > 100
    assert STOP not in batch.lanes["action"]


@given(
    st.lists(st.integers(0, Energy.TEAM_ROCKET), max_size=7),
    st.lists(st.integers(0, Energy.METAL), max_size=5),
)
def test_an_energy_shortfall_is_what_the_best_assignment_leaves_unpaid(supply, cost):
    def pays(unit, needed):
        either = unit == Energy.TEAM_ROCKET and needed in (Energy.PSYCHIC, Energy.DARKNESS)
        return needed in (Energy.COLORLESS, unit) or unit == Energy.RAINBOW or either

    def packed(units):
        return sum(with_units(0, unit, 1) for unit in units)

    fits = np.array([[pays(unit, needed) for unit in supply] for needed in cost], int).reshape(
        len(cost), len(supply)
    )
    assert shortfall(packed(supply), packed(cost), 0) == len(cost) - fits[linear_sum_assignment(-fits)].sum()


def test_a_script_must_fit_its_card():
    with pytest.raises(ValueError, match="has nothing named Flamethrower"):
        assemble({677: pokemon(677, "Riolu", attack("Flamethrower"))})


def play_out(battle, seed):
    rng, seen = Random(seed), []
    while battle.result is None:
        seen.append(battle.observation())
        battle.select(at_random(seen[-1], rng))
    return seen


def test_a_battle_is_fixed_by_its_seed_and_hides_the_other_hand(ptcg):
    one, again, other = (
        play_out(valuebench.battle("lucario", "starmie", seed=seed), 0) for seed in (1, 1, 2)
    )
    assert one == again != other
    hands = Counter(seen["current"]["players"][1 - seen["current"]["yourIndex"]]["hand"] for seen in one)
    assert hands == {None: len(one)}


@pytest.mark.parametrize("picks", [[], [2], [-1], [0, 1], [0.0], ["0"]])
def test_a_battle_refuses_a_wrong_answer_and_goes_on(ptcg, picks):
    battle = valuebench.battle("lucario", "starmie")
    before = battle.observation()
    with pytest.raises(valuebench.ValuebenchError, match="Pick from 1 to 1"):
        battle.select(picks)
    assert battle.observation() == before


def test_it_plays_without_the_official_wheel(ptcg):
    code = """
import sys; sys.modules["kaggle_environments"] = None
import valuebench
print(valuebench.match("ptcg", "rules", "random", games=4).games)
valuebench.parity("ptcg")
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "4\n"
    assert "pip install --no-deps kaggle-environments" in done.stderr
