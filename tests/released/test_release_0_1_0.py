"""What release 0.1.0 (commit 1096c6e) stored still opens whole, and its seeds still give the same bytes.

The archives hold the folders that `commands.txt` made under that release, less their reports and curves. Of
`ppo-standalone` and `crossvalidate` they hold only weights, and of the later ones no weights. Most parity
traces in tests/games/ptcg are from that release too.
"""

import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import valuebench
from valuebench.cli.main import app
from valuebench.nets.stored import load_net

HERE = Path(__file__).parent
COMMANDS = {line.split()[-1]: line.split() for line in (HERE / "commands.txt").read_text().splitlines()}


@pytest.fixture(autouse=True)
def _unpacked(_work_in_a_scratch_folder):
    for path in HERE.glob("*-0.1.0.tar.xz"):
        with tarfile.open(path) as archive:
            archive.extractall(filter="data")


def stored(run):
    return json.loads(Path(run, "result.json").read_text())


def shards(run):
    return {path.name: path.read_bytes() for path in Path(run, "shards").iterdir()}


def run_again(run, *more):
    done = CliRunner().invoke(app, [*COMMANDS[run], "--workers", "1", *more])
    assert done.exit_code == 0, done.output
    return done.stderr


@pytest.mark.parametrize("run", ["ceiling", "ceiling-mahjong", "ceiling-ptcg"])
def test_a_replay_table_and_its_snapshots_give_the_stored_figures(run):
    figures, saved = valuebench.analyze(run, out="again").to_dict(), valuebench.load_snapshots(run)
    for name in ("ceiling", "noise_variance", "oracle_gain", "flip_rate", "game", "replays"):
        assert figures[name] == pytest.approx(stored(run)[name])
    assert len(saved.game) == len(saved.observation) == len(saved.state) == stored(run)["snapshots"]


def test_the_shipped_critic_reads_released_states():
    assert valuebench.audit("ceiling-ptcg", "alphamon", progress=False).calibration_slope


@pytest.mark.parametrize(
    "run", ["ceiling", "ceiling-mahjong", "precision", "match", "gauntlet", "train", "ppo-reward-predictor"]
)
def test_a_run_folder_is_resumed_and_not_made_again(run):
    before, figures = shards(run), stored(run)
    Path(run, "result.json").unlink()
    assert "Reusing the finished work" in run_again(run)
    assert shards(run) == before
    for name in figures.keys() & {"ceiling", "games", "wins", "agreement", "best_round", "genes"}:
        assert stored(run)[name] == figures[name]


@pytest.mark.parametrize("run", ["ceiling", "ceiling-mahjong", "match", "gauntlet"])
def test_a_seed_gives_the_released_arrays(run):
    shutil.move(run, "released")
    run_again(run)
    assert shards(run).keys() == shards("released").keys()
    for name in shards(run):
        with np.load(Path(run, "shards", name)) as new, np.load(Path("released/shards", name)) as old:
            assert {key: new[key].tobytes() for key in new} == {key: old[key].tobytes() for key in old}


def test_a_ptcg_run_keeps_its_shards_and_gains_twins():
    before = shards("ceiling-ptcg")
    assert "Reusing the finished work" in run_again("ceiling-ptcg")
    assert before.items() < shards("ceiling-ptcg").items()
    assert stored("ceiling-ptcg")["replays_by_kind"]["twin"] > 0


def test_a_dataset_trains_a_network_again():
    for weights in Path("train").glob("*.safetensors"):
        weights.unlink()
    datasets = {name: shard for name, shard in shards("train").items() if "teacher" in name}
    run_again("train")
    assert datasets.items() <= shards("train").items()
    assert datasets
    assert stored("train")["agreement"] > 0.85
    assert stored("train")["r2"] > 0.1


@pytest.mark.parametrize("run", ["train", "ppo-reward-predictor"])
def test_a_training_run_is_extended_from_its_weights_and_another_is_refused(run):
    before, first = shards(run), stored(run)["rounds"]
    run_again(run, "--rounds", "2")
    for now, then in zip(stored(run)["rounds"], first, strict=False):
        assert all(now.get(name) == then.get(name) for name in ("games", "records", "strength", "promoted"))
    assert stored(run)["rounds"][2]["games"] > 0
    assert before.items() <= shards(run).items()
    assert (
        load_net(valuebench.load_game("leduc"), Path(run, "distilled.safetensors")).recipe["distilled"][
            "policy"
        ]["held_out"]
        > 0.85
    )
    assert "Carrying on" not in run_again(run, "--rounds", "2")
    done = CliRunner().invoke(app, [*COMMANDS[run], "--rounds", "2", "--test-games", "64"])
    assert "test_games was 32, is now 64" in done.stderr


@pytest.mark.parametrize("run", ["compare-critics", "evolve", "reanalyze"])
def test_a_finished_experiment_gives_its_result(run):
    released, done = stored(run), CliRunner().invoke(app, [*COMMANDS[run], "--workers", "1", "--json"])
    assert done.exit_code == 0, done.output
    assert {name: json.loads(done.stdout)[name] for name in released} == released
    assert "seed was 0, is now 1" in CliRunner().invoke(app, [*COMMANDS[run], "--seed", "1"]).stderr


def test_a_critics_dataset_trains_it_again():
    before, released = shards("critics"), stored("critics")["arms"]
    run_again("critics")
    assert shards("critics") == before
    assert [(arm["games"], arm["actions"]) for arm in stored("critics")["arms"]] == [
        (arm["games"], arm["actions"]) for arm in released
    ]


@pytest.mark.parametrize("run", ["train", "ppo-reward-predictor", "ppo-standalone"])
def test_a_policys_weights_play(run):
    assert (
        valuebench.match("leduc", f"argmax:evaluator={run}", "random", games=20, progress=False).games == 20
    )


@pytest.mark.parametrize("weights", ["train/best", "ppo-standalone/best", "crossvalidate/control-oracle"])
def test_a_critics_weights_are_audited(weights):
    assert load_net(valuebench.load_game("leduc"), Path(f"{weights}.safetensors")).critic
    assert np.isfinite(valuebench.audit("ceiling", f"{weights}.safetensors", progress=False).r2.value)
