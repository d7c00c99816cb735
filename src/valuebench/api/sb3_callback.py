"""A Stable-Baselines3 callback that audits the critic as training goes."""

import random
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback

from valuebench.api.audit import audit
from valuebench.envs.sb3.model import TrainedModel
from valuebench.errors import ConstantReturnError

_LOGGED: Final = ("r2", "share_of_ceiling", "left_to_gain")


class CeilingCallback(BaseCallback):  # type: ignore[misc]
    """Audits the model before its first rollout, every so many timesteps, and when training ends."""

    def __init__(self, env: Any, every: int, out: str | Path | None, options: dict[str, Any]) -> None:
        super().__init__()
        self._env, self._every, self._out, self._options = env, every, out, options

    def _on_training_start(self) -> None:
        self._due = self.num_timesteps

    def _on_rollout_start(self) -> None:
        if self.num_timesteps >= self._due:
            self._audit()

    def _on_step(self) -> bool:
        return True

    def _on_training_end(self) -> None:
        self._audit()

    def _audit(self) -> None:
        self._due = (self.num_timesteps // self._every + 1) * self._every
        model = TrainedModel(self.model)
        with _leaving_generators_alone(), tempfile.TemporaryDirectory() as scratch:
            out = Path(self._out or scratch, str(self.num_timesteps))
            try:
                result = audit(self._env, model.value, policy=model, out=out, **self._options)
            except ConstantReturnError as error:
                self.logger.info(f"valuebench logs nothing at step {self.num_timesteps:,}. {error}")
                return
        figures = {"ceiling": result.measured.ceiling} | {name: getattr(result, name) for name in _LOGGED}
        for name, estimate in figures.items():
            if estimate is not None:
                self.logger.record(f"valuebench/{name}", estimate.value)
                for end in ("low", "high"):
                    self.logger.record(f"valuebench_intervals/{name}_{end}", getattr(estimate, end), "stdout")
        self.logger.dump(self.num_timesteps)


@contextmanager
def _leaving_generators_alone() -> Iterator[None]:
    """Restore the global generators, which replays may reseed, so that training is not changed."""
    python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002
