"""Expert iteration (Anthony et al. 2017): the policy plays, a search advises, and the policy learns."""

from dataclasses import dataclass, field, replace
from math import ceil
from pathlib import Path
from typing import Final

import numpy as np
import torch
from torch import Tensor

from valuebench.arena.summary import MatchSummary
from valuebench.envs.interface import Policy
from valuebench.envs.policies import RANDOM, RULES
from valuebench.errors import RunError
from valuebench.nets.net import Net
from valuebench.nets.sparse import SparseNetwork
from valuebench.nets.stored import BEST_FILE, SUFFIX, save_net
from valuebench.training.cloning import made_sparse
from valuebench.training.context import Context
from valuebench.training.dataset import epochs_for, totals
from valuebench.training.evaluation import Evaluation, argmax_of
from valuebench.training.keys import Stream
from valuebench.training.losses import log_softmax
from valuebench.training.models import Model
from valuebench.training.presets import Training
from valuebench.training.results import Round
from valuebench.training.self_play import SHARD_GAMES, SelfPlay, packed_states
from valuebench.training.stages import fit_stage
from valuebench.training.supervised import Fit
from valuebench.training.trajectories import Trajectories

_GAIN: Final = 2.0  # The logits that a lead of the position's usual size adds to a move.
_LEAST_LEAD: Final = 0.02  # In standard deviations of the return.
_BUFFER_ROUNDS: Final = 4
_POOL: Final = 8  # The latest champions.
_POLICY_RATE, _CRITIC_RATE = 0.2, 0.05  # As shares of cloning's learning rate.
_YARDSTICK_SHARE: Final = 0.5  # Of a test's games.


def search_loss(batch: Trajectories, log_probs: Tensor, first: Model) -> Tensor:
    """Return KL(policy ‖ target), where the target adds each move's lead to the round's first logits.

    This way round, a search's noise averages out in the logits, and favours no risky move.
    """
    assert batch.leads is not None
    # In units of their own size, so that a few wild positions do not drown the rest.
    sizes = np.sqrt(np.bincount(batch.owners, batch.leads**2) / batch.counts) + _LEAST_LEAD
    with torch.no_grad():
        inputs = first.inputs(batch)
        logits = first(inputs)[0] + first.tensor(_GAIN * batch.leads / sizes[batch.owners])
    return log_probs.exp() @ (log_probs - log_softmax(logits, inputs.owners, len(batch))) / len(batch)


@dataclass
class ExpertIteration:
    """The latest network always plays and learns on. Only one that wins its test becomes the champion."""

    context: Context
    size: Training
    target: str
    latest: Net
    champions: list[Net] = field(default_factory=list)
    _shards: list[list[Path]] = field(default_factory=list)

    def run(self) -> list[Round]:
        path = self.context.folder.path
        if (done := len([*path.glob(f"round-*{SUFFIX}")])) > self.size.rounds:
            raise RunError(f"{path} has come to round {done}. Give --rounds {done} or more.")
        rounds = [self._judge(0, None)]
        for number in range(1, self.size.rounds + 1):
            self._play(number)
            self._learn(number)
            champion = argmax_of(self.context.simulator.engine, self.champions[-1])
            test = self._test(f"test{number:03}", champion, self.size.test_games, number)
            rounds.append(self._judge(number, test))
        return rounds

    def _trainable(self) -> Net:
        """Return the latest weights as sparse networks. Without a sparse critic, the value head serves."""
        net = made_sparse(self.context, self.latest, self.size)
        return net if isinstance(net.critic, SparseNetwork) else replace(net, critic=net.policy)

    def _play(self, number: int) -> None:
        context, games, stage = self.context, self.size.round_games, f"round{number:03}"
        shard_games = ceil(games / (2 * ceil(games / 2 / SHARD_GAMES)))
        if len(done := context.folder.whole_shards(stage)) < ceil(games / shard_games):
            leaving = self._shards[-_BUFFER_ROUNDS] if len(self._shards) >= _BUFFER_ROUNDS else []
            stale = tuple(packed_states(context.simulator, path) for path in leaving)
            plan = (
                context.key(Stream.SELF_PLAY, number),
                games,
                shard_games,
                self._trainable(),
                self.size.sims,
            )
            source = SelfPlay(context.simulator, context.blanks, *plan, tuple(self.champions[-_POOL:]), stale)
            done = context.dataset(
                stage, f"Round {number} of {self.size.rounds}: {games:,} games of self-play", source
            )
        self._shards.append(done)

    def _learn(self, number: int) -> None:
        context, usual = self.context, self.size.optimizer
        buffer = [path for shards in self._shards[-_BUFFER_ROUNDS:] for path in shards]

        def plan() -> dict[str, Fit]:
            epochs = epochs_for(buffer, usual._replace(epochs=1))
            methods = {"policy": (_POLICY_RATE, search_loss), "critic": (_CRITIC_RATE, None)}
            fits = {}
            for role, network in self._trainable().networks.items():
                share, loss = methods[role]
                optimizer = usual._replace(epochs=epochs, learning_rate=usual.learning_rate * share)
                fits[role] = Fit(
                    network, buffer, [], optimizer, context.key(Stream.FITTING, number), self.target, loss
                )
            return fits

        recipe = {**self.latest.recipe, "rounds": number}
        self.latest = fit_stage(context, f"round-{number:03}", "Training", plan, recipe)

    def _test(self, stage: str, rival: Policy, games: int, number: int) -> MatchSummary:
        """Play the latest network against a rival. A `number` above 0 makes the test sequential."""
        context = self.context
        evaluation = Evaluation(context.simulator, [context.blanks] * context.game.seats, context.threads)
        key, kept = context.key(Stream.TESTS, number), (context.folder, stage)
        return evaluation.play(self.latest, [rival], games, key, sequential=number > 0, kept=kept)

    def _judge(self, number: int, test: MatchSummary | None) -> Round:
        context, yardstick = self.context, None
        rival = RULES if context.game.defines("expert") else RANDOM
        if context.game.seats > 1:
            games = ceil(self.size.test_games * _YARDSTICK_SHARE)
            yardstick = self._test(f"yardstick{number:03}", rival, games, 0).judged
        if is_promoted := test is None or test.is_ahead:
            self.champions.append(self.latest)
        # A resumed run goes over its earlier rounds again, and must not put an old champion back.
        if not (context.folder.path / f"round-{number + 1:03}{SUFFIX}").exists():
            save_net(context.folder.path / BEST_FILE, self.champions[-1])
        games, _, searched = totals(self._shards[-1] if number else [])
        against_champion = test.judged if test else None
        for name, estimate in (("champion", against_champion), (rival.name, yardstick)):
            if estimate:
                context.curves.add_scalar(f"against/{name}", estimate.value, number)
                context.shown.say(
                    f"Against {name}: {estimate.value:.3f} [{estimate.low:.3f}, {estimate.high:.3f}]"
                )
        return Round(
            number, games, searched, against_champion, test.games if test else 0, is_promoted, yardstick
        )
