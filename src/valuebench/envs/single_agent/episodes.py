"""Games in which a learner holds one seat, and a fixed opponent plays all the others."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Final, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from valuebench.engine import lane
from valuebench.engine.contract import Game
from valuebench.engine.layout import Records, dtype_of, zeros
from valuebench.engine.random import checked_seed, derive_keys
from valuebench.engine.traits import Flags, Ints
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.policies import CompiledPolicy
from valuebench.envs.simulator import CompiledSimulator
from valuebench.errors import GameError, ValuebenchError, naming_games

_MOST_DEALS: Final = 1000
_CHANCE, _POLICY, _SEAT = range(3)  # The streams under an episode's key.

# It turns one view and the features of its legal actions into lines of text.
Renderer = Callable[[Any, Records], list[str]]


@dataclass(frozen=True)
class Opposition:
    """A game with its opponent, and where the learner sits."""

    simulator: CompiledSimulator
    seat: int | None  # None draws a seat for each episode.
    renderer: Renderer

    @property
    def game(self) -> Game:
        return self.simulator.engine.game

    @cached_property
    def can_redraw(self) -> bool:
        """True. It raises for a game that settles chance ahead and would not draw it anew."""
        self.simulator.env.check_chance()
        return True


class Outcome(NamedTuple):
    """What a step brought the learner, in each of the lanes that moved."""

    rewards: NDArray[np.float64]
    terminated: Flags
    truncated: Flags
    was_illegal: Flags


class Episodes:
    """A game in each lane, which rests only at the learner's decisions and at its end."""

    def __init__(self, opposition: Opposition, lanes: int) -> None:
        self.opposition, game = opposition, opposition.game
        states = zeros(game.state, lanes)
        self._games = CompiledGames(opposition.simulator.engine, states, zeros(lane.Lane, lanes), 0)
        self.seats, self._paid, self._begun = (np.zeros(lanes, np.int64) for _ in range(3))
        # As Gymnasium has it, games differ from run to run until a seed is given.
        self._seeds = np.random.default_rng().integers(2**63, size=lanes)
        self._views = np.zeros((lanes, game.observation_size), np.int16)
        self._masks = np.zeros((lanes, game.actions), np.bool_)
        self.is_over = np.ones(lanes, np.bool_)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Copy the games, and share the engine and the opponent."""
        twin = copy.copy(self)
        vars(twin).update(
            {name: each.copy() for name, each in vars(self).items() if type(each) is np.ndarray}
        )
        twin._games = self._games.clone()
        return twin

    def seed(self, row: int, seed: int) -> None:
        """Fix all of a lane's games from its next one on."""
        self._seeds[row], self._begun[row] = checked_seed(seed), 0

    def restart(self, rows: Ints) -> None:
        """Start new games. One that ends before the learner has acted is dealt again."""
        opposition, waiting = self.opposition, rows
        for _ in range(_MOST_DEALS):
            keys = derive_keys(self._seeds[waiting], self._begun[waiting])
            self._begun[waiting] += 1
            chance, policy, seat = derive_keys(keys, np.array([[_CHANCE], [_POLICY], [_SEAT]]))
            self._put(waiting, opposition.simulator.env.reset(chance, policy))
            self.seats[waiting] = seat % opposition.game.seats if opposition.seat is None else opposition.seat
            self._let_opponents_play(waiting)
            if not len(waiting := waiting[self._games.lanes["status"][waiting] != lane.RUNNING]):
                self._paid[rows], self.is_over[rows] = 0, False
                return self._look(rows)
        raise GameError(f"{_MOST_DEALS:,} games in a row were over before the learner's seat had acted.")

    def step(self, rows: Ints, actions: Any) -> Outcome:
        """Take the learner's actions, and play on to its next decisions. An illegal action forfeits."""
        actions = self._checked(rows, actions)
        is_legal = self._masks[rows, actions]
        forfeit = 0.0 if is_legal.all() else self._least_return(int(actions[~is_legal][0]))
        self._games.stop(rows[~is_legal])
        with naming_games(lambda row: f"environment {row}"):
            self._games.step(rows[is_legal], actions[is_legal])
        self._let_opponents_play(rows)
        returns, status = self._games.returns()[rows, self.seats[rows]], self._games.lanes["status"][rows]
        rewards = (np.where(is_legal, returns, forfeit) - self._paid[rows]).astype(np.float64)
        self._paid[rows], self.is_over[rows] = returns, status != lane.RUNNING
        self._look(rows)
        return Outcome(rewards, status == lane.FINISHED, status == lane.CAPPED, ~is_legal)

    def reopen(self, key: int, *, resample: bool) -> None:
        """Give the first lane's game a new future, and with `resample` new hidden cards."""
        games, keys = self._games, derive_keys(key, np.array([[_CHANCE], [_POLICY]]))
        if self.opposition.can_redraw and not self.is_over[0]:
            row, steps = np.zeros(1, np.int64), games.lanes["steps"][0]
            self._put(row, CompiledGames.reopen(games.engine, games.snapshots(row), *keys, resample=resample))
            games.lanes["steps"][0] = steps

    def observations(self) -> NDArray[np.int16]:
        return self._views.copy()

    def masks(self) -> Flags:
        """Return the legal actions, [lanes, actions]. A finished game marks all: none would give NaNs."""
        return self._masks | self.is_over[:, None]

    def render(self, row: int) -> str:
        """Show what the learner sees, and its legal actions."""
        if not self._begun.any():
            raise ValuebenchError("Call reset() first.")
        game, actions = self.opposition.game, np.flatnonzero(self._masks[row])
        options = self._games.describe(np.full(len(actions), row), actions).view(dtype_of(game.option))
        lines = self.opposition.renderer(self._views[row].view(dtype_of(game.view))[0], options[:, 0])
        return "\n".join([*lines, *["The game is over."] * bool(self.is_over[row])])

    def _checked(self, rows: Ints, actions: Any) -> Ints:
        given, count = np.asarray(actions), self.opposition.game.actions
        if self.is_over[rows].any():
            raise ValuebenchError("Call reset() before the first step, and after a game has ended.")
        if given.dtype.kind not in "iu" or ((given < 0) | (given >= count)).any():
            raise ValuebenchError(f"An action is a whole number from 0 to {count - 1}, not {actions}.")
        return given.astype(np.int64)

    def _least_return(self, action: int) -> float:
        game = self.opposition.game
        if not (game.return_range or game.only_wins_count):
            raise ValuebenchError(
                f"Action {action} is illegal. Choose among `action_masks()`, or give {game.name} a "
                "`return_range`, so that an illegal action can forfeit the game."
            )
        return game.return_range[0] if game.return_range else -1.0

    def _put(self, rows: Ints, new: CompiledGames) -> None:
        for held, given in ((self._games.states, new.states), (self._games.lanes, new.lanes)):
            held.view(f"V{held.itemsize}")[rows] = given.view(f"V{held.itemsize}")

    def _by_seat(self, rows: Ints) -> Iterator[tuple[int, Ints]]:
        seats = self.seats[rows]
        return ((seat, rows[seats == seat]) for seat in sorted(set(seats.tolist())))

    def _let_opponents_play(self, rows: Ints) -> None:
        games, opponent = self._games, self.opposition.simulator.policy
        with naming_games(lambda row: f"environment {row}"):
            if isinstance(opponent, CompiledPolicy):
                seats = range(games.traits.seats)
                for seat, own in self._by_seat(rows):
                    games.advance(own, [lane.WAIT if each == seat else opponent.chooser for each in seats])
                return
            while len(rows := games.running(rows[games.current_player(rows) != self.seats[rows]])):
                games.step(rows, opponent.choose(games, rows))

    def _look(self, rows: Ints) -> None:
        for seat, own in self._by_seat(rows):
            self._views[own], masks = self._games.observe(own, seat=seat)
            self._masks[own] = masks & ~self.is_over[own, None]


def render_fields(view: Any, options: Records) -> list[str]:
    """Render a game that has no words of its own, by the names of its fields."""

    def fields(record: Any, prefix: str = "") -> Iterator[str]:
        for name in record.dtype.names:
            if (value := record[name]).dtype.names is None:
                yield f"{prefix}{name}: {value.tolist()}"
            else:
                for index in np.ndindex(value.shape):
                    part = value[index] if index else value
                    yield from fields(part, f"{prefix}{name}{list(index) or ''}.")

    return [
        *fields(view),
        *(f"[{each['action']}] {', '.join([*fields(each)][1:])}".strip() for each in options),
    ]
