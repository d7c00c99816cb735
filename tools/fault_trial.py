"""Stops every long command at random moments, and holds its results to those of an unbroken run.

python tools/fault_trial.py OUT [KILLS [COMMAND]...]
"""

import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

_ROOT = Path(__file__).resolve().parents[1]
_PPO = "--clone-games 0 --round-games 1024 --test-games 200"
COMMANDS = {
    "ceiling": "mahjong --games 100 --save-snapshots",
    "ceiling ptcg": f"--episodes {_ROOT}/tests/episodes/recorded --snapshots 8 --replays 4",
    "atlas": "leduc leduc@random --games 8000",
    "match": "mahjong rules random --games 60000",
    "gauntlet": "mahjong rules random argmax --games 1600",
    "parity": f"ptcg --replay {_ROOT}/tests/games/ptcg/traces/pool",
    "review": f"{_ROOT}/tests/episodes/recorded/version-1.json.zst --replays 20 --top 1",
    "train": "leduc --games 8000 --rounds 2 --round-games 2000 --test-games 200",
    "crossvalidate": "leduc --games 4000 --exam-games 1000",
    "ablate": "leduc --games 2000 --exam-games 1000",
    "reanalyze": "ptcg --positions 100 --sims 4",
    "search-ladder": "leduc --games 200 --clone-games 2000 --sims 8",
    "ppo": "leduc --clone-games 2000 --rounds 6 --round-games 2048 --test-games 200",
    "compare-critics": f"leduc {_PPO} --seeds 2",
    "evolve": f"leduc {_PPO} --rounds 2 --population 2 --generations 2 --seeds 2",
}
# A background job ignores Ctrl-C, and this may run as one.
_START = "import runpy, signal; signal.signal(2, signal.default_int_handler); runpy.run_module('valuebench')"
_KILL, _CTRL_C, _FULL = "kill -9", "Ctrl-C", "failed write"


def results(folder: Path) -> dict[Path, bytes]:
    """All that a run leaves, but for its times, its curves and its checkpoints."""
    return {
        path.relative_to(folder): path.read_bytes()
        for path in folder.rglob("[!.]*")
        if path.is_file()
        and not {"clock.json", "tensorboard", "shards"} & {*path.parts}
        and "fitting-" not in path.name
    }


def attempt(
    command: Sequence[str], out: Path, fault: str | None = None, after: float = 0
) -> tuple[bool, float]:
    """Whether it ran to its end, and its seconds from its first word on."""
    with subprocess.Popen(
        [*command, "--out", out], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as child:
        assert child.stderr
        said, began = child.stderr.readline(), time.monotonic()
        try:
            child.wait(after if fault else 0)
        except subprocess.TimeoutExpired:
            if fault == _FULL:  # From here on, no file can grow.
                resource.prlimit(child.pid, resource.RLIMIT_FSIZE, (0, 0))
            elif fault:
                child.send_signal(signal.SIGKILL if fault == _KILL else signal.SIGINT)
        said += child.stderr.read()
    expected = {None: (0,), _KILL: (0, -signal.SIGKILL), _CTRL_C: (0, 130, -signal.SIGINT), _FULL: (0, 1)}[
        fault
    ]
    if child.returncode not in expected or (fault == _FULL and "Traceback" in said):
        raise SystemExit(f"After {fault or 'no fault'}, it ended with {child.returncode}:\n{said}")
    return child.returncode == 0, time.monotonic() - began


def damage(folder: Path, rng: random.Random) -> bool:
    if not (stored := sorted([*folder.rglob("*.npz"), *folder.rglob("*.safetensors")])):
        return False
    content = bytearray((path := rng.choice(stored)).read_bytes())
    content[rng.randrange(len(content))] ^= 1 << rng.randrange(8)
    path.write_bytes(content)
    return True


def trial(command: Sequence[str], out: Path, kills: int, rng: random.Random) -> Counter[str]:
    """Counts only the faults that stopped it. Each broken run is then compared, once it has ended."""
    whole, broken, counts = out / "whole", out / "broken", Counter[str]()
    seconds, faults = attempt(command, whole)[1], [*[_KILL] * kills, _CTRL_C, _FULL]
    rng.shuffle(faults)
    while True:
        fault = faults[-1] if faults else None
        if attempt(command, broken, fault, rng.uniform(0, seconds / 2))[0]:
            if not (expected := results(whole)) or results(broken) != expected:
                raise SystemExit(f"{broken} is not as {whole} is.")
            counts["runs compared"] += 1
            if not faults:
                return counts
            shutil.rmtree(broken)
            seconds *= 0.8
        else:
            counts[faults.pop()] += 1
            counts["damaged file"] += rng.random() < 0.5 and damage(broken, rng)


def main(out: str, kills: str = "50", *names: str) -> None:
    names, total = names or (*COMMANDS,), Counter[str]()
    for number, name in enumerate(names):
        shutil.rmtree(folder := Path(out, f"fault-trial-{name}"), ignore_errors=True)
        command = [sys.executable, "-c", _START, *f"{name} {COMMANDS[name]}".split()]
        total += (
            counts := trial(command, folder, len(range(number, int(kills), len(names))), random.Random())
        )
        print(name, dict(counts), flush=True)
    print("All ended as an unbroken run does.", dict(total))


if __name__ == "__main__":
    main(*sys.argv[1:])
