"""The discount, the length cap and the watched seat's account, for every game that is not compiled."""

from abc import abstractmethod
from copy import copy
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.contract import GAME_OVER
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Flags, Ints, Traits
from valuebench.envs.interface import Actions, Games, Standing
from valuebench.errors import PlayError

Floats = NDArray[np.float64]


class Turn(NamedTuple):
    """Who is to move in each of some games."""

    player: Ints  # GAME_OVER at the end.
    is_prompted: Flags  # The watched seat is among those that begin a move.
    is_under_way: Flags | bool = False  # Some of the seats that move at once have chosen already.


class SteppedGames(Games):
    """A subclass holds the states and moves them. It calls `__init__` once they are ready."""

    def __init__(self, traits: Traits, policy_keys: Ints, seat: int, discount: float) -> None:
        self._traits, self.policy_keys, self.seat, self._discount = traits, policy_keys, seat, discount
        rows, count = np.arange(len(policy_keys)), len(policy_keys)
        self.steps, self._outcomes = np.zeros((2, count), np.int64)
        self.picks = np.zeros((count, traits.seats), np.int64)  # The actions that each seat has taken.
        self._total, self._factor, self._settled = np.zeros(count), np.ones(count), self._earned(rows, seat)
        self._player, self._is_prompted, _ = self._turn(rows)
        self._is_mid_move = np.zeros(count, np.bool_)

    @abstractmethod
    def _apply(self, rows: Ints, actions: Actions) -> None:
        """Apply the current players' actions to the states."""

    @abstractmethod
    def _turn(self, rows: Ints) -> Turn: ...

    @abstractmethod
    def _earned(self, rows: Ints, seat: int) -> Floats:
        """Return the seat's rewards so far."""

    def _outcome(self, rows: Ints) -> Ints:
        """Return the watched seat's outcome class in games that are over."""
        return 1 + np.sign(self._earned(rows, self.seat)).astype(np.int64)

    def _truncated(self) -> Flags | None:
        return None

    @property
    def traits(self) -> Traits:
        return self._traits

    def step(self, rows: Ints, actions: Actions) -> None:
        players = self._player[rows]
        self._apply(rows, actions)
        self.picks[rows, players] += 1
        turn = self._turn(rows)
        self._player[rows], self._is_prompted[rows], self._is_mid_move[rows] = turn
        self.steps[rows] += np.logical_not(turn.is_under_way)
        is_over = turn.player == GAME_OVER
        if len(due := rows[is_over | turn.is_prompted]):
            self._settle(due)
        if self._traits.outcomes and len(ended := rows[is_over]):
            self._outcomes[ended] = self._outcome(ended)

    def _settle(self, rows: Ints) -> None:
        """Add the rewards since the seat's last decision. The discount applies at each decision."""
        earned = self._earned(rows, self.seat)
        if not np.isfinite(earned).all():
            place = np.isfinite(earned).argmin()
            fault = "NaN" if np.isnan(earned[place]) else "infinite"
            raise PlayError(
                int(rows[place]), int(self.steps[rows[place]]), f"seat {self.seat}'s return is {fault}"
            )
        self._total[rows] += self._factor[rows] * (earned - self._settled[rows])
        self._settled[rows] = earned
        self._factor[rows] *= self._discount

    def standing(self) -> Standing:
        goes_on = self._player != GAME_OVER
        capped = goes_on & (self.steps >= self._traits.max_steps)
        prompted, total, outcomes = self._is_prompted.copy(), self._total.copy(), self._outcomes.copy()
        return Standing(
            goes_on & ~capped, prompted, capped, total, outcomes, self.picks.sum(axis=1), self._truncated()
        )

    def running(self, rows: Ints | None = None) -> Ints:
        rows = np.arange(len(self.steps)) if rows is None else rows
        goes_on: Flags = (self._player[rows] != GAME_OVER) & (self.steps[rows] < self._traits.max_steps)
        return rows[goes_on]

    def prompted(self, rows: Ints) -> Flags:
        return self._is_prompted[rows]

    def is_mid_move(self, rows: Ints) -> Flags:
        return self._is_mid_move[rows]

    def current_player(self, rows: Ints) -> Ints:
        return self._player[rows]

    def returns(self) -> Floats:
        rows = np.arange(len(self.steps))
        return np.stack([self._earned(rows, seat) for seat in range(self._traits.seats)], axis=1)

    def locate(self, rows: Ints) -> tuple[Ints, Ints]:
        """A turn is a decision of the watched seat, and there is one kind of decision."""
        return self.picks[rows, self.seat] + 1, np.zeros_like(rows)

    def decision_keys(self, rows: Ints) -> Ints:
        players = self._player[rows]
        return derive_keys(self.policy_keys[rows], players, self.picks[rows, players])

    def stop(self, rows: Ints) -> None:
        self._player[rows], self._is_prompted[rows] = GAME_OVER, False

    def clone(self) -> Self:
        """Copy every array. A subclass whose states are objects copies those too."""
        twin = copy(self)
        vars(twin).update(
            {name: each.copy() for name, each in vars(self).items() if isinstance(each, np.ndarray)}
        )
        return twin
