"""Fits networks to datasets, whose shards stream from disk a few at a time."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Final, NamedTuple

import numpy as np
import torch
from torch import Tensor

from valuebench.engine.contract import BLIND
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Ints
from valuebench.errors import ValuebenchError
from valuebench.nets.net import Network
from valuebench.nets.values import from_the_actor, in_returns
from valuebench.stats.snapshots import Floats
from valuebench.training.advantages import lambda_returns
from valuebench.training.checkpoint import Checkpoint
from valuebench.training.context import Context
from valuebench.training.dataset import read_dataset
from valuebench.training.losses import log_softmax, value_loss
from valuebench.training.models import Model
from valuebench.training.presets import OptimizerConfig
from valuebench.training.trainer import Trainer, mean_figures, model_of
from valuebench.training.trajectories import Trajectories

TD_LAMBDA: Final = 0.7  # From one recorded position to the next.
_SHARDS_AT_ONCE: Final = 6
_PREDICTED_AT_ONCE: Final = 2048
_LOOKS: Final = 8  # At the held-out games, in one fit.
_WARM_UP, _DECAY_FROM = 0.03, 0.4  # As shares of the fit.

# It is given a minibatch, its log-probabilities, and the model as it was at the start of the fit.
PolicyLoss = Callable[[Trajectories, Tensor, Model], Tensor]


@dataclass(frozen=True)
class Fit:
    start: Network
    shards: list[Path]
    held_out: list[Path]
    optimizer: OptimizerConfig
    key: int
    target: str = "td"  # The value head's: td, outcome or replayed.
    policy_loss: PolicyLoss | None = None  # Without one, the network is a critic.

    def windows(self) -> list[list[Path]]:
        found = []
        for epoch in range(self.optimizer.epochs):
            order = _shuffled(len(self.shards), self.key, -1, epoch)
            found += [[self.shards[index] for index in part] for part in _parts(order, _SHARDS_AT_ONCE)]
        return found

    def read(self, paths: list[Path]) -> Trajectories | None:
        """Return the decisions that teach: a policy's have a choice, and a critic's have an outcome."""
        if (played := read_dataset(paths)) is None:
            return None
        teaches = played.counts > 1 if self.policy_loss else np.isfinite(played.return_to_go).all(1)
        return played.take(np.flatnonzero(teaches)) if teaches.any() else None


class Fitted(NamedTuple):
    network: Network
    examples: int  # With repeats.
    held_out: float | None  # A policy's agreement with the teacher, or a critic's R² on the outcomes.


def _shuffled(count: int, *key: int) -> Ints:
    return np.argsort(derive_keys(*key, np.arange(count)))


def _parts(rows: Ints, size: int) -> list[Ints]:
    return np.array_split(rows, -(-len(rows) // size))


def predict(model: Model, played: Trajectories) -> tuple[Floats, Floats]:
    """Return the model's logits, and its values in returns."""
    with torch.no_grad():
        parts = [
            model(model.inputs(played.take(rows)))
            for rows in _parts(np.arange(len(played)), _PREDICTED_AT_ONCE)
        ]
    logits, outputs = (torch.cat(each).cpu().numpy() for each in zip(*parts, strict=True))
    return logits, in_returns(model.start.unit, outputs, played.actors)


def _value_targets(fit: Fit, model: Model, played: Trajectories) -> Floats:
    targets = played.return_to_go
    if fit.target == "replayed" and played.replayed is not None:
        targets = played.replayed
    elif fit.target != "outcome":
        targets = lambda_returns(
            played, predict(model, played)[1], TD_LAMBDA, by_seat=fit.start.sight == BLIND
        )
    return from_the_actor(targets, played.actors)


def _loss(fit: Fit, model: Model, first: Model, batch: Trajectories, targets: Floats) -> Tensor:
    inputs, has_target = model.inputs(batch), np.isfinite(targets).all(1)
    logits, outputs = model.quickly(inputs)
    errors = value_loss(outputs, model.tensor(np.nan_to_num(targets)), fit.start.unit)
    loss = (errors * model.tensor(np.asarray(has_target))).mean()
    if fit.policy_loss:
        loss = loss + fit.policy_loss(batch, log_softmax(logits, inputs.owners, len(batch)), first)
    return loss


def _score(fit: Fit, model: Model) -> float | None:
    if (played := fit.read(fit.held_out)) is None:
        return None
    logits, values = predict(model, played)
    if fit.policy_loss:
        favourites = np.lexsort((-logits, played.owners))[played.firsts] - played.firsts
        return float((favourites == played.chosen).mean())
    returns = played.own(played.return_to_go)
    return 1 - float(((played.own(values) - returns) ** 2).mean()) / (float(returns.var()) or 1.0)


def checkpoint_of(context: Context, name: str) -> Checkpoint:
    return Checkpoint(context.folder.path, f"fitting-{name.replace('/', '-')}")


def _fit(context: Context, name: str, fit: Fit, advance: Callable[[], None]) -> Fitted:
    trainer, first = Trainer(fit.start, fit.optimizer, context.device), model_of(fit.start, context.device)
    checkpoint, windows, model = checkpoint_of(context, name), fit.windows(), trainer.model
    done, state = checkpoint.load() or ({"windows": 0, "examples": 0, "score": None}, None)
    if state:
        trainer.restore(state)
    for number, window in enumerate(windows):
        if number >= done["windows"]:
            if played := fit.read(window):
                targets, steps = _value_targets(fit, model, played), []
                minibatches = _parts(_shuffled(len(played), fit.key, number), fit.optimizer.minibatch_size)
                for step, rows in enumerate(minibatches):
                    context.threads.check()
                    loss, progress = (
                        _loss(fit, model, first, played.take(rows), targets[rows]),
                        (number + step / len(minibatches)) / len(windows),
                    )
                    loss.backward()  # type: ignore[no-untyped-call]
                    trainer.step(min(1, 0.02 + progress / _WARM_UP, (1 - progress) / (1 - _DECAY_FROM)))
                    steps.append({"loss": loss.detach()})
                done["examples"] += len(played)
                context.curves.add_scalar(f"{name}/loss", mean_figures(steps)["loss"], done["examples"])
            done["windows"] = number + 1
            if (number + 1) * _LOOKS // len(windows) > number * _LOOKS // len(windows):
                done["score"] = _score(fit, model)
                if done["score"] is not None:
                    context.curves.add_scalar(f"{name}/held_out", done["score"], done["examples"])
            if number + 1 == len(windows) or checkpoint.is_due:
                checkpoint.save(done, trainer.state())
        advance()
    if not done["examples"]:
        raise ValuebenchError(
            f"The games hold no {'choice' if fit.policy_loss else 'position with an outcome'} to learn from."
        )
    return Fitted(model.network(), done["examples"], done["score"])


def fit_all(context: Context, title: str, fits: Mapping[str, Fit]) -> dict[str, Fitted]:
    """Run each fit on a thread of its own. Its name labels its curves and its checkpoint, which stays."""
    windows = {name: len(fit.windows()) for name, fit in fits.items()}
    started, spent, longest_first = (
        time.monotonic(),
        context.folder.seconds,
        sorted(fits, key=lambda name: -windows[name]),
    )
    with context.shown.track(title, 0, sum(windows.values())) as advance:
        fitted = context.threads.map(lambda name: _fit(context, name, fits[name], advance), longest_first)
    context.folder.seconds = spent + time.monotonic() - started
    return {name: fitted[longest_first.index(name)] for name in fits}
