"""A Kaggle agent for cabt, written by `valuebench bundle`.

The search runs in a process of its own. If that fails or is late, this file still answers with a legal move.
"""

import runpy
import sys
import time
from pathlib import Path
from typing import Any

_MAIN, _ATTACK, _RETREAT, _END = 0, 13, 12, 14
_LONG_TURN = 30  # Prompts.
_MOST_FAILURES = 5
_PATIENCE = 0.5  # The share of the time bank that one answer may take.
_LEAST_TO_START = 2.0  # Seconds. Starting the search takes about one.


def _folder() -> Path:
    """Find the bundle's folder, since Kaggle's loader sets no `__file__`."""
    places = (Path(_folder.__code__.co_filename).parent, Path("/kaggle_simulations/agent"), Path())
    return next(place for place in places if (place / "agent.json").is_file()).resolve()


def plain_answer(observation: Any) -> list[int]:
    """Answer without the search: play whatever can be played, and then attack."""
    select = observation["select"]
    if select["type"] != _MAIN:
        is_endless = observation["current"]["turnActionCount"] > _LONG_TURN
        return list(range(select["minCount" if is_endless else "maxCount"]))
    kinds = [option["type"] for option in select["option"]]
    if kinds[0] < _RETREAT and observation["current"]["turnActionCount"] < _LONG_TURN:
        return [0]
    wanted = _ATTACK if _ATTACK in kinds else _END
    return [max(index for index, kind in enumerate(kinds) if kind == wanted)]


def _is_legal(picks: list[int], select: Any) -> bool:
    is_in_range = set(picks) <= set(range(len(select["option"])))
    return bool(is_in_range and select["minCount"] <= len(set(picks)) == len(picks) <= select["maxCount"])


class Agent:
    """The bundle's agent, which asks the search's process and falls back on `plain_answer`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._pipe: Any = None
        self._last: list[int] | None = None
        self.decisions = self.off_track = self.failures = 0

    def ask(self, observation: Any) -> Any:
        """Return the worker's reply to an observation, or None if it is not asked."""
        bank, library = observation.get("remainingOverageTime", 600), self.folder / "lib"
        if self.failures >= _MOST_FAILURES or (self._pipe is None and bank < _LEAST_TO_START):
            return None
        shown = {key: observation.get(key) for key in ("select", "logs", "current")}
        try:
            if self._pipe is None:
                pipe = runpy.run_path(str(library / "valuebench" / "kaggle" / "bundle" / "pipe.py"))["Pipe"]
                variables = {"PYTHONPATH": ":".join([str(library), *sys.path]), "OPENBLAS_NUM_THREADS": "1"}
                self._pipe = pipe(["-P", str(library / "worker.py")], variables)
            question = {"observation": shown, "last": self._last, "bank": bank, "asked": time.time()}
            reply = self._pipe.ask(question, _PATIENCE * bank)
        except Exception as error:
            self._pipe, reply = None, {"fatal": repr(error)}
        if fault := reply.get("fatal") or reply.get("error"):
            self.failures += "fatal" in reply
            print(f"valuebench: the search failed: {fault}", file=sys.stderr)
        return reply

    def answer(self, observation: Any) -> list[int]:
        reply = self.ask(observation) or {}
        if observation["select"] is None:
            return [int(id) for id in (self.folder / "deck.csv").read_text().split()]
        picks = reply.get("picks")
        is_usable = picks is not None and _is_legal(picks, observation["select"])
        self._last = picks if picks is not None and is_usable else plain_answer(observation)
        self.decisions += 1
        if not (is_usable and reply["is_on_track"]):
            self.off_track += 1
            print(f"valuebench: off track at {self.off_track} of {self.decisions} decisions", file=sys.stderr)
        return self._last

    def close(self) -> None:
        if self._pipe:
            self._pipe.close()


_AGENTS: list[Agent] = []


def agent(observation: Any) -> list[int]:
    """Answer Kaggle's prompt. This must stay the last callable of the file."""
    if not _AGENTS:
        _AGENTS.append(Agent(_folder()))
    return _AGENTS[0].answer(observation)
