"""An OpenSpiel game. We roll its chance nodes ourselves, so the future is never part of a state."""

import os
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import numpy as np
import open_spiel.python.games  # noqa: F401  Registers the games that are written in Python.
import pyspiel
from numpy.typing import NDArray

from valuebench.engine.traits import SIGN_OUTCOMES, Traits
from valuebench.envs.python.stepwise import StepwiseGame, next_key, pick_weighted
from valuebench.errors import ValuebenchError

CHANCE, SIMULTANEOUS, TERMINAL = (
    int(getattr(pyspiel.PlayerId, name)) for name in ("CHANCE", "SIMULTANEOUS", "TERMINAL")
)
GameType = pyspiel.GameType
_SEED_PARAMETERS = ("rng_seed", "seed")
# These games deal anew at the end, from a generator inside the state that nothing can reseed.
_COPIED_GENERATOR = ("bridge_uncontested_bidding",)
_SAMPLED_AT_THE_START = ("negotiation", "tarok")

# By seat and information state: the states that it may be, as a list and as (index, chance) pairs.
Posterior = dict[tuple[int, str], tuple[list[Any], list[tuple[int, float]]]]


class Node:
    __slots__ = ("key", "spiel")

    def __init__(self, spiel: Any, key: int) -> None:
        self.spiel, self.key = spiel, key


@contextmanager
def _without_stderr() -> Iterator[None]:
    """OpenSpiel prints each exception before raising it."""
    saved = os.dup(2)
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


class SpielGame(StepwiseGame):
    def __init__(self, game: Any) -> None:
        """`game` is a `pyspiel.Game`, or its name with any parameters."""
        try:
            with _without_stderr():
                self.spiel = pyspiel.load_game(game) if isinstance(game, str) else game
        except pyspiel.SpielError as error:
            raise ValuebenchError(
                f"OpenSpiel cannot load {game}: {str(error).splitlines()[0].split(' Available')[0]}"
            ) from None
        self.kind = kind = self.spiel.get_type()
        if kind.dynamics == GameType.Dynamics.MEAN_FIELD:
            raise ValuebenchError(
                f"{kind.short_name} is a mean-field game, which has no single playout to replay."
            )
        if kind.short_name in _COPIED_GENERATOR:
            raise ValuebenchError(
                f"{kind.short_name} has a random generator that is copied with the state, so every replay "
                "would be the same."
            )
        self.sequential = kind.dynamics == GameType.Dynamics.SEQUENTIAL
        self._sampled = kind.chance_mode == GameType.ChanceMode.SAMPLED_STOCHASTIC
        self._seed_parameter = next(
            (name for name in _SEED_PARAMETERS if name in kind.parameter_specification), None
        )
        seats = self.spiel.num_players()
        two_sided = kind.utility in (GameType.Utility.ZERO_SUM, GameType.Utility.CONSTANT_SUM)
        self.par = (self.spiel.utility_sum() or 0.0) / seats if two_sided else 0.0
        self.traits = Traits(
            name=f"openspiel:{game}".removesuffix("()"),
            version=version("open_spiel"),
            seats=seats,
            actions=self.spiel.num_distinct_actions(),
            max_steps=max(10_000, seats * self.spiel.max_game_length()),
            outcomes=SIGN_OUTCOMES if two_sided else (),
            return_range=(self.spiel.min_utility(), self.spiel.max_utility()) if two_sided else None,
            perfect_information=kind.information == GameType.Information.PERFECT_INFORMATION,
            # Where chance nodes are explicit, no card is dealt ahead.
            future_chance=self._sampled and kind.short_name not in _SAMPLED_AT_THE_START,
        )
        self.posterior: Posterior | None = None
        self.can_resample = not self.traits.perfect_information and self._has_resampler()

    def _has_resampler(self) -> bool:
        node = self.start(0)
        if not self.movers(node):
            return False
        try:
            with _without_stderr():
                self.resample(node, self.movers(node)[0], 0)
        except (pyspiel.SpielError, NotImplementedError):
            return False
        return True

    def start(self, key: int) -> Node:
        game = self.spiel
        if self._sampled and self._seed_parameter:
            # The generator lives in the game object. Shared, it would make all workers play alike.
            game = pyspiel.load_game(
                self.kind.short_name, game.get_parameters() | {self._seed_parameter: key % 2**31}
            )
        node = Node(game.new_initial_state(), key)
        self._roll(node)
        return node

    def _roll(self, node: Node) -> None:
        while node.spiel.is_chance_node():
            node.key = next_key(node.key)
            node.spiel.apply_action(pick_weighted(node.spiel.chance_outcomes(), node.key))

    def copy(self, state: Node) -> Node:
        return Node(state.spiel.clone(), state.key)

    def redraw(self, state: Node, key: int) -> None:
        state.key = key

    def resample(self, state: Node, seat: int, key: int) -> None:
        if self.posterior:
            worlds, chances = self.posterior[seat, state.spiel.information_state_string(seat)]
            state.spiel = worlds[pick_weighted(chances, key)].clone()
        else:
            sampler = pyspiel.UniformProbabilitySampler(key % 2**31, 0.0, 1.0)
            state.spiel = state.spiel.resample_from_infostate(seat, sampler)

    def movers(self, state: Node) -> Sequence[int]:
        seat = state.spiel.current_player()
        if seat == SIMULTANEOUS:
            return [seat for seat in range(self.traits.seats) if state.spiel.legal_actions(seat)]
        return () if seat == TERMINAL else (seat,)

    def legal(self, state: Node, seat: int) -> Sequence[int]:
        legal: list[int] = state.spiel.legal_actions(seat)
        return legal

    def step(self, state: Node, actions: Sequence[int]) -> None:
        if self.sequential or not state.spiel.is_simultaneous_node():
            state.spiel.apply_action(actions[0])
        else:
            chosen = dict(zip(self.movers(state), actions, strict=True))
            state.spiel.apply_actions(
                [chosen.get(seat, pyspiel.INVALID_ACTION) for seat in range(self.traits.seats)]
            )
        self._roll(state)

    def returns(self, state: Node, seat: int) -> float:
        returns: float = state.spiel.returns()[seat]
        return returns

    def outcome(self, state: Node, seat: int) -> int:
        lead = self.returns(state, seat) - self.par
        return 1 + (lead > 0) - (lead < 0)

    def observe(self, state: Node, seat: int) -> NDArray[np.float32]:
        if self.kind.provides_information_state_tensor:
            return np.array(state.spiel.information_state_tensor(seat), np.float32)
        return np.array(
            state.spiel.observation_tensor(seat) if self.kind.provides_observation_tensor else (), np.float32
        )

    def reveal(self, state: Node) -> NDArray[np.float32]:
        return self.observe(state, 0) if self.traits.perfect_information else super().reveal(state)

    def view(self, state: Node, seat: int) -> Hashable:
        if self.kind.provides_information_state_string:
            return str(state.spiel.information_state_string(seat))
        return (
            state.spiel.observation_string(seat)
            if self.kind.provides_observation_string
            else super().view(state, seat)
        )

    def oracle_view(self, state: Node) -> Hashable:
        return str(state.spiel)
