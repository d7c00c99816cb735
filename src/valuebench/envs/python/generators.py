"""Finds the random generators that an object keeps, however deep they lie, and reseeds them."""

import gc
import pickle
import random
import sys
import zlib
from collections.abc import Iterator
from logging import Logger
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, Final, cast
from weakref import ProxyTypes

import numpy as np

from valuebench.engine.random import KEY_LIMIT
from valuebench.engine.runner import Runner
from valuebench.envs.simulator import Simulator

# A weak proxy counts as one, since what it stands for is kept elsewhere, or is gone.
ATOMS: Final = frozenset({type(None), bool, int, float, complex, str, bytes, range, *ProxyTypes})
_CONTAINERS: Final = frozenset({list, tuple, dict})
# What they lead to belongs to the whole program.
NOT_STATE: Final = (type, ModuleType, CodeType, FrameType, Logger, Runner, Simulator)
_NUMPY_KINDS: Final = (
    np.random.Generator,
    np.random.RandomState,
    np.random.BitGenerator,
    np.random.SeedSequence,
)


def generator_kinds() -> tuple[type, ...]:
    """Return the types that `reseed` takes. A Gymnasium space counts, since it makes one on demand."""
    libraries = ((sys.modules.get("torch"), "Generator"), (sys.modules.get("gymnasium"), "Space"))
    return (random.Random, *_NUMPY_KINDS, *(getattr(module, name) for module, name in libraries if module))


def generators_in(root: Any, skipping: tuple[Any, ...] = ()) -> Iterator[Any]:
    """Yield each generator once, in an order that depends only on the object's structure."""
    kinds, level, seen = generator_kinds(), [root], {id(each) for each in skipping}
    while level:
        fresh = {id(item): item for item in level if type(item) not in ATOMS and id(item) not in seen}
        seen.update(fresh)
        if {*map(type, fresh.values())} <= _CONTAINERS:  # Bulk data, in one call.
            level = gc.get_referents(*fresh.values())
            continue
        level = []
        for item in fresh.values():
            if not isinstance(item, kinds):
                level += members_of(item)
                continue
            yield item
            level += [getattr(item, name, None) for name in ("spaces", "feature_space")]  # Of a space.


def members_of(item: Any) -> list[Any]:
    """Return what an object refers to: its attributes, slots, items, closure or suspended variables."""
    if isinstance(item, NOT_STATE):
        return []
    if isinstance(item, np.ndarray):
        return [*item.flat] if item.dtype == object else []
    if isinstance(item, FunctionType):
        return [item.__closure__, item.__defaults__, item.__kwdefaults__]
    attributes = getattr(item, "__dict__", None) if type(item).__dictoffset__ else None
    if not isinstance(attributes, dict):
        return gc.get_referents(item)
    # By name, since the order in which attributes were first set depends on the object's past.
    others = (each for each in gc.get_referents(item) if each is not attributes)
    return [*(attributes[name] for name in sorted(attributes, key=str)), *others]


def is_idle(generator: Any) -> bool:
    """Whether it is a space that has never been sampled."""
    return getattr(generator, "_np_random", True) is None


def seed_for(key: int, *place: object) -> int:
    return (key + zlib.crc32(repr(place).encode()) * 0x9E37_79B9_7F4A_7C15) % KEY_LIMIT


def reseed(generator: Any, seed: int) -> None:
    """Reseed it in place, so that whatever else refers to it follows."""
    if isinstance(generator, np.random.Generator):
        generator = generator.bit_generator
    if isinstance(generator, np.random.BitGenerator | np.random.SeedSequence):
        # Assigning a state would leave the seed sequence, from which `spawn` draws.
        cast("Any", generator).__init__(seed)
    elif isinstance(generator, np.random.RandomState):
        name = generator.get_state(legacy=False)["bit_generator"]
        if name == "MT19937":
            generator.seed(seed % 2**32)
        else:
            generator.set_state(np.random.RandomState(getattr(np.random, name)(seed)).get_state(legacy=False))
    elif isinstance(generator, random.Random):
        generator.seed(seed)
    elif hasattr(generator, "manual_seed"):
        generator.manual_seed(seed)
    else:
        reseed(generator.np_random, seed)


def position_of(generator: Any) -> bytes:
    """Return bytes that change whenever it is drawn from."""
    if isinstance(generator, random.SystemRandom):
        return b""
    if hasattr(generator, "manual_seed"):
        return bytes(generator.get_state().numpy())
    return pickle.dumps(getattr(generator, "np_random", generator))


def global_generators() -> list[Any]:
    """Return those behind `random.random`, `np.random.random` and `torch.rand`."""
    torch = sys.modules.get("torch")
    functions: tuple[Any, ...] = (random.random, np.random.random)
    return [*(function.__self__ for function in functions), *([torch.default_generator] if torch else [])]
