"""Runs every test, certificate and benchmark that needs a GPU, and packs what they print into one archive.

It runs from the source tree, and installs and fetches nothing. Kernels are cached, and a certificate that is
cut short resumes.
"""

import argparse
import json
import os
import platform
import re
import signal
import subprocess
import sys
import tarfile
import time
import tomllib
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Final

ROOT: Final = Path(__file__).resolve().parents[1]
WORK: Final = Path("valuebench-runs/gpu")
ARCHIVE: Final = "gpu-suite.tar.gz"
GAMES: Final = ("ptcg", "mahjong", "leduc")
WITHOUT_GPU: Final = "sm_90"  # The one part that needs none, and runs only when it is named.
_UNUSED_PACKAGES: Final = {"loky", "orjson", "platformdirs"}  # Each is imported on first use.
_PACKING_SECONDS: Final = 5.0
_POLLING_SECONDS: Final = 0.1

_FIND_GPU: Final = """
import sys, valuebench
from valuebench.engine.cuda import driver
try:
    print(driver.find_gpu().name)
except valuebench.DeviceError as error:
    sys.exit(str(error))
"""
_COMPILE: Final = """
import sys, valuebench
from valuebench.engine.compiler import engine_for
from valuebench.engine.cuda.building import FEWER_REGISTERS, KERNELS, kernel_for
from valuebench.nets.cuda import building as networks
game = valuebench.load_game(sys.argv[1])
part = sys.argv[2]
sets = {"cpu": (), "steps": KERNELS[2:7], "features": KERNELS[7:], "values": ["appraise"]}
if part == "cpu":
    engine_for(game)
for name in sets.get(part, ["play_in_place" if "global" in part else "play"]):
    if part in ("network", "values"):
        (kernel,) = networks.kernel_for(game, False, name).overloads.values()
    else:
        (kernel,) = kernel_for(game, name, FEWER_REGISTERS * ("limited" in part)).overloads.values()
    print(f"{name}: {len(kernel.library.get_cubin().code):,} bytes of machine code", flush=True)
"""
_PRETEND: Final = "from support.absent_gpu import pretend; pretend(setattr)"

Commands = dict[str, list[str]]  # Python's arguments, by the name of the file that takes the output.


def parts(games: int, compiled: list[str]) -> dict[str, Commands]:
    """Return each part's commands, which run side by side."""

    def compiling(part: str, code: str, *kernel_sets: str) -> Commands:
        return {
            f"{part}-{game}-{each}.txt": ["-c", code, game, each] for game in compiled for each in kernel_sets
        }

    def command(*arguments: str) -> list[str]:
        return ["-m", "valuebench", *arguments, "--json"]

    certificate = ("--device", "cuda", "--games", str(games))
    kernel_sets = ("network", "play", "limited", "global", "global-limited", "values", "steps", "features")
    return {  # What tells most in the least time comes first.
        "compile": compiling("compile", _COMPILE, "cpu", *kernel_sets),
        "bench": {"bench.json": command("bench", "cuda", "streams")},
        "learner": {"learner.json": command("bench", "cuda-learner")},
        "tunings": {"tunings.json": command("bench", "tunings")},
        "tests": {"tests.txt": ["-m", "pytest", "-v", "-m", "gpu", str(ROOT / "tests/gpu")]},
        "ptcg": {"ptcg.json": command("parity", "ptcg", "--pool", *certificate)},
        "mahjong": {"mahjong.json": command("parity", "mahjong", *certificate)},
        WITHOUT_GPU: compiling(WITHOUT_GPU, _PRETEND + _COMPILE, *kernel_sets),
    }


def missing_packages(chosen: list[str]) -> list[str]:
    """Return all that the chosen parts would fail to import, without the time that importing takes."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needed = {re.split(r"[^\w-]", each)[0] for each in project["dependencies"]} - _UNUSED_PACKAGES
    needed |= {"numba-cuda", *(("hypothesis", "pytest", "torch") if "tests" in chosen else ())}
    needed |= {"torch"} if {"bench", "learner"} & {*chosen} else set()
    return sorted(name for name in needed if find_spec(name.replace("-", "_")) is None)


def _environment() -> dict[str, str]:
    # The commands run in another folder, where a relative path would lead nowhere.
    inherited = [Path(each).resolve() for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each]
    variables = {"PYTHONPATH": os.pathsep.join(map(str, [ROOT / "src", ROOT / "tests", *inherited]))}
    if cache := os.environ.get("VALUEBENCH_CACHE") or (None if find_spec("platformdirs") else WORK / "cache"):
        variables["VALUEBENCH_CACHE"] = str(Path(cache).resolve())
    return os.environ | variables | {"PYTHONUNBUFFERED": "1"}


class Suite:
    """One run of some parts. Its archive is whole at every moment, so a run that is killed leaves one too."""

    def __init__(self, out: Path, chosen: list[str]) -> None:
        self.archive = out / ARCHIVE
        self.files = [WORK / "summary.json"]
        self.summary: dict[str, Any] = {
            "passed": False,
            "error": None,
            "gpu": None,
            "parts": {name: {"status": "not run"} for name in chosen},
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
            "python": platform.python_version(),
            "packages": dict(
                sorted({each.name: each.version for each in distributions() if each.name}.items())
            ),
        }
        self._packing_due = 0.0
        for folder in (out, WORK):
            folder.mkdir(parents=True, exist_ok=True)

    def pack(self) -> None:
        self.files[0].write_text(json.dumps(self.summary, indent=2) + "\n")
        partial = self.archive.with_name(f".{ARCHIVE}.partial")
        with tarfile.open(partial, "w:gz") as archive:
            for path in self.files:
                archive.add(path, f"gpu-suite/{path.name}")
        partial.replace(self.archive)
        self._packing_due = time.monotonic() + _PACKING_SECONDS

    def _start(self, file: str, arguments: list[str]) -> subprocess.Popen[bytes]:
        output, log = WORK / file, (WORK / file).with_suffix(".log")
        with output.open("wb") as stdout, log.open("wb") as stderr:
            self.files += [output, log]
            command = [sys.executable, *arguments]
            return subprocess.Popen(command, stdout=stdout, stderr=stderr, cwd=WORK, env=_environment())

    def failures_of(self, commands: Commands) -> dict[str, str]:
        """Run the commands, one to a core, and return the last words of each that fails."""
        waiting, started = list(commands), dict[str, subprocess.Popen[bytes]]()
        try:
            while (running := sum(each.poll() is None for each in started.values())) or waiting:
                if waiting and running < len(os.sched_getaffinity(0)):
                    file = waiting.pop(0)
                    started[file] = self._start(file, commands[file])
                if time.monotonic() >= self._packing_due:
                    self.pack()
                time.sleep(_POLLING_SECONDS)
        finally:
            for each in started.values():
                each.kill()
                each.wait()
        return {file: _last_words(file, each.returncode) for file, each in started.items() if each.returncode}

    def run_part(self, name: str, commands: Commands) -> None:
        record, started = self.summary["parts"][name], time.monotonic()
        record["status"] = "cut off"  # Until it ends.
        self.pack()
        failures = self.failures_of(commands)
        record["status"] = "failed" if failures else "passed"
        record |= {"seconds": round(time.monotonic() - started), "failures": failures}
        print(json.dumps({"part": name} | record), flush=True)

    def run(self, chosen: dict[str, Commands]) -> str | None:
        """Run the parts, and return what kept them from starting, if anything did."""
        if missing := missing_packages(list(chosen)):
            return (
                f"{sys.executable} lacks {', '.join(missing)}. Install them, or with no network unzip their "
                "wheels into a folder, and name that in PYTHONPATH."
            )
        if set(chosen) != {WITHOUT_GPU}:
            if failures := self.failures_of({"gpu.txt": ["-c", _FIND_GPU]}):
                return f"{failures['gpu.txt']} Only the part {WITHOUT_GPU} needs no GPU."
            self.summary["gpu"] = (WORK / "gpu.txt").read_text().strip()
        for name, commands in chosen.items():
            self.run_part(name, commands)
        self.summary["passed"] = all(each["status"] == "passed" for each in self.summary["parts"].values())
        return None


def _last_words(file: str, status: int) -> str:
    log = (WORK / file).with_suffix(".log").read_text(errors="replace").strip()
    return log.rpartition("\n")[2] or f"It ended with status {status}."


def main() -> int:
    names = list(parts(0, []))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT", help=f"The folder in which to write {ARCHIVE}.")
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"Of {', '.join(names)}. Default: all but the last."
    )
    parser.add_argument("--games", type=int, default=70_000, help="The games of each certificate.")
    parser.add_argument("--compile", choices=GAMES, help="The one game to compile. Default: all.")
    parser.add_argument("--minutes", type=float, default=0, help="Stop after this long. Default: no limit.")
    options = parser.parse_intermixed_args()
    if unknown := set(options.parts) - set(names):
        parser.error(f"There is no part {min(unknown)}. Choose from {', '.join(names)}.")
    known = parts(options.games, [options.compile] if options.compile else list(GAMES))
    chosen = {name: known[name] for name in options.parts or names if options.parts or name != WITHOUT_GPU}
    try:
        suite = Suite(options.out, list(chosen))
    except OSError as error:
        parser.error(str(error))
    for each in (signal.SIGTERM, signal.SIGHUP, signal.SIGALRM):
        signal.signal(each, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 60 * max(0, options.minutes))
    suite.summary["error"] = "The run was cut off. The same command resumes its certificates."
    try:
        with suppress(KeyboardInterrupt):
            suite.summary["error"] = suite.run(chosen)
    finally:
        suite.pack()
    print(*filter(None, [suite.summary["error"], f"Wrote {suite.archive}."]), sep="\n", file=sys.stderr)
    return int(not suite.summary["passed"])


if __name__ == "__main__":
    sys.exit(main())
