"""Saves an environment as a template, from which it is restored in microseconds."""

from typing import Any, Final, NamedTuple

import numpy as np
from gymnasium import Space
from gymnasium.envs.registration import EnvSpec

from valuebench.envs.farama.libraries import is_library_class, layers_of, transition_tables
from valuebench.envs.python.templates import NoTemplateError, Template, is_plain_class

_MOST_BYTES: Final = 2**18  # Each snapshot and each replay holds a copy. A larger state is replayed.
_ARGUMENTS: Final = ("_saved_kwargs", "_ezpickle_args", "_ezpickle_kwargs")  # Of a layer's constructor.


class SavedEnv(NamedTuple):
    template: Template
    generator: Any  # The state of its one generator, which the template leaves out. None if it does not.

    def restore(self, seed: int | None) -> Any:
        """Return a new instance. Its one generator takes the seed, if any is given."""
        env = self.template()
        if self.generator is not None:
            bits = np.random.PCG64(seed or 0)
            if seed is None:
                bits.state = self.generator
            env.unwrapped._np_random = np.random.Generator(bits)
        return env


def save(env: Any, samples_spaces: bool, has_one_generator: bool, draws_nothing: bool) -> SavedEnv | None:
    """Return None for an environment that holds anything but plain data and its library's own objects.

    A user's objects may be compared by identity with constants, which a copy would silently break.
    """
    layers = layers_of(env)
    generator = vars(layers[-1]).get("_np_random") if has_one_generator or draws_nothing else None
    arguments = (vars(layer).get(name) for layer in layers for name in _ARGUMENTS)
    shared, own = {*map(id, (generator, *transition_tables(layers), *arguments))}, {*map(id, layers)}
    constants = EnvSpec if samples_spaces else (EnvSpec, Space)

    def can_open(item: Any) -> bool:
        kind: Any = type(item)
        return (id(item) in own or is_library_class(kind)) and is_plain_class(kind, is_library_class)

    try:
        template = Template(
            env, lambda item: id(item) in shared or issubclass(type(item), constants), can_open
        )
    except NoTemplateError:
        return None
    state = layers[-1].np_random.bit_generator.state if has_one_generator else None
    return SavedEnv(template, state) if template.size <= _MOST_BYTES else None
