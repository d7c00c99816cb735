"""One run of PPO: rounds of updates, each followed by an evaluation."""

import json
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Final

import numpy as np

from valuebench.arena.summary import MatchAccumulator
from valuebench.engine.layout import Records
from valuebench.engine.random import derive_keys
from valuebench.envs.simulator import CompiledSimulator
from valuebench.learn.duels import duel
from valuebench.learn.findings import Look
from valuebench.learn.greedy import Greedy
from valuebench.learn.ppo.genes import Genes
from valuebench.learn.ppo.learner import Figures, Learner, under
from valuebench.learn.ppo.rollouts import Experience, Rollout, joined
from valuebench.learn.ppo.towers import as_net, first_towers
from valuebench.learn.threads import Crew
from valuebench.learn.watching import Stream
from valuebench.nets.net import Arrays, Net, deserialize
from valuebench.nets.shape import Shape
from valuebench.search.evaluators import NetworkEvaluator
from valuebench.stats.estimate import Estimate

_LANES: Final = 256  # Of one environment.


@dataclass(frozen=True)
class Task:
    """All that runs share when their genes are compared."""

    simulator: CompiledSimulator
    blanks: Records
    start: Net
    shape: Shape  # Of a policy, if `start` has none.
    opponents: tuple[CompiledSimulator | None, ...]  # They take turns. None is self-play.
    yardsticks: tuple[CompiledSimulator, ...]  # They share each evaluation's games.
    rounds: int
    round_games: int
    test_games: int

    def at_equal_cost(self, genes: Genes) -> "Task":
        return replace(self, round_games=round(self.round_games / genes.cost))


class Trial:
    def __init__(self, task: Task, genes: Genes, key: int, test_key: int, device: str, crew: Crew) -> None:
        self.task, self._key, self._test_key, self._crew = task, key, test_key, crew
        self._game, first = task.simulator.engine.game, self._key_of(Stream.FITTING)
        self.learner = Learner(
            genes, *first_towers(task.simulator, task.blanks, task.start, task.shape, genes, first), device
        )
        self.round_updates = max(1, round(task.round_games / genes.update_games))
        self.update_games = max(1, round(task.round_games / self.round_updates / genes.copies)) * genes.copies
        self.looks: list[Look] = []
        self.champion, self.best_round, self.capped = self.net(), 0, 0
        self.seconds = 0.0  # Of training alone.

    def _key_of(self, *path: int) -> int:
        return int(derive_keys(self._key, *path)[0])

    def net(self) -> Net:
        """As it would be stored."""
        critic = self.learner.critic.tower() if self.learner.critic else self.task.start.critic
        return deserialize(
            self._game, "of this run", *as_net(self._game, self.learner.average, critic).serialize()
        )

    def play(self, games: int, number: int) -> Experience:
        task, copies, policy = self.task, self.learner.genes.copies, self.learner.policy.tower()
        parts = np.array_split(np.arange(games // copies), -(-games // max(_LANES, copies)))
        rollouts = []
        for index, starts in enumerate(parts):
            opponent = task.opponents[(number * len(parts) + index) % len(task.opponents)]
            sizes = (
                len(starts) * copies,
                copies,
                self._key_of(Stream.ROLLOUTS, number, index),
                self.learner.sight,
            )
            rollouts.append(
                Rollout(
                    task.simulator.engine, task.blanks, policy, opponent.policy if opponent else None, *sizes
                )
            )
        return joined(self._crew.map(Rollout.play, rollouts))

    def _evaluate(self) -> None:
        task, net = self.task, self.net()
        agent, games = Greedy(NetworkEvaluator(net)), -(-task.test_games // len(task.yardsticks))
        duels = [
            duel(
                task.simulator,
                task.blanks,
                agent,
                rival.policy,
                games,
                int(derive_keys(self._test_key, index)[0]),
            )
            for index, rival in enumerate(task.yardsticks)
        ]
        accumulator = MatchAccumulator(by_score=self._game.only_wins_count)
        shards = [(each, index) for each in duels for index in range(each.shards)]
        for shard in self._crew.map(lambda pair: pair[0].play_shard(pair[1]), shards):
            accumulator.add(shard)
        strength = accumulator.summary().judged
        assert strength
        self.looks.append(Look(len(self.looks), self.learner.updates * self.update_games, strength))
        # Later is likelier to be better, so only a clear fall keeps an earlier round.
        if strength.high >= self.looks[self.best_round].strength.value:
            self.champion, self.best_round = net, len(self.looks) - 1

    def run(self) -> Iterator[Figures | Look]:
        """Yields after each update and each evaluation. At any of them, `state` is all that it needs."""
        learner = self.learner
        while len(self.looks) <= self.task.rounds:
            if learner.updates == len(self.looks) * self.round_updates:
                self._evaluate()
                yield self.looks[-1]
            else:
                began, played = time.monotonic(), self.play(self.update_games, learner.updates)
                self.capped += int(played.capped.sum())
                figures = learner.update(played, self._key_of(Stream.FITTING, learner.updates), self._crew)
                self.seconds += time.monotonic() - began
                yield figures

    def state(self) -> Arrays:
        description, arrays = self.champion.serialize()
        notes = json.dumps(
            [description, self.best_round, self.capped, self.seconds, [*map(asdict, self.looks)]]
        )
        return {**self.learner.state(), "notes": np.array(notes)} | {
            f"champion/{name}": each for name, each in arrays.items()
        }

    def restore(self, state: Arrays) -> None:
        self.learner.restore(state)
        description, self.best_round, self.capped, self.seconds, looks = json.loads(str(state["notes"]))
        self.champion = deserialize(self._game, "of this run", description, under("champion", state))
        self.looks = [Look(**each | {"strength": Estimate(**each["strength"])}) for each in looks]
