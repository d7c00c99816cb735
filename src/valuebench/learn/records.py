"""Writes games in play into a dataset's shard. docs/guides/training.md lists its arrays.

A shard has whole games, so a split by shard is a split by game.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.contract import BLIND
from valuebench.engine.traits import Flags, Ints
from valuebench.envs.compiled.games import CompiledGames
from valuebench.runs.folder import Shard
from valuebench.search.moves import Moves, options_of
from valuebench.stats.snapshots import Floats

FORMAT: Final = 1
SUMMARIES: Final = ("blind", "oracle", "order")  # A position's array for each sight.


class Recorder:
    """Positions teach a critic, and choices teach a policy."""

    def __init__(self, sights: Sequence[int]) -> None:
        self._sights = sights
        self._positions, self._choices = (defaultdict[str, list[NDArray[Any]]](list) for _ in range(2))

    def add_positions(self, batch: CompiledGames, rows: Ints, games: Ints, **more: NDArray[Any]) -> None:
        """Each game's must come in the order of play."""
        if self._sights and len(rows):
            arrays = {SUMMARIES[sight]: batch.summarize(rows, sight) for sight in self._sights}
            arrays |= {"game": games, "actor": batch.lanes["actor"][rows], "earned": batch.returns()[rows]}
            for name, array in (arrays | more).items():
                self._positions[name].append(array)

    def add_choices(
        self, batch: CompiledGames, rows: Ints, moves: Moves, games: Ints, **labels: NDArray[Any]
    ) -> None:
        """The labels are shaped like the moves. A position with only one move teaches nothing."""
        counts = moves.are_real.sum(1)
        options, kept = options_of(batch, rows, moves), counts > 1
        by_move = {"options": options.features} | {
            name: each[moves.are_real] for name, each in labels.items()
        }
        by_choice = {"seen": batch.summarize(rows, BLIND), "moves": counts, "choice_game": games}
        for arrays, chosen in ((by_move, kept[options.owners]), (by_choice, kept)):
            for name, array in arrays.items():
                self._choices[name].append(array[chosen])

    def shard(self, returns: Floats, has_ended: Flags) -> Shard:
        """Both are by game. One that has not ended keeps its choices, and loses its positions."""
        arrays = {name: np.concatenate(parts) for name, parts in self._choices.items()}
        if self._positions:
            positions = {name: np.concatenate(parts) for name, parts in self._positions.items()}
            order = np.argsort(positions["game"], kind="stable")
            arrays |= {
                name: array[order[has_ended[positions["game"][order]]]] for name, array in positions.items()
            }
            arrays["returns"] = (returns[arrays["game"]] - arrays.pop("earned")).astype(np.float32)
        return arrays | {
            "format": np.array(FORMAT),
            "games": np.array(len(returns)),
            "capped": np.array((~has_ended).sum()),
        }


def were_chosen(moves: Moves, actions: Ints) -> Flags:
    """Marks the move that each position's action makes."""
    (owners, members, columns), chosen = moves.members, np.zeros(moves.actions.shape, np.bool_)
    is_taken = members == actions[owners]
    chosen[owners[is_taken], columns[is_taken]] = True
    return chosen
