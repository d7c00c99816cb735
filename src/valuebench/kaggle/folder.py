"""Someone's Kaggle agent, as a folder, and as a player with a time bank."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any, Final

from valuebench.errors import DeckError, ValuebenchError
from valuebench.files import sha256_of
from valuebench.games.ptcg.cabt.battle import is_answer
from valuebench.games.ptcg.cabt.events import Json
from valuebench.games.ptcg.decks.deck import load_deck
from valuebench.kaggle.pipe import Pipe

BANK: Final = 600.0
_CONFIGURATION: Final = {
    "episodeSteps": 10_000_000,
    "actTimeout": 0,
    "runTimeout": 6000,
    "bo": 1,
    "version": 2,
}
_BEFORE_THE_GAME: Final[Json] = {"select": None, "logs": [], "current": None, "search_begin_input": None}
_START: Final = "import sys; sys.path.append(sys.argv[1]); from valuebench.kaggle.guest import run; run()"
_HASHED_WHOLE: Final = 2**26  # Bytes. A larger file goes by its size and time.


class Forfeit(Exception):
    """The message completes "The agent ..."."""


class Guest:
    """For one game, in a process of its own."""

    def __init__(self, folder: Path, seed: int, bank: float) -> None:
        self._main, self._bank, self._step = folder / "main.py", bank, 0
        home = str(Path(__file__).parents[2])
        arguments = ["-B", "-P", "-c", _START, home, str(self._main), str(seed)]
        self._pipe = Pipe(arguments, {"PYTHONHASHSEED": "0"}, str(folder))

    def _ask(self, observation: Json) -> Any:
        shown = observation | {"step": self._step, "remainingOverageTime": self._bank}
        question = {"observation": shown, "configuration": _CONFIGURATION | {"__raw_path__": str(self._main)}}
        started = perf_counter()
        try:
            reply = self._pipe.ask(question, self._bank)
        except TimeoutError:
            raise Forfeit("ran out of time") from None
        except EOFError:
            raise Forfeit("crashed") from None
        self._bank, self._step = self._bank - (perf_counter() - started), self._step + 1
        if "error" in reply:
            raise Forfeit(f"raised {reply['error']}")
        return reply["action"]

    def deck(self) -> tuple[int, ...]:
        try:
            return load_deck(self._ask(_BEFORE_THE_GAME) or ()).cards
        except DeckError as error:
            raise Forfeit(f"brought no legal deck. {' '.join(str(error).split()):.300}") from None

    def answer(self, observation: Json) -> list[int]:
        picks: list[int] = self._ask(observation)
        if not is_answer(picks, observation["select"]):
            raise Forfeit("gave an illegal answer")
        return picks

    def close(self) -> None:
        self._pipe.close()


@dataclass(frozen=True)
class AgentFolder:
    path: Path

    @classmethod
    def find(cls, given: Any) -> "AgentFolder | None":
        """From a folder, or the `main.py` in it."""
        if not isinstance(given, str | Path):
            return None
        path = Path(given).expanduser().resolve()
        if path.name.endswith((".tar.gz", ".tgz", ".zip")):
            raise ValuebenchError(f"Unpack {given}, and give the folder.")
        if path.is_dir() and not (path / "main.py").is_file():
            raise ValuebenchError(f"{given} holds no main.py, so it is no Kaggle agent.")
        if path.name == "main.py" and path.is_file():
            return cls(path.parent)
        return cls(path) if path.is_dir() else None

    def fingerprint(self) -> str:
        """Of its code, deck and weights. What an agent is apt to write as it plays is left out."""
        digest = hashlib.sha256()
        for path in sorted(self.path.rglob("*")):
            parts = path.relative_to(self.path).parts
            is_kept = not any(part.startswith((".", "__pycache__", "valuebench-runs")) for part in parts)
            if is_kept and path.is_file() and path.suffix not in (".log", ".jsonl"):
                size = path.stat().st_size
                digest.update(
                    repr(
                        (parts, sha256_of(path) if size < _HASHED_WHOLE else (size, path.stat().st_mtime))
                    ).encode()
                )
        return digest.hexdigest()[:16]

    def check(self, bank: float) -> None:
        """An agent that cannot even name its deck would only forfeit every game."""
        guest = Guest(self.path, 0, bank)
        try:
            guest.deck()
        except Forfeit as forfeit:
            raise ValuebenchError(
                f"Asked for its deck, the agent in {self.path.name} {str(forfeit).rstrip('.')}."
            ) from None
        finally:
            guest.close()
