"""Episodes for tests: recorded ones, and ones played on our own engine by agents whose worth is known."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa

import valuebench
from valuebench.engine.lane import new_lanes
from valuebench.engine.layout import copy
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.policies import RULES
from valuebench.kaggle.tracking.player import picks_of

RECORDED = Path(__file__).parents[1] / "kaggle" / "episodes" / "recorded"
VERSION_1, BEST_OF_THREE, TIMEOUT = (
    RECORDED / f"{name}.json.zst" for name in ("version-1", "best-of-three", "timeout")
)
OVERKILL = RECORDED.with_name("overkill.json.zst")  # Of version 1, with HP below zero.


def load(path):
    with pa.input_stream(path) as stream:
        return json.loads(stream.read())


def save(episode, name="episode.json"):
    path = Path(name)
    path.write_text(json.dumps(episode))
    return path


def frames(episode):
    return episode["steps"][0][0]["visualize"]


def review(path, **options):
    return valuebench.review(path, **{"replays": 8, "top": 0, "workers": 1, "progress": False} | options)


def answering(engine, policy):
    """An agent for `played_on_ours` that plays one of our policies."""

    def answer(battle):
        lanes = new_lanes(np.zeros(1, np.int64))
        lanes["actor"] = battle.state["seat"]
        return picks_of(policy, CompiledGames(engine, copy(battle.stepper.states), lanes, 0))

    return answer


def rules_agent(engine):
    return answering(engine, RULES)


def played_on_ours(decks, agent, seed):
    """An episode with just the fields that a review reads. `agent` answers a battle, for either seat."""
    battle, shown = valuebench.battle(*decks, seed=seed, progress=False), []
    steps, picks = [[{"status": "ACTIVE"}, {"status": "ACTIVE"}]], None
    while True:
        shown.append(json.loads(battle.frame_json()))
        steps.append([{"status": "DONE", "observation": battle.observation(), "action": picks}] * 2)
        if battle.result is not None:
            steps[0][0]["visualize"] = shown
            return {"name": "cabt", "steps": steps}
        battle.select(picks := agent(battle))
