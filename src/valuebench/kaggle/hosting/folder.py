"""Finds and checks the folder of a Kaggle agent."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

from valuebench.errors import ValuebenchError
from valuebench.kaggle.hosting.digests import folder_digest
from valuebench.kaggle.hosting.loader import Forfeit
from valuebench.kaggle.hosting.process import AgentProcess

_HOSTING_VERSION: Final = 2  # Of the rules by which an agent is loaded and forfeits.
_SHOWN_OUTPUT: Final = 2000  # Bytes.


@dataclass(frozen=True)
class AgentFolder:
    path: Path  # On a Ray node, this becomes the copy's.
    origin: str  # The path on the machine with the command.

    @classmethod
    def find(cls, given: Any) -> "AgentFolder | None":
        """Return the agent that a folder or its `main.py` names, or None if `given` is neither."""
        if not isinstance(given, str | Path):
            return None
        path = Path(given).expanduser()
        # A `main.py` may itself be a link, to a file that several agents share.
        path = (path.parent if path.name == "main.py" and path.is_file() else path).resolve()
        if path.name.endswith((".tar.gz", ".tgz", ".zip")):
            raise ValuebenchError(f"Unpack {given}, and give the folder.")
        if path.is_dir() and not (path / "main.py").is_file():
            raise ValuebenchError(f"{given} holds no main.py, so it is no Kaggle agent.")
        return cls(path, str(path)) if path.is_dir() else None

    def fingerprint(self) -> str:
        """Return a hash of the folder's contents. `records.py` covers what the agent reads elsewhere."""
        return f"{_HOSTING_VERSION}-{folder_digest(self.path)[:16]}"

    def check(self, bank: float, is_official: bool) -> None:
        """Raise an error if the agent cannot even name its deck, since it would forfeit every game."""
        process = AgentProcess(self.path, 0, bank, is_official, _SHOWN_OUTPUT)
        try:
            with process:
                process.deck()
        except Forfeit as forfeit:
            # There is no run folder yet to hold what it printed. An exception's cause tells enough.
            is_told = str(forfeit).startswith("raised") or not process.output
            printed = "" if is_told else f" It printed:\n{process.output.rstrip()}"
            raise ValuebenchError(
                f"Asked for its deck, the agent in {self.path.name} {str(forfeit).rstrip('.')}.{printed}"
            ) from None
