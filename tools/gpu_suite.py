"""Everything that needs a GPU, in parts that each take minutes: `python tools/gpu_suite.py OUT [PART]...`

Each leaves its output in the folder OUT. Kernels are cached, and a certificate that is cut short carries on.
"""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

GAMES = ("ptcg", "mahjong", "leduc")
_COMPILE = """
import sys, valuebench
from valuebench.engine.compiler import engine_for
from valuebench.engine.cuda.building import kernel_for
game = valuebench.load_game(sys.argv[1])
engine_for(game) if sys.argv[2] == "cpu" else [kernel_for(game, name) for name in sys.argv[2:]]
"""
_KERNEL_SETS = (
    "cpu",
    "play",
    "start_rows reopen_rows settle_rows group gather",
    "observe_rows describe_rows give_rows",
)


def parts(out: Path) -> dict[str, dict[str, list[str]]]:
    """Each part's commands, by the name of their file. They run side by side."""

    def certificate(game: str, *options: str) -> list[str]:
        size = ["--games", "70000", "--out", str(out / f"parity-{game}")]
        return ["-m", "valuebench", "parity", game, "--device", "cuda", "--json", *size, *options]

    return {
        "compile": {
            f"compile-{game}-{kernels.split()[0]}.txt": ["-c", _COMPILE, game, *kernels.split()]
            for game in GAMES
            for kernels in _KERNEL_SETS
        },
        "tests": {"tests.txt": ["-m", "pytest", "-m", "gpu", str(Path(__file__).parents[1] / "tests/gpu")]},
        "ptcg": {"ptcg.json": certificate("ptcg", "--pool")},
        "mahjong": {"mahjong.json": certificate("mahjong")},
        "bench": {"bench.json": ["-m", "valuebench", "bench", "streams", "cuda", "--json"]},
        "tunings": {"tunings.json": ["-m", "valuebench", "bench", "tunings", "--json"]},
    }


def main(out: Path, chosen: list[str]) -> int | str:
    from valuebench import DeviceError
    from valuebench.engine.cuda import driver

    known = parts(out)
    if unknown := set(chosen) - known.keys():
        return f"There is no part {min(unknown)}. Choose from {', '.join(known)}."
    try:
        gpu = driver.find_gpu()
    except DeviceError as error:
        return str(error)
    out.mkdir(parents=True, exist_ok=True)

    def run(file: str, arguments: list[str]) -> int:
        with (out / file).open("wb") as output:
            return subprocess.call([sys.executable, *arguments], stdout=output)

    failed = False
    for name in chosen or known:
        started = time.monotonic()
        with ThreadPoolExecutor(len(known[name])) as pool:
            passed = not any(list(pool.map(run, known[name], known[name].values())))
        summary = {
            "part": name,
            "passed": passed,
            "seconds": round(time.monotonic() - started),
            "gpu": gpu.name,
        }
        print(json.dumps(summary), flush=True)
        (out / f"{name}-summary.json").write_text(json.dumps(summary))
        failed |= not passed
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]) if sys.argv[1:] else __doc__)
