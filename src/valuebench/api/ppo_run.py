"""The setup that the commands which run PPO share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Final

from valuebench.api.config.ppo import PpoOptions
from valuebench.api.names import load_simulator
from valuebench.api.training_run import TrainingRun
from valuebench.api.weights import load_weights, weights_name
from valuebench.envs.simulator import CompiledSimulator
from valuebench.errors import WeightsError
from valuebench.learn.findings import Setting
from valuebench.learn.lessons import Teaching
from valuebench.learn.presets import TRAINING
from valuebench.measure.check import fingerprint_of
from valuebench.nets.net import Net
from valuebench.search.config import Agent
from valuebench.search.policy import Search

if TYPE_CHECKING:
    from valuebench.learn.ppo.trial import Task
    from valuebench.learn.school import School

SELF: Final = "self"


def _listed(agents: Any) -> list[Any]:
    return [agents] if isinstance(agents, str | Agent) or callable(agents) else list(agents)


def _fingerprint(agent: CompiledSimulator | None) -> str | None:
    if agent is None:
        return None
    return agent.policy.fingerprint() if isinstance(agent.policy, Search) else fingerprint_of(agent)


class PpoRun(TrainingRun):
    """A training run with the weights to start from, and the opponents to train and be evaluated against."""

    def __init__(self, config: PpoOptions) -> None:
        super().__init__(config)

        def load(agent: Any) -> CompiledSimulator:
            simulator = load_simulator(config.game, agent, progress=self.shown)
            assert isinstance(simulator, CompiledSimulator)
            self.sources.append(simulator.source)
            return simulator

        start, size = config.start, config.size
        self._cloning = TRAINING[config.preset]._replace(games=size.clone_games)
        self._opponents = tuple(
            None if str(each).lower() == SELF else load(each) for each in _listed(config.opponents) or [SELF]
        )
        self._eval_opponents = tuple(map(load, _listed(config.eval_opponents) or [None]))
        self._start = None if start is None else load_weights(self.game, start)
        if self._start and not self._start.policy:
            raise WeightsError(f"To start from, {start} needs a policy.")
        self._clones = start is None and size.clone_games > 0 and self.game.defines("expert")
        self.setting = Setting(
            self.game.name,
            self.decks,
            weights_name(start) if start else "a clone of rules" if self._clones else "random weights",
            tuple(each.policy_name if each else SELF for each in self._opponents),
            tuple(each.policy_name for each in self._eval_opponents),
            "score" if self.game.only_wins_count else "mean_return",
        )

    @contextmanager
    def open_task(self, settings: dict[str, Any]) -> Iterator[tuple["School", "Task", dict[str, Any]]]:
        """Open the run, clone `rules` if need be, and yield PPO's task with the recipe for its weights."""
        from valuebench.learn.ppo.trial import Task
        from valuebench.learn.training import clone, watch_teacher

        size, cloning, setting = self.config.size, self._cloning, self.setting
        settings = settings | {
            "start": self._start.digest
            if self._start
            else cloning._asdict() | {"hints": size.hints}
            if self._clones
            else cloning.policy,
            "opponents": setting.opponents,
            "yardsticks": setting.yardsticks,
            "their_fingerprints": [*map(_fingerprint, (*self._opponents, *self._eval_opponents))],
            "round_games": size.round_games,
            "test_games": size.test_games,
        }
        with self.open(settings) as school:
            net = self._start or Net(self.game.name)
            if self._clones:
                net = clone(
                    school,
                    lambda: watch_teacher(school, cloning.games, Teaching(), size.hints),
                    cloning,
                    Teaching(),
                    size.hints,
                    {},
                )
            sides = self._opponents, self._eval_opponents
            sizes = size.rounds, size.round_games, size.test_games
            recipe = self.settings | settings | {"decks": self.decks, "start": net.recipe}
            yield school, Task(self.simulator, self.blanks, net, cloning.policy, *sides, *sizes), recipe
