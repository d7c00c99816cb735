"""Plays episodes with `kaggle_environments` itself. A script, since importing that loads all its games.

python tests/support/kaggle_episodes.py FOLDER [NAME]...
"""

import json
import sys
from pathlib import Path
from random import Random

import pyarrow as pa
from kaggle_environments import make
from kaggle_environments.errors import DeadlineExceeded

from valuebench.games.ptcg.decks.deck import load_deck
from valuebench.kaggle.parity.drivers import DRIVERS


def play(decks, *, driver=DRIVERS["eager"], fault=None, fault_in_round=1, wrapped=False, **configuration):
    """`fault` is seat 1's answer to its first prompt after that round's setup."""
    env, rng = make("cabt", configuration=configuration), Random(0)
    env.reset()
    env.step([list(load_deck(deck).cards) for deck in decks])
    while not env.done:
        seat = [agent.status for agent in env.state].index("ACTIVE")
        seen = env.state[seat].observation
        answer = driver(seen, rng)
        is_due = seat == 1 and seen.current.turn >= 1 and seen.current.get("round", 1) == fault_in_round
        answer = fault if fault and is_due else {"action": answer} if wrapped else answer
        env.step([answer if each == seat else [] for each in range(2)])
    return env


def pile_counters(seen, rng):
    """Places every damage counter on the Benched Pokémon with the least HP left."""
    if not seen.select.remainDamageCounter:
        return DRIVERS["eager"](seen, rng)
    bench = seen.current.players[1 - seen.current.yourIndex].bench
    left = [bench[option["index"]]["hp"] for option in seen.select.option]
    return [left.index(min(left))]


def overkill():
    """A version 1 episode that shows HP below zero."""
    while True:
        env = play(("dragapult", "dragapult"), driver=pile_counters, version=1)
        if '"hp": -' in json.dumps(env.steps[1:]):
            return env


def bad_deck():
    env = make("cabt")
    env.run([lambda seen: list(load_deck("lucario").cards), lambda seen: [3]])
    return env


def other_game():
    env = make("connectx")
    env.run(["random", "random"])
    return env


EPISODES = {
    "version-1": lambda: play(("lucario", "starmie"), version=1),
    "overkill": overkill,
    "best-of-three": lambda: play(("dragapult", "garchomp")),
    "best-of-one": lambda: play(("alakazam", "grimmsnarl"), bo=1, wrapped=True),
    "illegal": lambda: play(("lucario", "kangaskhan"), fault=[99], version=1),
    "timeout": lambda: play(("starmie", "archaludon"), fault=DeadlineExceeded(), fault_in_round=2),
    "crash": lambda: play(("lucario", "lucario"), fault=RuntimeError("planted")),
    "bad-deck": bad_deck,
    "other-game": other_game,
}

if __name__ == "__main__":
    for name in sys.argv[2:] or EPISODES:
        episode = EPISODES[name]().toJSON()
        for step in episode["steps"]:
            for agent in step:  # The official engine's own state is not ours to keep.
                agent["observation"].pop("search_begin_input", None)
        packed = pa.Codec("zstd", 15).compress(json.dumps(episode).encode(), asbytes=True)
        Path(sys.argv[1], f"{name}.json.zst").write_bytes(packed)
