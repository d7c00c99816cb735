"""Registers our games with Gymnasium, as in `gymnasium.make("valuebench.gym:valuebench/leduc")`."""

import gymnasium

from valuebench.api.envs import gymnasium_env, gymnasium_vector_env
from valuebench.api.names import GAMES

for game in GAMES:
    gymnasium.register(
        f"valuebench/{game}", gymnasium_env, vector_entry_point=gymnasium_vector_env, kwargs={"game": game}
    )
