"""Kaggle agents as competitors write them."""

from pathlib import Path
from textwrap import dedent

from valuebench.api.names import load_simulator
from valuebench.games.ptcg.decks.deck import load_deck
from valuebench.kaggle.hosting.folder import AgentFolder
from valuebench.kaggle.hosting.match import HostedMatch

_MAIN = """
import os, random, time
from cg.api import *

assert "__file__" not in globals()
with open("deck.csv" if os.path.exists("deck.csv") else "/kaggle_simulations/agent/deck.csv") as file:
    DECK = [int(line) for line in file]

def choose(obs):
{body}
    return random.sample(range(len(obs.select.option)), obs.select.maxCount)

def agent(obs_dict):
    print("thinking")
    obs = to_observation_class(obs_dict)
    return DECK if obs.select is None else choose(obs)
"""

# It checks each of its predictions of the next prompt, and so forfeits if the search is wrong.
SEARCHING = """
me, foe = obs.current.players[obs.current.yourIndex], obs.current.players[1 - obs.current.yourIndex]
if obs.select.context == SelectContext.MAIN:
    root = search_begin(obs, DECK, DECK, [6] * 60, DECK, DECK, [])
    assert root.observation.select == obs.select
    again = root.observation.current.players[obs.current.yourIndex]
    assert (again.hand, again.bench) == (me.hand, me.bench)
    assert [card.id for card in again.prize] == DECK[: len(me.prize)]
    assert obs.select.option[-1].type is OptionType.END
    passed = search_step(root.searchId, [len(obs.select.option) - 1]).observation
    if passed.current.turn > obs.current.turn and foe.deckCount:
        hand = passed.current.players[1 - obs.current.yourIndex].hand
        assert [card.id for card in hand] == [*DECK[: foe.handCount], 6]
        assert LogType.DRAW in [log.type for log in passed.logs]
    assert search_step(root.searchId, [0]).searchId != root.searchId
    search_release(root.searchId)
    try:
        search_step(root.searchId, [0])
        raise AssertionError("released")
    except ValueError:
        search_end()
"""


def write_files(folder, files):
    for name, content in files.items():
        (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(folder)


def play_one_game(folder, is_official=False, bank=600):
    """Returns the shard of one game against `random`. An agent that names no deck forfeits it."""
    rival, deck = load_simulator("ptcg", "random"), load_deck("lucario").cards
    match = HostedMatch(1, 0, AgentFolder.find(folder), rival, [[(deck, deck)]] * 2, is_official, bank)
    return match.play_shard(0)


def agent_folder(name, body="", deck="lucario"):
    folder = Path(name)
    folder.mkdir(parents=True)
    (folder / "deck.csv").write_text("".join(f"{id}\n" for id in load_deck(deck).cards))
    (folder / "main.py").write_text(
        _MAIN.format(body="".join(f"    {line}\n" for line in dedent(body).splitlines()))
    )
    return folder
