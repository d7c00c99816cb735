import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import valuebench
from valuebench import RunError
from valuebench.runs.folder import RunFolder, encode_shard, open_run

RESULT_FILES = ("replays.parquet", "result.json", "decomposition.csv", "report.html")


def ceiling(out, game="leduc", **options):
    return valuebench.ceiling(
        game, **{"games": 4000, "policy": "random", "progress": False, "out": out} | options
    )


def contents(folder, names=RESULT_FILES):
    return [Path(folder, name).read_bytes() for name in names]


def everything(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "options",
    [
        {"game": "mahjong", "policy": "rules", "games": 200, "replays": 4},
        {"policy": lambda observations, masks: masks},
    ],
    ids=["compiled", "batched"],
)
def test_a_seed_gives_the_same_bytes_on_any_number_of_workers(options):
    names = (*RESULT_FILES, "snapshots.parquet", "manifest.json", "shards/main-000001.npz")
    for workers in (1, 3):
        ceiling(f"on-{workers}", workers=workers, save_snapshots=True, **options)
    assert contents("on-1", names) == contents("on-3", names)
    ceiling("other", seed=1, **options)
    assert contents("other")[0] != contents("on-1")[0]


def test_after_ctrl_c_and_kill_the_same_command_carries_on_to_the_same_result():
    # A background job ignores Ctrl-C, and the tests may run as one.
    script = (
        "import runpy, signal; signal.signal(2, signal.default_int_handler); runpy.run_module('valuebench')"
    )
    command = [sys.executable, "-c", script, "ceiling", "mahjong", "--games", "400", "--out", "broken"]
    ceiling("whole", "mahjong", policy="rules", games=400)
    for stop, status in ((signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)):
        before = len(list(Path("broken/shards").glob("*.npz")))
        with subprocess.Popen(
            [*command, "--workers", "1"],
            stderr=subprocess.PIPE,
            text=True,
        ) as child:
            while len(list(Path("broken/shards").glob("*.npz"))) < before + 2 and child.poll() is None:
                time.sleep(0.01)
            child.send_signal(stop)
            assert "Traceback" not in child.stderr.read()
        assert child.returncode == status
    assert not Path("broken/result.json").exists()
    kept = {path: path.stat().st_mtime_ns for path in Path("broken/shards").glob("*.npz")}
    assert "Carrying on" in subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert contents("broken") == contents("whole")
    assert all(path.stat().st_mtime_ns == written for path, written in kept.items())


def test_damaged_shards_are_made_again():
    ceiling("run")
    expected, (first, second) = contents("run"), sorted(Path("run/shards").iterdir())[:2]
    first.write_bytes(first.read_bytes()[:-100])
    flipped = bytearray(second.read_bytes())
    flipped[len(flipped) // 2] ^= 1
    second.write_bytes(flipped)
    ceiling("run")
    assert contents("run") == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seed": 1}, "seed was 0, is now 1"),
        ({"games": 3000}, "games was 4000"),
        ({"policy": "rules"}, "policy was"),
    ],
)
def test_another_run_is_never_overwritten(options, message):
    ceiling("run")
    before = everything("run")
    with pytest.raises(RunError, match=message):
        ceiling("run", **options)
    with pytest.raises(RunError, match="command was ceiling"):
        valuebench.analyze("run", out="run")
    assert everything("run") == before


@pytest.mark.slow
def test_a_policy_whose_weights_changed_is_another_run():
    def network(observations, masks):
        return masks * weights

    weights = [1, 1, 1]
    first = ceiling(None, policy=network)
    assert ceiling(None, policy=network).out == first.out
    weights = [1, 1, 1.001]
    assert ceiling(None, policy=network).out != first.out
    with pytest.raises(RunError, match="play_fingerprint"):
        ceiling(first.out, policy=network)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("report.html", "mine", "holds other files"),
        ("manifest.json", "[]", "not a valuebench manifest"),
        ("manifest.json", '{"format": 2, "command": "ceiling", "settings": {}}', "newer valuebench"),
    ],
)
def test_a_folder_with_other_files_is_left_alone(name, text, message):
    Path("mine").mkdir()
    Path("mine", name).write_text(text)
    with pytest.raises(RunError, match=message):
        ceiling("mine")
    assert everything("mine") == {Path("mine", name): text.encode()}


def test_two_processes_cannot_share_a_folder():
    with open_run(Path("run"), "job", "", {}), pytest.raises(RunError, match="Another process"):
        open_run(Path("run"), "job", "", {}).__enter__()


def test_the_manifest_records_settings_seed_and_versions():
    manifest = json.loads((ceiling(None, seed=7).out / "manifest.json").read_text())
    assert (
        manifest["settings"].items()
        >= {"game": "leduc", "policy": "random", "games": 4000, "seed": 7}.items()
    )
    assert manifest["versions"]["valuebench"] == valuebench.__version__


@pytest.mark.parametrize("name", ["discard:1-3", "my run [2]", "麻將"])
def test_any_name_will_do_for_a_folder(name):
    result = ceiling(name, games=100, save_snapshots=True)
    assert valuebench.analyze(name).ceiling == result.ceiling
    assert len(valuebench.load_snapshots(name).game) == result.snapshots


def test_no_flipped_bit_passes_for_a_whole_shard():
    folder, arrays = RunFolder(Path()), {"one": np.arange(3), "two": np.ones(2), "three": np.array(7)}
    folder.write_shard("main", 0, encoded := encode_shard(arrays))
    refused = 0
    for bit in range(8 * len(encoded)):
        flipped = bytearray(encoded)
        flipped[bit // 8] ^= 1 << bit % 8
        folder.shard_path("main", 0).write_bytes(flipped)
        if folder.has_shard("main", 0):
            for shard in folder.read_shards("main", 1):
                assert {name: shard[name].tolist() for name in shard} == {
                    name: each.tolist() for name, each in arrays.items()
                }
        else:
            refused += 1
    assert refused > 4 * len(encoded)


def test_a_run_that_has_let_go_of_its_folder_cannot_write_there():
    with open_run(Path("run"), "test", "test", {}) as folder:
        folder.write_shard("early", 0, b"")
    with pytest.raises(RunError, match="has stopped"):
        folder.write_shard("late", 0, b"")
