"""Runs the docs' own code."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import valuebench
from support.running import assert_agree, ceiling
from valuebench import ValuebenchError

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(autouse=True)
def _files_from_the_docs(_work_in_a_scratch_folder):
    for page in DOCS.rglob("*.md"):
        for code, name in re.findall(
            r"```python\n(# (\w+\.py)\n.*?)```", page.read_text(encoding="utf-8"), re.DOTALL
        ):
            Path(name).write_text(code, encoding="utf-8")


@pytest.mark.slow
def test_the_class_and_the_compiled_game_agree_under_both_policies():
    assert valuebench.check("pig.py:Pig").passed
    assert valuebench.check("fast_pig.py:PIG").passed
    for policy in ("random", "hold.py:act"):
        plain = ceiling("pig.py:Pig", policy=policy, games=300, replays=4)
        fast = ceiling("fast_pig.py:PIG", policy=policy, games=1500, replays=4)
        assert plain.regime == fast.regime == "chance"
        assert_agree(plain.ceiling, fast.ceiling)
        assert_agree(plain.flip_rate, fast.flip_rate)


def test_the_policy_and_the_critic_of_the_other_pages_run():
    assert ceiling("leduc", policy="cautious.py:act", games=200).origin.policy == "cautious.py:act"
    assert valuebench.audit("leduc", "my_critic.py:value", games=1000, progress=False).training_can_pay


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("state.scores[1 - seat], state.at_stake", "state.scores[2 - seat], state.at_stake", r"IndexError.*"),
        ("return 1 + state.turns // 2", "return 1 + state.tunrs // 2", "(?s)cannot compile.*tunrs"),
        ("def turn(", "def turn_number(", "lack turn"),
    ],
)
def test_a_fault_in_a_compiled_game_is_named(old, new, message):
    Path("fast_pig.py").write_text(Path("fast_pig.py").read_text().replace(old, new))
    with pytest.raises(ValuebenchError, match=message):
        ceiling("fast_pig.py:PIG")


@pytest.mark.slow
def test_worker_processes_end_with_a_killed_run_which_then_carries_on():
    Path("pig.py").write_text(Path("pig.py").read_text() + "print('loaded')\n")
    command = [
        sys.executable,
        "-m",
        "valuebench",
        "ceiling",
        "pig.py:Pig",
        "--games",
        "500",
        "--workers",
        "2",
        "--json",
    ]
    with subprocess.Popen([*command, "--out", "run"], stderr=subprocess.DEVNULL) as child:
        while not list(Path("run/shards").glob("*.npz")) and child.poll() is None:
            time.sleep(0.01)
        workers = [
            each for each in psutil.Process(child.pid).children() if "LokyProcess" in " ".join(each.cmdline())
        ]
        child.kill()
    assert len(workers) == 2
    deadline = time.monotonic() + 60
    while any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in workers):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    resumed = json.loads(subprocess.run([*command, "--out", "run"], capture_output=True, check=True).stdout)
    assert resumed["ceiling"] == vars(ceiling("pig.py:Pig", games=500, workers=1).ceiling)
