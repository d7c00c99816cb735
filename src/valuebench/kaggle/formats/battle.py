"""One game on our engine, played and shown as the official engine's would be."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from valuebench.deferred import orjson
from valuebench.engine.features import Allocator, Features, featurize
from valuebench.engine.jit import names_in
from valuebench.engine.runner import Runner
from valuebench.errors import GameError, ValuebenchError
from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.interpreter.tables import MAX_TAPE
from valuebench.games.ptcg.rules.terms import NONE, SEATS, Fault
from valuebench.kaggle.formats.events import Json, Logged, as_in_frame, as_seen_by, official_log
from valuebench.kaggle.formats.position import CardObjects, Pokemon, Position
from valuebench.kaggle.formats.selection import Selection, select_in_frame
from valuebench.kaggle.formats.stepper import Stepper


class Draw(NamedTuple):
    """One outcome on a chance tape."""

    kind: int  # A `Chance`.
    seat: int
    value: int = 0
    top: Sequence[int] = ()


class _WrittenCards(CardObjects):
    """Card objects that are each serialized only once."""

    def __init__(self, ids: Sequence[int], *, named: bool) -> None:
        super().__init__(ids, named=named)
        self.cards = [orjson.Fragment(orjson.dumps(fields)) for fields in self.cards]
        self._written: dict[Pokemon, orjson.Fragment] = {}

    def pokemon(self, pokemon: Pokemon) -> Any:
        if pokemon not in self._written:
            self._written[pokemon] = orjson.Fragment(orjson.dumps(super().pokemon(pokemon)))
        return self._written[pokemon]


def is_answer(picks: Any, select: Json) -> bool:
    if not isinstance(picks, Sequence | np.ndarray):
        return False
    are_options = all(isinstance(pick, Integral) and 0 <= int(pick) < len(select["option"]) for pick in picks)
    return bool(are_options and select["minCount"] <= len(set(picks)) == len(picks) <= select["maxCount"])


class Battle:
    """A game on our engine. Answer each `observation()` with `select(picks)` until there is a `result`.

    Chance comes from `key`, or else from `tape`, which must hold just the outcomes that the game asks for.
    The seat `chooser` says who goes first.
    """

    def __init__(
        self,
        engine: Runner,
        ids: Sequence[int],
        *,
        key: int = 0,
        tape: Sequence[Draw] | None = None,
        chooser: int = 0,
    ) -> None:
        self.stepper, self._ids = Stepper(engine), list(ids)
        self.state, self.journal = self.stepper.state, self.stepper.journal
        self._tape, self._window_start = tape or (), 0
        self.journal["is_taped"] = tape is not None
        self._load_window()
        self._objects, self._named_objects = _WrittenCards(ids, named=False), _WrittenCards(ids, named=True)
        self._position = Position(self.state)
        self._selection = Selection(self._position, [pool()[id] for id in ids])
        self._logs: list[Logged] = []
        self._told = [0] * SEATS  # How many logs each seat had seen when it last answered.
        self.stepper.start(ids, key, chooser)
        self._catch_up()

    @property
    def outcomes_read(self) -> int:
        """The number of the tape's outcomes that the game has used."""
        return self._window_start + int(self.journal["tape_read"])

    def _load_window(self) -> None:
        """Give the journal the tape's next outcomes, since a long game has more than it can hold."""
        self._window_start = self.outcomes_read
        window = self._tape[self._window_start : self._window_start + MAX_TAPE]
        self.journal["tape_length"], self.journal["tape_read"] = len(window), 0
        for outcome, draw in zip(self.journal["tape"], window, strict=False):
            outcome["kind"], outcome["seat"], outcome["value"] = draw.kind, draw.seat, draw.value
            outcome["top"]["count"], outcome["top"]["cards"][: len(draw.top)] = len(draw.top), draw.top

    def _catch_up(self) -> None:
        if fault := self.stepper.fault:
            raise GameError(f"The engine stopped with the fault {names_in(Fault)[fault]}.")
        events = self.journal["events"][: self.journal["event_count"]].tolist()
        self._first_new_log, self.journal["event_count"] = len(self._logs), 0
        self._logs += [official_log(entry, self._ids) for entry in events]
        self.actions, attacks = self.stepper.legal()  # At the main prompt, one for each option.
        self._position.read()
        self._select = self._selection.in_observation(self._objects, self.actions, attacks)

    @property
    def result(self) -> int | None:
        """The winning seat, 2 for a draw, or None while the game goes on."""
        return None if self.state["result"] == NONE else int(self.state["result"])

    def observation_json(self) -> bytes:
        """Return what the seat that is to act may see, byte for byte as the official engine writes it."""
        seat = self._position.asked
        logs = [as_seen_by(seat, logged) for logged in self._logs[self._told[seat] :]]
        current = self._position.current(self._objects, masked=True)
        return orjson.dumps({"select": self._select, "logs": logs, "current": current})

    def observation(self) -> Json:
        """Return what the seat that is to act may see: `select`, `logs` and `current`."""
        seen: Json = orjson.loads(self.observation_json())
        return seen

    def features(self) -> Features:
        """Return the features that a vector environment of one game would give."""
        if self.result is not None:
            raise ValuebenchError("The game is over.")
        return featurize(Allocator(self.stepper.engine), self.stepper.states, np.zeros(1, np.int64))

    def frame_json(self) -> bytes:
        """Return the whole position, hidden zones included, as a frame of the official `VisualizeData`."""
        logs = [as_in_frame(logged) for logged in self._logs[self._first_new_log :]]
        current = self._position.current(self._named_objects, masked=False)
        return orjson.dumps({"select": select_in_frame(self._select), "logs": logs, "current": current})

    def select(self, picks: Sequence[int]) -> None:
        """Answer the prompt with indices of its options."""
        least, most, options = self._select["minCount"], self._select["maxCount"], len(self._select["option"])
        if self.result is not None:
            raise ValuebenchError("The game is over.")
        if not is_answer(picks, self._select):
            raise ValuebenchError(
                f"Pick from {least} to {most} different indices below {options}, not {picks}."
            )
        if self.journal["tape_read"] > MAX_TAPE // 2:
            self._load_window()
        self._told[self._position.asked] = len(self._logs)
        self.stepper.act(self.stepper.actions_for(picks, self.actions))
        self._catch_up()
