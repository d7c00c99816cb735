"""Environments for a game's name."""

from collections.abc import Callable, Sequence
from importlib import import_module
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np
import psutil

from valuebench.api.decks import as_sources, blanks_by_lane, seat_decks
from valuebench.api.devices import check_device, engine_on
from valuebench.api.names import GAMES, load_compiled, load_game, load_policy, needing
from valuebench.api.options import whole_number
from valuebench.api.searches import as_search, build_search
from valuebench.engine.compiler import Engine, engine_for
from valuebench.engine.cuda import driver
from valuebench.engine.features import Allocator
from valuebench.engine.layout import Records, dtype_of
from valuebench.engine.random import checked_seed, derive_keys
from valuebench.envs.compiled.env import CompiledEnv
from valuebench.envs.single_agent.episodes import Opposition, render_fields
from valuebench.envs.vector import VectorEnv
from valuebench.errors import ValuebenchError, need_extra
from valuebench.runs.progress import Progress
from valuebench.search.config import OPTIONS
from valuebench.search.policy import Decisions

if TYPE_CHECKING:
    from valuebench.envs.single_agent.env import SingleAgentEnv
    from valuebench.envs.single_agent.vector import SingleAgentVectorEnv
    from valuebench.envs.turn_based import TurnBasedEnv

MAX_LANES = 2**22
_USUAL_MOST_OPTIONS = 64  # The legal actions of the lane that has the most.


def _seated(game: Any, decks: Any, shown: Progress) -> tuple[Engine, Records]:
    seating, simulator = seat_decks(game, decks), load_compiled(game, "An environment", shown)
    simulator.vet(thorough=False)
    return simulator.engine, seating.blanks() if seating else simulator.engine.game.blank_states()


def _check_fits(engine: Engine, lanes: int, *, oracle: bool = False) -> None:
    """Refuse more lanes than the memory holds. Two steps' features are alive at once."""
    game = engine.game
    options = min(game.actions, _USUAL_MOST_OPTIONS) * game.option_size
    features = game.actions + 2 * (game.observation_size * (1 + oracle) + options)
    each = dtype_of(game.state).itemsize + 2 * features
    memory = psutil.virtual_memory().total if engine.on_cpu is engine else driver.free_bytes()
    if lanes * each > memory:
        raise ValuebenchError(
            f"{lanes:,} lanes of {game.name} need about {lanes * each / 2**30:,.0f} GiB of memory, and there "
            f"is {memory / 2**30:,.0f} GiB. Ask for fewer than {memory // each:,}."
        )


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
    _check_fits(engine, lanes, oracle=oracle)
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
    search, calls = build_search(described, engine_for(env.game), load_policy), count()
    if search.method.runs_on_gpu and env.engine.torch_device != "cpu":
        networks = search.simulations.has_a_network
        search = search.on(
            CompiledEnv(engine_on("cuda", engine_for(env.game), Progress(shown=False), networks=networks))
        )
    seed = checked_seed(seed)
    return lambda: search.decide(env.states(), derive_keys(seed, next(calls), np.arange(env.lanes)))


def pettingzoo_env(game: Any, *, decks: Any = (), progress: bool = True) -> "TurnBasedEnv":
    """One game at a time, by PettingZoo's AEC interface."""
    with needing("pettingzoo"):
        from valuebench.envs.turn_based import TurnBasedEnv
    return TurnBasedEnv(*_seated(game, decks, Progress(shown=progress)))


def gymnasium_env(
    game: Any,
    *,
    opponent: Any = None,
    seat: int | str = 0,
    decks: Any = (),
    render_mode: str | None = None,
    progress: bool = True,
) -> "SingleAgentEnv":
    """Return one seat of a compiled game as a Gymnasium environment. `opponent` plays the other seats.

    The opponent is any agent, by default `rules` or else `random`. With `seat="random"`, each episode draws
    the learner's seat. `action_masks()` gives the legal actions, and an illegal one forfeits the game.
    """
    need_extra("gymnasium", "gymnasium")
    from valuebench.envs.single_agent.env import single_agent_env

    return single_agent_env(_opposition(game, opponent, seat, decks, progress), render_mode)


def gymnasium_vector_env(
    game: Any,
    num_envs: int,
    *,
    opponent: Any = None,
    seat: int | str = 0,
    decks: Any = (),
    autoreset_mode: Any = "NextStep",
    render_mode: str | None = None,
    progress: bool = True,
) -> "SingleAgentVectorEnv":
    """Return `num_envs` of `gymnasium_env` as a Gymnasium `VectorEnv`, in any of its autoreset modes."""
    need_extra("gymnasium", "gymnasium")
    from valuebench.envs.single_agent.vector import SingleAgentVectorEnv

    count = whole_number("num_envs", num_envs, 1, MAX_LANES)
    opposition = _opposition(game, opponent, seat, decks, progress)
    _check_fits(opposition.simulator.engine, count)
    return SingleAgentVectorEnv(opposition, count, autoreset_mode, render_mode)


def sb3_vector_env(game: Any, num_envs: int, **options: Any) -> Any:
    """Return `gymnasium_vector_env`, with the same options, as a monitored Stable-Baselines3 `VecEnv`."""
    need_extra("sb3", "stable_baselines3")
    from stable_baselines3.common.vec_env import VecMonitor

    from valuebench.envs.sb3.vector import Sb3VectorEnv

    return VecMonitor(
        Sb3VectorEnv(gymnasium_vector_env(game, num_envs, autoreset_mode="SameStep", **options))
    )


def _opposition(game: Any, opponent: Any, seat: Any, decks: Any, progress: bool) -> Opposition:
    simulator = load_compiled(game, "An environment", Progress(shown=progress), opponent, decks)
    simulator.vet(thorough=False)
    loaded = simulator.engine.game
    has_words = loaded.name in GAMES and loaded.rules is load_game(loaded.name).rules
    return Opposition(
        simulator,
        None if seat == "random" else whole_number("seat", seat, 0, loaded.seats - 1),
        import_module(f"valuebench.games.{loaded.name}.text").render if has_words else render_fields,
    )
