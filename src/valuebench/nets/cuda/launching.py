"""Launches a network's kernels on a GPU. The positions and moves that they record stay there."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from valuebench.engine.cuda.engine import CudaEngine
from valuebench.engine.layout import zeros
from valuebench.engine.traits import Ints
from valuebench.envs.compiled.games import CompiledGames
from valuebench.nets.compiled.records import Buffer, Columns, Fill, Weights, Workspace
from valuebench.nets.cuda import building
from valuebench.nets.cuda.claims import CLAIMED, COUNTERS, IDLE, KEPT, MOVE_BITS
from valuebench.nets.features import Floats32
from valuebench.nets.inference import CompiledNetwork, new_workspace

_uploads = WeakKeyDictionary[CompiledNetwork, tuple[Columns, Weights]]()


class _Threads(NamedTuple):
    """What a launch's threads work with."""

    layout: Columns
    weights: Weights
    buffers: Buffer
    works: Workspace


def _room(engine: CudaEngine, arrays: Any, times: int = 1) -> Any:
    """Return room on the GPU for so many times a named tuple of arrays, uninitialised."""
    return arrays._make(engine.empty((times * len(each), *each.shape[1:]), each.dtype) for each in arrays)


def _threads(engine: CudaEngine, network: CompiledNetwork, kernel: Any, rows: int) -> _Threads:
    if network not in _uploads:
        layout, weights = (map(engine.hold, each) for each in (network.layout, network.weights))
        _uploads[network] = Columns(*layout), Weights(*weights)
    buffer = network.new_buffer(engine.game, 1)
    work = new_workspace(
        network.layout, network.weights, buffer.position_fields.shape[1], engine.game.actions
    )
    count = engine.threads_for(kernel, rows, sum(each.nbytes for each in (*buffer, *work)))
    buffers = _room(engine, buffer, count)
    buffers = buffers._replace(
        fill=engine.hold(zeros(Fill, count)),
        position_fields=engine.as_fields(buffers.positions),
        move_fields=engine.as_fields(buffers.moves),
    )
    return _Threads(*_uploads[network], buffers, _room(engine, work, count))


def _shared(engine: CudaEngine, network: CompiledNetwork, decisions: int) -> Buffer:
    """Return a buffer for recorded decisions. Its `fill` is on the host, and it has no room for the rest."""
    sizes = network.new_buffer(engine.game, decisions)
    unused = {name: getattr(sizes, name)[:0] for name in ("positions", "moves", "step_keys", "logits")}
    return Buffer(sizes.fill, *_room(engine, sizes._replace(**unused))[1:])


def _doubled(engine: CudaEngine, network: CompiledNetwork, full: Buffer) -> Buffer:
    larger = _shared(engine, network, 2 * len(full.decisions))
    for old, new in zip(full[1:], larger[1:], strict=True):
        if len(old):
            new[: len(old)].copy_to_device(old)
    return larger


def play(
    network: CompiledNetwork, games: CompiledGames, rows: Ints, orders: tuple[Any, ...], buffer: Buffer
) -> Buffer:
    """Do what `play_rows` does on the CPU, but record the games' decisions in any order among each other."""
    engine = games.engine
    assert isinstance(engine, CudaEngine)
    assert not len(buffer.states), "States are recorded only on the CPU."
    if isinstance(buffer.decisions, np.ndarray):
        buffer = _shared(engine, network, len(buffer.decisions))
    kernel = building.kernel_for(engine.game, network.reads_summary, "play")
    threads, states, lanes = _threads(engine, network, kernel, len(rows)), games.states, games.lanes
    params, step, recording, lines = map(engine.hold, orders)
    given = states, lanes, engine.tables, engine.hold(rows), params, step, engine.scratch(), recording, lines
    places, counters = np.full(len(threads.buffers.fill), IDLE), np.zeros(len(COUNTERS), np.int64)
    counters[KEPT] = buffer.fill["decisions"][0] << MOVE_BITS | buffer.fill["moves"][0]
    while True:
        counters[CLAIMED], shared = counters[KEPT], buffer._replace(fill=threads.buffers.fill)
        engine.run(kernel, len(places), *given, *threads, shared, places, counters)
        if counters[CLAIMED] == counters[KEPT]:
            buffer.fill["decisions"], buffer.fill["moves"] = divmod(counters[KEPT], 2**MOVE_BITS)
            return buffer
        buffer = _doubled(engine, network, buffer)


def value_outputs(network: CompiledNetwork, games: CompiledGames, rows: Ints) -> Floats32:
    engine, states = games.engine, games.states
    assert isinstance(engine, CudaEngine)
    kernel = building.kernel_for(engine.game, network.reads_summary, "appraise")
    threads = _threads(engine, network, kernel, len(rows))
    outputs, given = (
        np.empty((len(rows), engine.game.seats), np.float32),
        (states, engine.tables, engine.hold(rows)),
    )
    engine.run(kernel, len(threads.buffers.fill), *given, network.sight, *threads, outputs)
    return outputs
