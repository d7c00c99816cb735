"""Steps one game's state a prompt at a time, with its journal on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuebench.engine import lane
from valuebench.engine.contract import GAME_OVER
from valuebench.engine.layout import copy, zeros
from valuebench.engine.runner import Runner
from valuebench.games.ptcg.features.view import View
from valuebench.games.ptcg.interpreter.tables import MAX_EVENTS
from valuebench.games.ptcg.rules.state import Ptcg
from valuebench.games.ptcg.rules.terms import ABILITY, ACTIONS, HAND_STRIDE, PICK, STOP, Context, Fault


def official_order(mask: NDArray[np.bool_]) -> list[int]:
    """Return the legal actions in the official order: ascending, but playing a card follows attaching it."""

    def rank(action: int) -> float:
        return action + HAND_STRIDE - 0.5 if action < ABILITY and action % HAND_STRIDE == 0 else action

    return sorted(np.flatnonzero(mask).tolist(), key=rank)


def actions_for(prompt: Any, picks: Sequence[int], legal: Sequence[int]) -> list[int]:
    """Return our actions for the official engine's picks. `legal` matters only at the main prompt."""
    if prompt["context"] == Context.MAIN:
        return [legal[picks[0]]]
    return [PICK + pick for pick in picks] + [STOP] * (len(picks) < int(prompt["most"]))


class Stepper:
    def __init__(self, engine: Runner) -> None:
        self.engine = engine.with_tables(copy(engine.tables))
        self.states, self._lanes = zeros(Ptcg, 1), zeros(lane.Lane, 1)
        self.state, self.journal = self.states[0], self.engine.tables[0]["journal"]
        self.journal["is_on"] = 1
        self._params = zeros(lane.StepParams, 1)
        self._row = np.zeros(1, np.int64)
        self._scratch = engine.scratch()
        self._params["choosers"], self._params["max_steps"] = lane.GIVEN, np.iinfo(np.int32).max
        self._view, self._mask = zeros(View, 1), np.zeros((1, ACTIONS), np.bool_)

    def start(self, ids: Sequence[int], key: int, chooser: int) -> None:
        """Start a game in which the seat `chooser` says who goes first."""
        self.load(bytes(self.states.nbytes))
        self.state["cards"]["id"], self.state["chance_key"] = ids, key
        self.engine.launch("start_rows", self.states, self._lanes, self.engine.tables, 0)
        self.state["seat"] = self.state["prompt"]["asked"] = chooser

    def load(self, saved: bytes) -> None:
        """Restore a state that `states.tobytes()` saved."""
        self.states.view(np.uint8)[:] = np.frombuffer(saved, np.uint8)
        self._lanes["status"] = lane.RUNNING

    def act(self, actions: Sequence[int]) -> None:
        for action in actions:
            self._lanes["action"] = action
            inputs = self._row, self._params, self._scratch
            self.engine.launch("advance_rows", self.states, self._lanes, self.engine.tables, *inputs)

    @property
    def fault(self) -> int:
        """A `Fault`, or 0."""
        return Fault.OVERFLOW if self.journal["event_count"] > MAX_EVENTS else int(self.state["error"])

    @property
    def has_stopped(self) -> bool:
        """Whether the game has ended, or has met a fault or an illegal action."""
        return bool(self._lanes["status"][0] != lane.RUNNING)

    def legal(self) -> tuple[list[int], list[int]]:
        """Return the legal actions in the official order, and the IDs of the Active Pokémon's attacks."""
        self._mask[...] = False
        if self.state["seat"] != GAME_OVER:
            outputs = self._view, self._mask, self._scratch
            self.engine.launch(
                "observe_rows", self.states, self.engine.tables, self._row, lane.ACTOR, False, *outputs
            )
        return official_order(self._mask[0]), self._view["attacks"][0].tolist()

    def actions_for(self, picks: Sequence[int], legal: Sequence[int]) -> list[int]:
        return actions_for(self.state["prompt"], picks, legal)
