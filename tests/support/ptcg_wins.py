"""Finds ptcg's forced wins by trying every sequence of legal actions, with no network and no search."""

import numpy as np

from support.positions import reopened
from valuebench.engine.layout import take

WORLDS = 12


def wins_everywhere(engine, state, actions):
    """Say whether the actions are legal and win, whatever the hidden cards and the luck."""
    games, rows = reopened(engine, take(state, np.zeros(WORLDS, int)), 3, resample=True), np.arange(WORLDS)
    for action in actions:
        if len(games.running()) < WORLDS or not games.legal(rows)[:, action].all():
            return False
        games.step(rows, np.full(WORLDS, action))
    return bool((games.states["result"] == state["seat"]).all())


def has_forced_win(engine, state, most_nodes):
    """Search one state's turn breadth first, while the seat itself is to move."""
    games, lines = reopened(engine, take(state, np.zeros(1, int)), 2), np.zeros((1, 0), int)
    while len(lines) and most_nodes > 0:
        owners, choices = games.list_actions(rows := np.arange(len(lines)), rows)
        distinct = np.unique(choices["move_key"] ^ owners << 32, return_index=True)[1][:most_nodes]
        owners, actions = owners[distinct], choices["action"][distinct].astype(int)
        games, lines = games.copies(owners), np.column_stack([lines[owners], actions])
        games.step(np.arange(len(lines)), actions)
        if any(
            wins_everywhere(engine, state, each)
            for each in lines[games.states["result"] == state["seat"]][:4]
        ):
            return True
        rows = np.flatnonzero(
            (games.states["seat"] == state["seat"]) & (games.states["turn"] == state["turn"])
        )
        games, lines, most_nodes = games.copies(rows), lines[rows], most_nodes - len(actions)
    return False


def wins_in_the_turn(engine, policy, states):
    games = reopened(engine, take(states, np.arange(len(states))), 4)
    games.play_through(policy, states["turn"].astype(int))
    return games.states["result"] == states["seat"]
