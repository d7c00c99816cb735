"""One policy in the watched seat and another in the rest, played as a single policy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.traits import Ints
from valuebench.envs.interface import Actions, Games, Policy


class Lineup(Policy):
    """Plays `own` in one seat, and `opponent` in every other. It goes by the name of `own`."""

    def __init__(self, own: Policy, opponent: Policy, seat: int) -> None:
        self.own, self.opponent, self.seat, self.name = own, opponent, seat, own.name
        self.cost = max(own.cost, opponent.cost)
        self.decisions_per_second = min(own.decisions_per_second, opponent.decisions_per_second)
        self.holds_the_gil = own.holds_the_gil or opponent.holds_the_gil

    def choose(self, games: Games, rows: Ints) -> Actions:
        is_own = games.current_player(rows) == self.seat
        actions: Actions = np.empty(len(rows), games.action_dtype)
        for policy, plays in ((self.own, is_own), (self.opponent, ~is_own)):
            if plays.any():
                actions[plays] = policy.choose(games, rows[plays])
        return actions

    def play(self, games: Games, *, pause: bool = False) -> None:
        games.play(lineup_of(self, games.traits.seats), pause=pause)

    def preferences(self, games: Games, rows: Ints) -> NDArray[Any] | None:
        return (self.own if games.seat == self.seat else self.opponent).preferences(games, rows)

    def vet(self) -> int:
        return self.own.vet() + self.opponent.vet()


def sides_of(policy: Policy) -> list[Policy]:
    """Return a lineup's two policies, or any other policy alone."""
    return [policy.own, policy.opponent] if isinstance(policy, Lineup) else [policy]


def with_sides(policy: Policy, sides: list[Policy]) -> Policy:
    """Return the policy with others in the places of its `sides_of`."""
    return Lineup(sides[0], sides[1], policy.seat) if isinstance(policy, Lineup) else sides[0]


def lineup_of(policy: Policy, seats: int) -> list[Policy]:
    """Return the policy that plays each seat."""
    if not isinstance(policy, Lineup):
        return [policy] * seats
    return [policy.own if seat == policy.seat else policy.opponent for seat in range(seats)]
