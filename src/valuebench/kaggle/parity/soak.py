"""Plays generated decks on our engine alone, and checks invariants in mid-game and at the end.

Run it as `python -m valuebench.kaggle.parity.soak GAMES [SEED]`.
"""

import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from random import Random
from typing import Any, Final

import numba
import numpy as np

from valuebench.engine import lane
from valuebench.engine.compiler import Engine, engine_for
from valuebench.engine.layout import Records, copy, take, zeros
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Flags, Ints
from valuebench.envs.compiled.games import CompiledGames
from valuebench.errors import PlayError
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.decks.generator import scripted_cards
from valuebench.games.ptcg.rules.terms import CARDS, DECK_SIZE, HIDDEN_PILES, NONE, PILES, SEATS
from valuebench.kaggle.parity.gate import Generated
from valuebench.runs.executor import available_cores

ROUND_GAMES: Final = 2000
_PAIRINGS: Final = 50  # In a round.
_LATEST_STOP: Final = 250  # Actions.
# One round in forty has `rules` in a seat, since it takes ten times as long.
_LINEUPS: Final = (
    (lane.EXPERT, lane.PLAIN),
    *[(lane.RANDOM, lane.RANDOM), (lane.PLAIN, lane.RANDOM), (lane.PLAIN, lane.PLAIN)] * 13,
)


@partial(numba.njit, nogil=True, boundscheck=True)
def _find_misplaced(states: Any, is_wrong: Flags) -> None:
    for row, state in enumerate(states):
        found = np.zeros(CARDS + 1, np.int64)  # The last place takes NONE.
        found[state.stadium] += 1
        chains = [state.resolving]
        for seat in range(SEATS):
            player = state.players[seat]
            for area in range(PILES):
                for card in player.piles[area].cards[: player.piles[area].count]:
                    found[card] += 1 if state.cards[card].area == area and card // DECK_SIZE == seat else 2
            for slot in player.line:
                if slot != NONE:
                    found[state.slots[slot].card] += 1
                    chains.append(state.slots[slot].attached)
        for first in chains:
            card = first
            while card != NONE and found[card] < 2:
                found[card] += 1
                card = state.cards[card].next
        is_wrong[row] = (found[:CARDS] != 1).any()


def misplaced_cards(states: Records) -> Flags:
    """Flag the states in which some card is not in exactly the one place that it has on record."""
    is_wrong = np.empty(len(states), np.bool_)
    _find_misplaced(states, is_wrong)
    return is_wrong


def false_beliefs(states: Records) -> Flags:
    """Flag the states in which a card lies in a hidden pile where a player is sure that it is not."""
    areas = states["cards"]["area"].reshape(-1, SEATS, 1, DECK_SIZE)
    piles = np.packbits(areas == np.arange(HIDDEN_PILES)[:, None], axis=-1, bitorder="little").view("<i8")
    is_wrong: Flags = (piles.swapaxes(2, 3) & ~states["players"]["beliefs"]["may_be_in"]).any(axis=(1, 2, 3))
    return is_wrong


def _inspect(states: Records, tally: Counter[str]) -> None:
    checks = {"misplaced cards": misplaced_cards, "false beliefs": false_beliefs}
    tally.update({name: int(check(states).sum()) for name, check in checks.items()})


def _play(batch: CompiledGames, lineup: tuple[int, int], actions: int | Ints, tally: Counter[str]) -> None:
    with suppress(PlayError):  # Each lane's status says as much.
        batch.advance_for(np.arange(len(batch.states)), lineup, actions)
    tally["faults"] += int((batch.lanes["status"] > lane.CAPPED).sum())
    _inspect(batch.states, tally)


def _choices_of_rules(engine: Engine, states: Records) -> Records:
    batch = CompiledGames(engine, states, zeros(lane.Lane, len(states)), seat=0)
    with suppress(PlayError):
        batch.advance_for(batch.running(), lane.EXPERT, 1)
    return batch.lanes["action"]


def soak_round(engine: Engine, seed: int, index: int, games: int = ROUND_GAMES) -> Counter[str]:
    """Count the flaws in games that each stop at a random action, are determinized, and go on."""
    rng, tally, lineup = Random(f"{seed} {index}"), Counter(games=games), _LINEUPS[index % len(_LINEUPS)]
    rows, blanks = np.arange(games), Generated(scripted_cards()).blanks(index, _PAIRINGS, rng)
    chance, policy, stops, redeal = (derive_keys(seed, index, stream, rows) for stream in range(4))
    batch = CompiledGames.start_from(engine, take(blanks, rows % _PAIRINGS), chance, policy)
    _play(batch, lineup, 1 + stops % _LATEST_STOP, tally)
    rows = batch.running()
    resumed = CompiledGames.reopen(
        engine, take(batch.states, rows), redeal[rows], policy[rows], resample=True
    )
    before, after = np.hstack(batch.observe(rows)), np.hstack(resumed.observe(np.arange(len(rows))))
    tally["views changed by resampling"] += int((before != after).any(axis=1).sum())
    peeked = _choices_of_rules(engine, take(batch.states, rows)) != _choices_of_rules(
        engine, copy(resumed.states)
    )
    tally["choices of rules changed by resampling"] += int(peeked.sum())
    _inspect(resumed.states, tally)
    _play(resumed, lineup, GAME.max_steps, tally)
    tally["games without end"] += int((resumed.lanes["status"] == lane.CAPPED).sum())
    return tally


def soak(games: int, seed: int = 0) -> Counter[str]:
    """Return how many games were played, in whole rounds, and how many had each kind of flaw."""
    total = Counter[str]()
    with ThreadPoolExecutor(available_cores()) as pool:
        for tally in pool.map(partial(soak_round, engine_for(GAME), seed), range(-(-games // ROUND_GAMES))):
            total.update(tally)
    return total


if __name__ == "__main__":
    counts = soak(*map(int, sys.argv[1:]))
    print(*(f"{name}: {count:,}" for name, count in counts.items()), sep="\n")
    sys.exit(counts.total() > counts["games"] or counts["games"] == 0)
