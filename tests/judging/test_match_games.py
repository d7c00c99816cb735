"""`review RUN --game N`, and the Kaggle episodes that it writes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import valuebench
from support.episodes import TIMEOUT, frames, load, review
from support.ptcg_play import needs_official
from valuebench.games.ptcg.decks.deck import load_deck

QUIET = {"workers": 1, "progress": False}


def ptcg_match(first="rules", **options):
    return valuebench.match("ptcg", first, "plain", games=2, decks=["lucario"], **QUIET | options)


def test_a_matchs_games_open_with_its_results_and_as_episodes():
    match = ptcg_match()
    results = [review(match.out, game=number, save_episode=f"{number}.json") for number in range(2)]
    assert [each.teams for each in results] == [("rules", "plain"), ("plain", "rules")]
    assert sum(each.teams[each.winner] == "rules" for each in results) == match.wins
    assert sum(each.decisions for each in results) == match.decisions
    assert review("1.json").games == results[1].games
    ours, kaggles = json.loads(Path("1.json").read_text()), load(TIMEOUT)
    assert ours["rewards"][results[1].winner] == 1
    assert kaggles.keys() - ours.keys() == {"id", "module_version", "specification"}
    assert frames(ours)[5].keys() == frames(kaggles)[5].keys()
    for step in (0, 1, 9):
        for mine, theirs in zip(ours["steps"][step], kaggles["steps"][step], strict=True):
            assert (mine.keys(), mine["observation"].keys()) == (theirs.keys(), theirs["observation"].keys())


def test_a_hosted_agents_forfeit_opens_with_its_cause():
    Path("agent").mkdir()
    Path("agent/main.py").write_text(
        "def agent(seen):\n"
        f"    if seen['select'] is None: return {list(load_deck('starmie').cards)}\n"
        "    return 'resign' if seen['current']['turn'] > 0 else list(range(seen['select']['maxCount']))\n"
    )
    result = review(ptcg_match("agent").out, game=1, save_episode="lost.json")
    assert (result.winner, result.games[0].forfeit.seat) == (0, 1)
    assert "str in place of list" in result.games[0].forfeit.cause
    assert review("lost.json").winner == 0


@needs_official
@pytest.mark.slow
def test_a_game_of_the_official_engine_opens_and_kaggle_loads_its_episode():
    match = ptcg_match(engine="official")
    results = [review(match.out, game=number, save_episode="game.json") for number in range(2)]
    assert sum(each.teams[each.winner] == "rules" for each in results) == match.wins
    assert not any(each.games[0].departure for each in results)
    code = (
        "import json, kaggle_environments as k; e = json.load(open('game.json'));"
        "env = k.make('cabt', configuration=e['configuration'], steps=e['steps']); assert env.done"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def test_a_gauntlets_mahjong_hand_opens(monkeypatch):
    run = valuebench.gauntlet("mahjong", ["rules", "random"], games=4, **QUIET).out.resolve()
    monkeypatch.chdir(run)
    result = review(".", game=2, top=1)
    (hand,) = result.games
    assert (result.game, len(result.players), hand.moments[0].win_probability) == ("mahjong", 4, None)
    assert result.teams[2] == "rules"
    assert sum(hand.last_values) == 0
    parts = [hand.split.start, hand.split.luck, *hand.split.choices]
    assert sum(part.value for part in parts) == pytest.approx(hand.last_values[0])
    for options, message in [
        ({}, "Say which of its games"),
        ({"game": 99}, "no game 99"),
        ({"game": 0, "save_episode": "hand.json"}, "episodes are of ptcg"),
        ({"game": 0, "save_episode": "hand.html"}, "name of a .json file"),
        ({"game": 0, "save_episode": "manifest.json"}, "one of a run's own files"),
        ({"game": 0, "save_episode": "nowhere/hand.json"}, "There is no folder"),
    ]:
        with pytest.raises(valuebench.ValuebenchError, match=message):
            review(".", **options)
