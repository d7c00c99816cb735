import json
import sys
import threading
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from typer.testing import CliRunner

import valuebench
from support import nim
from support.networks import QUIET
from support.positions import started
from valuebench.cli.main import app
from valuebench.engine.compiler import engine_for
from valuebench.nets.stored import load_net
from valuebench.training import checkpoint
from valuebench.training.trainer import Trainer

SMALL = {"games": 600, "round_games": 200, "test_games": 64, **QUIET}


@cache
def is_won(stones):
    return any(not is_won(stones - taken) for taken in range(1, min(3, stones) + 1))


def test_self_play_takes_a_clone_of_random_play_to_the_winning_strategy():
    result = valuebench.train(nim.GAME, games=3000, rounds=6, round_games=1500, test_games=400, **QUIET)
    first, last = result.rounds[0], result.rounds[result.best_round]
    assert result.best_round > 0
    assert last.against_champion.low > 0.5
    assert last.against_yardstick.low > first.against_yardstick.high
    policy = load_net(nim.GAME, result.out / "round-006.safetensors").policy
    games = started(engine_for(nim.GAME), 6)
    games.states["stones"], games.states["moves"] = (stones := np.arange(2, 8)), 1
    takes = policy.action_logits(games, np.arange(6)).argmax(1)
    assert all(not is_won(left - taken) for left, taken in zip(stones, takes, strict=True) if is_won(left))
    assert all(each.promoted == (each.against_champion.low > 0.5) for each in result.rounds[1:])
    best = result.out / f"round-{result.best_round:03}.safetensors"
    assert result.weights.read_bytes() == best.read_bytes()

    curves = EventAccumulator(str(result.out / "tensorboard")).Reload()
    assert [each.value for each in curves.Scalars("against/random")] == pytest.approx(
        [each.against_yardstick.value for each in result.rounds]
    )
    losses = [each.value for each in curves.Scalars("cloned/critic/loss")]
    assert losses[-1] < losses[0]


def test_a_clone_learns_its_teacher():
    def teacher(observations, masks):
        return np.eye(3)[np.where(masks[:, 2] & (observations[:, 0] == 0), 2, 1)]

    result = valuebench.train("leduc", teacher=teacher, games=8000, rounds=0, test_games=16, **QUIET)
    assert result.agreement == 1


def files(folder):
    return {
        path.name: path.read_bytes()
        for path in Path(folder).iterdir()
        if path.suffix == ".safetensors" or path.name == "result.json"
    }


@pytest.mark.parametrize("stops_at", [0.5])
def test_a_run_that_is_stopped_in_mid_fit_or_extended_ends_as_an_unbroken_one(monkeypatch, stops_at):
    calls, learn = [], Trainer.step

    def counted(*arguments):
        calls.append(1)
        if len(calls) == limit:
            raise InterruptedError
        return learn(*arguments)

    monkeypatch.setattr(Trainer, "step", counted)
    monkeypatch.setattr(checkpoint, "_SECONDS_APART", 0)
    limit = 0
    valuebench.train("leduc", rounds=1, out="whole", **SMALL)
    whole, limit = len(calls), max(6, int(stops_at * len(calls)))
    calls.clear()
    threads = threading.enumerate()
    with pytest.raises(InterruptedError):
        valuebench.train("leduc", rounds=1, out="broken", **SMALL)
    assert list(Path("broken").glob("fitting-*"))
    assert not [
        each
        for each in threading.enumerate()
        if each.name.startswith("ThreadPoolExecutor") and each not in threads
    ]
    valuebench.train("leduc", rounds=1, out="broken", **SMALL)
    assert len(calls) < whole + limit
    assert files("broken") == files("whole")


@pytest.mark.slow
def test_workers_and_extending_change_nothing():
    valuebench.train("leduc", rounds=0, out="extended", **SMALL)
    valuebench.train("leduc", rounds=1, out="extended", **SMALL)
    valuebench.train("leduc", rounds=1, out="whole", **SMALL | {"workers": 2})
    assert files("extended") == files("whole")
    with pytest.raises(valuebench.RunError, match="come to round 1"):
        valuebench.train("leduc", rounds=0, out="whole", **SMALL)
    assert files("extended") == files("whole")


def test_its_weights_play_search_are_audited_and_reanalyzed():
    def run(line):
        done = CliRunner().invoke(app, [*line.split(), "--workers", "1", "--json"])
        assert done.exit_code == 0, done.output
        return json.loads(done.stdout)

    trained = run("train mahjong --games 1500 --rounds 1 --round-games 40 --sims 4 --test-games 16 --out net")
    assert trained["agreement"] > 0.7  # Choosing at random would agree at one decision in five.
    assert trained["rounds"][1]["records"] > 200
    assert run("match mahjong argmax:evaluator=net random --games 2000")["mean_return"]["value"] > 3
    assert run("match mahjong gumbel:sims=4,evaluator=net random --games 40")["mean_return"]["value"] > 1
    audited = run(
        "audit mahjong --critic net --games 200 --replays 4 --player-replays 0 --metropolis-steps 0"
    )
    assert (audited["view"], audited["critic"]) == ("oracle", "net")
    assert audited["r2"]["value"] > 0
    same = run("reanalyze mahjong --weights net --old net --buffer net --sims 4")
    assert same["changed_at_leaves"]["value"] == same["changed_by_completion"]["value"] == 0
    assert 0 < same["all_visited"]["value"] < 1
    other = run("reanalyze mahjong --weights net --positions 100 --sims 32")
    assert other["changed_at_leaves"]["value"] > 0.1
    assert other["all_visited"]["value"] > 0.98 > 0.02 > other["changed_by_completion"]["value"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "huge"}, "--preset"),
        ({"games": 1}, "--games"),
        ({"target": "luck"}, "--target"),
        ({"teacher": "rules", "start": "alphamon"}, "Give one of"),
        ({"start": "alphamon"}, "ship no weights for leduc"),
        ({"episodes": "."}, "for ptcg only"),
        ({"hints": True}, "Leave out --hints"),
        ({"variety": 0.5}, "for ptcg only"),
    ],
)
def test_mistakes_are_named_before_any_work(options, message):
    with pytest.raises(valuebench.ValuebenchError, match=message):
        valuebench.train("leduc", **options, **QUIET)
    assert not list(Path().iterdir())


def test_without_pytorch_it_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    for command in (valuebench.train, valuebench.ablate, valuebench.crossvalidate, valuebench.search_ladder):
        with pytest.raises(valuebench.ValuebenchError, match=r'pip install "valuebench\[train\]"'):
            command("leduc")


def test_games_that_hit_the_cap_are_counted_and_teach_no_value():
    result = valuebench.train(replace(nim.GAME, max_steps=2), rounds=0, **SMALL)
    assert "did not come to their end" in result.notes[0]
    for path in (result.out / "shards").glob("teacher-*"):
        to_go = np.load(path)["return_to_go"]
        assert (np.abs(to_go[np.isfinite(to_go)]) == 1).all()


def test_damaged_weights_are_refused_and_a_run_makes_them_again():
    valuebench.train("leduc", rounds=1, out="run", **SMALL)
    whole = files("run")
    for name in ("cloned.safetensors", "best.safetensors"):
        flipped = bytearray(whole[name])
        flipped[len(flipped) // 2] ^= 1
        Path("run", name).write_bytes(flipped)
    Path("run/clock.json").write_text("{")
    with pytest.raises(valuebench.ValuebenchError, match="checksum"):
        load_net(valuebench.load_game("leduc"), Path("run/best.safetensors"))
    valuebench.train("leduc", rounds=1, out="run", **SMALL)
    assert files("run") == whole
