"""Records what a seat saw at each of its prompts, and holds other games to that record."""

import numpy as np

from valuebench.engine.traits import Flags, Ints
from valuebench.envs.interface import Games


class Sightings:
    """The observations on the way to each snapshot, its own included. `depth` counts earlier prompts."""

    def __init__(self, games: Games, depth: Ints) -> None:
        blank = games.observe(depth[:0])[0]
        self.depth, self.first = depth, (depth + 1).cumsum() - (depth + 1)
        self.seen = np.zeros(((depth + 1).sum(), blank.shape[1]), blank.dtype)


class Witness:
    """Follows games that are played from their starts, each toward the snapshot that `owner` names."""

    def __init__(self, sightings: Sightings, games: Games, owner: Ints, *, records: bool = False) -> None:
        self.sightings, self._records, self.games, self.owner = sightings, records, games, owner
        self.prompts = np.zeros(len(owner), np.int64)  # How many the seat has begun in each game.
        self.arrived: Flags = np.zeros(len(owner), np.bool_)

    def running(self) -> Ints:
        """Stop the games in which the seat sees something else or is at its snapshot, and return the rest."""
        games, sightings = self.games, self.sightings
        running = games.running()
        if len(rows := running[games.prompted(running)]) == 0:
            return running
        owner, made, seen = self.owner[rows], self.prompts[rows], games.observe(rows)[0]
        if self._records:
            sightings.seen[sightings.first[owner] + made] = seen
        same = (sightings.seen[sightings.first[owner] + made] == seen).all(axis=1)
        self.arrived[rows] = same & (made == sightings.depth[owner])
        games.stop(rows[self.arrived[rows] | ~same])
        self.prompts[rows] += 1
        return games.running(running)
