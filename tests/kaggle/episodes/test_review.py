"""`review` and `ceiling --episodes`, as users run them."""

import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import valuebench
from support.episodes import BEST_OF_THREE, RECORDED, TIMEOUT, VERSION_1, frames, load, review, save
from support.running import ceiling
from valuebench.cli.main import app
from valuebench.judging import playouts
from valuebench.kaggle.episodes import corpus

QUICK = ["--replays", "4", "--top", "0", "--workers", "1"]
SMALL = {"replays": 2, "player_replays": 0, "workers": 1}


@pytest.fixture(autouse=True)
def _draw_no_ceiling_plots(monkeypatch):
    for name in ("ceiling_plots", "audit_plots"):
        monkeypatch.setattr(f"valuebench.report.plots.{name}", lambda *_: [])


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def short_episode(**fields):
    """The first 30 steps of a real game."""
    episode = load(VERSION_1) | fields
    del frames(episode)[30:], episode["steps"][31:]
    return save(episode)


def test_json_and_the_runs_folder():
    printed = json.loads(run("review", save(load(TIMEOUT)), *QUICK, "--json", "--out", "run").stdout)
    assert (printed["version"], printed["winner"], printed["policy"]) == (2, 0, "alphamon")
    assert printed["games"][1]["forfeit"] == {"seat": 1, "cause": "ran out of time"}
    steps = [moment["step"] for game in printed["games"] for moment in game["moments"]]
    assert steps == list(range(1, len(load(TIMEOUT)["steps"]) - 2))  # The forfeit's step has no choice.
    assert json.loads(Path("run/result.json").read_text()) | {"seconds": 0, "out": "run"} == printed | {
        "seconds": 0
    }


def test_a_seed_fixes_the_bytes_however_the_work_is_shared(monkeypatch):
    one, other = (review(short_episode(), top=1, seed=seed).report.read_bytes() for seed in (0, 1))
    monkeypatch.setattr(playouts, "_SHARD_REPLAYS", 101)
    assert review(short_episode(), top=1, workers=2, out="shared").report.read_bytes() == one != other


@pytest.mark.parametrize("step", [1, 2, 30])
def test_an_episode_that_leaves_our_rules_is_reviewed_up_to_there(step):
    episode = load(VERSION_1)
    frames(episode)[step - 1]["current"]["retreated"] ^= True
    result = review(save(episode), top=1)
    assert f"leaves our rules at step {step}," in str(result)
    assert [moment.step for moment in result.games[0].moments] == list(range(1, step - 1))
    assert all(each.step < step - 1 for each in result.costliest)
    assert step == 1 or result.games[0].split.end == result.games[0].last_position


def test_team_names_stay_text():
    result = review(short_episode(info={"TeamNames": ["<script>A$x$", "[red]B\x1b[2J\ud800"]}), top=1)
    assert "<script>A$x$" in str(result)
    assert "[red]B" in str(result)
    assert "\x1b" not in str(result)
    assert "<script>" not in result.report.read_text()


def test_a_users_mistake_gets_a_short_message():
    Path("cut.json").write_text(json.dumps(load(TIMEOUT))[:50_000])
    for arguments, message in [
        (["review", "cut.json"], "cut.json is cut off"),
        (["review", TIMEOUT, "--replays", 1], "--replays must be"),
        (["review", VERSION_1, "--judge", "nobody"], "no policy 'nobody'"),
        (["review", TIMEOUT, "--save-episode", "a.json"], "which --game chooses"),
        (["review", TIMEOUT, "--game", 1], "no folder of a `match`"),
        (["ceiling", "leduc", "--episodes", RECORDED], "for ptcg only"),
        (["ceiling", "ptcg", "--episodes", RECORDED, "--deck", "lucario"], "Leave out --deck"),
        (["ceiling", "ptcg", "--episodes", "nowhere"], "There is no folder"),
        (["ceiling", "ptcg", "--episodes", "."], "cut.json is cut off"),
    ]:
        answer = run(*arguments)
        assert answer.exit_code == 1
        assert message in answer.stderr


def main_decisions(seat, turns):
    """In each game of the recorded episodes, counted in Kaggle's own frames."""
    counts = []
    for path in (BEST_OF_THREE, TIMEOUT, VERSION_1):
        for frame in frames(load(path)):
            counts += [0] * (frame["selected"] is None)
            current = frame["current"]
            counts[-1] += (frame["select"]["type"], current["yourIndex"]) == ("Main", seat) and current[
                "turn"
            ] in turns
    return {game: count for game, count in enumerate(counts) if count}


def test_ceiling_weighs_each_decision_of_the_episodes_alike():
    options = {"seat": 1, "positions": "main", "turns": "2-7", "snapshots": 12, "save_snapshots": True}
    result = ceiling("ptcg", episodes=RECORDED, **options, **SMALL)
    saved, expected = valuebench.load_snapshots(result.out), main_decisions(1, range(2, 8))
    assert result.games == 6
    assert min(expected.values()) < 12 < max(expected.values())
    games = saved.game + saved.snapshot // 100_000
    assert len({*saved.game}) == result.games_with_snapshots <= 3  # Intervals resample the three matches.
    assert Counter(games.tolist()) == {game: min(count, 12) for game, count in expected.items()}
    assert pd.Series(saved.weight).groupby(games).sum().to_dict() == pytest.approx(expected)
    audited = valuebench.audit(result.out, lambda observations: np.sin(observations.sum(axis=1)))
    assert "Not tested" in " ".join(str(audited).split())  # Other players' results can show no leak.


@pytest.mark.parametrize("out", ["run", None])
def test_episodes_are_read_once_unless_they_change(monkeypatch, out):
    names, read = [], corpus._read

    def counted(path):
        names.append(path.name)
        if len(names) == 2:
            raise InterruptedError
        return read(path)

    for name, source in (("a.json", TIMEOUT), ("b.json", VERSION_1)):
        save(load(source), name)
    monkeypatch.setattr(corpus, "_read", counted)
    options = {"episodes": ".", "snapshots": 2, "out": out, **SMALL}  # The run's own files lie among them.
    with pytest.raises(InterruptedError):
        ceiling("ptcg", **options)
    first, again = ceiling("ptcg", **options), ceiling("ptcg", **options)
    assert names == ["a.json", "b.json", "b.json"]
    assert (again.ceiling, again.notes) == (first.ceiling, first.notes)
    save({"name": "connectx", "steps": []}, "a.json")
    with pytest.raises(valuebench.EpisodeError, match="connectx"):
        ceiling("ptcg", **options)


def test_another_runs_folder_is_refused_before_any_episode_is_read():
    ceiling("leduc", games=20, out="leduc")
    Path("mine").mkdir()
    Path("mine/notes.txt").touch()
    for out, message in (("leduc", "another run"), ("mine", "other files")):
        with pytest.raises(valuebench.RunError, match=message):
            ceiling("ptcg", episodes=RECORDED, out=out)
        assert not Path(out, ".episodes").exists()


def test_ceiling_says_what_it_leaves_out(monkeypatch):
    shutil.copytree(RECORDED, "episodes")
    save(load(TIMEOUT), "episodes/copy.json")
    save({"name": "connectx", "steps": []}, "episodes/other.json")
    strayed = load(VERSION_1)
    frames(strayed)[29]["current"]["retreated"] ^= True
    save(strayed, "episodes/strayed.json")
    result = ceiling("ptcg", episodes="episodes", snapshots=2, **SMALL)
    notes = " ".join(result.notes)
    assert result.games == 7
    assert all(
        part in notes for part in ("'connectx'", "strayed.json at step 30", "another episode left out: 1")
    )
    monkeypatch.setattr(corpus, "MAX_EPISODES", 5)
    with pytest.raises(valuebench.EpisodeError, match="6 episodes, and 5 is the most"):
        ceiling("ptcg", episodes="episodes")
