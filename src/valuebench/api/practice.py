"""What the commands that run PPO share: the weights to start from, the opponents and the yardsticks."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from valuebench.agents.search import Search
from valuebench.agents.settings import Agent
from valuebench.api.names import load_simulator
from valuebench.api.schooling import MAX_GAMES, MAX_ROUNDS, Campus
from valuebench.api.weights import load_weights, weights_name
from valuebench.engine.compiled import CompiledSimulator
from valuebench.errors import ValuebenchError, WeightsError
from valuebench.learn.findings import Setting
from valuebench.learn.lessons import Teaching
from valuebench.learn.presets import TRAINING, Evolving, Reinforcing
from valuebench.measure.check import fingerprint_of
from valuebench.nets.net import Net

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


def sizes_of(
    start: Any, clone_games: int | None, rounds: int | None, round_games: int | None, test_games: int | None
) -> dict[str, tuple[int | None, int, int]]:
    """For `sized`."""
    if start is not None and clone_games is not None:
        raise ValuebenchError("Give --start or --clone-games, not both.")
    return {
        "clone_games": (clone_games, 0, MAX_GAMES),
        "rounds": (rounds, 1, MAX_ROUNDS),
        "round_games": (round_games, 16, MAX_GAMES),
        "test_games": (test_games, 32, MAX_GAMES),
    }


class Practice:
    def __init__(
        self,
        campus: Campus,
        game: Any,
        preset: str,
        size: Reinforcing | Evolving,
        start: str | Path | None,
        opponents: Any,
        yardsticks: Any,
    ) -> None:
        def load(agent: Any) -> CompiledSimulator:
            simulator = load_simulator(game, agent, progress=campus.shown)
            assert isinstance(simulator, CompiledSimulator)
            campus.sources.append(simulator.source)
            return simulator

        self._campus, self._size, self._cloning = (
            campus,
            size,
            TRAINING[preset]._replace(games=size.clone_games),
        )
        self._opponents = tuple(
            None if str(each).lower() == SELF else load(each) for each in _listed(opponents) or [SELF]
        )
        self._yardsticks = tuple(map(load, _listed(yardsticks) or [None]))
        self._start = None if start is None else load_weights(campus.game, start)
        if self._start and not self._start.policy:
            raise WeightsError(f"To start from, {start} needs a policy.")
        self._clones = start is None and size.clone_games > 0 and campus.game.defines("expert")
        self.setting = Setting(
            campus.game.name,
            campus.decks,
            weights_name(start) if start else "a clone of rules" if self._clones else "random weights",
            tuple(each.policy_name if each else SELF for each in self._opponents),
            tuple(each.policy_name for each in self._yardsticks),
            "score" if campus.game.only_wins_count else "mean_return",
        )

    @contextmanager
    def open(
        self, command: str, settings: dict[str, Any], out: str | Path | None
    ) -> Iterator[tuple["School", "Task", dict[str, Any]]]:
        """With the recipe, for the weights that it makes."""
        from valuebench.learn.ppo.trial import Task
        from valuebench.learn.training import clone, watch_teacher

        campus, size, cloning, setting = self._campus, self._size, self._cloning, self.setting
        settings = settings | {
            "start": self._start.digest
            if self._start
            else cloning._asdict() | {"hints": size.hints}
            if self._clones
            else cloning.policy,
            "opponents": setting.opponents,
            "yardsticks": setting.yardsticks,
            "their_fingerprints": [*map(_fingerprint, (*self._opponents, *self._yardsticks))],
            "round_games": size.round_games,
            "test_games": size.test_games,
        }
        with campus.open(command, settings, out) as school:
            net, recipe = (
                self._start or Net(campus.game.name),
                campus.settings | settings | {"decks": campus.decks},
            )
            if self._clones:
                net = clone(
                    school,
                    lambda: watch_teacher(school, cloning.games, Teaching(), size.hints),
                    cloning,
                    Teaching(),
                    size.hints,
                    {},
                )
            sides, sizes = (
                (self._opponents, self._yardsticks),
                (size.rounds, size.round_games, size.test_games),
            )
            yield (
                school,
                Task(campus.simulator, campus.blanks, net, cloning.policy, *sides, *sizes),
                recipe | {"start": net.recipe},
            )
