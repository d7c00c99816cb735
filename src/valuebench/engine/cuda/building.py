"""Compiles a game's kernels for the GPU, each on first use, and caches them beside the CPU's."""

import hashlib
from functools import cache, partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from types import ModuleType
from typing import Any, Final

import numba
from numba.core.compiler_lock import global_compiler_lock

from valuebench.engine.cache import checked
from valuebench.engine.compiler import array_of, cache_folder, compile_into, instantiate, signatures
from valuebench.engine.contract import Game
from valuebench.engine.cuda.driver import cuda
from valuebench.engine.cuda.linking import limited_inlining
from valuebench.engine.layout import I8, I64, Record

_SHARED: Final = (
    "start_rows",
    "reopen_rows",
    "observe_rows",
    "describe_rows",
    "summarize_rows",
    "score_rows",
    "give_rows",
    "auto_reset",
)
KERNELS: Final = ("play", "play_in_place", "group", "gather", "branch", *_SHARED)
FEWER_REGISTERS: Final = 128  # Half of what `ptcg` takes if it may, so that twice the threads fit.


class Task(Record):
    """What `play` is to do with one lane."""

    origin: I64
    chance_key: I64
    opening: I8
    goes_on: I8  # `play` sets it if the game is to be played further.


def _signatures(game: Game) -> dict[str, tuple[Any, ...]]:
    shared = signatures(game, numba.int16)
    states, lanes, tables, rows, params, _ = shared["advance_rows"]
    tasks, flag = array_of(Task), numba.boolean
    launch = numba.types.Tuple((rows, tasks, states, states, lanes, tables, params, rows))
    return shared | {
        "play": (launch, flag),
        "play_in_place": (launch, flag),
        "group": (rows, tasks, states, flag, rows, rows),
        "gather": (states, rows, states),
        "branch": (states, rows, rows, states),
    }


@cache
def shared_kernels(game: Game) -> ModuleType:
    """Return the GPU's copy of `engine/kernels.py`."""
    threads = import_module("valuebench.engine.cuda.threads")
    return instantiate(Path(__file__).parent.with_name("kernels.py"), game, "cuda", device=threads)


@cache
def kernel_functions(game: Game) -> dict[str, Any]:
    common = shared_kernels(game)
    own = instantiate(Path(__file__).with_name("kernels.py"), game, "cuda_own", game=game, common=common)
    return {name: getattr(common if name in _SHARED else own, name) for name in KERNELS}


def cuda_digest() -> str:
    """Hash what the GPU's code depends on beyond the CPU's."""
    names = ("building", "kernels", "linking", "threads")
    code = b"".join(Path(__file__).with_stem(name).read_bytes() for name in names)
    return hashlib.sha256(version("numba-cuda").encode() + code).hexdigest()[:8]


def compiled_kernel(
    game: Game, name: str, function: Any, signature: tuple[Any, ...], registers: int = 0
) -> Any:
    """Return a kernel whose threads use at most that many registers. 0 sets no limit."""
    folder = cache_folder(game) / f"cuda-{cuda_digest()}-{name}-{registers}"
    # Link-time optimisation would compile the whole game a second time.
    jit = cuda().jit(cache=True, lto=False, max_registers=registers)
    with checked(folder), global_compiler_lock, limited_inlining():
        return compile_into(folder, partial(jit, function), signature)


@cache
def kernel_for(game: Game, name: str, registers: int) -> Any:
    return compiled_kernel(game, name, kernel_functions(game)[name], _signatures(game)[name], registers)
