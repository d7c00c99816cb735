"""Many games in step, for self-play. docs/guides/vector-env.md has the manual."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from valuebench.engine import lane
from valuebench.engine.contract import Game
from valuebench.engine.features import Allocator, Features, featurize
from valuebench.engine.layout import Record, Records, dtype_of, zeros
from valuebench.engine.random import checked_seed, derive_keys
from valuebench.engine.runner import Runner
from valuebench.envs.compiled.games import CompiledGames, step_params
from valuebench.envs.policies import PLAIN, RANDOM, RULES
from valuebench.errors import GameError, ValuebenchError, naming_games

# The words of an episode that stay with a lane, so that the games after a restored one are its own again.
_OWN = [list(lane.Episode.__annotations__).index(name) for name in ("key", "blank")]
_AGENTS = {"rules": (RULES, "expert"), "plain": (PLAIN, "plain"), "random": (RANDOM, "legal")}
_MOST_DEALS = 1000
_NO_FEATURES = Features(None, None, None, None, None)


class Step(NamedTuple):
    """A row a lane. Where a game has just ended, all but the last three are already of the next game."""

    seat: Any  # That is to act.
    mid_prompt: Any  # It goes on with a prompt that takes several picks.
    view: Any
    oracle: Any
    mask: Any
    options: Any
    counts: Any
    rewards: Any  # float32 [lanes, seats], from the last action.
    terminated: Any
    truncated: Any  # Stopped at the length cap.


@dataclass(frozen=True)
class Snapshot:
    """Some lanes as they stood, with the luck that was to come. It lives in memory only."""

    game: Game
    parts: tuple[Any, ...]


class VectorEnv:
    """Each step takes one action in every lane, for whichever seat is to act there."""

    def __init__(
        self,
        memory: Allocator,
        lanes: int,
        blanks: Records,
        *,
        seed: int,
        is_one_each: bool = False,
        oracle: bool = False,
        features: bool = True,
        copies: int = 1,
    ) -> None:
        """Games start from one of `blanks`: the lane's own if there `is_one_each`, and else any."""
        self.game, self.lanes = memory.engine.game, lanes
        self._memory, self._engine, self._oracle = memory, memory.engine, oracle
        self._has_features, self._copies = features, copies
        self._blanks, self._is_one_each = self._engine.hold(blanks), is_one_each
        self._rows, self._params = memory.array(np.arange(lanes)), step_params(self.game, lane.GIVEN)
        self._seed, self._resets = checked_seed(seed), 0
        self._parts: list[Any] = []  # States, lanes and episodes, each as [lanes, words].

    def reset(self, seed: int | None = None) -> Step:
        """Starts a game in every lane. A seed fixes each lane's luck from here on, on any device."""
        if seed is not None:
            self._seed, self._resets = checked_seed(seed), 0
        rows, records = np.arange(self.lanes), [zeros(layout, self.lanes) for layout in self._layouts]
        records[-1]["key"] = derive_keys(self._seed, self._resets, rows // self._copies)
        records[1]["policy_key"] = derive_keys(records[-1]["key"], -1)
        records[-1]["blank"] = rows if self._is_one_each else -1
        self._parts = [self._memory.array(each.view(np.int64).reshape(self.lanes, -1)) for each in records]
        self._resets += 1
        return self._settle(is_first=True)

    def step(self, actions: Any, lanes: Any = None) -> Step:
        """In those lanes, or in all. If any action is illegal, it raises, and no lane has moved."""
        memory, engine, (states, held, _) = self._memory, self._engine, self._lent()
        rows, refused = self._distinct(lanes), memory.zeros((self.lanes,), "bool")
        given = memory.zeros((self.lanes,), "int64")
        given[rows] = self._one_each("actions", actions, rows)
        engine.launch(
            "give_rows",
            states,
            held,
            engine.tables,
            *map(memory.for_kernel, (given, refused)),
            engine.scratch(),
        )
        if refused[rows].any():
            row = int(rows[refused[rows]][0])
            raise ValuebenchError(f"Action {int(given[row])} is illegal in lane {row}. No lane has moved.")
        engine.advance(states, held, memory.for_kernel(rows), self._params)
        return self._settle()

    def autoplay(self, agent: str, until: Any, lanes: Any = None) -> Step:
        """A compiled agent plays on in each lane, until its seat in `until` is to act or the game ends."""
        known = {name: policy for name, (policy, rule) in _AGENTS.items() if self.game.defines(rule)}
        if agent not in known:
            raise ValuebenchError(
                f"{self.game.name} has no compiled agent {agent!r}. Choose {', '.join(known)}."
            )
        (states, held, _), rows = self._lent(), self._distinct(lanes)
        seats = self._one_each("seats", until, rows)
        if ((seats < 0) | (seats >= self.game.seats)).any():
            raise ValuebenchError(f"The seats are numbered from 0 to {self.game.seats - 1}.")
        for seat in range(self.game.seats):
            choosers = [
                lane.WAIT if each == seat else known[agent].chooser for each in range(self.game.seats)
            ]
            if len(own := rows[seats == seat]):
                self._engine.advance(
                    states, held, self._memory.for_kernel(own), step_params(self.game, choosers)
                )
        return self._settle()

    def snapshot(self, lanes: Any = None) -> Snapshot:
        """Of those lanes, or of all."""
        rows = self._chosen(lanes)
        return Snapshot(self.game, tuple(part[rows] for part in self._started()))

    def restore(self, snapshot: Snapshot, lanes: Any = None) -> Step:
        """Into those lanes, or all. A snapshot of one lane fills any number."""
        rows, size = self._distinct(lanes), len(snapshot.parts[0])
        if snapshot.game is not self.game:
            raise ValuebenchError(f"The snapshot is of {snapshot.game.name}, not of {self.game.name}.")
        if size not in (1, len(rows)):
            raise ValuebenchError(f"A snapshot of {size:,} lanes does not fit {len(rows):,}.")
        parts = self._started()
        own = parts[-1][:, _OWN]
        for part, saved in zip(parts, snapshot.parts, strict=True):
            part[rows] = self._memory.array(saved)
        parts[-1][:, _OWN] = own
        return self._settle()

    def states(self) -> Records:
        """A copy on the host, hidden cards included."""
        return self._engine.fetch(self._lent()[0], np.arange(self.lanes))

    @property
    def engine(self) -> Runner:
        return self._engine

    @property
    def batch(self) -> CompiledGames:
        """The games themselves, for our own agents to read. On the CPU only."""
        states, lanes, _ = self._lent()
        return CompiledGames(self._engine, states, lanes, 0)

    @property
    def _layouts(self) -> tuple[type[Record], ...]:
        return self.game.state, lane.Lane, lane.Episode

    def _started(self) -> list[Any]:
        if not self._parts:
            raise ValuebenchError("Call reset() first.")
        return self._parts

    def _lent(self) -> list[Any]:
        return [*map(self._memory.for_kernel, self._started(), self._layouts)]

    def _whole_numbers(self, name: str, values: Any) -> Any:
        given = self._memory.array(values)
        if given.ndim != 1 or "int" not in str(given.dtype):
            raise ValuebenchError(
                f"The {name} must be a row of integers, not {given.dtype} {list(given.shape)}."
            )
        widened = self._memory.zeros((len(given),), "int64")
        widened[:] = given
        return widened

    def _chosen(self, lanes: Any) -> Any:
        rows = self._rows if lanes is None else self._whole_numbers("lanes", lanes)
        if ((rows < 0) | (rows >= self.lanes)).any():
            raise ValuebenchError(f"The lanes are numbered from 0 to {self.lanes - 1:,}.")
        return rows

    def _distinct(self, lanes: Any) -> Any:
        rows = self._chosen(lanes)
        if lanes is not None and len(set(rows.tolist())) < len(rows):
            raise ValuebenchError("A lane is named twice.")
        return rows

    def _one_each(self, name: str, values: Any, rows: Any) -> Any:
        given = self._whole_numbers(name, values)
        if len(given) != len(rows):
            raise ValuebenchError(f"Give {len(rows):,} {name}, one for each lane, not {len(given):,}.")
        return given

    def _pay_and_deal(self) -> tuple[Any, Any]:
        memory, engine, (states, lanes, episodes) = self._memory, self._engine, self._lent()
        rewards, news = (
            memory.zeros((self.lanes, self.game.seats), "float32"),
            memory.zeros((self.lanes, 3), "int64"),
        )
        outputs = memory.for_kernel(rewards), memory.for_kernel(news)
        engine.launch("auto_reset", states, lanes, engine.tables, episodes, self._blanks, *outputs)
        if (news[:, 0] > lane.CAPPED).any():
            self._raise_fault()
        return rewards, news.T

    def _settle(self, *, is_first: bool = False) -> Step:
        memory, states = self._memory, self._lent()[0]
        rewards, (status, seat, mid_prompt) = self._pay_and_deal()
        status = status * (not is_first)
        # A deal can win outright, as eight flowers do at mahjong. Nobody has acted, so nobody is paid.
        for _ in range(_MOST_DEALS):
            if not (seat < 0).any():
                break
            _, (_, seat, mid_prompt) = self._pay_and_deal()
        else:
            self._raise_fault()
        features = (
            featurize(memory, states, memory.for_kernel(self._rows), oracle=self._oracle)
            if self._has_features
            else _NO_FEATURES
        )
        return Step(seat, mid_prompt > 0, *features, rewards, status == lane.FINISHED, status == lane.CAPPED)

    def _raise_fault(self) -> None:
        lanes = np.array(self._parts[1].tolist(), np.int64).view(dtype_of(lane.Lane))[:, 0]
        self._parts = []
        with naming_games(lambda row: f"lane {row}"):
            lane.raise_faults(lanes, np.arange(self.lanes))
        raise GameError(
            f"{_MOST_DEALS:,} games of {self.game.name} in a row were over before any seat had acted."
        )
