"""Every generator that an environment draws from, whether it keeps it or shares it with other instances."""

import sys
from collections.abc import Callable, Iterator
from typing import Any

from gymnasium import Space

from valuebench.envs.farama.libraries import layers_of, transition_tables
from valuebench.envs.python.contents import attribute_names
from valuebench.envs.python.generators import (
    ATOMS,
    generators_in,
    global_generators,
    is_idle,
    position_of,
    reseed,
    seed_for,
)
from valuebench.provenance.modules import helpers
from valuebench.provenance.places import users_source


def _own_generators(env: Any) -> Iterator[tuple[tuple[int, str, int], Any]]:
    """Yield each with its place: the wrapper, the attribute, and its number within that."""
    layers = layers_of(env)
    skipping = (*layers, *transition_tables(layers))
    for depth, layer in enumerate(layers):
        for name in sorted(attribute_names(layer)):
            if type(value := getattr(layer, name)) not in ATOMS:
                for number, generator in enumerate(generators_in(value, skipping)):
                    yield (depth, name, number), generator


def reseed_own(env: Any, key: int, *, idle_spaces: bool) -> None:
    """Reseed all that the environment keeps. Most spaces are never sampled, and seeding them takes time."""
    for place, generator in _own_generators(env):
        if idle_spaces or not is_idle(generator):
            reseed(generator, seed_for(key, *place))


def samples_spaces(env: Any) -> bool:
    """Say whether any of its spaces has been seeded or sampled."""
    return any(isinstance(each, Space) and not is_idle(each) for _, each in _own_generators(env))


def shared_generators(env: Any, other: Any, play: Callable[[], object]) -> list[Any]:
    """Return the generators that `play` draws from and that instances share: globals and class members."""
    kinds = [kind for layer in layers_of(env) for kind in type(layer).__mro__]
    modules = [*(sys.modules.get(kind.__module__) for kind in kinds), *sorted(helpers(), key=repr)]
    homes = [*kinds, *filter(users_source, modules)]
    own = {id(generator) for _, generator in _own_generators(other)}
    found = [
        *global_generators(),
        *generators_in([[*vars(home).values()] for home in homes]),
        *(generator for _, generator in _own_generators(env) if id(generator) in own),
    ]
    found = [*{id(generator): generator for generator in found}.values()]
    before = [*map(position_of, found)]
    play()
    return [generator for generator, was in zip(found, before, strict=True) if position_of(generator) != was]
