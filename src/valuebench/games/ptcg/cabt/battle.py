"""One game on our engine, played and shown as the official engine's would be."""

from collections.abc import Sequence
from numbers import Integral
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from valuebench.engine import lane
from valuebench.engine.compiler import Engine
from valuebench.engine.contract import GAME_OVER
from valuebench.engine.features import Features, Memory, featurize
from valuebench.engine.jit import names_in
from valuebench.engine.layout import copy, zeros
from valuebench.errors import GameError, ValuebenchError
from valuebench.games.ptcg.cabt.events import Json, Logged, as_in_frame, as_seen_by, official_log
from valuebench.games.ptcg.cabt.position import CardObjects, Position
from valuebench.games.ptcg.cabt.selection import Selection, select_in_frame
from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.state import Ptcg
from valuebench.games.ptcg.tables import MAX_EVENTS, MAX_TAPE
from valuebench.games.ptcg.terms import ABILITY, ACTIONS, HAND_STRIDE, NONE, PICK, SEATS, STOP, Context, Fault
from valuebench.games.ptcg.view import View


class Draw(NamedTuple):
    """One outcome on a chance tape."""

    kind: int  # A `Chance`.
    seat: int
    value: int = 0
    top: Sequence[int] = ()


def official_order(mask: NDArray[np.bool_]) -> list[int]:
    """The legal actions ascend, but that playing a card comes after all the ways to put it on a Pokémon."""

    def rank(action: int) -> float:
        return action + HAND_STRIDE - 0.5 if action < ABILITY and action % HAND_STRIDE == 0 else action

    return sorted(np.flatnonzero(mask).tolist(), key=rank)


class Battle:
    """Answer each `observation()` with `select(picks)`, until there is a `result`.

    Chance comes from `key`, or else from `tape`, which must hold just the outcomes that the game asks for.
    The seat `chooser` says who goes first.
    """

    def __init__(
        self,
        engine: Engine,
        ids: Sequence[int],
        *,
        key: int = 0,
        tape: Sequence[Draw] | None = None,
        chooser: int = 0,
    ) -> None:
        self._engine, self._ids = engine.with_tables(copy(engine.tables)), list(ids)
        self._states, self._lanes = zeros(Ptcg, 1), zeros(lane.Lane, 1)
        self.state, self.journal = self._states[0], self._engine.tables[0]["journal"]
        self.state["cards"]["id"], self.state["chance_key"], self.journal["is_on"] = ids, key, 1
        if tape is not None:
            self._load(tape)
        self._orders, self._row, self._buffer = (
            zeros(lane.Orders, 1),
            np.zeros(1, np.int64),
            engine.scratch(),
        )
        self._orders["choosers"], self._orders["max_steps"] = lane.GIVEN, np.iinfo(np.int32).max
        self._objects, self._named_objects = CardObjects(ids, named=False), CardObjects(ids, named=True)
        self._view, self._mask = zeros(View, 1), np.zeros((1, ACTIONS), np.bool_)
        self._position = Position(self.state)
        self._selection = Selection(self._position, [pool()[id] for id in ids])
        self._logs: list[Logged] = []
        self._told = [0] * SEATS  # How many logs each seat had seen when it last answered.
        self._engine.launch("start_rows", self._states, self._lanes, self._engine.tables, 0)
        self.state["seat"] = self.state["prompt"]["asked"] = chooser
        self._catch_up()

    def _load(self, tape: Sequence[Draw]) -> None:
        self.journal["is_taped"], self.journal["tape_length"] = 1, min(len(tape), MAX_TAPE)
        for outcome, draw in zip(self.journal["tape"], tape, strict=False):
            outcome["kind"], outcome["seat"], outcome["value"] = draw.kind, draw.seat, draw.value
            outcome["top"]["count"], outcome["top"]["cards"][: len(draw.top)] = len(draw.top), draw.top

    def _catch_up(self) -> None:
        count = int(self.journal["event_count"])
        if fault := Fault.OVERFLOW if count > MAX_EVENTS else int(self.state["error"]):
            raise GameError(f"The engine stopped with the fault {names_in(Fault)[fault]}.")
        self._first_new_log, self.journal["event_count"] = len(self._logs), 0
        self._logs += [official_log(entry, self._ids) for entry in self.journal["events"][:count].tolist()]
        self._mask[...] = False
        if self.state["seat"] != GAME_OVER:
            self._engine.launch(
                "observe_rows",
                self._states,
                self._engine.tables,
                self._row,
                lane.ACTOR,
                False,
                self._view,
                self._mask,
                self._buffer,
            )
        self._actions: list[int] = official_order(self._mask[0])
        self._position.read()
        attacks = self._view["attacks"][0].tolist()
        self._select = self._selection.in_observation(self._objects, self._actions, attacks)

    @property
    def result(self) -> int | None:
        """The winning seat, 2 for a draw, or None while the game goes on."""
        return None if self.state["result"] == NONE else int(self.state["result"])

    def observation_json(self) -> bytes:
        """What the seat that is to act may see, byte for byte as the official engine writes it."""
        seat = self._position.asked
        logs = [as_seen_by(seat, logged) for logged in self._logs[self._told[seat] :]]
        current = self._position.current(self._objects, masked=True)
        return orjson.dumps({"select": self._select, "logs": logs, "current": current})

    def observation(self) -> Json:
        """What the seat that is to act may see: `select`, `logs` and `current`."""
        seen: Json = orjson.loads(self.observation_json())
        return seen

    def features(self) -> Features:
        """As a vector environment of one lane would give them."""
        if self.result is not None:
            raise ValuebenchError("The game is over.")
        return featurize(Memory(self._engine), self._states, self._row)

    def frame_json(self) -> bytes:
        """Everything, hidden zones included, as in a frame of the official `VisualizeData`."""
        logs = [as_in_frame(logged) for logged in self._logs[self._first_new_log :]]
        current = self._position.current(self._named_objects, masked=False)
        return orjson.dumps({"select": select_in_frame(self._select), "logs": logs, "current": current})

    def select(self, picks: Sequence[int]) -> None:
        """Answers the prompt with indices of its options."""
        least, most, options = self._select["minCount"], self._select["maxCount"], len(self._select["option"])
        if self.result is not None:
            raise ValuebenchError("The game is over.")
        are_options = all(isinstance(pick, Integral) and 0 <= int(pick) < options for pick in picks)
        if not (are_options and least <= len(set(picks)) == len(picks) <= most):
            raise ValuebenchError(
                f"Pick from {least} to {most} different indices below {options}, not {picks}."
            )
        self._told[self._position.asked] = len(self._logs)
        if self._select["context"] == Context.MAIN:
            actions = [self._actions[picks[0]]]
        else:
            actions = [PICK + pick for pick in picks] + [STOP] * (len(picks) < most)
        for action in actions:
            self._lanes["action"] = action
            self._engine.launch(
                "advance_rows",
                self._states,
                self._lanes,
                self._engine.tables,
                self._row,
                self._orders,
                self._buffer,
            )
        self._catch_up()
