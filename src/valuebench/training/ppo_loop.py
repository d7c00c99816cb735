"""A run of PPO. Actors play the next games while the learner trains on the last ones."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, Final

import numpy as np
import torch

from valuebench.arena.returns import declared_range
from valuebench.engine.layout import Records
from valuebench.engine.traits import Ints
from valuebench.envs.simulator import CompiledSimulator
from valuebench.nets.net import Net, deserialize, under
from valuebench.nets.sparse import Arrays
from valuebench.stats.estimate import Estimate
from valuebench.training.dataset import pilot_games
from valuebench.training.evaluation import Evaluation
from valuebench.training.hyperparameters import CRITIC_FREE, PPOConfig
from valuebench.training.keys import Stream, key_at
from valuebench.training.ppo import MOST_GROWTH, PPO
from valuebench.training.ppo_start import first_networks
from valuebench.training.results import Look
from valuebench.training.rollouts import Actor, Behaviour
from valuebench.training.threads import Threads
from valuebench.training.trajectories import Trajectories, joined

_LEAST_PART: Final = 4  # In groups of games.
# In games. A GPU's threads are slow, so it takes as long over a few as over thousands.
_LEAST_ON_A_GPU: Final = 1024

# Begins to play each part's games with a job of `Actor`'s, and returns a function that waits for them.
Actors = Callable[[Behaviour, Sequence[Ints]], Callable[[], list[Trajectories]]]


@dataclass(frozen=True)
class Task:
    """All that runs share when their hyperparameters are compared."""

    simulator: CompiledSimulator
    # For each seat of the learner's, the states that its games start from, in training and in evaluations.
    blanks: Sequence[Records]
    eval_blanks: Sequence[Records]
    start: Net
    opponents: tuple[CompiledSimulator | None, ...]  # They take turns. None is self-play.
    eval_opponents: tuple[CompiledSimulator, ...]  # They share each evaluation's games.
    rounds: int
    round_games: int
    test_games: int
    seconds: float | None = None  # If it is set, the rounds divide this time, whatever their games.

    def at_equal_cost(self, config: PPOConfig) -> "Task":
        return replace(self, round_games=round(self.round_games / config.cost))


@dataclass
class History:
    """How far a run has come. `looked_at` is the games or seconds at its last evaluation."""

    champion: Net
    best_round: int = 0
    looks: list[Look] = field(default_factory=list)
    looked_at: float = 0.0
    games: int = 0
    capped: int = 0
    seconds: float = 0.0  # Of training alone.


class PpoLoop:
    def __init__(
        self, task: Task, config: PPOConfig, key: int, test_key: int, device: str, threads: Threads
    ) -> None:
        self.task, self._test_key, self._threads, self._key = task, test_key, threads, key
        engine, group = task.simulator.engine, config.games_per_deal
        self.ppo = PPO(config, *first_networks(engine, task.blanks[0], task.start, config, key), device)
        self._round_games = max(1, round(task.round_games / group)) * group
        limits = declared_range(engine.game)
        worst = limits.low if limits else -2 * abs(pilot_games(engine, task.blanks[0]).returns()).max() - 1
        self.actor = Actor(
            task.simulator, task.blanks, task.opponents, group, float(worst), key_at(key, Stream.ROLLOUTS)
        )
        self.actors: Actors = lambda behaviour, parts: threads.start(partial(self.actor, behaviour), parts)
        self.workers, self.learner_threads = threads.count, 1
        self._shares_a_gpu = task.simulator.env.is_on_gpu and task.simulator.env.device.torch_device == device
        self.history = History(self.net())
        # The weights from before the last update. They play the games that the next one learns from.
        self._previous = self.ppo.weights()

    def scale_up(self, local_cores: int) -> None:
        """Beyond two cores, use larger batches, which several threads or a GPU can learn from at once."""
        self.ppo.scale, self.learner_threads = max(1, self.workers // 2), max(1, local_cores // 2)
        if self._shares_a_gpu:
            self.ppo.scale = MOST_GROWTH

    def _games_after(self, first: int, ahead: int) -> int:
        """Return the games of the update that begins with that game. It does not run past its round's end."""
        group = self.actor.group_size
        games = max(1, round(self.ppo.config.rollout_games * self.ppo.growth(ahead) / group)) * group
        return games if self.task.seconds else min(games, self._round_games - first % self._round_games)

    @property
    def total(self) -> float:
        """The run's length, in seconds or in games."""
        return self.task.seconds or self.task.rounds * self._round_games

    @property
    def done(self) -> float:
        return self.history.seconds if self.task.seconds else self.history.games

    def net(self) -> Net:
        """Return the present weights, as they would be stored."""
        policy = self.ppo.policy.model.network()
        own = self.ppo.critic.model.network() if self.ppo.critic else policy
        critic = self.task.start.critic if self.ppo.config.critic_mode == CRITIC_FREE else own
        game = self.task.simulator.engine.game
        return deserialize(game, "of this run", *Net(game.name, policy, critic).serialize())

    def start_playing(self, behaviour: Behaviour, first: int, games: int) -> Callable[[], list[Trajectories]]:
        # A standalone critic reads the states again, and only the CPU records those.
        if self._shares_a_gpu and games >= _LEAST_ON_A_GPU and not behaviour.critic:
            play = partial(self.actor, behaviour, on_gpu=True)
            return self._threads.start(play, [np.arange(first, first + games)])
        groups = np.arange(first, first + games).reshape(-1, self.actor.group_size)
        # More parts than workers would cost more in Python, which holds up the learner, than they balance.
        parts = np.array_split(groups, max(1, min(len(groups) // _LEAST_PART, self.workers)))
        return self.actors(behaviour, [part.ravel() for part in parts])

    def _learn(self, parts: list[Trajectories]) -> tuple[dict[str, float], Behaviour]:
        torch.set_num_threads(self.learner_threads)
        played, self._previous = joined(parts), self.ppo.weights()
        figures = self.ppo.update(
            played, self.done / self.total, key_at(self._key, Stream.FITTING, self.ppo.updates)
        )
        self.history.games += len(played.returns)
        self.history.capped += int(played.capped.sum())
        return figures, self.ppo.behaviour()

    def _evaluate(self) -> Look:
        task, history, net = self.task, self.history, self.net()
        rivals = [each.policy for each in task.eval_opponents]
        evaluation = Evaluation(task.simulator, task.eval_blanks, self._threads)
        strength = evaluation.play(net, rivals, task.test_games, self._test_key).judged
        assert strength
        history.looks.append(Look(len(history.looks), history.games, strength))
        history.looked_at = self.done
        # Later is likelier to be better, so only a clear fall keeps an earlier round.
        if strength.high >= history.looks[history.best_round].strength.value:
            history.champion, history.best_round = net, len(history.looks) - 1
        return history.looks[-1]

    def _round_at(self, done: float) -> int:
        return min(self.task.rounds, int(done * self.task.rounds / self.total))

    def run(self) -> Iterator[dict[str, float] | Look]:
        """Yield after each update and each evaluation. At any of them, `state` is all that it needs."""
        history, pending, behaviour = self.history, None, self.ppo.behaviour()
        while True:
            if not history.looks or self._round_at(self.done) > self._round_at(history.looked_at):
                yield self._evaluate()
            if self.done >= self.total:
                return
            began, first, games = time.monotonic(), history.games, self._games_after(history.games, 0)
            following = first + games, self._games_after(first + games, 1)
            pending = pending or self.start_playing(self.ppo.behaviour(self._previous), first, games)()
            learning = self._threads.start(self._learn, [pending])
            pending = self.start_playing(behaviour, *following)()
            ((figures, behaviour),) = learning()
            history.seconds += time.monotonic() - began
            yield figures

    def state(self) -> tuple[dict[str, Any], Arrays]:
        description, champion = self.history.champion.serialize()
        notes = vars(self.history) | {"champion": description, "looks": [*map(asdict, self.history.looks)]}
        parts = {"now/": self.ppo.state(), "previous/": self._previous, "champion/": champion}
        arrays = {prefix + name: each for prefix, part in parts.items() for name, each in part.items()}
        return {"history": notes, "updates": self.ppo.updates}, arrays

    def restore(self, notes: dict[str, Any], arrays: Arrays) -> None:
        self.ppo.restore(under("now/", arrays), notes["updates"])
        stored, game, self._previous = (
            notes["history"],
            self.task.simulator.engine.game,
            under("previous/", arrays),
        )
        champion = deserialize(game, "of this run", stored["champion"], under("champion/", arrays))
        self.history = History(**stored | {"champion": champion, "looks": looks_from(stored["looks"])})


def looks_from(stored: list[dict[str, Any]]) -> list[Look]:
    return [Look(each["round"], each["games"], Estimate(**each["strength"])) for each in stored]
