"""What speaks to Stable-Baselines3 and sb3-contrib: their models, and their form of environment."""

import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from valuebench.envs.sb3.model import TrainedModel


def is_sb3(given: Any, module: str, name: str) -> bool:
    """Say whether it is an instance of that class of the library, without the time that an import takes."""
    home = sys.modules.get(f"stable_baselines3.common.{module}")
    return home is not None and isinstance(given, getattr(home, name))


def frozen_if_model(given: Any, named_as: str | None = None) -> Any:
    """Return a model as a `TrainedModel`, and anything else as it is. `named_as` is its file.py:name."""
    if not is_sb3(given, "base_class", "BaseAlgorithm"):
        return given
    from valuebench.envs.sb3.model import TrainedModel

    return TrainedModel(given, named_as)


def is_model(given: Any) -> bool:
    """Say whether it is a `TrainedModel`."""
    home = sys.modules.get("valuebench.envs.sb3.model")
    return home is not None and isinstance(given, home.TrainedModel)


def model_of(policy: Any) -> "TrainedModel | None":
    """Return the model whose policy this is, if it is any model's."""
    model: Any = getattr(getattr(policy, "function", None), "model", None)
    return model if is_model(model) else None
