"""Turns an environment that is given as an object into a function that makes it, as often as needed."""

import copy
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Final

from valuebench.api.files import short_name
from valuebench.envs.sb3 import is_sb3
from valuebench.errors import ValuebenchError, describe

_VERSIONED_ID: Final = re.compile(r"[\w./:-]+-v\d+")
_BASES: Final = ("gymnasium.core", "pettingzoo.utils.env")
# These only watch an environment, or do what we do again for the model.
_HARMLESS: Final = ("VecCheckNan", "VecMonitor", "VecNormalize", "VecTransposeImage", "VecVideoRecorder")
_GIVE_A_FACTORY: Final = "Give the environment's ID, or a function that makes one environment."


@dataclass(frozen=True)
class Factory:
    """Makes an environment, without Stable-Baselines3's monitors, which refuse to pass a time limit."""

    make: Callable[..., Any]

    def __call__(self, **options: Any) -> Any:
        return _unmonitored(self.make(**options))


def is_gymnasium_id(text: str) -> bool:
    """Say whether a game's name, with any options in brackets, is an ID of Gymnasium's registry."""
    name, gymnasium = text.partition("(")[0], sys.modules.get("gymnasium")
    return bool(_VERSIONED_ID.fullmatch(name) or (gymnasium and name in gymnasium.registry))


def as_factory(given: Any) -> Factory | None:
    """Return a factory for an environment, its class or a function that makes it. None for any other game."""
    if isinstance(given, Factory):
        return given
    if is_sb3(given, "vec_env", "VecEnv"):
        given = _first_of(given)
    if type(given).__module__ == "valuebench.envs.single_agent.vector":
        given = given.single()
    kind = given if isinstance(given, type) else type(given)
    if not any(base.__module__ in _BASES for base in kind.__mro__):
        return Factory(given) if callable(given) and not isinstance(given, type) else None
    return Factory(given if isinstance(given, type) else partial(copy.deepcopy, _copy_of(given)))


def name_of(factory: Factory) -> str:
    """Name the environment after the user's class or function, or else after what it makes."""
    if (name := getattr(factory.make, "__name__", "")).isidentifier():
        return str(name)
    core = getattr(made := factory(), "unwrapped", made)
    return str(getattr(getattr(core, "spec", None), "id", short_name(core)))


def carrying_registration(name: str, recipe: Callable[[], Any]) -> Callable[[], Any]:
    """Return the recipe for a worker, which lacks any ID that the user has registered in this process."""
    gymnasium = sys.modules.get("gymnasium")
    spec = gymnasium and gymnasium.registry.get(name.removeprefix("gymnasium:").partition("(")[0])
    return partial(_registered, spec, recipe) if spec else recipe


def _registered(spec: Any, recipe: Callable[..., Any], **options: Any) -> Any:
    import gymnasium

    gymnasium.registry[spec.id] = spec
    return recipe(**options)


def _first_of(vector: Any) -> Any:
    while is_sb3(vector, "vec_env", "VecEnvWrapper"):
        if type(vector).__name__ not in _HARMLESS:
            raise ValuebenchError(
                f"{type(vector).__name__} changes a whole vector of environments, and we replay one at a "
                "time. Give a function that makes one environment, with a Gymnasium wrapper in its place."
            )
        vector = vector.venv
    if type(vector).__module__ == "valuebench.envs.sb3.vector":
        return vector.env
    if not is_sb3(vector, "vec_env", "DummyVecEnv"):
        raise ValuebenchError(f"We cannot reach inside a {type(vector).__name__}. {_GIVE_A_FACTORY}")
    return vector.envs[0]


def _copy_of(env: Any) -> Any:
    """Copy the environment, so that the user's own is left as it stands."""
    log_files, layer = dict[int, Any](), env
    while layer is not None:
        if is_sb3(layer, "monitor", "Monitor"):
            log_files[id(layer.results_writer)] = None
        layer = vars(layer).get("env")
    try:
        return _unmonitored(copy.deepcopy(env, log_files))
    except Exception as error:
        raise ValuebenchError(
            f"Copying the environment raised {describe(error)}. {_GIVE_A_FACTORY}"
        ) from error


def _unmonitored(env: Any) -> Any:
    if is_sb3(env, "monitor", "Monitor"):
        if env.results_writer:
            env.results_writer.close()
        return _unmonitored(env.env)
    if (inner := getattr(env, "__dict__", {}).get("env")) is not None:
        vars(env)["env"] = _unmonitored(inner)
    return env
