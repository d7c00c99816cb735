"""Runs the manual's examples as a new user would: from a wheel, outside the checkout, with each extra alone.

python tools/walk_manual.py OUT [EXTRA]...

Each example is run as it is written, with options added that make it small. `core` is no extra at all.
"""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
import tomllib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
CORE = "core"
_BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
_FILE = re.compile(r"# (\w+\.py)\n")
_EXTRAS = {  # The first pattern that an example matches names the extra that it needs.
    "ray": r"--ray|valuebench cluster",
    "cuda": r"--device cuda",
    "sb3": r"stable_baselines3|sb3_|agent\.py:model|torch\.distributions",
    "evolve": r"valuebench evolve",
    "train": r"bench (train|learner|selfplay|ppo|compare-critics|crossvalidate|ablate|search-ladder)"
    r"|tensorboard|=mine|=sharper",
    "bench": r"valuebench atlas$",
    "kaggle-environments": r"valuebench parity|--engine official",
    "pettingzoo": r"pettingzoo",
    **{name: rf"\b{name}\b" for name in ("openspiel", "pgx", "gymnasium", "riichi")},
}
_PPO = "--clone-games 64 --rounds 2 --round-games 16 --test-games 32"
_SMALL = {
    "ceiling": "--games 12 --replays 2 --metropolis-steps 2",
    "audit": "--games 12 --replays 2 --metropolis-steps 2",
    "atlas": "--games 12 --replays 2",
    "match": "--games 4",
    "gauntlet": "--games 4",
    "parity": "--games 4",
    "review": "--replays 4 --top 1",
    "train": "--games 64 --round-games 4 --sims 2 --test-games 16",
    "crossvalidate": "--games 96 --exam-games 96",
    "ablate": "--games 96 --exam-games 96",
    "reanalyze": "--positions 32 --sims 2",
    "search-ladder": "--games 16 --clone-games 96 --sims 2",
    "ppo": _PPO,
    "compare-critics": f"{_PPO} --seeds 2",
    "evolve": f"{_PPO} --seeds 2 --population 2 --generations 1",
}
_SMALL_BESIDE = {  # These options exclude some of the above.
    "--precision": "--precision 0.25 --player-replays 0",
    "--replay ": "",
    "audit RUN": "",
    "--prediction": "",
    "--minutes": "--minutes 0.02 --rounds 1 --test-games 32",
    "train ptcg --episodes": "--test-games 16",
}
_USERS_CODE = {
    "my_game.py": "from pig import Pig as MyGame",
    "my_net.py": "def net(observations): return observations[:, 0]\n"
    "def act(observations, masks): return masks",
    "my_env.py": "import gymnasium\ndef make_env(): return gymnasium.make('FrozenLake-v1')",
    "their_agent/main.py": """
import random
DECK = {deck}
def agent(seen):
    select = seen["select"]
    return DECK if select is None else random.sample(range(len(select["option"])), select["maxCount"])
""",
}


class Example(NamedTuple):
    page: str
    text: str
    is_python: bool

    @property
    def extra(self) -> str:
        return next((name for name, pattern in _EXTRAS.items() if re.search(pattern, self.text)), CORE)

    @property
    def words(self) -> list[str]:
        """Of a command, made small."""
        words = shlex.split(self.text.removesuffix("&"))
        if words[0] == "tensorboard":
            return [*words, "--inspect"]
        beside = (more for option, more in _SMALL_BESIDE.items() if option in self.text)
        small = next(beside, _SMALL.get(words[1], ""))
        return [
            *words,
            *(re.sub(r"--(clone-)?games \d+", "", small) if "--start" in words else small).split(),
        ]


def examples() -> Iterator[Example]:
    for page in PAGES:
        for language, block in _BLOCK.findall(page.read_text()):
            if language == "sh":
                lines = (line.partition(" #")[0].strip() for line in block.splitlines())
                yield from (
                    Example(page.name, line, False)
                    for line in lines
                    if line.startswith(("valuebench", "tensorboard"))
                )
            elif "valuebench" in block and not _FILE.match(block):
                yield Example(page.name, f"import valuebench\n{block}", True)


def write_users_files(folder: Path) -> None:
    """Those that the manual spells out, and stand-ins for those that it takes the reader to have."""
    from valuebench.games.ptcg.decks.deck import SHIPPED_FOLDER, load_deck

    for name in ("decks", "my_lists", "DECKS", "LISTS", "downloads", "their_agent"):
        (folder / name).mkdir(parents=True)
    for name in ("my_deck.txt", "decks/a.txt", "my_lists/b.txt", "DECKS/c.txt", "LISTS/d.txt"):
        shutil.copy(SHIPPED_FOLDER / "starmie.txt", folder / name)
    for page in PAGES:
        for _, block in _BLOCK.findall(page.read_text()):
            if named := _FILE.match(block):
                (folder / named[1]).write_text(block)
    for name, code in _USERS_CODE.items():
        (folder / name).write_text(code.format(deck=list(load_deck("lucario").cards)))
    for name, recorded in (("12345678.json", "version-1"), ("downloads/1.json", "best-of-three")):
        with pa.input_stream(ROOT / f"tests/kaggle/episodes/recorded/{recorded}.json.zst") as episode:
            (folder / name).write_bytes(episode.read())
    rng, rows = np.random.default_rng(0), np.arange(400)
    values = rng.normal(size=100).repeat(4)
    tables = {
        "replays": {
            "game": rows // 4,
            "snapshot": 0,
            "return": values + rng.normal(size=400),
            "my_net": values,
        },
        "rollouts": {
            "group": rows // 40,
            "game": rows // 4,
            "snapshot": 0,
            "return": 1 * ((values > 0) ^ (rows % 5 == 0)),
        },
        "results": {
            "a": np.resize([*"xyz"], 400),
            "b": np.resize([*"yzx"], 400),
            "score": rng.integers(2, size=400),
        },
        "ratings": {"submission": range(8), "agent": [*"wxyz"] * 2, "rating": rng.normal(900, 50, 8)},
        "history": {"submission": rows % 8, "step": rows // 8, "rating": rng.normal(900, 50, 400)},
    }
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(folder / f"{name}.csv", index=False)


SAVED_RUN = Example("audit.md", "valuebench ceiling leduc --save-snapshots --out RUN", False)


def _run(example: Example, scripts: Path, folder: Path, nodes: ExitStack) -> tuple[int, str]:
    words = ["python", "-c", example.text] if example.is_python else example.words
    command, log = [scripts / words[0], *words[1:]], folder.parent / "example.log"
    log.unlink(missing_ok=True)
    with log.open("w") as output:
        child = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
    while child.poll() is None:
        if example.text.endswith("&") and "runtime started" in log.read_text():
            nodes.callback(child.wait)
            nodes.callback(child.send_signal, signal.SIGINT)
            return 0, ""
        time.sleep(0.1)
    return child.returncode, log.read_text()


def _is_right(example: Example, installed: str, status: int, said: str) -> bool:
    if example.extra != installed:
        return status == 1 and "pip install" in said and (example.is_python or "Traceback" not in said)
    return status == 0 or (installed == "cuda" and not shutil.which("nvidia-smi") and "no NVIDIA GPU" in said)


def main(out: str, *extras: str) -> None:
    work, faults = Path(out, "walk").resolve(), 0
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    venv, bare, home = work / "venv", work / "bare", work / "home"
    pip = [venv / "bin/python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
    shutil.rmtree(work, ignore_errors=True)
    os.environ.pop("PYTHONPATH", None)
    os.environ.update(VALUEBENCH_CACHE=str(work / "cache"), RAY_AUTH_TOKEN=os.urandom(16).hex())
    signal.signal(signal.SIGINT, signal.default_int_handler)  # Or a background job's nodes would ignore it.
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", work, ROOT], check=True)
    subprocess.run([*pip, "install", *work.glob("*.whl")], check=True)
    shutil.copytree(venv, bare, symlinks=True)
    for extra in extras or (CORE, *(name for name in declared if name != "dev")):
        for folder in (venv, home):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(bare, venv, symlinks=True)  # In one place, with the same dates, it compiles once.
        write_users_files(home)
        own = [each for each in examples() if each.extra == extra]
        if extra == CORE:  # Without its extra, one example of each must name the command that installs it.
            own = [
                SAVED_RUN,
                *own,
                *{each.extra: each for each in reversed([*examples()]) if each.extra != CORE}.values(),
            ]
        else:
            subprocess.run([*pip, "install", f"valuebench[{extra}]"], check=True)
        faults += not own
        with ExitStack() as nodes:
            for example in own:
                started, (status, said) = time.monotonic(), _run(example, venv / "bin", home, nodes)
                faults += not (is_right := _is_right(example, extra, status, said))
                seconds, last = time.monotonic() - started, example.text.splitlines()[-1]
                line = f"{extra}, {example.page}, {seconds:.0f} s: {last}"
                print(f"ok {line}" if is_right else f"FAILED {line}\n{said[-1500:]}", flush=True)
    raise SystemExit(f"{faults} failed." if faults else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
