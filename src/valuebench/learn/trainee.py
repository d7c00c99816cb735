"""A tower's weights in PyTorch, with their optimizer."""

from dataclasses import replace
from typing import Any, Final

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from valuebench.engine.traits import Ints
from valuebench.learn.presets import Pace
from valuebench.learn.tensors import Tensors
from valuebench.nets.layers import Layers
from valuebench.nets.net import Arrays, Tower, in_returns
from valuebench.nets.reading import Shorts
from valuebench.stats.snapshots import Floats

PREDICTED_AT_ONCE: Final = 8192
_PADDING: Final = -1e4
_MOMENTS: Final = ("exp_avg", "exp_avg_sq", "step")


class Trainee:
    def __init__(self, tower: Tower, pace: Pace, device: str, head_rate: float | None = None) -> None:
        """With a `head_rate`, the value head always learns at that, whatever the pace and its share."""
        self.by, self._first, self._rate = Tensors(device), tower, pace.rate
        self._weights = {name: self.by.array(array.copy()) for name, array in tower.weights.items()}
        self.trained = {
            name: each.requires_grad_() for name, each in self._weights.items() if not name.endswith(".scale")
        }
        plain, tables, head = list[Any](), list[Any](), list[Any]()
        for name, each in self.trained.items():
            is_head = head_rate and name.startswith("value.out.")
            (head if is_head else tables if name.endswith(".table") else plain).append(each)
        groups: list[dict[str, Any]] = [
            {"params": plain, "boost": 1.0},
            {"params": tables, "boost": pace.table_boost},
            {"params": head, "lr": head_rate or 0.0},
        ]
        self._optimizer = torch.optim.AdamW(
            groups, betas=(0.9, 0.99), weight_decay=pace.weight_decay, fused=True
        )
        self.layers = Layers(tower.reading, tower.design.shape, self._weights, self.by)

    def tower(self) -> Tower:
        return replace(
            self._first,
            weights={name: each.detach().cpu().numpy().copy() for name, each in self._weights.items()},
        )

    def predict(self, summaries: Shorts, actors: Ints) -> Floats:
        if self.by.device == "cpu":  # NumPy is the quicker there.
            return self.tower().values(summaries, actors)
        with torch.no_grad():
            parts = np.split(summaries, range(PREDICTED_AT_ONCE, len(summaries), PREDICTED_AT_ONCE))
            outputs = torch.cat([self.layers.values(part) for part in parts])
        return in_returns(self._first.design, outputs.cpu().numpy(), actors)

    def log_shares(self, logits: Any, counts: Ints) -> Any:
        """[positions, most moves], from a logit for each move and each position's count of them."""
        real = self.by.array(np.arange(counts.max()) < counts[:, None])
        return (
            torch.full(real.shape, _PADDING, device=self.by.device)
            .masked_scatter(real, logits)
            .log_softmax(1)
        )

    def value_loss(self, outputs: Any, returns: NDArray[np.float32]) -> Any:
        targets = self.by.array(returns)
        if unit := self._first.design.unit:
            return functional.mse_loss(outputs, targets / unit)
        return functional.binary_cross_entropy_with_logits(outputs, (targets + 1) / 2)

    def descend(self, loss: Any, share: float) -> float:
        """One step, at that share of the rate."""
        for group in self._optimizer.param_groups[:-1]:
            group["lr"] = self._rate * share * group["boost"]
        self._optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.trained.values(), 1.0, foreach=True)
        self._optimizer.step()
        return float(loss.detach())

    def state(self) -> Arrays:
        """All that it needs to go on as if it had never stopped."""
        return {
            f"{part}.{name}": each.cpu().numpy()
            for name, weight in self.trained.items()
            for part, each in {"now": weight.detach(), **self._optimizer.state.get(weight, {})}.items()
        }

    def restore(self, state: Arrays) -> None:
        for name, weight in self.trained.items():
            weight.data.copy_(torch.from_numpy(state[f"now.{name}"]))
            if f"step.{name}" in state:
                self._optimizer.state[weight] = {
                    each: torch.tensor(state[f"{each}.{name}"], device=weight.device) for each in _MOMENTS
                }
