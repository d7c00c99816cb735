"""The setup that the commands which run PPO share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Final

from valuebench.api.config.ppo import PpoOptions
from valuebench.api.config.training import VarietyOptions
from valuebench.api.decks import as_sources, blanks_against, seat_decks
from valuebench.api.names import load_simulator
from valuebench.api.training_run import TrainingRun
from valuebench.api.weights import load_weights, weights_name
from valuebench.envs.simulator import CompiledSimulator
from valuebench.errors import ValuebenchError, WeightsError
from valuebench.measure.check import fingerprint_of
from valuebench.nets.net import Net
from valuebench.nets.sparse import SparseNetwork
from valuebench.search.config import SHIPPED, Agent
from valuebench.search.policy import Search
from valuebench.training.hyperparameters import TUNING, PPOConfig, as_genes, from_genes
from valuebench.training.keys import Stream
from valuebench.training.presets import TRAINING
from valuebench.training.results import Setting

if TYPE_CHECKING:
    from valuebench.training.context import Context
    from valuebench.training.ppo_loop import Task

SELF: Final = "self"


def _listed(agents: Any) -> list[Any]:
    return [agents] if isinstance(agents, str | Agent) or callable(agents) else list(agents)


def _fingerprint(agent: CompiledSimulator | None) -> str | None:
    if agent is None:
        return None
    return agent.policy.fingerprint() if isinstance(agent.policy, Search) else fingerprint_of(agent)


class PpoRun(TrainingRun):
    """A training run with the weights to start from, and the opponents to train and be evaluated against."""

    config: PpoOptions

    def __init__(self, config: PpoOptions, *, against: Any = (), prefers_shipped: bool = False) -> None:
        if as_sources(against) and not as_sources(config.decks):
            raise ValuebenchError("--against needs a --deck to train against those decks.")
        field = seat_decks(config.game, against) if as_sources(against) else None
        super().__init__(config)

        def load(agent: Any) -> CompiledSimulator:
            simulator = load_simulator(config.game, agent, progress=self.shown)
            assert isinstance(simulator, CompiledSimulator)
            self.sources.append(simulator.source)
            return simulator

        self._opponents = tuple(
            None if str(each).lower() == SELF else load(each) for each in _listed(config.opponents) or [SELF]
        )
        self._eval_opponents = tuple(map(load, _listed(config.eval_opponents) or [None]))
        self._eval_blanks, decks = [self.blanks] * self.game.seats, self.decks
        self._variety = self.vary_decks(config.variety, field) if isinstance(config, VarietyOptions) else None
        self._blanks, self._field = [self.blanks] * self.game.seats, field
        lists = (deck for each in (self.seating, field) if each for deck in each.decks)
        self._cards = {id for deck in lists for id in deck.cards}
        if field and self.seating:
            self._blanks, self._eval_blanks = (
                blanks_against(self.seating, each) for each in (self.blanks, field.mirrors())
            )
            self.blanks, decks = self._blanks[0], f"{self.seating.names} against {field.names}"

        start, size = config.start, config.size
        is_shipped = start is None and prefers_shipped and config.clone_games is None and not self.released
        is_shipped = is_shipped and self.game.weights is not None
        self._start = load_weights(self.game, start) if start or is_shipped else None
        if self._start and not self._start.policy:
            raise WeightsError(f"To start from, {start} needs a policy.")
        self._cloning = TRAINING[config.preset]._replace(games=size.clone_games)
        self._clones = not self._start and size.clone_games > 0 and self.game.defines("expert")
        self.setting = Setting(
            self.game.name,
            decks,
            weights_name(start or SHIPPED)
            if self._start
            else "a clone of rules"
            if self._clones
            else "random weights",
            tuple(each.policy_name if each else SELF for each in self._opponents),
            tuple(each.policy_name for each in self._eval_opponents),
            "score" if self.game.only_wins_count else "mean_return",
        )

    @property
    def defaults(self) -> PPOConfig:
        """The hyperparameters that hold where none is given."""
        if self.released:
            return PPOConfig(**from_genes(self.released["genes"]))
        return TUNING if self._start and "ppo" in self._start.recipe else PPOConfig()

    @property
    def task_settings(self) -> dict[str, Any]:
        size, cloning = self.config.size, self._cloning
        return {
            "start": self._start.digest
            if self._start
            else cloning._asdict()
            if self._clones
            else cloning.shape,
            "variety": self._variety,
            "against": self._field and self._field.digest,
            "opponents": self.setting.opponents,
            "yardsticks": self.setting.yardsticks,
            "their_fingerprints": [*map(_fingerprint, (*self._opponents, *self._eval_opponents))],
            "round_games": size.round_games,
            "test_games": size.test_games,
            "given": as_genes(self.config.hyperparameters(getattr(self.config, "critic_mode", None)))
            if self.released
            else None,
        }

    def _first_weights(self, context: "Context") -> Net:
        from valuebench.training.cloning import clone, demonstrate
        from valuebench.training.dataset import value_unit
        from valuebench.training.models import new_network

        if self._start:
            return self._start
        if self._clones:
            datasets = partial(demonstrate, context, self.simulator, self._cloning.games)
            return clone(context, datasets, self._cloning, {}, with_oracle=False)
        unit = value_unit(self.simulator.engine, self.blanks)
        return Net(
            self.game.name,
            new_network(context.features, self._cloning.shape, context.key(Stream.FITTING), unit),
        )

    def task(
        self, context: "Context", start: Net | None = None, widths: dict[str, int] | None = None
    ) -> "Task":
        """Return PPO's task. Its weights are first cloned and widened, if need be."""
        from valuebench.training.cloning import made_sparse
        from valuebench.training.growth import widened
        from valuebench.training.ppo_loop import Task

        size, net = (
            self.config.size,
            made_sparse(context, start or self._first_weights(context), self._cloning),
        )
        if widths:
            assert isinstance(net.policy, SparseNetwork)
            policy = widened(net.policy, net.policy.shape._replace(**widths), context.key(Stream.FITTING))
            net = replace(net, policy=policy, critic=policy if net.critic is net.policy else net.critic)
        sides = self._blanks, self._eval_blanks, net, self._opponents, self._eval_opponents
        return Task(self.simulator, *sides, size.rounds, size.round_games, size.test_games)

    def recipe(self, settings: dict[str, Any], start: Net) -> dict[str, Any]:
        """Return how the run's weights are made, for their file."""
        return (
            self.settings
            | self.task_settings
            | settings
            | {"decks": self.setting.decks, "start": start.recipe}
            | ({"cards": sorted({*start.recipe.get("cards", ()), *self._cards})} if self._cards else {})
        )

    @contextmanager
    def open_task(self, settings: dict[str, Any]) -> Iterator[tuple["Context", "Task", dict[str, Any]]]:
        """Open the run, and yield its task with the recipe for its weights."""
        with self.open(self.task_settings | settings) as context:
            task = self.task(context)
            yield context, task, self.recipe(settings, task.start)
