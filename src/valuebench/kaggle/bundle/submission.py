"""Writes a submission's file, and keeps it only if the unpacked bundle plays a trial game."""

import platform
import sys
import tarfile
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Final

from valuebench.engine.compiler import Engine
from valuebench.errors import ValuebenchError
from valuebench.files import atomic_file
from valuebench.kaggle.bundle.archive import MOST_BYTES, write_archive
from valuebench.kaggle.bundle.main import Agent, plain_answer
from valuebench.kaggle.formats.battle import Battle
from valuebench.nets.net import Net

_BANKS: Final = (120.0, 4.5)  # To start, and then so little that each search is short.
_DECISIONS: Final = 200


def _is_ours(path: Path) -> bool:
    try:
        with tarfile.open(path) as archive:
            return [member.name for member in islice(archive, 3)] == ["main.py", "deck.csv", "agent.json"]
    except tarfile.TarError:
        return False


def check_can_write(path: Path) -> None:
    """Refuse a machine whose code Kaggle cannot run, and a file at `path` that is not one of our bundles."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise ValuebenchError(
            "A bundle holds machine code. Make it on x86-64 Linux, as in a Kaggle notebook."
        )
    if path.exists() and not _is_ours(path):
        raise ValuebenchError(
            f"{path} is there already, and valuebench did not write it. Give another --out."
        )


def _play_trial_game(engine: Engine, folder: Path, deck: Sequence[int]) -> int:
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


def write_submission(
    path: Path, engine: Engine, deck: Sequence[int], settings: dict[str, Any], net: Net | None
) -> int:
    """Write the bundle, and return how many decisions it made on track in its trial game."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_file(path) as file, TemporaryDirectory() as folder:
        write_archive(file, engine, deck, settings, net)
        file.flush()
        if (size := file.tell()) > MOST_BYTES:
            raise ValuebenchError(f"The bundle has {size:,} bytes, which is over Kaggle's {MOST_BYTES:,}.")
        with tarfile.open(file.name) as archive:
            archive.extractall(folder, filter="data")
        return _play_trial_game(engine, Path(folder), deck)
