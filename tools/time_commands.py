"""Times every command on a small and a large input, through the command line and through Python.

    python tools/time_commands.py [COMMAND]...

It prints the table of docs/reference/results.md. A time is in CPU seconds with one worker, so other jobs on
the machine change it little. The command line's includes starting Python and loading the engine. Python's is
that of a call in a process that has made one before. Compiling is in neither.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from inspect import signature
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

import valuebench
from valuebench.games.ptcg.decks.deck import SHIPPED_FOLDER

EPISODE = Path(__file__).resolve().parents[1] / "tests/kaggle/episodes/recorded/version-1.json.zst"
_FOLDERS = count()


class Call(NamedTuple):
    label: str
    arguments: tuple[Any, ...]
    options: dict[str, Any]


def call(label: str, *arguments: Any, **options: Any) -> Call:
    return Call(label, arguments, options)


_BRIEF = {"rounds": 1, "test_games": 200}
_CLONED = _BRIEF | {"clone_games": 200, "seeds": 2}
_BRED = _CLONED | {"population": 4, "generations": 1, "tail": 1}
CALLS = {
    "ceiling": (call("mahjong, 50 games", "mahjong", games=50), call("1,000", "mahjong", games=1000)),
    "analyze": (call("2,000 rows", "replays-small.csv"), call("2 million", "replays-large.csv")),
    "audit": (call("2,000 rows", "replays-small.csv"), call("2 million", "replays-large.csv")),
    "check": (call("Leduc", "leduc"), call("`ptcg`", "ptcg")),
    "atlas": (
        call("Leduc", ["leduc"], games=100),
        call("3 games", ["leduc", "mahjong", "openspiel:kuhn_poker"], games=300),
    ),
    "match": (
        call("`ptcg`, `argmax`, 20 games", "ptcg", "argmax", "rules", games=20),
        call("4,000", "ptcg", "argmax", "rules", games=4000),
    ),
    "gauntlet": (
        call("`ptcg`, 2 entrants", "ptcg", ["rules", "plain"]),
        call("8", "ptcg", [f"rules@{each.stem}" for each in sorted(SHIPPED_FOLDER.glob("*.txt"))[:8]]),
    ),
    "nash": (call("5 agents", "results-small.csv"), call("100", "results-large.csv")),
    "ladder": (call("12 submissions", "ratings-small.csv"), call("1,000", "ratings-large.csv")),
    "bundle": (call("`rules`", agent="rules"), call("the default")),
    "train": (
        call("Leduc", "leduc", games=500, round_games=100, **_BRIEF),
        call("`ptcg`, cloning 3,000 games", "ptcg", games=3000, rounds=0, test_games=200),
    ),
    "ppo": (
        call("Leduc", "leduc", clone_games=0, round_games=1024, **_BRIEF),
        call("`ptcg`, 3,072 games", "ptcg", round_games=3072, **_BRIEF),
    ),
    "compare-critics": (
        call("Leduc", "leduc", round_games=512, **_CLONED),
        call("mahjong, 2,048 games a run", "mahjong", round_games=2048, **_CLONED),
    ),
    "evolve": (
        call("Leduc", "leduc", round_games=512, **_BRED),
        call("mahjong, 2,048 games a run", "mahjong", round_games=2048, **_BRED),
    ),
    "crossvalidate": (
        call("Leduc", "leduc", games=500, exam_games=100),
        call("mahjong, 4,000 games", "mahjong", games=4000, exam_games=100),
    ),
    "ablate": (
        call("Leduc, 500 games", "leduc", games=500, exam_games=100),
        call("20,000", "leduc", games=20_000, exam_games=400),
    ),
    "reanalyze": (
        call("`ptcg`, 20 positions", positions=20, sims=8),
        call("400", positions=400, sims=16),
    ),
    "search-ladder": (
        call("Leduc", "leduc", clone_games=500, games=20, sims=8),
        call("mahjong, 40 games a rung", "mahjong", clone_games=1000, games=40, sims=16),
    ),
    "parity": (call("10 games", "ptcg", games=10), call("200", "ptcg", games=200)),
    "review": (call("100 replays", EPISODE, replays=100), call("1,000", EPISODE)),
    "cards": (call("one name", "dunsparce"), call("the pool")),
    "decks": (call("one list", ["lucario"]), call("32", ["all"])),
}


def write_tables() -> None:
    rng = np.random.default_rng(0)
    for size, snapshots, agents, teams in (("small", 100, 5, 6), ("large", 100_000, 100, 500)):
        rows, values = np.arange(snapshots).repeat(20), rng.normal(size=snapshots).repeat(20)
        a, b = np.repeat(np.triu_indices(agents, 1), 50, 1)
        strengths, team = rng.normal(size=agents), np.arange(teams).repeat(2)
        tables = {
            "replays": {
                "game": rows // 2,
                "snapshot": rows,
                "return": rng.normal(values),
                "prediction": values,
            },
            "results": {"a": a, "b": b, "score": 1 * (rng.logistic(strengths[a] - strengths[b]) > 0)},
            "ratings": {"agent": team, "rating": rng.normal(600 + team, 30), "metric": rng.normal(team, 50)},
        }
        for name, columns in tables.items():
            csv.write_csv(pa.table(columns), f"{name}-{size}.csv")


def _function(command: str) -> Any:
    return getattr(valuebench, command.replace("-", "_"))


def _options(command: str, job: Call) -> dict[str, Any]:
    out = f"out-{next(_FOLDERS)}" + ".tar.gz" * (command == "bundle")
    common, known = {"workers": 1, "out": out}, signature(_function(command)).parameters
    return job.options | {name: value for name, value in common.items() if name in known}


def _listed(value: Any) -> list[str]:
    return [*map(str, value if isinstance(value, list) else [value])]


def _cpu_seconds() -> float:
    """Return the CPU time of this process and of its finished children."""
    return float(time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))


def through_the_command_line(command: str, job: Call) -> float:
    words = [word for each in job.arguments for word in _listed(each)]
    for name, value in _options(command, job).items():
        words += [f"--{name.replace('_', '-')}={each}" for each in _listed(value)]
    started = _cpu_seconds()
    done = subprocess.run(
        [sys.executable, "-m", "valuebench", command, *words], capture_output=True, check=False
    )
    if done.returncode:
        sys.exit(f"{command} failed: {done.stderr.decode()}")
    return _cpu_seconds() - started


def through_python(command: str, job: Call) -> float:
    function, started = _function(command), _cpu_seconds()
    quiet = {"progress": False} if "progress" in signature(function).parameters else {}
    function(*job.arguments, **_options(command, job), **quiet)
    return _cpu_seconds() - started


def main() -> None:
    if unknown := set(sys.argv[1:]) - set(CALLS):
        sys.exit(f"There is no command {min(unknown)}. Choose from {', '.join(CALLS)}.")
    print("| command | small input | CLI | Python | large input | CLI | Python |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        write_tables()
        for command in sys.argv[1:] or CALLS:
            cells = [f"`{command}`"]
            through_python(command, CALLS[command][0])
            for job in CALLS[command]:
                seconds = through_the_command_line(command, job), through_python(command, job)
                cells += [job.label, *(f"{each:.{2 if each < 1 else 1}f}" for each in seconds)]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
