"""Computes the exact value of each observation in a small plain class, by walking its whole game tree."""

import copy
import io
import pickle
import random
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import partial
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from valuebench.envs.calling import wants_raw
from valuebench.envs.interface import Env, Policy
from valuebench.envs.lineup import lineup_of
from valuebench.envs.policies import BatchedPolicy
from valuebench.envs.python.branching import NotEnumerableError, ScriptedRandom, outcomes
from valuebench.envs.python.plain_class import ClassGame
from valuebench.envs.python.stepwise import RANDOM

MAX_STATES = 100_000  # That are made, before equal ones are merged.
_MAX_LENGTH = 50
_SCOUTS = 9
_MOST_PLAYS = 10**7  # Merging equal states seldom saves enough on a game with more ways to be played.


class ExactValues(NamedTuple):
    observations: NDArray[np.float32]  # [distinct observations, size]
    values: NDArray[np.float64]  # The expected return after each.


@dataclass(slots=True)
class _Node:
    game: Any
    mover: int | None
    earned: float  # By the watched seat, so far.
    decisions: int  # Those that the watched seat has made.
    reach: float = 0.0
    value: float = 0.0  # The discounted reward that the watched seat can expect from here on.
    children: list[tuple["_Node", float]] = field(default_factory=list)


def exact_values(
    env: Env, policy: Policy, seat: int, discount: float, is_measured: Callable[[int], bool]
) -> ExactValues | None:
    """Average the states' values over the seat's decisions whose number, from 1, `is_measured`.

    Return None for any other kind of game, for one that is too large or has continuous chance, and for a
    policy that gives no probabilities.
    """
    lineup = lineup_of(policy, env.traits.seats)
    is_known = all(each is RANDOM or isinstance(each, BatchedPolicy) for each in lineup)
    if not (isinstance(env, ClassGame) and is_known):
        return None
    try:
        if not _seems_small(env.rules):
            return None
        nodes = _Tree(env, lineup, seat).walk()
    except Exception:  # The game has passed its check, so what it tripped over is our stand-in generator.
        return None
    for node in reversed(nodes):
        node.value = sum(
            chance * (child.earned - node.earned + child.value * (discount if child.mover == seat else 1))
            for child, chance in node.children
        )
    measured = [
        node for node in nodes if node.mover == seat and node.reach and is_measured(node.decisions + 1)
    ]
    if not measured:
        return None
    observations, which = np.unique(_observations(measured), axis=0, return_inverse=True)
    reach, value = np.array([(node.reach, node.value) for node in measured]).T
    return ExactValues(observations, np.bincount(which, reach * value) / np.bincount(which, reach))


def _seems_small(rules: Any) -> bool:
    """Multiply the branches along a few random games (Knuth's estimate), so a large one costs nothing."""
    pick = random.Random(0).randrange
    for _ in range(_SCOUTS):
        game = rules(rng := ScriptedRandom((), pick))
        for _ in range(_MAX_LENGTH):
            if game.to_move() is not None:
                game.step(rng.choice(sorted(game.legal())), rng)
        if game.to_move() is not None or prod(rng.branches) > _MOST_PLAYS:
            return False
    return True


class _Tree:
    def __init__(self, env: ClassGame, lineup: list[Policy], seat: int) -> None:
        self._env, self._lineup, self._seat = env, lineup, seat
        self._copy, self._made = getattr(env.rules, "copy", copy.deepcopy), 0

    def walk(self) -> list[_Node]:
        """Return every state that play can reach, each before its children."""
        nodes: list[_Node] = []
        level: dict[Hashable, _Node] = {}
        for game, chance in outcomes(self._env.rules, MAX_STATES):
            self._enter(level, game, 0).reach += chance
        for _ in range(_MAX_LENGTH):
            nodes += level.values()
            deciding, level = [node for node in level.values() if node.mover is not None], {}
            for node, action, share in self._choices(deciding):
                for game, chance in outcomes(partial(self._after, node.game, action), MAX_STATES):
                    child = self._enter(level, game, node.decisions + (node.mover == self._seat))
                    child.reach += node.reach * share * chance
                    node.children.append((child, share * chance))
            if not level:
                return nodes
        raise NotEnumerableError

    def _after(self, game: Any, action: int, rng: random.Random) -> Any:
        game = self._copy(game)
        game.step(action, rng)
        return game

    def _enter(self, level: dict[Hashable, _Node], game: Any, decisions: int) -> _Node:
        """Return the level's node for that state, which is new unless an equal state came before."""
        self._made += 1
        if self._made > MAX_STATES:
            raise NotEnumerableError
        if (key := (_fingerprint(game) or self._made, decisions)) not in level:
            mover = game.to_move()
            # Play reads the rewards only at the seat's decisions and at the end.
            earned = float(game.returns(self._seat)) if mover in (None, self._seat) else 0.0
            level[key] = _Node(game, mover, earned, decisions)
        return level[key]

    def _choices(self, deciding: list[_Node]) -> Iterator[tuple[_Node, int, float]]:
        for seat, policy in enumerate(self._lineup):
            if nodes := [node for node in deciding if node.mover == seat]:
                masks = np.zeros((len(nodes), self._env.traits.actions), np.bool_)
                for mask, node in zip(masks, nodes, strict=True):
                    mask[list(node.game.legal())] = True
                shares = masks / masks.sum(axis=1, keepdims=True)
                if isinstance(policy, BatchedPolicy):
                    seen = _observations(nodes)
                    shown = self._env.unflatten(seen, seat) if wants_raw(policy.function) else seen
                    shares = policy.probabilities(shown, masks)
                for row, action in np.argwhere(shares).tolist():
                    yield nodes[row], action, float(shares[row, action])


def _observations(nodes: list[_Node]) -> NDArray[np.float32]:
    return np.array([np.ravel(node.game.observe(node.mover)) for node in nodes], np.float32)


class _Fingerprinter(pickle.Pickler):
    def reducer_override(self, item: Any) -> Any:
        """Write a class as its identity, since one from a user's file may not be importable."""
        return (int, (id(item),)) if isinstance(item, type) and item is not int else NotImplemented


def _fingerprint(game: Any) -> bytes | None:
    """Return bytes that only equal states share, or None if it cannot be written. They are never read."""
    try:
        _Fingerprinter(written := io.BytesIO()).dump(game)
    except Exception:  # Each kind of object refuses with an error of its own.
        return None
    return written.getvalue()
