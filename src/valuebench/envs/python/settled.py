"""Finds chance that a Python game has settled ahead, which reseeding its generators would leave frozen.

The test is of behaviour. Take two states that differ only by the draws of one moment, and make alike
all that those draws have shown. Then reseed both with one key, and play the same actions. If their futures
differ, something unseen was drawn: a shuffled deck, or the seed of a generator that we cannot reach.
The object's attributes serve only to make the two alike, and to name the cause.
"""

import copy
import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.random import derive
from valuebench.envs.python.contents import NOTHING, Attribute, Contents, contents_of, differing
from valuebench.envs.python.stepwise import StepwiseGame, next_key
from valuebench.envs.settled import LEAST_STOCK, SETUP, settled_ahead
from valuebench.errors import GameError

_WORLDS: Final = 96  # That are searched for look-alikes, and that tell which attributes are shown.
_DISCRETE_WORLDS: Final = 768  # Enough for look-alikes among some 20,000 observations.
_PAIRS: Final = 12
_STEPS: Final = 200  # Of a future, and of the search for a shuffle in play.
_MOMENTS: Final = 3
_GENERATOR_NAME: Final = re.compile("rng|rand|seed|key|lcg", re.IGNORECASE)

World = Callable[[int], Any]  # Makes the state that has the draws of that number.


@dataclass(frozen=True)
class ChanceCheck:
    """The test, for one game whose state lies in the attributes of some objects."""

    game: StepwiseGame
    layers: Callable[[Any], Sequence[Any]]  # From a state to those objects.
    trusted_layer: int | None = None  # One that is known to settle nothing ahead.
    constants: Callable[[Any], Sequence[Any]] = lambda state: ()  # Large parts that need no reading.

    def check_setup(self, *, has_redraw: bool = False) -> int:
        """With a `redraw`, the game answers for all that can be read, and only the rest is tested."""
        return self._check(
            lambda number: self.game.start(derive(1, number)), SETUP, np.inf if has_redraw else 1
        )

    def check_play(self) -> int:
        """Test the steps that rewrite the most, as a shuffle does. One or two hidden draws pass as state."""
        history, states = self._trial()
        sizes = [
            max((before.get(name, NOTHING).differences(each) for name, each in after.items()), default=0)
            for before, after in pairwise(states[:-1])
        ]
        steps = sorted(range(len(sizes)), key=lambda step: -sizes[step])[:_MOMENTS]
        for step in sorted(step for step in {0, *steps} if step < len(sizes)):
            self._check(partial(self._fork, history[: step + 1]), f"at step {step + 1}", LEAST_STOCK)
        return len(sizes) + 1

    def refusal_at_setup(self) -> GameError:
        """For a game that is known to sample when it is set up."""
        one, *others = (self._contents(self.game.start(derive(1, number))) for number in range(_PAIRS))
        sampled = dict.fromkeys(name for other in others for name in differing(one, other))
        return self._refusal(sampled, one, SETUP)

    def _contents(self, state: Any) -> Contents:
        return contents_of(self.layers(state), self.constants(state))

    def _trial(self) -> tuple[list[list[Any]], list[Contents]]:
        """Play one game at random, and return its actions and its contents before and after each."""
        state, history = self.game.start(0), list[list[Any]]()
        states = [self._contents(state)]
        while self.game.movers(state) and len(history) < _STEPS:
            history.append(self.game.random_actions(state, len(history)))
            self.game.step(state, history[-1])
            states.append(self._contents(state))
        return history, states

    def _fork(self, history: list[list[Any]], number: int) -> Any:
        state = self.game.start(0)
        for actions in history[:-1]:
            self.game.step(state, actions)
        self.game.redraw(state, derive(2, number))
        self.game.step(state, history[-1])
        return state

    def _check(self, world: World, when: str, least_stock: float) -> int:
        """An attribute with fewer than `least_stock` unseen draws passes as hidden state."""
        pairs, shown = self._look_alikes(world), set[Attribute]()
        if not pairs:
            numbers = [number for number, _ in islice(self._running(world), _PAIRS + 1)]
            pairs, shown = [*pairwise(numbers)], self._shown(world)
        for pair in pairs:
            one, other = map(world, pair)
            contents, others = self._contents(one), self._contents(other)
            unseen = []
            for name in differing(contents, others):
                content = contents.get(name, NOTHING)
                is_small = content.differences(others.get(name, NOTHING)) < least_stock
                is_present = not content.is_opaque and (name in shown or is_small)
                if name in contents and (is_present or name.layer == self.trusted_layer):
                    self._transplant(name, one, other)
                else:
                    unseen.append(name)
            if not self._have_one_future(one, other, derive(3, pair[1])):
                raise self._refusal(unseen, contents, when)
        return max(1, len(pairs))

    def _running(self, world: World, count: int = _WORLDS) -> Iterator[tuple[int, Any]]:
        """Yield the worlds in which the game goes on. Each lasts only until the next."""
        for number in range(count):
            if self.game.movers(state := world(number)):
                yield number, state
            self.game.discard(state)

    def _look_alikes(self, world: World) -> list[tuple[int, int]]:
        """Return pairs of worlds that look the same to every seat, or none if there are too few."""
        game, first, pairs = self.game, dict[Hashable, int](), list[tuple[int, int]]()
        for number, state in self._running(world, _DISCRETE_WORLDS):
            if number >= _WORLDS and not pairs and (game.reveal(state) % 1).any():
                break  # Continuous observations never repeat.
            look = game.oracle_view(state), *((seat, *game.legal(state, seat)) for seat in game.movers(state))
            if first.setdefault(look, number) != number:
                pairs.append((first[look], number))
            if len(pairs) == _PAIRS:
                return pairs
        return []

    def _shown(self, world: World) -> set[Attribute]:
        """Return the attributes that can be read off the observations."""
        read = [(self.game.reveal(state), self._contents(state)) for _, state in self._running(world)]
        seen, shown = np.array([observation for observation, _ in read], np.float64), set()
        for name in {name for _, contents in read[1:] for name in differing(read[0][1], contents)}:
            values = [contents.get(name, NOTHING).numbers for _, contents in read]
            if len({*map(len, values)}) == 1 and _follows_from(seen, np.array(values)):
                shown.add(name)
        return shown

    def _transplant(self, name: Attribute, source: Any, target: Any) -> None:
        givers, takers = self.layers(source), self.layers(target)
        same = {id(giver): taker for giver, taker in zip(givers, takers, strict=True)}
        setattr(takers[name.layer], name.name, copy.deepcopy(getattr(givers[name.layer], name.name), same))

    def _have_one_future(self, one: Any, other: Any, key: int) -> bool:
        game, seats = self.game, range(self.game.traits.seats)

        def step(state: Any, actions: list[Any]) -> tuple[Any, ...]:
            before = [game.returns(state, seat) for seat in seats]
            game.step(state, actions)
            rewards = [game.returns(state, seat) - before[seat] for seat in seats]
            return rewards, [*game.movers(state)], game.movers(state) and game.oracle_view(state)

        game.redraw(one, key)
        game.redraw(other, key)
        for _ in range(_STEPS):
            if not game.movers(one):
                break
            actions = game.random_actions(one, key := next_key(key))
            (rewards, *rest), (other_rewards, *other_rest) = step(one, actions), step(other, actions)
            if rest != other_rest or not np.allclose(rewards, other_rewards):
                return False
        return True

    def _refusal(self, unseen: Collection[Attribute], contents: Contents, when: str) -> GameError:
        layers, name = self.layers(self.game.start(0)), self.game.traits.name

        def spelt(names: Iterable[Attribute]) -> str:
            return ", ".join(f"{type(layers[each.layer]).__name__}.{each.name}" for each in names)

        generators = [
            each
            for each in unseen
            if contents.get(each, NOTHING).is_opaque or _GENERATOR_NAME.search(each.name)
        ]
        if generators or not unseen:
            suspects = spelt(generators or [each for each in contents if contents[each].is_opaque])
            where = f" ({suspects})" if suspects else ""
            return GameError(
                f"{name} draws from a random generator that we cannot reach{where}: "
                "two states that were alike in all else had different futures under one seed. Every replay "
                "would repeat its draws. Draw from a NumPy or Python generator that the game keeps, or give "
                "the game a method `redraw(rng)` that seeds it anew."
            )
        sizes = np.array(
            [[len(each.get(part, NOTHING).numbers) for part in unseen] for each in self._trial()[1]]
        )
        return settled_ahead(
            name, spelt(unseen), when, is_dealt_from=bool((np.diff(sizes, axis=0) < 0).any())
        )


def _follows_from(seen: NDArray[np.float64], values: NDArray[np.float64]) -> bool:
    """Whether each column of `values` is a linear function of the observations, as a copy or a one-hot is."""
    inputs, targets = (_standardized(each) for each in (seen, values))
    if not inputs.size:
        return not targets.size
    if np.linalg.matrix_rank(inputs, 1e-4) > len(inputs) / 2:  # Anything would fit, so ask for one column.
        return bool((np.abs(inputs.T @ targets).max(axis=0) > 1 - 1e-6).all())
    return bool(np.abs(inputs @ np.linalg.lstsq(inputs, targets, 1e-5)[0] - targets).max(initial=0) < 1e-4)


def _standardized(table: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the columns that vary, each with mean 0 and length 1."""
    varying = np.nan_to_num(table, posinf=1, neginf=-1)
    varying = varying[:, np.ptp(varying, axis=0) > 0]
    centred: NDArray[np.float64] = varying - varying.mean(axis=0)
    centred /= np.linalg.norm(centred, axis=0)
    return centred
