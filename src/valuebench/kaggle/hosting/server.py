"""The process in which someone's Kaggle agent plays one game. `process.py` is the host's side."""

import faulthandler
import random
import sys
import traceback
from pathlib import Path
from typing import Any

from valuebench.kaggle.bundle.pipe import serve
from valuebench.kaggle.hosting import loader
from valuebench.kaggle.hosting.cg_package import CgImporter
from valuebench.kaggle.hosting.loader import Forfeit, LoadedAgent, deck_in, picks_in
from valuebench.kaggle.hosting.notes import Notes


def _report(error: BaseException) -> str:
    """Print the agent's part of the traceback, and return the forfeit's cause."""
    trace = traceback.TracebackException.from_exception(error)
    trace.stack[:] = [frame for frame in trace.stack if frame.filename not in (__file__, loader.__file__)]
    trace.print()
    place = f" ({Path(trace.stack[-1].filename).name}, line {trace.stack[-1].lineno})" if trace.stack else ""
    return f"raised {type(error).__name__}: {error!s:.200}{place}"


class _AgentServer:
    def start(self, main: str, seed: int, is_official: bool, notes_descriptor: int) -> None:
        self._agent, self._seed, self._folder = LoadedAgent(Path(main)), seed, Path(main).parent
        notes = Notes(notes_descriptor)
        importer = CgImporter(self._folder, is_official, notes.refuse)
        sys.argv = [main]
        sys.meta_path.insert(0, importer)
        notes.watch_files()
        sys.addaudithook(importer.audit)
        faulthandler.enable()

    def _load(self) -> None:
        random.seed(self._seed)
        self._agent.load()
        if "numpy" in sys.modules:
            sys.modules["numpy"].random.seed(self._seed % 2**32)

    def _act(self, observation: dict[str, Any], configuration: dict[str, Any]) -> list[int]:
        with self._agent.capturing():
            if observation["select"] is not None:
                return picks_in(self._agent(observation, configuration))
            self._load()
            return deck_in(self._agent(observation, configuration))

    def answer(self, question: dict[str, Any]) -> dict[str, Any]:
        if "main" in question:
            self.start(**question)
            return {}
        try:
            return {"action": self._act(**question)}
        except Forfeit as forfeit:
            return {"forfeit": str(forfeit)}
        except BaseException as error:
            cause = _report(error)
            if isinstance(error, ModuleNotFoundError) and self._holds(error.name):
                print(
                    "As on Kaggle, the folder is on the import path only while main.py loads. "
                    f"Import {error.name} at the top of main.py.",
                    file=sys.stderr,
                )
            return {"forfeit": cause}

    def _holds(self, module: str | None) -> bool:
        return module == "cg" or any((self._folder / f"{module}{end}").exists() for end in ("", ".py"))


def run() -> None:
    serve(_AgentServer().answer)
