"""Joins the playouts that many threads ask of a GPU under a network, since one shard would leave it idle."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from valuebench.engine.layout import Records, join, take
from valuebench.engine.pooling import RequestBatcher
from valuebench.envs.compiled.playouts import Playouts


class _Request(NamedTuple):
    games: Playouts
    play: Callable[[Playouts], Records]
    lanes: list[Records]  # It takes the answer.


def _play_together(kind: Hashable, requests: list[_Request]) -> None:
    origins, owners, openings, *keys = zip(*(each.games for each in requests), strict=True)
    sizes, firsts = [*map(len, owners)], np.cumsum([0, *map(len, origins[:-1])])
    joined = np.concatenate(owners) + firsts.repeat(sizes)
    lanes = requests[0].play(Playouts(join(origins), joined, openings[0], *map(np.concatenate, keys)))
    for request, played in zip(requests, np.split(lanes, np.cumsum(sizes)[:-1]), strict=True):
        request.lanes.append(played)


_batcher = RequestBatcher(_play_together)


def play_pooled(kind: Hashable, games: Playouts, play: Callable[[Playouts], Records]) -> Records:
    """Return `play(games)`. Requests of one kind must have interchangeable functions."""
    used, owners = np.unique(games.owners, return_inverse=True)
    request = _Request(games._replace(origins=take(games.origins, used), owners=owners), play, [])
    _batcher.serve((kind, games.opening), request)
    return request.lanes[0]
