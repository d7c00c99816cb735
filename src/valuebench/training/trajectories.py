"""The one format of recorded play, in memory and in a dataset's shards."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.contract import Game
from valuebench.engine.layout import Records, dtype_of
from valuebench.engine.traits import Flags, Ints
from valuebench.nets.dense.reading import HINTS, Shorts
from valuebench.runs.folder import Shard
from valuebench.stats.snapshots import Floats

FORMAT: Final = 2
SIGHT_FIELDS: Final = ("blind", "oracle", "order")
_BY_MOVE: Final = ("moves", "leads")
_BY_GAME: Final = ("returns", "capped", "actions")


@dataclass(frozen=True)
class Trajectories:
    """Some decisions of some games. A game's decisions follow each other, in the order of play."""

    # A row for each game.
    returns: Floats  # [games, seats]
    capped: Flags
    actions: Ints  # How many it took to simulate.
    # A row for each move. A decision's moves follow each other.
    moves: Shorts
    # A row for each decision.
    games: Ints
    actors: Ints
    counts: Ints  # Of moves.
    chosen: Ints
    return_to_go: Floats  # [decisions, seats]. It is NaN where there is no outcome to learn from.
    # The encoded position, at each sight that was recorded.
    blind: Shorts | None = None
    oracle: Shorts | None = None
    order: Shorts | None = None
    probabilities: Floats | None = None  # Of the chosen move, under the network that sampled it.
    values: Floats | None = None  # That network's or its critic's prediction of `return_to_go`.
    replayed: Floats | None = None  # The mean of `return_to_go` over replays.
    states: NDArray[np.uint8] | None = None  # [decisions, bytes]
    leads: Floats | None = None  # For each move, a search's result. See `SearchResult.leads`.

    def __len__(self) -> int:
        return len(self.games)

    def positions(self, sight: int) -> Shorts:
        positions: Shorts = getattr(self, SIGHT_FIELDS[sight])
        return positions

    def states_of(self, game: Game) -> Records:
        assert self.states is not None
        return self.states.reshape(-1).view(dtype_of(game.state))

    @cached_property
    def firsts(self) -> Ints:
        """The index of each decision's first move."""
        firsts: Ints = self.counts.cumsum() - self.counts
        return firsts

    @property
    def owners(self) -> Ints:
        """The index of each move's decision."""
        return np.arange(len(self)).repeat(self.counts)

    def own(self, by_seat: Floats) -> Floats:
        """Return the acting seat's column of [decisions, seats]."""
        own: Floats = by_seat[np.arange(len(self)), self.actors]
        return own

    def _arrays(self) -> dict[str, NDArray[Any]]:
        return {name: each for name in self.__dataclass_fields__ if (each := getattr(self, name)) is not None}

    def take(self, rows: Ints) -> "Trajectories":
        """Return those decisions, with all the games."""
        counts = self.counts[rows]
        moves = np.arange(counts.sum()) + np.repeat(self.firsts[rows] - (counts.cumsum() - counts), counts)
        arrays = {name: each for name, each in self._arrays().items() if name not in _BY_GAME}
        taken: dict[str, Any] = {
            name: each.take(moves if name in _BY_MOVE else rows, 0) for name, each in arrays.items()
        }
        return replace(self, **taken)

    def to_shard(self) -> Shard:
        return self._arrays() | {"format": np.array(FORMAT)}


def joined(parts: Sequence[Trajectories]) -> Trajectories:
    """Return the parts one after another, with the arrays that they all have."""
    if len(parts) == 1:
        return parts[0]
    names = set.intersection(*({*part._arrays()} for part in parts))
    arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
    firsts = np.cumsum([0, *(len(part.returns) for part in parts[:-1])])
    arrays["games"] += np.repeat(firsts, [len(part) for part in parts])
    return Trajectories(**arrays)


def from_shard(shard: Shard) -> Trajectories:
    if shard["format"] == 1:
        return _from_format_1(shard)
    return Trajectories(**{name: shard[name] for name in Trajectories.__dataclass_fields__ if name in shard})


def _from_format_1(shard: Shard) -> Trajectories:
    """Format 1 holds summaries: of positions, which have no moves, and of choices, which have no outcome."""
    none, games = np.zeros(0, np.int64), int(shard["games"])
    returns = shard.get("returns", np.zeros((0, 1)))
    counts, positions = shard.get("moves", none), len(returns)

    def padded(before: NDArray[Any] | None, after: NDArray[Any] | None, filler: float = 0) -> Any:
        """Return the rows of the positions and then of the choices, with filler for those that have none."""
        if (known := after if before is None else before) is None:
            return None
        whole = np.full((positions + len(counts), *known.shape[1:]), filler, known.dtype)
        for part, place in ((before, slice(positions)), (after, slice(positions, None))):
            if part is not None:
                whole[place] = part
        return whole

    owners = np.arange(len(counts)).repeat(counts)
    chosen = np.zeros(len(counts), np.int64)
    if "chosen" in shard:
        places = np.flatnonzero(shard["chosen"])
        chosen[owners[places]] = places - (counts.cumsum() - counts)[owners[places]]
    # A choice's game is -1, so that it joins no game's chain of positions.
    return Trajectories(
        returns=np.full((games, returns.shape[1]), np.nan),
        capped=np.arange(games) < shard["capped"],
        actions=(np.arange(games) == 0) * shard.get("actions", np.array(0)),
        moves=shard.get("options", np.zeros((0, len(HINTS)), np.int16))[:, : -len(HINTS)],
        games=padded(shard.get("game", none), None, -1),
        actors=padded(shard.get("actor", none).astype(np.int64), None),
        counts=padded(None, counts),
        chosen=padded(None, chosen),
        return_to_go=padded(returns.astype(np.float64), None, np.nan),
        blind=padded(shard.get("blind"), shard.get("seen")),
        oracle=padded(shard.get("oracle"), None),
        order=padded(shard.get("order"), None),
        replayed=padded(shard.get("replayed"), None, np.nan),
        leads=shard.get("lead"),
    )
