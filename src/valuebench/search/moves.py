"""Merges the legal actions that are the same move, such as playing either of two copies of a card."""

from typing import NamedTuple

import numpy as np

from valuebench.engine.traits import Flags, Ints
from valuebench.envs.interface import Games
from valuebench.nets.dense.reading import Options
from valuebench.stats.snapshots import Floats

NO_MOVE = -1
_LARGEST_HINT = 1000


class Moves(NamedTuple):
    """The distinct moves of many positions. Each array is [positions, width], and padded."""

    actions: Ints  # One of the actions that make the move, or NO_MOVE.
    ratings: Floats  # The game's own prior, in log-odds.
    is_experts: Flags
    # Every legal action of every position: its position, the action, and the column of its move.
    members: tuple[Ints, Ints, Ints]

    @property
    def are_real(self) -> Flags:
        real: Flags = self.actions != NO_MOVE
        return real

    def columns_by_action(self, actions: int) -> Ints:
        """Return the column of each legal action's move, [positions, actions]."""
        found = np.zeros((len(self.actions), actions), np.int64)
        found[self.members[:2]] = self.members[2]
        return found


def list_moves(games: Games, rows: Ints, keys: Ints) -> Moves:
    """Return the distinct moves of each position. `keys` seed the expert's random choices."""
    owners, choices = games.list_actions(rows, keys)
    # The expert's own copy stands for its move, so that a search that agrees with it plays the same game.
    order = np.lexsort((-choices["is_experts"], choices["move_key"], owners))
    choices = choices[order]
    leads = np.ones(len(order), np.bool_)
    leads[1:] = (owners[1:] != owners[:-1]) | (choices["move_key"][1:] != choices["move_key"][:-1])
    numbers = leads.cumsum() - 1
    columns = numbers - numbers[np.searchsorted(owners, owners)]
    shape, places = (len(rows), columns.max() + 1), (owners[leads], columns[leads])
    actions, ratings, is_experts = np.full(shape, NO_MOVE), np.zeros(shape), np.zeros(shape, np.bool_)
    actions[places], ratings[places] = choices["action"][leads], choices["rating"][leads] / 100
    is_experts[places] = choices["is_experts"][leads]
    return Moves(actions, ratings, is_experts, (owners, choices["action"].astype(np.int64), columns))


def options_of(games: Games, rows: Ints, moves: Moves) -> Options:
    """Return the features that a policy network reads for each move, without the padding."""
    real = moves.are_real
    owners, best = np.nonzero(real)[0], np.where(real, moves.ratings, -np.inf).max(1, keepdims=True)
    hints = [100 * moves.ratings[real], 100 * (best - moves.ratings)[real], moves.is_experts[real]]
    features = [
        games.describe(rows[owners], moves.actions[real]),
        np.stack(hints, 1).round().clip(-_LARGEST_HINT, _LARGEST_HINT),
    ]
    return Options(np.hstack(features).astype(np.int16), owners)
