"""`--ray`, on a real cluster of two nodes."""

import json
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import valuebench
from support import high_card, nim
from support.clusters import Cluster, two_nodes
from support.networks import QUIET, random_net
from valuebench import ValuebenchError
from valuebench.games.ptcg.decks.deck import SHIPPED_FOLDER
from valuebench.nets.stored import save_net

# It imports a neighbour and opens a file. On a node it notes where it is, and once it kills its worker.
GAME = """
import os, signal, time
from pathlib import Path
from neighbour import HighCard

BONUS, NOTES, games = int(Path("bonus.txt").read_text()), Path({notes!r}), 0


class Game(HighCard):
    def __init__(self, rng):
        global games
        super().__init__(rng)
        games += 1
        if "RAY_RAYLET_PID" in os.environ and games == 100:
            (NOTES / os.environ["RAY_RAYLET_PID"]).write_text(__file__)
            for _ in range(1200):  # So that the quicker node cannot do it all.
                time.sleep(0.1 * (len([*NOTES.iterdir()]) < 2))
            try:
                (NOTES / "killed").mkdir()
            except FileExistsError:
                return
            os.kill(os.getpid(), signal.SIGKILL)

    def returns(self, seat):
        return super().returns(seat) * BONUS
"""


def results(folder):
    files = [
        path
        for path in Path(folder).rglob("*.*")
        if path.name != "clock.json" and "tensorboard" not in path.parts
    ]
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.mark.slow
def test_a_users_game_gives_the_same_bytes_though_a_worker_is_killed_and_nothing_leaves_loopback(monkeypatch):
    monkeypatch.setenv("VALUEBENCH_CACHE", str(cache := Path("cache").resolve()))
    monkeypatch.setattr(sys, "path", [*sys.path])
    (notes := Path("notes").resolve()).mkdir()
    Path("game.py").write_text(GAME.format(notes=str(notes)))
    Path("bonus.txt").write_text("3")
    Path("secret.txt").write_text("It is not named, so it stays here.")
    shutil.copy(high_card.__file__, "neighbour.py")
    valuebench.ceiling("game.py:Game", games=2000, out="local", **QUIET)
    line = "ceiling game.py:Game --games 2000 --out spread"
    with two_nodes("--gpus", "0") as cluster:
        assert "--carry" in cluster.run(line, status=1)
        cluster.run(f"{line} --carry bonus.txt")
        processes = [each for node in cluster.nodes for each in cluster.processes(node) if each.is_running()]
        hosts = set()
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                hosts |= {
                    end.ip for each in process.net_connections() for end in (each.laddr, each.raddr) if end
                }
                assert not any(part.endswith("dashboard.py") for part in process.cmdline())
        assert hosts
        assert hosts <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
        assert not cluster.strays.exists()
    assert results("spread") == results("local")
    assert (notes / "killed").is_dir()
    by_node = [Path(note.read_text()) for note in notes.iterdir() if note.is_file()]
    assert len(by_node) == 2
    assert all(file.is_relative_to(cache) for file in by_node)
    assert not [*cache.rglob("secret.txt")]


def test_the_guard_notes_a_planted_stray(tmp_path):
    cluster = Cluster(tmp_path)
    event = "import sys; sys.audit('socket.connect', None, ('planted', 80))"  # No socket is opened.
    assert subprocess.run(
        [sys.executable, "-c", event], env=cluster.environment, capture_output=True
    ).returncode
    assert cluster.strays.read_text() == "planted\n"


def test_bad_addresses_are_refused_at_once():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        for options, message in (
            ({"ray": "local"}, "HOST:PORT"),
            ({"ray": "ray://127.0.0.1:10001"}, "HOST:PORT"),
            ({"ray": f"127.0.0.1:{port}"}, "No cluster answers"),
            ({"ray": f"127.0.0.1:{port}", "carry": "absent"}, "to carry"),
            ({"carry": "."}, "Give --ray"),
        ):
            with pytest.raises(ValuebenchError, match=message):
                valuebench.ceiling("leduc", **options, **QUIET)
        with pytest.raises(ValuebenchError, match="free port"):
            valuebench.cluster(port=port)
    assert not Path("valuebench-runs").exists()


def run_here(line):
    subprocess.run([sys.executable, "-m", "valuebench", *line.split()], check=True, capture_output=True)


@pytest.mark.slow
def test_every_command_that_spreads_ends_as_it_does_here():
    shutil.copytree(Path(nim.__file__).parent, "nim")
    Path("mine.py").write_text("from nim import GAME")
    Path("decks").mkdir()
    shutil.copy(SHIPPED_FOLDER / "lucario.txt", "decks/mine.txt")
    save_net(Path("net.safetensors"), random_net(valuebench.load_game("ptcg")))
    lines = {
        "gauntlet": "gauntlet ptcg rules oneply:worlds=1,evaluator=net.safetensors,known=decks "
        "--deck decks --games 16",
        "train": "train leduc --games 600 --rounds 5 --round-games 100 --test-games 32",
        "evolve": "evolve mine.py:GAME --population 2 --generations 2 --rounds 2 "
        "--round-games 256 --test-games 64 --seeds 2",
    }
    with two_nodes("--gpus", "0") as cluster:
        for name, line in lines.items():
            cluster.run(f"{line} --out {name}-spread")
            run_here(f"{line} --out {name}")
            for file in ("result.json", *["best.safetensors"] * (name != "gauntlet")):
                assert Path(f"{name}-spread", file).read_bytes() == Path(name, file).read_bytes()
        cluster.run("parity ptcg --deck decks --games 50 --out parity")
        assert json.loads(Path("parity/result.json").read_text())["games"] == 50
        run_here("parity ptcg --games 4 --record traces --out recorded")
        cluster.run("parity ptcg --replay traces --out replayed")
        assert "no GPU" in cluster.run("ceiling leduc --device cuda", status=1)
        assert not cluster.strays.exists()


@pytest.mark.slow
def test_a_run_outlives_a_node_and_a_killed_driver():
    line = "ceiling mahjong --games 600 --out"
    run_here(f"{line} local")

    def wait_for(shards, driver):
        while len([*Path("spread/shards").glob("*.npz")]) < shards:
            assert driver.poll() is None
            time.sleep(0.05)

    with two_nodes("--gpus", "0") as cluster:
        with cluster.start(f"{line} spread") as driver:
            wait_for(2, driver)
            driver.kill()
        with cluster.start(f"{line} spread") as driver:
            wait_for(5, driver)
            cluster.kill(cluster.nodes[1])
            assert not Path("spread/result.json").exists()
            said = driver.communicate(timeout=900)[1]
        assert driver.returncode == 0, said
    assert results("spread") == results("local")


# Each shard says which process and GPU it had. Shard 5 kills its first worker.
ON_GPUS = """
import json, os, sys, time
from pathlib import Path
from valuebench.runs.cluster import Cluster

note = os.path.abspath("killed")


def job(shard):
    time.sleep(0.05 * (shard % 3))
    if shard == 5 and not os.path.exists(note):
        Path(note).touch()
        os._exit(1)
    return shard, json.dumps([os.getpid(), os.environ["CUDA_VISIBLE_DEVICES"]]).encode()


results = Cluster(sys.argv[1], gpu_shards=1, uses_cores=False).run(job, [*range(200)], None)
Path("seen.json").write_text(json.dumps([[shard, *json.loads(result)] for shard, result in results]))
"""


@pytest.mark.slow
def test_a_worker_keeps_one_gpu_and_a_dead_ones_shards_are_played_again():
    with two_nodes("--gpus", "2") as cluster:
        command = [sys.executable, "-c", ON_GPUS, cluster.address]
        done = subprocess.run(command, env=cluster.environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    shards, processes, gpus = zip(*json.loads(Path("seen.json").read_text()), strict=True)
    assert Path("killed").exists()
    assert (sorted(shards), set(gpus)) == ([*range(200)], {"0", "1"})
    assert len(set(zip(processes, gpus, strict=True))) == len(set(processes))


@pytest.mark.slow
def test_a_node_that_lends_a_gpu_is_given_work_for_it():
    """Ray takes the node's word for the GPU. Where there is none, `auto` falls back, and `cuda` says so."""
    run_here("ceiling leduc --device cpu --out local")
    with two_nodes("--gpus", "1") as cluster:
        cluster.run("ceiling leduc --out spread")
        if not shutil.which("nvidia-smi"):
            assert "no NVIDIA GPU" in cluster.run("ceiling leduc --device cuda", status=1)
    assert results("spread") == results("local")
