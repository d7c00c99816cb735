"""Proximal policy optimization (Schulman et al. 2017): one update, from trajectories to new weights."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil
from typing import Any, Final

import numpy as np
import torch
from torch import Tensor

from valuebench.engine.random import derive_keys, uniforms
from valuebench.engine.traits import Ints
from valuebench.nets.net import under
from valuebench.nets.sparse import Arrays, SparseNetwork
from valuebench.nets.values import from_the_actor
from valuebench.stats.snapshots import Floats
from valuebench.training.advantages import gae, lambda_returns, leave_one_out
from valuebench.training.hyperparameters import CRITIC_FREE, SHARED, PPOConfig
from valuebench.training.losses import log_softmax, sum_by_decision, value_loss
from valuebench.training.models import SparseModel
from valuebench.training.presets import OptimizerConfig
from valuebench.training.rollouts import Behaviour
from valuebench.training.trainer import Trainer, mean_figures, model_of
from valuebench.training.trajectories import Trajectories

_WARM_UP_UPDATES: Final = 10
_GROWTH_UPDATES, MOST_GROWTH = 500, 32
_LAST_ENTROPY: Final = 0.25  # The entropy's weight falls to this share of its first.
_TABLE_BOOST: Final = 8
_WEIGHT_DECAY: Final = 0.01
# The sizes of a decision's gradients, in units of the advantages' standard deviation: that of its value's,
# for each unit of its advantage, and the least that any is taken to have.
_VALUE_GRADIENT, _LEAST_GRADIENT = 0.3, 0.05
# In decisions. The tensors of more would not be recycled by the allocator, so every page of them would fault.
_PART_ON_A_CPU: Final = 5120

_Lesson = tuple[Floats, Floats, Floats]  # Each decision's advantage, its values' targets, and its weight.


def clipped_objective(log_ratios: Tensor, advantages: Tensor, clip_coef: float) -> Tensor:
    """Return PPO's surrogate for each decision, given the log of its new probability over its old one."""
    ratios = log_ratios.exp()
    return torch.minimum(ratios * advantages, ratios.clamp(1 - clip_coef, 1 + clip_coef) * advantages)


def chances_to_train(advantages: Floats, probabilities: Floats, share: float) -> Floats:
    """Return each decision's chance to be trained on, which grows with the size of its gradient.

    Most decisions teach little, since the policy is sure of them or the game is decided. Those that are
    drawn are weighted by the inverse of their chance, so the gradient stays unbiased.
    """
    if share >= 1:
        return np.ones(len(advantages))
    sizes = abs(advantages) * np.hypot(1 - probabilities, _VALUE_GRADIENT) + _LEAST_GRADIENT
    falling = np.sort(sizes)[::-1]
    # With the k largest certain, the others' chances are their sizes times the kth of these factors.
    factors = (share * len(sizes) - np.arange(len(sizes))) / falling[::-1].cumsum()[::-1]
    chances: Floats = np.minimum(1, sizes * factors[np.argmax(factors * falling <= 1)])
    return chances


class PPO:
    def __init__(
        self, config: PPOConfig, policy: SparseNetwork, critic: SparseNetwork | None, device: str
    ) -> None:
        self.config, self.updates, self.scale = config, 0, 1
        optimizer = OptimizerConfig(
            learning_rate=config.learning_rate, weight_decay=_WEIGHT_DECAY, table_boost=_TABLE_BOOST
        )
        self.policy = Trainer(policy, optimizer, device)
        self.critic = Trainer(critic, optimizer, device) if critic else None  # A standalone one.

    def growth(self, ahead: int = 0) -> int:
        """Return the factor on the sizes of the next update, or of one that many later.

        As a policy improves, its gradient is ever more noise, and takes more games to find.
        """
        return min(MOST_GROWTH, self.scale * (1 + (self.updates + ahead) // _GROWTH_UPDATES))

    def advantages(self, played: Trajectories, targets: Floats) -> Floats:
        """Return each decision's advantage. With a critic, `lambda_returns` as targets make it GAE(λ)."""
        if self.config.critic_mode == CRITIC_FREE:
            return leave_one_out(played, self.config.group_size)
        return gae(played, targets)

    def _minibatches(self, chances: Floats, key: int) -> Iterator[Ints]:
        for epoch in range(self.config.update_epochs):
            draws = uniforms(derive_keys(key, epoch, np.arange(len(chances)))) / chances
            rows = np.argsort(draws)[: (draws < 1).sum()]  # Those that are drawn, in a random order.
            if len(rows):
                steps = max(1, round(len(rows) / (self.config.minibatch_size * self.growth())))
                yield from map(np.sort, np.array_split(rows, steps))

    def _add_gradient(
        self, batch: Trajectories, advantages: Floats, targets: Floats, weights: Floats, progress: float
    ) -> dict[str, Tensor]:
        """Add the gradient of a part of a minibatch, and return its part of the figures."""
        assert batch.probabilities is not None
        config, model = self.config, self.policy.model
        inputs, shares, unit = model.inputs(batch), model.tensor(weights), model.start.unit
        logits, outputs = model.quickly(inputs)
        log_probs = log_softmax(logits, inputs.owners, len(batch))
        chosen = log_probs.index_select(0, model.tensor(batch.firsts + batch.chosen))
        log_ratios = chosen - model.tensor(np.log(batch.probabilities))
        objective = shares @ clipped_objective(log_ratios, model.tensor(advantages), config.clip_coef)
        entropy = -shares @ sum_by_decision(log_probs.exp() * log_probs, inputs.owners, len(batch))
        loss = -objective - config.ent_coef * (1 - (1 - _LAST_ENTROPY) * progress) * entropy
        figures = {"entropy": entropy, "kl": shares @ (log_ratios.detach().expm1() - log_ratios.detach())}
        if config.critic_mode == SHARED:
            figures["value_loss"] = shares @ value_loss(outputs, model.tensor(targets), unit)
            loss = loss + config.vf_coef * figures["value_loss"]
        if self.critic:
            critic = self.critic.model
            outputs = critic.quickly(critic.inputs(batch))[1]
            figures["value_loss"] = shares @ value_loss(outputs, critic.tensor(targets), critic.start.unit)
            figures["value_loss"].backward()  # type: ignore[no-untyped-call]
        loss.backward()  # type: ignore[no-untyped-call]
        return {name: each.detach() for name, each in (figures | {"loss": loss}).items()}

    def _step(self, played: Trajectories, rows: Ints, lesson: _Lesson, progress: float) -> dict[str, Tensor]:
        """Take one gradient step on those rows. A CPU adds the gradient up from parts."""
        count = ceil(len(rows) / _PART_ON_A_CPU) if self.policy.model.device.type == "cpu" else 1
        advantages, targets, weights = lesson
        whole = weights[rows].sum()
        parts = [
            self._add_gradient(
                played.take(part), advantages[part], targets[part], weights[part] / whole, progress
            )
            for part in np.array_split(rows, count)
        ]
        for trainer in self._trainers().values():
            trainer.step(min(1, (self.updates + 1) / _WARM_UP_UPDATES) * (1 - progress))
        return {name: torch.stack([part[name] for part in parts]).sum() for name in parts[0]}

    def update(self, played: Trajectories, progress: float, key: int) -> dict[str, float]:
        """Learn from the trajectories, and return figures for the curves. `progress` runs from 0 to 1."""
        assert played.probabilities is not None
        assert played.values is not None
        config, figures = self.config, {}
        if len(played):
            targets = lambda_returns(played, played.values, config.gae_lambda)
            is_free, advantages = config.critic_mode == CRITIC_FREE, self.advantages(played, targets)
            advantages = (advantages - advantages.mean()) / (advantages.std() or 1)
            chances = chances_to_train(advantages, played.probabilities, config.train_share)
            lesson = advantages, from_the_actor(targets, played.actors), 1 / chances
            figures = mean_figures(
                [self._step(played, rows, lesson, progress) for rows in self._minibatches(chances, key)]
            )
            returns = played.own(played.return_to_go)
            left = returns - played.own(played.values)
            figures |= {} if is_free else {"explained_variance": float(1 - left.var() / (returns.var() or 1))}
            figures["learning_rate"] = config.learning_rate * (1 - progress)
        self.updates += 1
        return figures

    def _trainers(self) -> dict[str, Trainer]:
        return {"policy/": self.policy} | ({"critic/": self.critic} if self.critic else {})

    def weights(self) -> Arrays:
        parts = self._trainers().items()
        return {
            prefix + name: each for prefix, trainer in parts for name, each in trainer.model.arrays().items()
        }

    def behaviour(self, weights: Arrays | None = None) -> Behaviour:
        """Return what actors need of those `weights`, or else of the present ones."""
        parts: list[Any] = []
        for prefix, trainer in self._trainers().items():
            model = trainer.model
            if weights:
                model = model_of(replace(model.start, weights=under(prefix, weights)), str(model.device))
            assert isinstance(model, SparseModel)
            parts += [model.compiled(), model.start.unit]
        return Behaviour(*parts)

    def state(self) -> Arrays:
        parts = self._trainers().items()
        return {prefix + name: each for prefix, trainer in parts for name, each in trainer.state().items()}

    def restore(self, state: Arrays, updates: int) -> None:
        self.updates = updates
        for prefix, trainer in self._trainers().items():
            trainer.restore(under(prefix, state))
