"""What we know of the libraries' own environments and wrappers, which cannot declare it themselves."""

from typing import Any, Final

from gymnasium import Env, wrappers

# Environments go by the start of their module's name, so that a user's subclass is not taken for one.
_BOARD_GAMES: Final = tuple(
    f"pettingzoo.classic.{name}" for name in ("chess", "connect_four", "go.", "tictactoe")
)
_FULLY_OBSERVED: Final = (
    *_BOARD_GAMES,
    *(f"gymnasium.envs.toy_text.{name}" for name in ("cliffwalking", "frozen_lake", "taxi")),
    "gymnasium.envs.classic_control",
)
# All that they sample at a reset is their present state.
_NOTHING_AHEAD: Final = (
    *_FULLY_OBSERVED,
    *(f"gymnasium.envs.{name}" for name in ("toy_text.blackjack", "box2d", "mujoco")),
    "minigrid.envs",
    "ale_py",
)
_DETERMINISTIC: Final = tuple(
    f"gymnasium.envs.classic_control.{name}"
    for name in ("cartpole", "continuous_mountain_car", "mountain_car", "pendulum")
)
_DEAL_AHEAD: Final = ("pettingzoo.classic.rlcard_envs", "pettingzoo.classic.hanabi")
_POKERS: Final = tuple(f"pettingzoo.classic.rlcard_envs.{name}_holdem" for name in ("leduc", "texas"))
_LIBRARIES: Final = ("gymnasium.", "pettingzoo.", "minigrid.", "stable_baselines3.", "sb3_contrib.")
# These wrappers neither hide any of the observation nor add state that the return depends on, but a clock.
_TRANSPARENT: Final = frozenset(
    [
        "ActionMasker",
        "AssertOutOfBoundsWrapper",
        "CaptureStdoutWrapper",
        "ClipAction",
        "ClipReward",
        "DiscretizeAction",
        "FlattenObservation",
        "Monitor",
        "NormalizeObservation",
        "OrderEnforcing",
        "OrderEnforcingWrapper",
        "PassiveEnvChecker",
        "RecordEpisodeStatistics",
        "RescaleAction",
        "TerminateIllegalWrapper",
        "TimeAwareObservation",
        "TimeLimit",
    ]
)


def layers_of(env: Any) -> list[Any]:
    """Return the environment's wrappers from the outermost, and last the environment itself."""
    layers, core = [env], env.unwrapped
    while layers[-1] is not core:
        inner = (vars(layers[-1]).get(name) for name in ("env", "aec_env"))
        layers.append(
            next((each for each in inner if isinstance(each, Env) or hasattr(each, "unwrapped")), core)
        )
    return layers


def _is_stock(layer: Any, modules: tuple[str, ...]) -> bool:
    return type(layer).__module__.startswith(modules) and not vars(layer).keys() & {"step", "reset"}


def has_wrapper(layers: list[Any], name: str) -> bool:
    return any(kind.__name__ == name for layer in layers[:-1] for kind in type(layer).__mro__)


def core_settles_nothing(layers: list[Any]) -> bool:
    # A fickle passenger's change of mind is drawn at the reset, and not shown.
    return _is_stock(layers[-1], _NOTHING_AHEAD) and not getattr(layers[-1], "fickle_passenger", False)


def settles_nothing(layers: list[Any]) -> bool:
    return core_settles_nothing(layers) and all(_is_stock(layer, _LIBRARIES) for layer in layers[:-1])


def hides_nothing(layers: list[Any]) -> bool:
    """Whether the observation is known to hold the whole state, the clock apart, as it is wrapped."""
    core = layers[-1]
    is_known = _is_stock(core, _FULLY_OBSERVED) and core_settles_nothing(layers)
    return (is_known or vars(type(core)).get("perfect_information") is True) and is_transparent(layers)


def is_transparent(layers: list[Any]) -> bool:
    """Whether its wrappers are known to hide nothing, and to draw nothing."""
    return all(_is_stock(layer, _LIBRARIES) and type(layer).__name__ in _TRANSPARENT for layer in layers[:-1])


def draws_from_np_random_alone(layers: list[Any]) -> bool:
    """Whether it is known to keep no other generator, so that none need be searched for."""
    return (
        _is_stock(layers[-1], ("gymnasium.envs.",))
        and core_settles_nothing(layers)
        and is_transparent(layers)
    )


def draws_nothing_in_play(layers: list[Any]) -> bool:
    """Whether it is known to draw only at a reset, so that a replay needs no generator of its own."""
    return is_board_game(layers) or (_is_stock(layers[-1], _DETERMINISTIC) and is_transparent(layers))


def is_quick(layers: list[Any]) -> bool:
    """Whether a step is known to take only microseconds."""
    return _is_stock(layers[-1], ("gymnasium.envs.classic_control", "gymnasium.envs.toy_text"))


def is_library_class(kind: type) -> bool:
    return kind.__module__.startswith((*_LIBRARIES, "rlcard."))


def is_poker(layers: list[Any]) -> bool:
    """Whether it is one of PettingZoo's pokers, whose cards `poker.py` can deal anew."""
    return _is_stock(layers[-1], _POKERS)


def has_run_out(core: Any) -> bool:
    """Whether it has reached a limit that is one of its rules. MiniGrid's reward falls as that draws near."""
    is_minigrid = any(kind.__module__ == "minigrid.minigrid_env" for kind in type(core).__mro__)
    return is_minigrid and core.step_count >= core.max_steps


def is_board_game(layers: list[Any]) -> bool:
    """Whether it is known to pay only 1, 0 or -1, at the end."""
    return _is_stock(layers[-1], _BOARD_GAMES) and hides_nothing(layers)


def is_plain_grid_world(layers: list[Any]) -> bool:
    """Whether its transition table tells all about it, with no wrapper but those that `make` adds."""
    usual = (wrappers.TimeLimit, wrappers.OrderEnforcing, wrappers.PassiveEnvChecker)
    return bool(transition_tables(layers)) and hides_nothing(layers) and {*map(type, layers[:-1])} <= {*usual}


def time_limit(layers: list[Any]) -> int | None:
    return min(
        (each._max_episode_steps for each in layers if isinstance(each, wrappers.TimeLimit)), default=None
    )


def transition_tables(layers: list[Any]) -> tuple[Any, ...]:
    """Return a grid world's table, which never changes, and is slow to copy or to search."""
    return (
        (layers[-1].P,)
        if _is_stock(layers[-1], ("gymnasium.envs.toy_text",)) and hasattr(layers[-1], "P")
        else ()
    )


def frozen_chance(layers: list[Any]) -> str | None:
    """Say what chance the environment is known to keep out of our reach. No declaration can outweigh that."""
    core = layers[-1]
    modules = [kind.__module__ for kind in type(core).__mro__]
    if any(module.startswith(_DEAL_AHEAD) for module in modules):
        return (
            "shuffles its deck when it is set up and deals from it later, so every replay would get the same "
            "cards. Wrap it with a method `redraw(rng)` that shuffles the undealt cards, or measure "
            "OpenSpiel's version of the game"
        )
    if any(module.startswith("ale_py") for module in modules) and core.ale.getFloat(
        "repeat_action_probability"
    ):
        return (
            "draws its sticky actions from a generator inside the emulator, which we cannot reach, so every "
            "replay would repeat them. Give it repeat_action_probability=0, and wrap it in "
            "gymnasium.wrappers.StickyAction if you want them"
        )
    return None
