"""Spells the commands that act on a report's advice, for the game and the agents that were measured."""

import shlex
from dataclasses import dataclass
from typing import Any, Final, final

from valuebench.measure.measurement import Measurement
from valuebench.report.page import Command
from valuebench.search.config import names_a_search

_SIMS: Final = 32
_SECONDS: Final = (
    60  # A search's games are sized to take about this long, by the speed that the game declares.
)
_FEWEST_GAMES, _MOST_GAMES = 10, 1000
_MORE: Final = 4  # Four times the sample halves an interval.
_SNAPSHOTS_OF_EPISODES: Final = 100  # Recorded games are all used already, so each must give more.
_FLAGS: Final = {"decks": "--deck", "future_chance": "--no-future-chance"}
_OF_THE_GAME: Final = ("decks", "perfect_information", "future_chance")


@final
@dataclass(frozen=True)
class Invocation:
    """How `ceiling` was called, and what its game allows.

    An object that has no name on the command line is held as `{"variable": its name in Python}`.
    """

    game: Any
    policy: Any
    options: dict[str, Any]  # Those that say what was measured, where they are not the defaults.
    seats: int
    is_default_policy: bool
    can_train: bool  # Whether `valuebench train` takes the game.
    can_search: bool
    needs_resampler: bool  # Whether that alone keeps a search from playing.
    decisions_per_game: int
    decisions_per_second: int

    @classmethod
    def of(cls, result: Measurement) -> "Invocation | None":
        """Return what the table records, or None for another simulator's table or an older one."""
        try:
            return cls(**result.origin.invocation) if result.origin and result.origin.invocation else None
        except TypeError:
            return None

    def measure_more(self, games: int) -> Command:
        return self._ceiling("Measure more games", **self._more(games))

    def measure_more_to_audit(self, games: int) -> Command:
        purpose = "Measure more games, and then audit the critic on that run's folder"
        return self._ceiling(purpose, **self._more(games), save_snapshots=True)

    def tighten_gain(self, games: int) -> Command:
        more = self._more(games) | {"player_replays": 128, "metropolis_steps": 2048}
        return self._ceiling("Tighten the bounds on the oracle gain", **more)

    def save_positions(self) -> Command:
        purpose = "Save both views of each position, to fit and audit a critic"
        return self._ceiling(purpose, save_snapshots=True)

    def train_critic(self) -> Command:
        """Return our own trainer where it fits the return that was measured, and else data for the user's."""
        harmless = {"decks", "seat", "positions", "turns", "gain", "blind_critic"}
        if not self.can_train or self.options.keys() - harmless:
            return self.save_positions()
        options = self._only("decks") | {"teacher": self.policy, "rounds": 0}
        return Command("Train a critic for this policy", _spell("train", [self.game], options))

    def search(self) -> Command:
        if self.seats > 1:
            return self._match("Play a search against this policy", self._search(), self.policy)
        sizes = {
            "positions": "all:1",
            "games": max(_FEWEST_GAMES, self._games // 5),
            "snapshots": 1,
            "replays": 2,
        }
        options = self._only(*_OF_THE_GAME, "discount", "truncation") | sizes
        options |= {"policy": self._search(), "player_replays": 0, "json": True}
        return Command("Play a search, and read its mean_return", _spell("ceiling", [self.game], options))

    def check_game(self) -> Command:
        line = _spell("check", [self.game], self._only(*_OF_THE_GAME))
        return Command("Check the game, once it has `resample`", line)

    def value_hidden_cards(self) -> Command:
        if self.seats == 1 or not self.can_search:
            return self.save_positions()
        purpose = "See what the hidden cards are worth in play"
        return self._match(purpose, self._search(sees="all"), self._search())

    @property
    def _games(self) -> int:
        # At each of a seat's decisions, each simulation plays about half a game.
        decisions = _SIMS * self.decisions_per_game**2 / (2 * self.seats)
        affordable = int(round(_SECONDS * self.decisions_per_second / decisions, -1))
        return min(max(affordable, _FEWEST_GAMES), _MOST_GAMES)

    def _more(self, games: int) -> dict[str, int]:
        return (
            {"snapshots": _SNAPSHOTS_OF_EPISODES} if "episodes" in self.options else {"games": _MORE * games}
        )

    def _search(self, **options: str) -> Any:
        """Return a search that improves on the policy, by taking it as the rollout."""
        policy = self.policy
        name = ",".join([f"gumbel:sims={_SIMS}", *(f"{key}={value}" for key, value in options.items())])
        if isinstance(policy, dict):
            return {"variable": f"valuebench.agent({name!r}, rollout={policy['variable']})"}
        if self.is_default_policy or names_a_search(policy) or "," in policy:
            return name
        return f"{name},rollout={policy}"

    def _only(self, *names: str) -> dict[str, Any]:
        return {name: value for name, value in self.options.items() if name in names}

    def _match(self, purpose: str, agent: Any, rival: Any) -> Command:
        options = self._only(*_OF_THE_GAME) | {"games": self._games}
        return Command(purpose, _spell("match", [self.game, agent, rival], options))

    def _ceiling(self, purpose: str, **changes: Any) -> Command:
        policy = {} if self.is_default_policy else {"policy": self.policy}
        return Command(purpose, _spell("ceiling", [self.game], policy | self.options | changes))


def after_audit(measured: Measurement, training_can_pay: bool | None) -> list[Command]:
    """Return the command that follows from an audit's verdict, if there is one."""
    if (called := Invocation.of(measured)) is None or training_can_pay is False:
        return []
    return [called.train_critic() if training_can_pay else called.measure_more_to_audit(measured.games)]


def _spell(command: str, arguments: list[Any], options: dict[str, Any]) -> str:
    """Return a line for the shell, or a call in Python if some value is an object."""
    if any(isinstance(each, dict) for each in (*arguments, *options.values())):
        keywords = [f"{name}={_in_python(value)}" for name, value in options.items() if name != "json"]
        return f"valuebench.{command}({', '.join([*map(_in_python, arguments), *keywords])})"
    words = ["valuebench", command, *arguments]
    for name, value in options.items():
        flag = _FLAGS.get(name, f"--{name.replace('_', '-')}")
        for each in value if isinstance(value, list) else [value]:
            words += [flag] if isinstance(each, bool) else [flag, each]
    return shlex.join(map(str, words))


def _in_python(value: Any) -> str:
    return str(value["variable"]) if isinstance(value, dict) else repr(value)
