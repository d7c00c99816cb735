"""Keeps the positions and moves that a GPU has recorded on it, from the games to the gradient steps."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from valuebench.engine.cuda.engine import CudaEngine
from valuebench.engine.traits import Ints
from valuebench.nets.compiled.records import Buffer


@dataclass(frozen=True)
class Resident:
    """Stands in `Trajectories` for an array that is on the GPU. The host only chooses its rows."""

    tensor: Tensor

    def take(self, rows: Ints, axis: int) -> "Resident":
        places = torch.from_numpy(rows).to(self.tensor.device, non_blocking=True)
        return Resident(self.tensor.index_select(axis, places))


def fetched(engine: CudaEngine, buffer: Buffer) -> Buffer:
    """Bring to the host the few numbers of each decision from which its advantage is worked out."""
    small: dict[str, Any] = {
        name: getattr(buffer, name).copy_to_host() for name in ("decisions", "outputs", "earned")
    }
    large = {
        name: Resident(engine.as_tensor(getattr(buffer, name))) for name in ("position_fields", "move_fields")
    }
    return buffer._replace(**small, **large)
