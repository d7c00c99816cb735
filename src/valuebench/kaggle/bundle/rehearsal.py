"""Tries an unpacked bundle before it is handed out."""

from collections.abc import Sequence
from pathlib import Path
from typing import Final

from valuebench.engine.runner import Runner
from valuebench.errors import ValuebenchError
from valuebench.kaggle.bundle.main import Agent, plain_answer
from valuebench.kaggle.formats.battle import Battle

_BANKS: Final = (120.0, 4.5)  # To start, and then so little that each search is short.
_DECISIONS: Final = 200


def rehearse(engine: Runner, folder: Path, deck: Sequence[int]) -> int:
    """Play the bundle against its own deck, and return its decisions on track. Raise unless most are."""
    agent, battle = Agent(folder), Battle(engine, [*deck, *deck])
    agent.answer({"select": None, "remainingOverageTime": _BANKS[0]})
    while battle.result is None and agent.decisions < _DECISIONS:
        observation = battle.observation() | {"remainingOverageTime": _BANKS[1]}
        battle.select((plain_answer if battle.state["seat"] else agent.answer)(observation))
    agent.close()
    if 2 * agent.off_track >= agent.decisions:
        raise ValuebenchError(
            f"The bundle was off track at {agent.off_track} of its {agent.decisions} decisions."
        )
    return agent.decisions - agent.off_track
