"""Writes what hosted agents printed into a run's folder, a file for each agent."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Final

from valuebench.files import atomic_file, slug

LOG_BYTES: Final = 2**24
_GAME_BYTES: Final = (2**11, 2**17)  # The least and the most that a game may keep of an agent's output.


def output_limit(games: int) -> int:
    """Return how many bytes of an agent's output each game of a match keeps."""
    least, most = _GAME_BYTES
    return max(least, min(most, LOG_BYTES // 2 // games))


def log_entry(title: str, output: str, forfeit: str) -> str:
    """Return one game's part of a log, which is empty if there is nothing to tell."""
    printed = output.removesuffix("\n") + "\n" if output else ""
    ending = f"--- It {forfeit.rstrip('.')}, and so forfeited.\n" if forfeit else ""
    return f"=== {title}\n{printed}{ending}" if printed or ending else ""


def _log_paths(folder: Path, agents: Sequence[str]) -> dict[str, Path]:
    met, paths = Counter[str](), {}
    for agent in agents:
        name = slug(Path(agent).name) or "agent"
        met[name.casefold()] += 1
        number = f"-{met[name.casefold()]}" if met[name.casefold()] > 1 else ""
        paths[agent] = folder / f"stderr-{name}{number}.log"
    return paths


def write_logs(folder: Path, agents: Sequence[str], entries: Iterable[tuple[str, str]]) -> dict[str, Path]:
    """Write each (agent, entry) to that agent's log while it has room, and return the logs' paths."""
    paths, left_out = _log_paths(folder, agents), Counter[str]()
    with ExitStack() as stack:
        logs = {agent: stack.enter_context(atomic_file(path)) for agent, path in paths.items()}
        for agent, entry in entries:
            text = entry.encode(errors="replace")
            if logs[agent].tell() + len(text) <= LOG_BYTES:
                logs[agent].write(text)
            else:
                left_out[agent] += 1
        for agent, games in left_out.items():
            logs[agent].write(f"[The log is full, and {games:,} games are left out.]\n".encode())
    return paths
