"""Says which games a search cannot play."""

from valuebench.envs.interface import Env


def why_not_searchable(env: Env, *, sees_all: bool = False) -> str | None:
    """Say why a search cannot play the game without peeking, or at all. Return None if it can."""
    game = env.traits
    if env.action_spaces is not None:
        return f"A search tries actions one by one, and those of {game.name} are not Discrete."
    if not (sees_all or game.perfect_information or env.has_resampler):
        return (
            f"To search {game.name} without seeing its hidden state, the game needs `resample`, which deals "
            "anew what a seat has not seen. If it hides nothing, declare perfect_information=True."
        )
    return None
