import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import valuebench
from support.kaggle_agents import play_one_game
from support.networks import dense_net, random_sparse
from support.positions import keys
from support.ptcg_play import needs_official
from valuebench.api.searches import build_search
from valuebench.api.weights import load_weights
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.policies import RULES
from valuebench.games.ptcg.decks.deck import load_deck
from valuebench.kaggle.bundle import precompiled
from valuebench.kaggle.bundle.exporting import export
from valuebench.kaggle.bundle.main import Agent, plain_answer
from valuebench.kaggle.bundle.player import load_player
from valuebench.kaggle.bundle.precompiled import Precompiled
from valuebench.kaggle.tracking.player import TrackedPlayer
from valuebench.nets.policy import NetworkPolicy
from valuebench.nets.stored import save_net

TRIAL = Path(__file__).parents[2] / "tools" / "kaggle_trial.py"


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    result = valuebench.bundle("dragapult", agent="gumbel:sims=8,known=starmie", out=folder, progress=False)
    assert 0 < result.bytes == result.path.stat().st_size < 197 * 2**20
    with tarfile.open(result.path) as archive:
        archive.extractall(folder / "agent", filter="data")
    return folder / "agent"


def test_it_holds_the_deck_and_no_path_of_this_machine(unpacked):
    assert tuple(map(int, (unpacked / "deck.csv").read_text().split())) == load_deck("dragapult").cards
    home = str(Path(valuebench.__file__).parent).encode()
    assert not any(
        home in path.read_bytes() for path in unpacked.rglob("*") if path.is_file() and path.suffix != ".pyc"
    )


def test_it_carries_the_weights_that_it_is_given(unpacked, ptcg):
    def carried(folder):
        player = load_player(folder / "lib", json.loads((folder / "agent.json").read_text()), [])
        return player._policy.simulations.evaluator.net.digest

    assert carried(unpacked) == load_weights(ptcg.game, None).digest
    save_net(Path("mine, new.safetensors"), net := dense_net(ptcg.game))
    result = valuebench.bundle(agent="argmax", weights="mine, new.safetensors", progress=False)
    with tarfile.open(result.path) as archive:
        archive.extractall("own", [each for each in archive if "spare" not in each.name], filter="data")
    assert carried(Path("own")) == net.digest


@pytest.mark.parametrize("flags", [set(), {"avx2"}])
def test_its_network_plays_the_same_games_with_any_vector_instructions(ptcg, monkeypatch, flags):
    def played(engine):
        batch = CompiledGames.start(engine, keys(0, 30), keys(1, 30))
        logits = network.evaluate(engine, batch.states, batch.running()).logits
        NetworkPolicy(network, samples=True).play(batch)
        return logits.tobytes(), batch.states.tobytes()

    network = random_sparse(ptcg.game).compiled
    Path("engine.npz").write_bytes(export(ptcg, network))
    usable = flags & precompiled.cpu_flags()
    monkeypatch.setattr(precompiled, "cpu_flags", lambda: usable)
    assert played(Precompiled(ptcg.game, Path("engine.npz"))) == played(ptcg)


def test_its_machine_code_plays_as_numbas(unpacked, ptcg):
    def played(engine):
        batch = CompiledGames.start(engine, keys(0, 100), keys(1, 100))
        RULES.play(batch)
        return batch.states.tobytes()

    assert played(Precompiled(ptcg.game, unpacked / "lib" / "engine.npz")) == played(ptcg)


@needs_official
def test_it_plays_a_best_of_three_on_kaggles_runner_without_numba(unpacked):
    Path("absent").mkdir()
    for name in (
        "numba",
        "llvmlite",
        "scipy",
        "pandas",
        "orjson",
        "rich",
        "filelock",
        "torch",
        "safetensors",
    ):
        Path("absent", f"{name}.py").write_text("raise ImportError")
    command = [sys.executable, TRIAL, unpacked, "--against", "random", "--matches", "1", "--bo", "3"]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": "absent"}, capture_output=True, check=False
    )
    result = json.loads(done.stdout.splitlines()[-1])
    assert result["statuses"] == {"DONE": 2}
    assert result["games"] >= 2
    assert result["search_failures"] == 0
    assert result["off_track"] < result["decisions"] / 2  # No seed, so a rare miss must pass.


def test_it_plays_as_a_hosted_agent_too(unpacked):
    shard = play_one_game(unpacked)
    assert shard["forfeit"].tolist() == [""]
    assert b"search failed" not in shard["agent_records"][0]


def test_when_its_search_dies_it_still_moves_counts_that_and_recovers(unpacked, capsys):
    agent, battle = Agent(unpacked), valuebench.battle("dragapult", "lucario", seed=1)
    while battle.result is None:
        if agent.decisions == 15 and not agent.failures:
            agent._pipe._process.kill()
        battle.select((plain_answer if battle.state["seat"] else agent.answer)(battle.observation()))
    agent.close()
    assert agent.failures == 1
    assert 1 <= agent.off_track <= 6 < 30 < agent.decisions
    assert f"off track at {agent.off_track} of" in capsys.readouterr().err


def test_it_spends_less_as_its_bank_runs_down(ptcg):
    for name in ("gumbel:seconds=5", "puct:sims=1000"):
        player = TrackedPlayer(ptcg, build_search(valuebench.agent(name), ptcg), (), None, 0)
        player._slowest = 5.0
        assert player._within(10) is player._policy
        assert player._within(0.5).method.seconds == 0.5
        assert player._within(-1) is player._policy.simulations.rollout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"agent": "random"}, "takes rules, or a search"),
        ({"agent": "gumbel:sees=all"}, "no hidden card"),
        ({"weights": "absent"}, "no folder of a run"),
        ({"agent": "rules", "weights": "alphamon"}, "is for a search"),
        ({"deck": "absent"}, "no deck file"),
        ({}, "did not write it"),
    ],
)
def test_a_mistake_is_named_and_no_file_is_lost(options, message):
    Path("submission.tar.gz").write_text("mine")
    with pytest.raises(valuebench.ValuebenchError, match=message):
        valuebench.bundle(**options)
    assert Path("submission.tar.gz").read_text() == "mine"


def test_a_bundle_whose_search_cannot_start_is_not_handed_out(monkeypatch):
    monkeypatch.setattr("valuebench.kaggle.bundle.archive.export", lambda *_: b"no machine code")
    with pytest.raises(valuebench.ValuebenchError, match=r"off track at (\d+) of its \1 "):
        valuebench.bundle(out="out", progress=False)
    assert not any(Path("out").iterdir())


def test_a_bundle_over_the_limit_is_not_handed_out(monkeypatch):
    monkeypatch.setattr("valuebench.kaggle.bundle.submission.MOST_BYTES", 1000)
    with pytest.raises(valuebench.ValuebenchError, match="over Kaggle's"):
        valuebench.bundle(out="out", progress=False)
    assert not any(Path("out").iterdir())


@needs_official
def test_the_trial_fails_on_an_illegal_move():
    command = [sys.executable, TRIAL, Path("cheat"), "--against", "random", "--matches", "1"]
    Path("cheat").mkdir()
    deck = list(load_deck("lucario").cards)
    Path("cheat/main.py").write_text(f"def agent(seen):\n    return [99] if seen['select'] else {deck}\n")
    done = subprocess.run(command, capture_output=True, check=False)
    assert done.returncode == 1
    assert json.loads(done.stdout.splitlines()[-1])["statuses"] == {"INVALID": 1, "DONE": 1}
