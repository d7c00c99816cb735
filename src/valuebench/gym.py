"""Registers our games with Gymnasium, as in `gymnasium.make("valuebench.gym:valuebench/leduc")`."""

import gymnasium

from valuebench.api.names import GAMES

for game in GAMES:
    gymnasium.register(
        f"valuebench/{game}",
        "valuebench:gymnasium_env",
        vector_entry_point="valuebench:gymnasium_vector_env",
        kwargs={"game": game},
    )
