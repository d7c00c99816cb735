"""The player that a bundle describes, on its precompiled engine."""

from pathlib import Path
from typing import Any, Final, NoReturn

from valuebench.agents.settings import agent
from valuebench.engine.policy import RULES, Policy
from valuebench.engine.precompiled import Precompiled
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.decks.guessing import DeckGuesser
from valuebench.kaggle.player import TrackedPlayer

ENGINE_FILE: Final = "engine.npz"


def _no_network(source: Any) -> NoReturn:
    raise ValueError(f"A bundle has no evaluator {source!r}.")


def load_player(library: Path, settings: dict[str, Any], deck: list[int]) -> TrackedPlayer:
    engine, guess, name = (
        Precompiled(GAME, library / ENGINE_FILE),
        DeckGuesser(settings["known"]),
        settings["agent"],
    )
    policy: Policy = RULES if name == RULES.name else agent(name).build(name, engine, _no_network, guess)
    return TrackedPlayer(engine, policy, deck, guess, settings["seed"])
