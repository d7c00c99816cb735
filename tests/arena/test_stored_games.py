import json
import shlex
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import valuebench
from support.kaggle_agents import agent_folder
from support.ptcg_play import deck_of, needs_official
from valuebench.api.stored_games import stored_game
from valuebench.errors import RunError
from valuebench.games.ptcg.decks.deck import load_deck
from valuebench.games.ptcg.rules.terms import Event
from valuebench.kaggle.episodes.following import follow
from valuebench.kaggle.episodes.reading import read_episode
from valuebench.kaggle.formats.stepper import Stepper
from valuebench.runs.folder import encode_shard

REASONS = {1: "Prize cards", 2: "empty deck", 3: "no Pokémon", 4: "card effect"}  # The official numbers.


def play(*arguments, **options):
    return valuebench.match(*arguments, **{"progress": False, "workers": 1, "out": "run"} | options)


def logged_ending(engine, game):
    """Returns the reason that the engine logs as it takes the last action again."""
    stepper = Stepper(engine)
    stepper.load(game.states[-2:-1].tobytes())
    stepper.act(game.actions[-1:].tolist())
    last = stepper.journal["events"][stepper.journal["event_count"] - 1]
    assert last["kind"] == Event.RESULT
    return REASONS[int(last["second"])]


def record(games):
    return len(games), sum(game.result > 0 for game in games), sum(game.result < 0 for game in games)


@pytest.mark.parametrize(("agent", "count"), [("plain", 37), ("argmax", 8)])
def test_the_breakdown_counts_the_games_that_open(ptcg, agent, count):
    result = play("ptcg", agent, "rules", games=count, decks=["honchkrow", "lucario", "abomasnow"])
    games = [stored_game("run", number) for number in range(count)]
    assert record(games) == (result.games, result.wins, result.losses)
    for game in games:
        assert game.players[game.seat] == agent
        assert game.states[0]["cards"]["id"].tolist() == [
            id for name in game.decks for id in load_deck(name).cards
        ]
    for parts, label in (
        (result.by_ending, lambda game: logged_ending(ptcg, game)),
        (result.by_deck, lambda game: game.decks[game.seat]),
        (result.by_rival_deck, lambda game: game.decks[1 - game.seat]),
        (
            result.by_order,
            lambda game: f"going {'first' if game.states[-1]['first'] == game.seat else 'second'}",
        ),
    ):
        labels = [label(game) for game in games]
        expected = {name: record([games[n] for n in range(count) if labels[n] == name]) for name in labels}
        assert {name: (part.games, part.wins, part.losses) for name, part in parts.items()} == expected
    assert result.length.longest == max(game.states[-1]["turn"] for game in games)
    assert all(games[each.game].result < 0 for each in result.telling_losses)
    assert agent != "plain" or (len(result.by_ending) == 3 and result.telling_losses)


def test_keeping_the_actions_changes_no_game():
    def uniform(observations, masks):
        return masks

    kept, unkept = (
        play("mahjong", each, "rules", games=22, out=str(n)) for n, each in enumerate((uniform, "random"))
    )
    assert (kept.mean_return, kept.decisions) == (unkept.mean_return, unkept.decisions)
    for number in (0, 7, 21):
        assert stored_game("0", number).states.tobytes() == stored_game("1", number).states.tobytes()
    largest = stored_game("0", kept.telling_losses[0].game)
    assert largest.result == largest.states[-1]["payoffs"][largest.seat]
    assert largest.result == min(stored_game("0", number).result for number in range(22))


def test_the_terminal_names_the_folder_and_the_report_names_no_path():
    result = play("mahjong", "random", "rules", games=8, out="my run")
    number = str(result.telling_losses[0].game)
    lines = [shlex.split(line) for line in repr(result).splitlines() if "valuebench review" in line]
    assert lines[0] == ["valuebench", "review", "my run", "--game", number]
    assert f"valuebench review . --game {number}" in result.report.read_text()
    assert "my run" not in result.report.read_text()


def test_a_sequential_match_breaks_down_only_the_games_that_count():
    result = play("ptcg", "rules", "random", sequential=True, games=100)
    assert sum(part.games for part in result.by_deck.values()) == result.games < 100


def test_a_gauntlets_games_are_the_rows_of_its_results(monkeypatch):
    monkeypatch.setattr("valuebench.stats.ratings._DRAWS", 4)  # The intervals are of no concern here.
    entries = ["rules@lucario", "plain@starmie", "random"]
    result = valuebench.gauntlet("ptcg", entries, games=4, progress=False, out="run")
    rows = [line.replace('"', "").split(",") for line in Path("run/results.csv").read_text().splitlines()[1:]]
    for number, (a, b, score, _) in enumerate(rows):
        game = stored_game("run", number)
        assert (game.players[game.seat], game.players[1 - game.seat]) == (a, b)
        assert game.result == 2 * float(score) - 1
    assert [(each.first_game, each.last_game) for each in result.matches] == [(0, 3), (4, 7), (8, 11)]


@pytest.mark.parametrize("engine", ["ours", pytest.param("official", marks=needs_official)])
def test_a_hosted_agents_games_open_with_its_deck_and_its_forfeit(ptcg, engine):
    body = "if obs.current.yourIndex == 1 and obs.current.turn > 0:\n    return [99]"
    folder = agent_folder("faulty", body, deck := deck_of({119: 4}, 3))
    result = play("ptcg", folder, "rules", games=2, decks="lucario", engine=engine)
    whole, cut = (stored_game("run", number) for number in range(2))
    assert (whole.forfeit, cut.forfeit) == (None, (1, "gave an illegal answer"))
    assert result.by_ending.keys() == {"forfeit", "no Pokémon"}
    assert result.telling_losses[0].game == 1
    if engine == "ours":
        assert Counter(cut.states[0]["cards"]["id"][60:].tolist()) == Counter(deck.cards)
        assert whole.states[-1]["result"] == 1
        return
    for game in (whole, cut):
        Path("episode.json").write_text(json.dumps(game.episode))
        episode = read_episode(Path("episode.json"))
        assert (episode.winner, episode.teams) == (1 - game.seat, game.players)
        assert follow(ptcg, episode)[0].departure is None


def test_a_mistake_or_damage_is_named():
    def fails(message, run="run", number=0):
        with pytest.raises(RunError, match=message):
            stored_game(run, number)

    play("mahjong", lambda observations, masks: masks, "rules", games=4)
    fails("games 0 to 3, and no game 4", number=4)
    fails("no game -1", number=-1)
    fails("no folder of a `match` or `gauntlet`", ".")
    fails("Only ptcg and mahjong", play("leduc", "rules", "random", games=2, out="leduc").out)
    path = Path("run/shards/games-000000.npz")
    shard = dict(np.load(path))
    for change, message in (
        ({"return": shard["return"] + 1}, "no longer ends as it did"),
        ({"action_counts": shard["action_counts"] - 1}, "no longer ends as it did"),
        ({"actions": shard["actions"] + 500}, "damaged"),
    ):
        path.write_bytes(encode_shard(shard | change))
        fails(message)
    path.write_bytes(encode_shard({name: each for name, each in shard.items() if "action" not in name}))
    fails("stored without its moves")
    path.unlink()
    fails("has not been played")
    Path("run/fixtures.json").write_text("[]")
    fails("damaged")
    Path("run/fixtures.json").unlink()
    fails("Run its command again")
