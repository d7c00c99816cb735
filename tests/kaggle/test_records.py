"""What hosted agents print and read, through `match` and `gauntlet`."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import valuebench
from support.clusters import two_nodes
from support.kaggle_agents import agent_folder, write_files
from support.ptcg_play import needs_official
from valuebench.kaggle.hosting import logs
from valuebench.kaggle.hosting.output import BoundedOutput

TALKATIVE = """
import sys
print("to stderr", file=sys.stderr)
os.write(2, b"from C \\xff\\n")
assert obs.current.yourIndex == 0, "the wrong seat"
"""


def play(folder, **options):
    return valuebench.match("ptcg", folder, "random", **{"games": 1, "workers": 1} | options)


def forfeits(folder, **options):
    return sum(play(folder, **options).forfeits.values())


@pytest.mark.parametrize("engine", ["ours", pytest.param("official", marks=needs_official)])
def test_a_match_keeps_what_the_agent_printed_and_why_it_forfeited(engine, capsys):
    path = play(agent_folder("chatty", TALKATIVE), games=2, engine=engine).out / "stderr-chatty.log"
    _, first, second = path.read_text().split("=== ")
    assert first.startswith("Game 0, in seat 0, against random\nthinking\n")
    assert first.count("to stderr\nfrom C \ufffd\n") == first.count("thinking") - 1 > 3
    assert "forfeited" not in first
    assert re.search(r"(?s)Traceback.*the wrong seat\n--- It raised AssertionError.*forfeited\.\n$", second)
    assert str(path) in capsys.readouterr().err


def test_a_gauntlet_keeps_a_log_for_each_agent_and_writes_it_again_from_the_shards():
    folders = [agent_folder(f"{name}/agent", f"print('{name} speaks'); os.abort()") for name in ("v1", "v2")]

    def read_logs():
        out = valuebench.gauntlet(
            "ptcg", folders, games=2, workers=2, luck_adjusted=False, progress=False
        ).out
        return {path: path.read_text() for path in out.glob("*.log")}

    first = read_logs()
    assert {path.name: re.findall(r"v\d speaks|It crashed", text) for path, text in first.items()} == {
        "stderr-agent.log": ["v1 speaks", "It crashed"],
        "stderr-agent-2.log": ["v2 speaks", "It crashed"],
    }
    for path in first:
        path.unlink()
    assert read_logs() == first


def test_a_flood_fills_neither_the_log_nor_the_shards(monkeypatch):
    monkeypatch.setattr(logs, "LOG_BYTES", 5000)
    folder = agent_folder("flood", "print(os.urandom(2**22).hex()); print('last words'); os._exit(1)")
    out = play(folder, games=4).out
    text = (out / "stderr-flood.log").read_text()
    assert text.count("bytes are left out") == text.count("last words") == 2
    assert text.endswith("2 games are left out.]\n")
    assert len(text) < 5000
    assert sum(path.stat().st_size for path in out.glob("shards/*")) < 10_000


@given(st.lists(st.text("abc", max_size=30)), st.integers(1, 40))
def test_output_keeps_its_two_ends(pieces, half):
    output, whole = BoundedOutput(2 * half), "".join(pieces)
    for piece in pieces:
        os.write(output.descriptor, piece.encode())
    cut = f"{whole[:half]}\n[{len(whole) - 2 * half} bytes are left out.]\n{whole[-half:]}"
    assert output.finish() == (whole if len(whole) <= 2 * half else cut)


def test_an_agent_that_dies_at_the_start_is_quoted():
    with pytest.raises(valuebench.ValuebenchError, match=r"crashed\. It printed:\nno weights"):
        play(write_files("dying", {"main.py": "import os; print('no weights'); os._exit(1)"}))


@pytest.mark.parametrize(
    ("condition", "edited"),
    [
        ("open('linked/weights').read() == 'x = 1'", "store/weights"),
        ("open('../store/weights').read() == 'x = 1'", "store/weights"),
        ("open('memory.log').read() == 'x = 1'", "agent/memory.log"),
        ("(os.sys.path.append('../store') or __import__('helper')).x == 1", "store/helper.py"),
        ("not os.path.exists('../store/newer')", "store/newer"),
        ("len(os.listdir('../store')) == 2", "store/newer"),
    ],
)
def test_an_edit_never_gives_the_old_result(condition, edited):
    folder = agent_folder("agent", f"assert {condition}")
    write_files(".", dict.fromkeys(("store/weights", "store/helper.py", "agent/memory.log"), "x = 1"))
    if "linked" in condition:
        (folder / "linked").symlink_to("../store")
    assert forfeits(folder) == 0
    Path(edited).write_text("x = 2")
    assert forfeits(folder) == 1


def test_a_copy_of_an_agent_among_other_files_plays_again():
    folder = agent_folder("v1/agent", "assert open('../weights').read() == 'good'")
    write_files(".", {"v1/weights": "good", "v2/weights": "bad"})
    assert (forfeits(folder), forfeits(shutil.copytree(folder, "v2/agent"))) == (0, 1)


def test_an_agent_that_only_writes_files_is_not_played_again():
    body = """
    import tempfile
    with tempfile.NamedTemporaryFile() as scratch, open("debug.log", "a") as log:
        print(open(scratch.name).read(), file=log)
    """
    folder = agent_folder("diarist", body)
    play(folder, out="run")
    written = (folder / "debug.log").read_text()
    play(folder, out="run")
    assert (folder / "debug.log").read_text() == written != ""


def test_an_agent_may_keep_a_memory_across_games():
    body = """
    games = open("../memory").read() if os.path.exists("../memory") else ""
    open("../memory", "w").write(games + "x")
    assert False
    """
    folder = agent_folder("learner", body)
    assert (forfeits(folder, games=2), forfeits(folder, games=2)) == (2, 2)
    assert Path("memory").read_text() == "xxxx"


@pytest.mark.parametrize(
    ("name", "reading"), [("../weights", "open(name)"), ("weights", "os.popen('cat ' + name)")]
)
def test_an_edit_in_mid_run_gives_no_mixed_result(name, reading):
    # The shell stands for the user, who edits the file while the second game is played.
    body = f"""
    name = {name!r}
    assert {reading}.read() == "old"
    if obs.current.yourIndex:
        os.system("echo new > " + name)
    return []
    """
    folder = write_files(agent_folder("agent", body), {name: "old"})
    with pytest.raises(valuebench.RunError, match=r"did not find .*weights as it is now"):
        play(folder, games=2, out="run")
    assert [*Path("run").glob("result.json"), *Path("run").glob("shards/*")] == []


@pytest.mark.slow
def test_on_ray_nodes_logs_come_back_and_a_missing_file_is_named():
    body = """
    print([open(name).read() for name in ("linked/weights", ".hidden", "../near") if os.path.exists(name)])
    assert os.system("./program") == 0
    """
    folder = agent_folder("agent", body)
    write_files(".", {"store/weights": "one", "agent/.hidden": "two", "near": "three"})
    (folder / "linked").symlink_to("../store")
    write_files(folder, {"program": "#!/bin/sh\n"}).joinpath("program").chmod(0o755)
    for name in ("cycle", "another"):
        (folder / name).symlink_to(".")
    line = "gauntlet ptcg agent random --games 2 --out run"
    with two_nodes("--gpus", "0") as cluster:
        assert "--carry" in cluster.run(line, status=1)
        cluster.run(f"{line} --carry agent/.hidden --carry near")
        assert not cluster.strays.exists()
    lines = set(Path("run/stderr-agent.log").read_text().splitlines())
    assert {each for each in lines if each.startswith("[")} == {"['one', 'two', 'three']"}
    assert not any("forfeited" in line for line in lines)
    assert json.loads(Path("run/result.json").read_text())["games"] == 2
    Path("near").write_text("four")
    valuebench.gauntlet("ptcg", ["agent", "random"], games=2, out="run", progress=False)
    assert "'three'" not in Path("run/stderr-agent.log").read_text()
