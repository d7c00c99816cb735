"""A model with its optimizer, for every method of training."""

from math import isfinite
from typing import Any, Final

import torch
from torch import Tensor

from valuebench.errors import ValuebenchError
from valuebench.nets.net import Network
from valuebench.nets.sparse import Arrays, SparseNetwork
from valuebench.training.models import Model, SparseModel
from valuebench.training.presets import OptimizerConfig

_MOST_GRADIENT: Final = 1.0


class Diverged(ValuebenchError):
    """The loss is no longer a number. In evolution, that is only a run that has failed."""


def model_of(network: Network, device: str) -> Model:
    if isinstance(network, SparseNetwork):
        return SparseModel(network, is_compiled=device == "cpu").to(device)
    from valuebench.training.dense_model import DenseModel

    return DenseModel(network).to(device)


class Trainer:
    def __init__(self, network: Network, config: OptimizerConfig, device: str) -> None:
        self.model, self._config = model_of(network, device), config
        self._trained = {
            name: each for name, each in self.model.named_weights().items() if each.requires_grad
        }
        groups: list[dict[str, Any]] = [
            {"params": [each for name, each in self._trained.items() if name.endswith("table") == is_table]}
            | {"boost": config.table_boost if is_table else 1.0}
            for is_table in (False, True)
        ]
        self._optimizer = torch.optim.AdamW(
            groups, betas=(0.9, 0.99), weight_decay=config.weight_decay, fused=True
        )

    def step(self, rate_share: float) -> None:
        """Step along the gradient that `backward` has added up, at that share of the learning rate."""
        for group in self._optimizer.param_groups:
            group["lr"] = self._config.learning_rate * rate_share * group["boost"]
        torch.nn.utils.clip_grad_norm_(self._trained.values(), _MOST_GRADIENT, foreach=True)
        self._optimizer.step()
        self._optimizer.zero_grad()

    def state(self) -> Arrays:
        """Return all that it needs to go on as if it had never stopped."""
        return {
            f"{part}.{name}": each.cpu().numpy()
            for name, weight in self._trained.items()
            for part, each in {"now": weight.detach(), **self._optimizer.state.get(weight, {})}.items()
        }

    def restore(self, state: Arrays) -> None:
        for name, weight in self._trained.items():
            parts = {
                key.partition(".")[0]: each for key, each in state.items() if key.partition(".")[2] == name
            }
            weight.data.copy_(torch.tensor(parts.pop("now")))
            self._optimizer.state[weight] = {
                part: torch.tensor(each, device=weight.device) for part, each in parts.items()
            }


def mean_figures(steps: list[dict[str, Tensor]]) -> dict[str, float]:
    """Average what the steps noted. Only here does the host wait for a GPU."""
    figures = {
        name: float(torch.stack([each[name].detach() for each in steps]).mean())
        for name in (steps or [{}])[0]
    }
    if not all(map(isfinite, figures.values())):
        raise Diverged("Training has diverged: its loss is no longer a number.")
    return figures
