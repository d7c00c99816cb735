"""Turns a few shards into examples with targets: positions for a critic, or choices for a policy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.contract import BLIND
from valuebench.engine.traits import Ints
from valuebench.learn.records import SUMMARIES
from valuebench.nets.net import Design, from_the_actor
from valuebench.nets.reading import Options, Shorts
from valuebench.stats.snapshots import Floats

TARGETS: Final = ("td", "outcome", "replayed")
_LEAST_LEAD: Final = 0.02  # In standard deviations of the return.
Predict = Callable[[Shorts, Ints], Floats]


class Teaching(NamedTuple):
    target: str = "td"
    trace: float = 0.7  # The lambda of TD(lambda), from one recorded position to the next.
    smoothing: float = 0.4  # Of a cloned choice, spread over all moves, so that a search still tries them.
    gain: float = 2.0  # The logits that a lead of the position's usual size adds to a search's target.
    # A policy learns best from soft targets, and guides a search best if it is so many times as sharp.
    sharpness: float = 3.0


def _read(paths: Sequence[Path], names: Sequence[str]) -> list[dict[str, NDArray[Any]]]:
    """The shards that have those arrays."""
    found = []
    for path in paths:
        with np.load(path, allow_pickle=False) as shard:
            if names[0] in shard:
                found.append({name: shard[name] for name in names if name in shard})
    return found


def td_targets(returns: Floats, predicted: Floats, chains: Ints, trace: float) -> Floats:
    """Positions with the same number in `chains` follow each other. The last of them keeps its outcome."""
    order = np.argsort(chains, kind="stable")
    has_next = np.append(np.diff(chains[order]) == 0, False)
    errors, pulls = (predicted - returns)[order], np.zeros(returns.shape)
    rows = np.flatnonzero(~has_next) - 1
    while len(rows := rows[has_next[rows]]):
        pulls[rows] = trace * pulls[rows + 1] + (1 - trace) * errors[rows + 1]
        rows = rows - 1
    targets: Floats = returns + pulls[np.argsort(order)]
    return targets


@dataclass(frozen=True)
class Positions:
    summaries: Shorts
    targets: NDArray[np.float32]  # [positions, seats], from the acting seat on.

    def __len__(self) -> int:
        return len(self.summaries)


def read_positions(
    paths: Sequence[Path], design: Design, teaching: Teaching, predict: Predict
) -> Positions | None:
    name, label = SUMMARIES[design.sight], "replayed" if teaching.target == "replayed" else "returns"
    summaries, targets = [], []
    for shard in _read(paths, (name, label, "actor", "game")):
        returns, actors = shard[label].astype(np.float64), shard["actor"].astype(np.int64)
        seats = returns.shape[1]
        if teaching.target == "td" and len(returns):
            # Another seat's blind guess knows less than this one does, so it would bias the target.
            chains = shard["game"] * seats + actors * (design.sight == BLIND)
            returns = td_targets(returns, predict(shard[name], actors), chains, teaching.trace)
        summaries.append(shard[name])
        targets.append(from_the_actor(returns, actors))
    return (
        Positions(np.concatenate(summaries), np.concatenate(targets, dtype=np.float32)) if summaries else None
    )


@dataclass(frozen=True)
class Choices:
    summaries: Shorts
    counts: Ints  # Of moves.
    features: Shorts
    targets: NDArray[np.float32]  # Logits, a move each.
    are_searched: bool

    def __len__(self) -> int:
        return len(self.summaries)

    def only(self, rows: Ints) -> "Choices":
        counts = self.counts[rows]
        firsts = (self.counts.cumsum() - self.counts)[rows]
        moves = np.arange(counts.sum()) + np.repeat(firsts - (counts.cumsum() - counts), counts)
        return Choices(
            self.summaries[rows], counts, self.features[moves], self.targets[moves], self.are_searched
        )

    @property
    def options(self) -> Options:
        return Options(self.features, np.repeat(np.arange(len(self)), self.counts))


def read_choices(paths: Sequence[Path], teaching: Teaching) -> Choices | None:
    if not (shards := _read(paths, ("seen", "moves", "options", "chosen", "lead"))):
        return None
    whole = {name: np.concatenate([shard[name] for shard in shards]) for name in shards[0]}
    counts = whole["moves"]
    if "chosen" in whole:
        targets = np.log(
            whole["chosen"] * (1 - teaching.smoothing) + teaching.smoothing / counts.repeat(counts)
        )
    else:
        # In units of their own size, so that a few wild positions do not drown the rest.
        leads, owners = whole["lead"], np.arange(len(counts)).repeat(counts)
        sizes = np.sqrt(np.bincount(owners, leads**2) / counts) + _LEAST_LEAD
        targets = teaching.gain * leads / sizes[owners]
    return Choices(whole["seen"], counts, whole["options"], targets.astype(np.float32), "lead" in whole)
