"""Launches the kernels that run a sparse network and record decisions."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Final

import numpy as np

from valuebench.engine import lane
from valuebench.engine.contract import BLIND, Game
from valuebench.engine.layout import VECTOR_SIZE, Records, copy, dtype_of, zeros
from valuebench.engine.runner import Launcher, Runner
from valuebench.engine.traits import Ints
from valuebench.envs.compiled.games import CompiledGames
from valuebench.nets.compiled.records import Buffer, Columns, Decision, Fill, Recording, Weights, Workspace
from valuebench.nets.features import FeatureMap, Floats32, encoding_of

KERNELS: Final = ("play_rows", "evaluate_rows")
TEMPLATE: Final = Path(__file__).with_name("compiled") / "kernels.py"
_USUAL_MOVES: Final = 12
_NO_FLOATS: Final = np.zeros(0, np.float32)
_NO_WEIGHTS: Final = Weights(_NO_FLOATS, _NO_FLOATS, 0, 0, 0)


def new_workspace(layout: Columns, weights: Weights, fields: int, actions: int) -> Workspace:
    groups = int(layout.groups[-1]) + 1
    pooled = groups * weights.width
    return Workspace(
        legal=np.empty(actions, np.int64),
        move_of=np.empty(actions, np.int64),
        move_keys=np.empty(actions, np.int64),
        rows=np.empty(1 + max(len(layout.columns), pooled, weights.trunk), np.int32),
        # All is 0 at first, as it is after a position whose fields are all 0.
        last_position=np.zeros(fields, np.int16),
        tokens=np.zeros(len(layout.groups) * weights.width, np.float32),
        pooled=np.zeros(pooled, np.float32),
        is_stale=np.zeros(groups, np.bool_),
        products=np.zeros((groups, weights.trunk), np.float32),
        hidden=np.empty(weights.trunk, np.float32),
        sums=np.empty(max(weights.trunk, 2 * weights.width + VECTOR_SIZE), np.float32),
    )


def template_globals(game: Game, reads_summary: bool) -> dict[str, Any]:
    encoding, has_summary = encoding_of(game, reads_summary), bool(game.senses.summary)
    return {"own_encode": encoding.encode, "own_allows": encoding.allows, "has_summary": has_summary}


def _on_gpu() -> Any:
    return import_module("valuebench.nets.cuda.launching")  # It builds on this module, and needs Numba.


@dataclass(frozen=True, eq=False)
class CompiledNetwork:
    """A sparse network as the kernels take it. With no weights, it only encodes and records decisions."""

    reads_summary: bool
    layout: Columns
    sight: int = BLIND
    weights: Weights = _NO_WEIGHTS

    @classmethod
    def recorder(cls, features: FeatureMap, sight: int = BLIND) -> "CompiledNetwork":
        return cls(features.reads_summary, features.layout, sight)

    def library(self, engine: Runner) -> Launcher:
        return engine.library(TEMPLATE, **template_globals(engine.game, self.reads_summary))

    def new_buffer(self, game: Game, decisions: int, *, keeps_states: bool = False) -> Buffer:
        """Return room for so many decisions. Memory that is never written to costs nothing."""
        encoding = encoding_of(game, self.reads_summary)
        moves = decisions * min(_USUAL_MOVES, game.actions) + game.actions

        def with_fields(layout: Any, count: int) -> tuple[Records, Records]:
            records = np.empty(count, dtype_of(layout))
            return records, records.view(np.int16).reshape(count, -1)

        return Buffer(
            zeros(Fill, 1),
            zeros(Decision, decisions),
            np.zeros((decisions, game.seats), np.float32),
            np.zeros((decisions, game.seats), np.float32),
            np.empty(decisions * keeps_states, dtype_of(game.state)),
            *with_fields(encoding.position, decisions),
            *with_fields(encoding.move, moves),
            np.empty(moves, np.int64),
            np.zeros(moves, np.float32),
        )

    def _launch(self, engine: Runner, kernel: str, rows: Ints, buffer: Buffer, *arguments: Any) -> Buffer:
        """Run the kernel until it has done the rows, in a buffer that doubles whenever it is full."""
        work = new_workspace(self.layout, self.weights, buffer.position_fields.shape[1], engine.game.actions)
        buffer.fill["rows"] = 0
        while True:
            self.library(engine).launch(kernel, *arguments, self.layout, self.weights, buffer, work)
            if buffer.fill["rows"][0] == len(rows):
                return buffer
            full, buffer = (
                buffer,
                self.new_buffer(engine.game, 2 * len(buffer.decisions), keeps_states=len(buffer.states) > 0),
            )
            for old, new in zip(full, buffer, strict=True):
                new.view(np.uint8)[: len(old.view(np.uint8))] = old.view(np.uint8)

    def play(
        self,
        games: CompiledGames,
        rows: Ints,
        params: Records,
        recording: Records,
        buffer: Buffer,
        lines: Ints | None = None,
    ) -> Buffer:
        """Play as `CompiledGames.advance` does. Return the buffer, or a larger one, with what is recorded."""
        engine, step = games.engine, copy(params)
        step["choosers"][step["choosers"] == lane.NETWORK], step["once"] = lane.GIVEN, 1
        recording["sight"] = self.sight
        lines = np.empty((len(games.lanes), 0), np.int64) if lines is None else np.ascontiguousarray(lines)
        if engine.on_cpu is engine:
            given = engine.address("advance_rows"), games.states, games.lanes, engine.tables, rows
            orders = params, step, engine.scratch(), recording, lines
            buffer = self._launch(engine, "play_rows", rows, buffer, *given, *orders)
        elif len(rows):
            buffer = _on_gpu().play(self, games, rows, (params, step, recording, lines), buffer)
        lane.raise_faults(games.lanes, rows)
        return buffer

    def value_outputs(self, games: CompiledGames, rows: Ints) -> Floats32:
        """Return the value head's outputs in unfinished games, [rows, seats]."""
        on_cpu = games.engine.on_cpu is games.engine
        outputs: Floats32 = (
            self.evaluate(games.engine, games.states, rows).outputs
            if on_cpu
            else _on_gpu().value_outputs(self, games, rows)
        )
        return outputs

    def evaluate(self, engine: Runner, states: Records, rows: Ints) -> Buffer:
        """Return the pending decisions of unfinished games, encoded, and with the network's outputs.

        It is the CPU that works them out.
        """
        if engine.on_cpu is not engine:
            return self.evaluate(engine.on_cpu, engine.fetch(states, rows), np.arange(len(rows)))
        buffer = self.new_buffer(engine.game, max(1, len(rows)))
        return filled(
            self._launch(engine, "evaluate_rows", rows, buffer, states, engine.tables, rows, self.sight)
        )


def filled(buffer: Buffer) -> Buffer:
    """Return the part of a buffer that holds decisions."""
    decisions, moves, _ = buffer.fill[0].tolist()
    by_move = ("moves", "move_fields", "step_keys", "logits")
    parts = {name: each[: moves if name in by_move else decisions] for name, each in buffer._asdict().items()}
    return Buffer(**parts | {"fill": buffer.fill})


def recording_of(
    seats: tuple[int, ...] = (), rate: float = 1.0, *, with_forced: bool = False, samples: bool = False
) -> Records:
    """Return a `Recording` of so large a share of those seats' decisions."""
    return np.array(
        [(rate, sum(1 << seat for seat in seats), with_forced, samples, BLIND)], dtype_of(Recording)
    )
