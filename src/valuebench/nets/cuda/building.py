"""Compiles a game's network kernels for the GPU, each on first use."""

from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np

from valuebench.engine.compiler import array_of, instantiate, signatures
from valuebench.engine.contract import Game
from valuebench.engine.cuda.building import compiled_kernel, shared_kernels
from valuebench.engine.jit import compiled
from valuebench.engine.library import template_digest
from valuebench.nets.compiled.records import Recording, Weights
from valuebench.nets.features import feature_map
from valuebench.nets.inference import TEMPLATE, CompiledNetwork, new_workspace, template_globals

KERNELS = ("play", "appraise")
_OWN = Path(__file__).with_name("kernels.py")


def _digest(game: Game, reads_summary: bool) -> str:
    return template_digest(game, [TEMPLATE, _OWN], template_globals(game, reads_summary))


@cache
def kernel_functions(game: Game, reads_summary: bool) -> dict[str, Any]:
    advance_rows, name = compiled(shared_kernels(game).advance_rows), f"cuda_{_digest(game, reads_summary)}"

    def advance(address: int, arguments: tuple[Any, ...]) -> None:
        advance_rows(*arguments)

    given = template_globals(game, reads_summary) | {"own_advance": compiled(advance)}
    own = instantiate(_OWN, game, f"{name}_own", common=instantiate(TEMPLATE, game, name, **given))
    return {kernel: getattr(own, kernel) for kernel in KERNELS}


def _signatures(game: Game, reads_summary: bool) -> dict[str, tuple[Any, ...]]:
    states, lanes, tables, rows, params, scratch = signatures(game, numba.int16)["advance_rows"]
    network, floats = (
        CompiledNetwork.recorder(feature_map(game, reads_summary=reads_summary)),
        np.zeros(0, "f"),
    )
    weights = Weights(floats, floats, 0, 0, 0)
    parts = network.layout, weights, network.new_buffer(game, 1), new_workspace(network.layout, weights, 1, 1)
    layout, weights, buffer, work = map(numba.typeof, parts)
    playing = states, lanes, tables, rows, params, params, scratch, array_of(Recording), numba.int64[:, ::1]
    return {
        "play": (*playing, layout, weights, buffer, work, buffer, rows, rows),
        "appraise": (states, tables, rows, numba.int64, layout, weights, buffer, work, numba.float32[:, ::1]),
    }


@cache
def kernel_for(game: Game, reads_summary: bool, name: str) -> Any:
    function, signature = kernel_functions(game, reads_summary)[name], _signatures(game, reads_summary)[name]
    return compiled_kernel(game, f"network-{_digest(game, reads_summary)}-{name}", function, signature)
