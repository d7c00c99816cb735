"""Runs a Kaggle agent as a player of one game, with a time bank. `server.py` is the other side."""

import json
import os
import tempfile
from pathlib import Path
from time import perf_counter
from typing import Any, Final, Self

from valuebench.errors import DeckError, ValuebenchError
from valuebench.games.ptcg.decks.deck import load_deck
from valuebench.kaggle.bundle.pipe import Pipe
from valuebench.kaggle.formats.battle import is_answer
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.hosting.loader import Forfeit
from valuebench.kaggle.hosting.notes import REFUSED
from valuebench.kaggle.hosting.output import BoundedOutput

_CONFIGURATION: Final = {
    "episodeSteps": 10_000_000,
    "actTimeout": 0,
    "runTimeout": 6000,
    "bo": 1,
    "version": 2,
}
_BEFORE_THE_GAME: Final[Json] = {"select": None, "logs": [], "current": None, "search_begin_input": None}
_START: Final = f"import sys; sys.path.append(sys.argv[1]); from {__package__}.server import run; run()"
_START_SECONDS: Final = 120  # For Python to start, which is not charged to the bank.


def _variables() -> dict[str, str]:
    """Return the child's own variables. A relative import path must not come to mean the agent's folder."""
    path = os.environ.get("PYTHONPATH")
    entries = path.split(os.pathsep) if path else []
    return {"PYTHONHASHSEED": "0", "PYTHONPATH": os.pathsep.join(map(os.path.abspath, entries))}


class AgentProcess:
    """An agent's process, which runs inside a `with` block. Then `output` and `notes` tell what it did.

    Leaving the block raises a `ValuebenchError` if the agent has asked for something that we do not supply.
    """

    def __init__(self, folder: Path, seed: int, bank: float, is_official: bool, output_limit: int) -> None:
        self.folder, self._bank, self._output_limit = folder.resolve(), bank, output_limit
        self._setup = {"main": str(self.folder / "main.py"), "seed": seed, "is_official": is_official}
        self.output, self.notes = "", list[Any]()

    def __enter__(self) -> Self:
        self._notes_file = tempfile.TemporaryFile("a+b")
        self._printed = BoundedOutput(self._output_limit)
        self._pipe = Pipe(
            ["-B", "-P", "-u", "-c", _START, str(Path(__file__).parents[3])],
            _variables(),
            str(self.folder),
            self._printed.descriptor,
            [self._notes_file.fileno()],
        )
        try:
            self._pipe.ask(self._setup | {"notes_descriptor": self._notes_file.fileno()}, _START_SECONDS)
        except (TimeoutError, EOFError):
            self.__exit__()
            raise ValuebenchError(f"Python did not start in {self.folder}. {self.output}".strip()) from None
        return self

    def __exit__(self, *_: object) -> None:
        self._pipe.close()
        self.output = self._printed.finish()
        with self._notes_file as file:
            file.seek(0)
            self.notes = [json.loads(line) for line in file if line.endswith(b"\n")]
        if reasons := [subject for kind, subject, _ in self.notes if kind == REFUSED]:
            raise ValuebenchError(f"The agent in {self.folder.name} {reasons[0]}") from None

    def _ask(self, observation: Json, step: int) -> list[int]:
        shown = observation | {"step": step, "remainingOverageTime": self._bank}
        started = perf_counter()
        try:
            reply = self._pipe.ask({"observation": shown, "configuration": _CONFIGURATION}, self._bank)
        except TimeoutError:
            reply = {"forfeit": "ran out of time"}
        except EOFError:
            reply = {"forfeit": "crashed"}
        self._bank -= perf_counter() - started
        if "forfeit" in reply:
            raise Forfeit(reply["forfeit"])
        action: list[int] = reply["action"]
        return action

    def deck(self) -> tuple[int, ...]:
        try:
            return load_deck(self._ask(_BEFORE_THE_GAME, 0)).cards
        except DeckError as error:
            raise Forfeit(f"brought no legal deck. {' '.join(str(error).split()):.300}") from None

    def answer(self, observation: Json, decision: int) -> list[int]:
        """Return the agent's picks. `decision` counts the prompts that both seats have had so far."""
        picks = self._ask(observation, decision + 1)
        if not is_answer(picks, observation["select"]):
            raise Forfeit("gave an illegal answer")
        return picks
