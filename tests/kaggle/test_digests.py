"""The fingerprint of an agent's folder."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import valuebench
from support.kaggle_agents import write_files
from valuebench.kaggle.hosting import digests
from valuebench.kaggle.hosting.folder import AgentFolder
from valuebench.runs.folder import open_run

FOLDERS = ("agent", "agent/inner", "store", "store/deep", "apart")


def fingerprint(folder="agent"):
    return AgentFolder.find(folder).fingerprint()


def edit_keeping_size_and_time(path):
    status = path.stat()
    with path.open("r+b") as file:
        file.write(b"!")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize(
    "name", ["weights.npy", ".cache/weights", "book.jsonl", "linked.bin", "model/shards/0.npz", "large.bin"]
)
def test_any_edit_changes_it(name):
    write_files(".", {"agent/main.py": "", "agent/model/manifest.json": "{}", "elsewhere.bin": ""})
    Path("agent/linked.bin").symlink_to("../elsewhere.bin")
    path = write_files("agent", {name: "weights"}) / name
    os.truncate(path, 2**26 + 1 if name == "large.bin" else 7)
    before, changed = fingerprint(), path.stat().st_ctime_ns
    while path.stat().st_ctime_ns == changed:
        edit_keeping_size_and_time(path)
    assert fingerprint() != before


@settings(max_examples=30)
@given(st.lists(st.tuples(st.sampled_from(FOLDERS), st.sampled_from(FOLDERS)), max_size=6))
def test_it_covers_just_what_links_lead_to_whatever_their_cycles(links):
    reached = {"agent"}
    for _ in FOLDERS:
        reached |= {each for each in FOLDERS if each.partition("/")[0] in reached}
        reached |= {target for source, target in links if source in reached}
    with tempfile.TemporaryDirectory() as root:
        write_files(root, {f"{folder}/main.py": "old" for folder in FOLDERS})
        for number, (source, target) in enumerate(links):
            Path(root, source, f"link{number}").symlink_to(Path(root, target))
        for folder in FOLDERS:
            before = fingerprint(Path(root, "agent"))
            Path(root, folder, "main.py").write_text("new")
            assert (fingerprint(Path(root, "agent")) != before) == (folder in reached)


def test_by_products_and_the_folders_place_do_not_count():
    before = fingerprint(write_files("agent", {"main.py": ""}))
    by_products = ("debug.log", "__pycache__/a.pyc", ".git/index", "env/pyvenv.cfg", "valuebench-runs/a")
    write_files("agent", dict.fromkeys(by_products, "new"))
    with open_run(Path("agent/runs/mine"), "match", "", {}):
        assert fingerprint() == before == fingerprint(shutil.copytree("agent", "copy"))


def test_a_pipe_and_broken_links_do_not_stop_it():
    before = fingerprint(write_files("agent", {"main.py": ""}))
    os.mkfifo("agent/pipe")
    Path("agent/loop").symlink_to("loop")
    Path("agent/weights").symlink_to("../absent")
    broken = fingerprint()
    Path("absent").write_text("")
    assert len({before, broken, fingerprint()}) == 3


def test_a_linked_main_py_belongs_to_the_folder_that_is_named():
    write_files(".", {"common/main.py": "", "agent/deck.csv": ""})
    Path("agent/main.py").symlink_to("../common/main.py")
    assert AgentFolder.find("agent/main.py") == AgentFolder.find("agent")


def test_too_many_files_are_refused(monkeypatch):
    monkeypatch.setattr(digests, "MOST_FILES", 3)
    with pytest.raises(valuebench.ValuebenchError, match="over 3 files"):
        fingerprint(write_files("agent", dict.fromkeys(("main.py", "a", "b", "c"), "")))
