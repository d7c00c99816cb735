"""Loads a bundle's player, on its precompiled engine."""

import io
from pathlib import Path
from typing import Any, Final

import numpy as np

from valuebench.envs.interface import Policy
from valuebench.envs.policies import RULES
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.belief.guessing import DeckGuesser
from valuebench.kaggle.bundle.precompiled import Precompiled
from valuebench.kaggle.tracking.player import TrackedPlayer
from valuebench.nets.net import Net, deserialize
from valuebench.search.config import agent

ENGINE_FILE: Final = "engine.npz"
WEIGHTS_FILE: Final = "weights.npz"
_DESCRIPTION: Final = "description"


def packed(net: Net) -> bytes:
    """Serialize a network as a NumPy archive, since a bundle cannot count on any other library."""
    description, arrays = net.serialize()
    np.savez(buffer := io.BytesIO(), allow_pickle=False, **{_DESCRIPTION: np.array(description)}, **arrays)
    return buffer.getvalue()


def _unpacked(path: Path) -> Net:
    with np.load(path, allow_pickle=False) as stored:
        return deserialize(GAME, path.name, str(stored[_DESCRIPTION]), stored)


def load_player(library: Path, settings: dict[str, Any], deck: list[int]) -> TrackedPlayer:
    engine = Precompiled(GAME, library / ENGINE_FILE)
    guess = DeckGuesser(settings["known"])
    name = settings["agent"]
    policy: Policy = (
        RULES
        if name == RULES.name
        else agent(name).build(name, engine, lambda _: _unpacked(library / WEIGHTS_FILE), guess)
    )
    return TrackedPlayer(engine, policy, deck, guess, settings["seed"])
