import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from valuebench.cli.main import app

ESTIMATES = [
    "total_variance", "noise_variance", "explainable_variance", "ceiling", "rmse_floor",
    "player_ceiling", "oracle_gain", "flip_rate", "accuracy_ceiling",
]  # fmt: skip


def run(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


def test_json_is_one_object_with_the_fixed_fields():
    done = run("ceiling mahjong --games 40 --replays 4 --seed 3 --workers 2 --device cpu --out run --json")
    assert "Replaying" in done.stderr
    for result in (json.loads(done.stdout), json.loads(run("analyze run/replays.parquet --json").stdout)):
        for name in ESTIMATES:
            assert list(result[name]) == ["value", "low", "high"]
            assert result[name]["low"] <= result[name]["value"] <= result[name]["high"]
        assert (result["games"], result["regime"], result["policy"]) == (40, "undecided", "rules")
        assert result["decisions"] > result["replays"] > 4 * result["snapshots"] > 0 < result["seconds"]
        assert set(result["brackets"]) == {
            "player_ceiling",
            "oracle_gain",
            "hidden_share",
            "accuracy_ceiling",
            "accuracy_gain",
        }


def test_the_terminal_answer_names_its_policy_positions_and_report():
    text = run("ceiling leduc --policy random --games 500 --turns 2 --out run").stdout
    assert "Policy random, seat 0, all decisions in turns 2" in text
    assert "Regime: concealment" in text
    assert str(Path("run/report.html")) in text


def test_a_policy_in_a_file_may_print_and_import_its_neighbours():
    Path("agent").mkdir()
    Path("agent/my_odds.py").write_text("ODDS = [1, 2, 3]\n")
    Path("agent/mine.py").write_text(
        "from my_odds import ODDS\ndef act(seen, masks):\n    print('hm')\n    return masks * ODDS\n"
    )
    assert (
        json.loads(run("ceiling leduc --policy agent/mine.py:act --games 50 --json").stdout)["policy"]
        == "mine.py:act"
    )
    assert "defines no 'other'" in run("ceiling leduc --policy agent/mine.py:other").stderr


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("ceiling chess", "no game 'chess'"),
        ("ceiling leduc --games many", "--games"),
        ("ceiling leduc --out file", "is a file"),
        ("ceiling leduc --out file/below", "file/below"),
        ("analyze absent.csv", "no file absent.csv"),
        ("analyze file", "missing the column"),
        ("bench everything", "no benchmark"),
    ],
)
def test_a_mistake_gets_a_short_message_and_a_failing_exit(command, message):
    Path("file").write_text("text")
    done = run(command)
    assert done.exit_code != 0
    assert done.stdout == ""
    assert message in done.stderr


@pytest.mark.parametrize(
    ("words", "shown"), [(["--help"], "ceiling"), (["evolve", "--help"], "--gae-lambda")]
)
def test_help_imports_nothing_heavy(words, shown):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "valuebench", *words], capture_output=True, text=True
    )
    assert shown in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "numba", "pandas", "matplotlib"}


@pytest.mark.slow
def test_the_speed_benchmark_reports_both_sides_of_its_ratio():
    result = json.loads(run("bench speed --json").stdout)
    assert (
        result["speed_ratio"]
        == result["expert_decisions_per_second"] / result["riichienv_decisions_per_second"]
    )


@pytest.mark.slow
def test_every_benchmark_runs():
    result = json.loads(run("bench --json").stdout)
    assert {"two_core_ratio", "later_start_seconds", "protocol_peak_megabytes", "time_ratio"} <= result.keys()


def test_check_says_whether_it_passed_and_exits_so():
    Path("broken.py").write_text("from support.environments import RollsAhead\n")
    passed, failed = run("check leduc --json"), run("check gymnasium:broken.py:RollsAhead --json")
    assert (passed.exit_code, json.loads(passed.stdout)["passed"]) == (0, True)
    assert (failed.exit_code, json.loads(failed.stdout)["passed"]) == (1, False)
    assert "keeps the contract" in run("check gymnasium:broken.py:RollsAhead --no-future-chance").stdout


def test_the_atlas_measures_what_it_can_and_names_what_it_cannot():
    done = run("atlas openspiel:kuhn_poker@cfr leduc@random chess --games 300 --workers 1 --out atlas --json")
    result = json.loads(done.stdout)
    assert [(each["policy"], each["regime"]) for each in result["results"]] == [
        ("cfr", "concealment"),
        ("random", "mixed"),
    ]
    assert (done.exit_code, list(result["refused"])) == (1, ["chess"])
    assert "The regime map" in Path("atlas/report.html").read_text(encoding="utf-8")
