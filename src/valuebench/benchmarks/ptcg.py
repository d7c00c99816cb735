"""Times our Pokémon TCG engine beside the official one, on one core, in random play of the same decks."""

import random
import time
from collections.abc import Iterator, Sequence
from functools import partial
from statistics import harmonic_mean
from typing import Any

import numpy as np

from valuebench.api.decks import as_sources
from valuebench.api.names import load_engine
from valuebench.benchmarks.streams import CPU_LANES, playout_rate, step_rate
from valuebench.benchmarks.timing import ROUNDS, Figure, median_round
from valuebench.deferred import orjson
from valuebench.engine.compiler import Engine
from valuebench.engine.layout import Records
from valuebench.envs.policies import RANDOM, RULES, CompiledPolicy
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.decks.deck import Pairing, all_pairings, blanks_for, load_decks
from valuebench.kaggle.official.library import INSTALL, OfficialBattle, is_installed, wheel_module
from valuebench.kaggle.parity.drivers import at_random
from valuebench.runs.progress import Progress

_OFFICIAL_GAMES = 60
_BATCHES, _BATCH_GAMES = 16, 1024


def _our_rate(engine: Engine, blanks: Records, policy: CompiledPolicy, batches: int, seed: int) -> float:
    rates = [
        playout_rate(engine, blanks, policy, _BATCH_GAMES, seed * batches + index) for index in range(batches)
    ]
    return harmonic_mean(rate.decisions for rate in rates)


def _python_rate(pairings: Sequence[Pairing], seed: int) -> float:
    api, rng, decisions = wheel_module("game"), random.Random(seed), 0
    started = time.perf_counter()
    for first, second in rng.choices(pairings, k=_OFFICIAL_GAMES):
        observation, _ = api.battle_start(list(first.cards), list(second.cards))
        while observation["current"]["result"] < 0:
            observation = api.battle_select(at_random(observation, rng))
            decisions += 1
        api.battle_finish()
    return decisions / (time.perf_counter() - started)


def _c_rate(pairings: Sequence[Pairing], with_observations: bool, seed: int) -> float:
    """Time the official C API, counting only `Select` and, with observations, `GetBattleData`."""
    rng, decisions, seconds = random.Random(seed), 0, 0.0
    for first, second in rng.choices(pairings, k=_OFFICIAL_GAMES):
        with OfficialBattle(first.cards, second.cards) as battle:
            reply = battle.observation()
            while (observation := orjson.loads(reply))["current"]["result"] < 0:
                picks, started = at_random(observation, rng), time.perf_counter()
                battle.select(picks)
                selected = time.perf_counter()
                reply = battle.observation()
                seconds += (time.perf_counter() if with_observations else selected) - started
                decisions += 1
    return decisions / seconds


def ptcg_figures(decks: Any, shown: Progress) -> Iterator[Figure]:
    pairings, engine = all_pairings(load_decks(as_sources(decks))), load_engine(GAME, shown)
    blanks = blanks_for(pairings)
    ours = partial(_our_rate, engine, blanks, RANDOM, _BATCHES)
    rivals = {
        "python": ("Official Python API", partial(_python_rate, pairings)),
        "c": ("Official C API, observations not parsed", partial(_c_rate, pairings, True)),
        "select": ("Official `Select` alone", partial(_c_rate, pairings, False)),
    }
    installed = is_installed()
    rounds = {key: median_round(ours, rate) for key, (_, rate) in rivals.items()} if installed else {}
    rate = rounds["python"][0] if installed else ours(0)
    yield Figure("ptcg_decisions_per_second", "ptcg, random play, one core", rate, "decisions/s")
    for key, (label, _) in rivals.items():
        theirs, ratio = (rounds[key][1], rounds[key][0] / rounds[key][1]) if installed else (None, None)
        unit = "decisions/s" if installed else f"needs: {INSTALL}"
        yield Figure(f"official_{key}_decisions_per_second", label, theirs, unit)
        yield Figure(f"ptcg_{key}_ratio", "Ours over that", ratio, "times")
    if installed:
        stepped, python = median_round(
            lambda seed: step_rate(engine, blanks, CPU_LANES, seed).decisions, rivals["python"][1]
        )
        yield Figure(
            "ptcg_env_decisions_per_second", "Vector environment, with features", stepped, "decisions/s"
        )
        yield Figure("ptcg_env_ratio", "That over the official Python API", stepped / python, "times")
    expert = float(np.median([_our_rate(engine, blanks, RULES, 1, seed) for seed in range(ROUNDS)]))
    yield Figure("ptcg_rules_decisions_per_second", "ptcg, `rules` in both seats", expert, "decisions/s")
