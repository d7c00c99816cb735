"""Reading episodes and following them, against what Kaggle's own records say."""

import gzip
import json
import subprocess
import sys
from copy import deepcopy
from dataclasses import replace
from functools import cache, reduce
from operator import getitem
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import support
from support.episodes import BEST_OF_THREE, OVERKILL, TIMEOUT, VERSION_1, frames, load, save
from support.ptcg_play import needs_official
from valuebench import EpisodeError
from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.decks import legality
from valuebench.kaggle.episodes import reading
from valuebench.kaggle.episodes.following import follow
from valuebench.kaggle.episodes.reading import Forfeit, read_episode

recorded = cache(lambda path: json.dumps(load(path)))


def assert_followed_to_the_end(engine, path, version):
    raw, episode = load(path), read_episode(path)
    games = follow(engine, episode)
    assert episode.version == version
    assert [game.departure for game in games] == [None] * len(games)
    assert sum(len(game.states) for game in games) == len(frames(raw))
    assert episode.games[0].ids == raw["steps"][1][0]["action"] + raw["steps"][1][1]["action"]
    assert episode.winner == (raw["rewards"].index(1) if 1 in raw["rewards"] else 2)
    for game in games:
        for step, state in enumerate(game.states[:-1], game.recorded.first_step):
            assert raw["steps"][step][state["seat"]]["status"] == "ACTIVE"
    return episode


@pytest.mark.parametrize(
    ("path", "version", "games"),
    [(VERSION_1, 1, 1), (OVERKILL, 1, 1), (BEST_OF_THREE, 2, 3), (TIMEOUT, 2, 2)],
)
def test_recorded_episodes_are_followed_to_their_end(ptcg, path, version, games):
    assert len(assert_followed_to_the_end(ptcg, path, version).games) == games


@needs_official
@pytest.mark.slow
def test_fresh_episodes_from_kaggle_environments(ptcg, tmp_path):
    script = Path(support.__file__).with_name("kaggle_episodes.py")
    subprocess.run([sys.executable, script, tmp_path], check=True, capture_output=True)
    for name, version, forfeit in [
        ("version-1", 1, None),
        ("overkill", 1, None),
        ("best-of-one", 2, None),
        ("best-of-three", 2, None),
        ("illegal", 1, Forfeit(1, "gave an illegal answer")),
        ("timeout", 2, Forfeit(1, "ran out of time")),
        ("crash", 2, Forfeit(1, "crashed")),
    ]:
        *earlier, last = assert_followed_to_the_end(ptcg, tmp_path / f"{name}.json.zst", version).games
        assert last.forfeit == forfeit
        assert not any(game.forfeit for game in earlier)
    with pytest.raises(EpisodeError, match="no game: asked for its deck, seat 1 gave an illegal answer"):
        read_episode(tmp_path / "bad-deck.json.zst")
    with pytest.raises(EpisodeError, match="an episode of 'connectx'"):
        read_episode(tmp_path / "other-game.json.zst")


def acting(episode, step):
    return [agent["status"] for agent in episode["steps"][step]].index("ACTIVE")


def wrong_hp(episode, step):
    frames(episode)[step - 1]["current"]["players"][0]["active"][0]["hp"] += 10


def wrong_observation(episode, step):
    episode["steps"][step][acting(episode, step)]["observation"]["current"]["players"][0]["handCount"] += 1


def impossible_answer(episode, step):
    episode["steps"][step][acting(episode, step - 1)]["action"] = [99]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(wrong_hp, "active[0].hp"), (wrong_observation, "observation.current"), (impossible_answer, "not [99]")],
)
def test_a_planted_fault_is_found_at_its_step(ptcg, fault, cause):
    episode = load(VERSION_1)
    fault(episode, 40)
    (game,) = follow(ptcg, read_episode(save(episode)))
    assert (game.departure.step, len(game.states), len(game.choices)) == (40, 39, 38)
    assert cause in game.departure.differences[0]


def benched(frame):
    return [pokemon for player in frame["current"]["players"] for pokemon in player["bench"]]


def test_hp_below_zero_counts_as_zero_and_nothing_else(ptcg):
    episode = load(OVERKILL)
    index, pokemon = next(
        (index, each)
        for index, frame in enumerate(frames(episode))
        for each in benched(frame)
        if each["hp"] < 0
    )
    (game,) = follow(ptcg, read_episode(OVERKILL))
    assert [each["hp"] for each in benched(game.frames[index]) if each["serial"] == pokemon["serial"]] == [0]
    standing = next(each for each in benched(frames(episode)[index]) if each["hp"] > 0)
    standing["hp"] = -10
    (game,) = follow(ptcg, read_episode(save(episode)))
    assert game.departure.step == index + 1


def test_version_2_may_not_show_hp_below_zero(ptcg):
    (game,) = follow(ptcg, replace(read_episode(OVERKILL), version=2))
    assert ".hp: official -" in game.departure.differences[0]


def test_the_games_after_a_departure_are_still_followed(ptcg):
    episode = load(BEST_OF_THREE)
    wrong_observation(episode, 200)
    games = follow(ptcg, read_episode(save(episode)))
    assert [game.departure and game.departure.step for game in games] == [None, 200, None]


def test_a_card_without_a_script_is_named(monkeypatch):
    card = pool()[load(VERSION_1)["steps"][1][1]["action"][0]]
    monkeypatch.setattr(legality, "missing_parts", lambda each: ["its attack"] * (each == card))
    with pytest.raises(EpisodeError, match=rf"(?s)seat 1.*{card.name} \(#{card.id}\) is not implemented"):
        read_episode(VERSION_1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"<!doctype html>", "is not JSON"),
        (b"[" * 100_000, "is not JSON"),
        (b"[" + b"[]," * 2**21 + b"[]]", "lacks `cabt` or `steps`"),
        (b"[1, 2]", "no Kaggle episode"),
        (b'{"name": "halite", "steps": []}', "an episode of 'halite'"),
        (b'{"name": "cabt", "steps": []}', "is damaged"),
        (b'{"name": "cabt", "steps": [[{"status": "ACTIVE"}, {"status": "ACTIVE"}]]}', "lacks the frames"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_episode_gets_a_message(content, message):
    Path("file.json").write_bytes(content)
    with pytest.raises(EpisodeError, match=message):
        read_episode(Path("file.json"))


def test_missing_files_folders_and_huge_files_are_refused(monkeypatch):
    monkeypatch.setattr(reading, "MAX_BYTES", 2**20)
    Path("huge.json.gz").write_bytes(gzip.compress(b" " * 2**21))
    Path("cut.json.gz").write_bytes(gzip.compress(recorded(TIMEOUT).encode())[:999])
    for name, message in [
        ("none.json", "There is no"),
        (".", "is a folder"),
        ("huge.json.gz", "over 1 MiB"),
        ("cut.json.gz", "cannot be read"),
    ]:
        with pytest.raises(EpisodeError, match=message):
            read_episode(Path(name))


@settings(max_examples=15)
@given(st.floats(0, 1, exclude_max=True))
def test_a_file_cut_anywhere_is_called_cut_off(share):
    text = recorded(TIMEOUT)
    Path("cut.json").write_text(text[: max(1, int(share * len(text)))])
    with pytest.raises(EpisodeError, match="cut off"):
        read_episode(Path("cut.json"))


@settings(max_examples=15)
@given(st.randoms(use_true_random=True), st.sampled_from([None, -1, 500, 2**70, 0.5, "x", [], {}]))
def test_damage_anywhere_gives_a_message_or_only_true_positions(ptcg, rng, junk):
    episode = json.loads(recorded(TIMEOUT))
    truth = deepcopy([frame["select"] for frame in frames(episode)])
    path = [rng.choice([0, 1, rng.randrange(len(frames(episode)))])]
    while (
        isinstance(node := reduce(getitem, path, frames(episode)), dict | list)
        and node
        and rng.random() < 0.9
    ):
        path.append(
            rng.choice([key for key in node if key != "obs"] if isinstance(node, dict) else range(len(node)))
        )
    reduce(getitem, path[:-1], frames(episode))[path[-1]] = junk
    try:
        games = follow(ptcg, read_episode(save(episode)))
    except EpisodeError:
        return
    assert [frame["select"] for frame in games[0].frames] == truth[: len(games[0].frames)]
