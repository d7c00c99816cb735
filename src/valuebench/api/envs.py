"""Environments for a game's name."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from valuebench.api.decks import as_sources, blanks_by_lane, seat_decks
from valuebench.api.devices import check_device, engine_on
from valuebench.api.names import load_compiled, needing
from valuebench.api.options import whole_number
from valuebench.api.searches import as_search, build_search
from valuebench.engine.compiler import Engine, engine_for
from valuebench.engine.features import Allocator
from valuebench.engine.layout import Records
from valuebench.engine.random import checked_seed, derive_keys
from valuebench.envs.compiled.env import CompiledEnv
from valuebench.envs.vector import VectorEnv
from valuebench.errors import ValuebenchError
from valuebench.runs.progress import Progress
from valuebench.search.config import OPTIONS
from valuebench.search.policy import Decisions

if TYPE_CHECKING:
    from valuebench.envs.turn_based import TurnBasedEnv

MAX_LANES = 2**22


def _seated(game: Any, decks: Any, shown: Progress) -> tuple[Engine, Records]:
    seating, simulator = seat_decks(game, decks), load_compiled(game, "An environment", shown)
    simulator.vet(thorough=False)
    return simulator.engine, seating.blanks() if seating else simulator.engine.game.blank_states()


def vector_env(
    game: Any,
    lanes: int,
    *,
    decks: Any = (),
    pairings: Sequence[tuple[Any, Any]] | None = None,
    oracle: bool = False,
    copies: int = 1,
    tensors: bool = False,
    device: str = "cpu",
    seed: int = 0,
    progress: bool = True,
) -> VectorEnv:
    """So many games in step, on NumPy arrays or else on PyTorch `tensors`. On CUDA, always on tensors.

    Each new game of ptcg draws a pairing of `decks`, unless `pairings` gives each lane two decks of its own.
    Each run of `copies` lanes has the same deals and the same luck.
    """
    check_device(device)
    lanes, shown = whole_number("lanes", lanes, 1, MAX_LANES), Progress(shown=progress)
    if pairings is not None and (as_sources(decks) or len(pairings) != lanes):
        raise ValuebenchError(f"Give one pairing for each of the {lanes:,} lanes, and no other decks.")
    own = None if pairings is None else blanks_by_lane(game, pairings)
    engine, blanks = _seated(game, decks, shown)
    if device == "cuda" or tensors:
        engine, tensors = engine_on(device, engine, shown), True
    return VectorEnv(
        Allocator(engine, tensors=tensors),
        lanes,
        blanks if own is None else own,
        is_one_each=own is not None,
        oracle=oracle,
        copies=whole_number("copies", copies, 1, lanes),
        seed=seed,
    )


def searcher(env: VectorEnv, agent: Any = "gumbel", *, seed: int = 0) -> Callable[[], Decisions]:
    """A function that searches every lane's position as it then stands, on the environment's device."""
    if (described := as_search(agent)) is None:
        raise ValuebenchError(f"There is no search {agent!r}. Choose {', '.join(OPTIONS)}.")
    search, calls = build_search(described, engine_for(env.game)), count()
    if search.method.runs_on_gpu and env.engine.torch_device != "cpu":
        search = search.on(CompiledEnv(env.engine))
    seed = checked_seed(seed)
    return lambda: search.decide(env.states(), derive_keys(seed, next(calls), np.arange(env.lanes)))


def pettingzoo_env(game: Any, *, decks: Any = (), progress: bool = True) -> "TurnBasedEnv":
    """One game at a time, by PettingZoo's AEC interface."""
    with needing("pettingzoo"):
        from valuebench.envs.turn_based import TurnBasedEnv
    return TurnBasedEnv(*_seated(game, decks, Progress(shown=progress)))
