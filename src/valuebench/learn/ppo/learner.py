"""One update of PPO: from games to new weights."""

from collections.abc import Iterator
from dataclasses import replace
from math import isfinite, sqrt
from typing import Any, Final

import numpy as np
import torch
from numpy.typing import NDArray

from valuebench.engine.contract import BLIND
from valuebench.engine.traits import Ints
from valuebench.errors import ValuebenchError
from valuebench.learn.ppo.advantages import lambda_returns, leave_one_out
from valuebench.learn.ppo.genes import CRITIC_FREE, SHARED, Genes
from valuebench.learn.ppo.rollouts import Experience
from valuebench.learn.presets import Pace
from valuebench.learn.threads import Crew
from valuebench.learn.trainee import Trainee
from valuebench.nets.net import Arrays, Tower, from_the_actor
from valuebench.stats.snapshots import Floats

_TABLE_BOOST: Final = 10
_NEW_CRITIC_RATE, _FITTED_CRITIC_RATE = 2e-3, 1.5e-4
_CRITIC_POSITIONS: Final = 16  # Of a game, in an epoch. They share one outcome, so more add little.
_CRITIC_BATCH: Final = 256
_WARM_UP_STEPS: Final = 32
_FIRST_RATE, _HIGHEST_RATE = 1e-4, 1e-3
_DRIFT: Final = 0.01  # The KL divergence that an update should have, on average over its steps.
_AVERAGING: Final = 4  # Update n has so many times the weight that a plain mean would give it.

Figures = dict[str, float]


def next_rate(rate: float, drift: float) -> float:
    """No one rate suits all: a long game's update has more steps, and a sharpened policy moves further."""
    return min(_HIGHEST_RATE, rate * sqrt(_DRIFT / min(max(drift, _DRIFT / 4), _DRIFT * 4)))


class Learner:
    def __init__(self, genes: Genes, policy: Tower, critic: Tower | None, device: str) -> None:
        self.genes, self.updates, self._steps = genes, 0, 0
        self.rate = genes.rate or _FIRST_RATE
        pace = Pace(rate=1, weight_decay=0, table_boost=_TABLE_BOOST)  # Each step takes `rate` as its share.
        self.policy = Trainee(policy, pace, device, head_rate=_NEW_CRITIC_RATE)
        self.critic, self.sight = None, critic.design.sight if critic else BLIND
        if critic:
            rate = _FITTED_CRITIC_RATE if critic.weights["value.out.weight"].any() else _NEW_CRITIC_RATE
            self.critic = Trainee(critic, Pace(rate=rate), device)
        # This is what is tested and kept. It has the policy's progress, with less of its noise.
        self.average = policy

    def _shown(self, played: Experience) -> NDArray[np.int16]:
        return played.seen if self.sight == BLIND else played.shown

    def predictions(self, played: Experience) -> Floats:
        return self.critic.predict(self._shown(played), played.actors) if self.critic else played.predicted

    def advantages(self, played: Experience, predicted: Floats, trace: float) -> Floats:
        if self.genes.critic_mode == CRITIC_FREE:
            return leave_one_out(played, self.genes.copies)
        return played.own(lambda_returns(played, predicted, trace) - predicted)

    def _batches(self, rows: int, most: int, size: int, rng: np.random.Generator) -> Iterator[Ints]:
        for _ in range(self.genes.epochs):
            order = rng.permutation(rows)[:most]
            yield from np.array_split(order, -(-len(order) // size))

    def _policy_loss(
        self, played: Experience, rows: Ints, advantages: NDArray[np.float32], targets: NDArray[np.float32]
    ) -> tuple[Any, list[Any]]:
        genes, policy, choices = self.genes, self.policy, played.choices.only(rows)
        if genes.critic_mode == SHARED:
            logits, outputs = policy.layers.logits_and_values(choices.summaries, choices.options)
            loss = genes.value_weight * policy.value_loss(outputs, targets[rows])
        else:
            logits, loss = policy.layers.logits(choices.summaries, choices.options), 0
        now, before = (
            policy.log_shares(each, choices.counts) for each in (logits, policy.by.array(choices.targets))
        )
        ratios = (now - before).gather(1, policy.by.array(played.picks[rows, None]))[:, 0].exp()
        gains, entropy = policy.by.array(advantages[rows]), -(now.exp() * now).sum(1).mean()
        surrogate = torch.minimum(ratios * gains, ratios.clamp(1 - genes.clip, 1 + genes.clip) * gains).mean()
        drift = (before.exp() * (before - now)).sum(1).mean()
        return loss - surrogate - genes.entropy * entropy, [entropy.item(), drift.item()]

    def update(self, played: Experience, key: int, crew: Crew) -> Figures:
        figures = self._learn(played, key, crew) if len(played) else {}
        if not all(map(isfinite, figures.values())):
            raise Diverged("Training has diverged: its loss is no longer a number. Lower --learning-rate.")
        if figures and self.genes.rate is None:
            self.rate = next_rate(self.rate, figures["kl"])
        self.updates += 1
        share, latest = _AVERAGING / (self.updates + _AVERAGING - 1), self.policy.tower().weights
        self.average = replace(
            self.average,
            weights={name: old + share * (latest[name] - old) for name, old in self.average.weights.items()},
        )
        return figures

    def _learn(self, played: Experience, key: int, crew: Crew) -> Figures:
        genes, predicted = self.genes, self.predictions(played)
        advantages = self.advantages(played, predicted, genes.trace)
        scaled = ((advantages - advantages.mean()) / (advantages.std() or 1)).astype(np.float32)
        targets = from_the_actor(lambda_returns(played, predicted, genes.trace), played.actors).astype(
            np.float32
        )

        def train_policy() -> Figures:
            noted = []
            for rows in self._batches(len(played), len(played), genes.batch, np.random.default_rng([key, 0])):
                crew.check()
                loss, figures = self._policy_loss(played, rows, scaled, targets)
                self._steps += 1
                warmth = min(1, self._steps / _WARM_UP_STEPS)
                noted.append([self.policy.descend(loss, self.rate * warmth), *figures])
            return dict(zip(("loss", "entropy", "kl"), np.mean(noted, 0).tolist(), strict=True))

        def train_critic() -> Figures:
            if not (critic := self.critic):
                return {}
            shown, most = self._shown(played), _CRITIC_POSITIONS * len(played.returns)
            batches = self._batches(len(played), most, _CRITIC_BATCH, np.random.default_rng([key, 1]))
            losses = [
                critic.descend(critic.value_loss(critic.layers.values(shown[rows]), targets[rows]), 1)
                for rows in batches
            ]
            return {"critic_loss": float(np.mean(losses))}

        of_policy, of_critic = crew.map(lambda train: train(), [train_policy, train_critic])
        total = played.own(played.to_come).var() or 1
        explained = 1 - self.advantages(played, predicted, 1.0).var() / total
        return {
            **of_policy,
            **of_critic,
            "rate": self.rate,
            "explained": float(explained),
            "return": float(played.own(played.returns[played.games]).mean()),
        }

    def _trainees(self) -> dict[str, Trainee]:
        return {"policy": self.policy} | ({"critic": self.critic} if self.critic else {})

    def state(self) -> Arrays:
        parts = {name: each.state() for name, each in self._trainees().items()} | {
            "average": self.average.weights
        }
        return {"counts": np.array([self.updates, self._steps]), "rate": np.array(self.rate)} | {
            f"{name}/{part}": array for name, arrays in parts.items() for part, array in arrays.items()
        }

    def restore(self, state: Arrays) -> None:
        self.updates, self._steps = state["counts"].tolist()
        self.rate = float(state["rate"])
        for name, trainee in self._trainees().items():
            trainee.restore(under(name, state))
        self.average = replace(self.average, weights=under("average", state))


class Diverged(ValuebenchError):
    """In evolution it is only a trial that has failed."""


def under(name: str, state: Arrays) -> Arrays:
    return {key.removeprefix(f"{name}/"): state[key] for key in state if key.startswith(f"{name}/")}
