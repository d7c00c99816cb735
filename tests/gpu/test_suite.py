"""`tools/gpu_suite.py` runs from a source tree, and leaves one archive however it ends."""

import json
import os
import signal
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).parents[2]
SUITE = ROOT / "tools/gpu_suite.py"
# Python runs this at its start, in the suite and in each of its commands.
NO_METADATA = """
from importlib import metadata
find = metadata.Distribution.from_name
metadata.Distribution.from_name = lambda name: find("absent" if name == "valuebench" else name)
"""
PLANTED_PARTS = """
import runpy, sys
main = runpy.run_path(sys.argv.pop(1))["main"]
main.__globals__["_FIND_GPU"] = "print('A stand-in')"
main.__globals__["parts"] = lambda *_: {
    "good": {"good.txt": ["-c", "print('well')"]},
    "bad": {"bad.txt": ["-c", "print('so far'); 1 / 0"]},
    "endless": {"endless.txt": ["-c", "import os, time; print(os.getpid()); time.sleep(60)"]},
}
sys.exit(main())
"""


def run(*command, **variables):
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""} | variables
    return subprocess.run([*map(str, command)], env=environment, capture_output=True, text=True)


def archived(folder="out"):
    with tarfile.open(Path(folder, "gpu-suite.tar.gz")) as archive:
        files = {Path(each.name).name: archive.extractfile(each).read().decode() for each in archive}
    return json.loads(files.pop("summary.json")), files


def statuses(summary):
    return [part["status"] for part in summary["parts"].values()]


@pytest.mark.slow
def test_it_compiles_for_an_h100_with_no_package_metadata():
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text(NO_METADATA)
    done = run(sys.executable, SUITE, "out", "sm_90", "--compile", "leduc", PYTHONPATH="site")
    summary, files = archived()
    assert (done.returncode, summary["passed"], len([*Path("out").iterdir()])) == (0, True, 1), summary
    assert files["sm_90-leduc-play.txt"].startswith("play: ")


def test_its_commands_import_no_package_that_it_does_not_ask_for():
    code = """
import runpy, sys, valuebench, valuebench.cli.main
valuebench.parity, valuebench.bench, valuebench.ceiling, valuebench.match, valuebench.vector_env
print(*runpy.run_path(sys.argv[1])["_UNUSED_PACKAGES"] & sys.modules.keys())
"""
    done = run(sys.executable, "-c", code, SUITE)
    assert (done.returncode, done.stdout.split()) == (0, []), done.stderr


def test_make_gpu_installs_nothing_and_does_not_pass_without_a_gpu():
    Path("tools").symlink_to(SUITE.parent)
    done = run("make", "-f", ROOT / "Makefile", "gpu", f"PYTHON={sys.executable}")
    summary, _ = archived("valuebench-runs/gpu")
    assert done.returncode != 0
    assert "finds no NVIDIA GPU" in done.stderr
    assert (summary["passed"], set(statuses(summary))) == (False, {"not run"})
    assert not Path(".venv").exists()


def test_every_missing_package_is_named_at_once():
    done = run(sys.executable, "-I", "-S", SUITE, "out")
    assert done.returncode == 1
    assert all(name in done.stderr for name in ("numba-cuda", "numpy", "pytest", "torch"))
    assert "Traceback" not in done.stderr
    assert archived()[0]["error"] in done.stderr


def test_a_part_that_fails_is_archived_and_the_rest_run():
    done = run(sys.executable, "-c", PLANTED_PARTS, SUITE, "out", "bad", "good")
    summary, files = archived()
    assert (done.returncode, summary["passed"], statuses(summary)) == (1, False, ["failed", "passed"])
    assert summary["parts"]["bad"]["failures"] == {"bad.txt": "ZeroDivisionError: division by zero"}
    assert (files["bad.txt"], files["good.txt"], summary["gpu"]) == ("so far\n", "well\n", "A stand-in")


def test_a_time_limit_cuts_the_run_off():
    done = run(sys.executable, "-c", PLANTED_PARTS, SUITE, "out", "endless", "good", "--minutes", "0.02")
    summary, _ = archived()
    assert (done.returncode, statuses(summary)[1]) == (1, "not run")
    assert "cut off" in summary["error"]


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_cut_off_leaves_its_archive(ending):
    output = Path("valuebench-runs/gpu/endless.txt")
    with subprocess.Popen(
        [sys.executable, "-c", PLANTED_PARTS, SUITE, "out", "good", "endless", "bad"]
    ) as suite:
        while suite.poll() is None and not (output.exists() and output.read_text().endswith("\n")):
            time.sleep(0.05)
        command = psutil.Process(int(output.read_text()))
        suite.send_signal(ending)
    if ending == signal.SIGKILL:
        command.kill()
    else:
        assert not command.is_running()
    summary, files = archived()
    assert (summary["passed"], statuses(summary)) == (False, ["passed", "cut off", "not run"])
    assert "cut off" in summary["error"]
    assert files["good.txt"] == "well\n"
