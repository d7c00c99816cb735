"""Every command in a report runs, for the game that the report is about."""

import html
import inspect
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

import valuebench
from support import small_games
from support.running import ceiling
from valuebench import Bracket, Estimate
from valuebench.cli.main import app
from valuebench.report.advice import findings

SMALL = {"ceiling": "--games 12 --replays 2", "match": "--games 2", "train": "--games 64"}


def near(value):
    return Estimate(value, value - 0.005, value + 0.005)


def every_advice(result):
    """Return the findings for figures that call, between them, for each piece of advice."""
    figures = [
        (Estimate(0.3, 0.05, 0.6), None, None),
        (near(0.9), None, None),
        (near(0.35), near(0.5), near(0.2)),
        (near(0.15), None, Bracket.between(0, 0.08)),
    ]
    return [
        findings(replace(result, ceiling=share, chance_share=chance, oracle_gain=gain, player_ceiling=None))[
            2
        ]
        for share, chance, gain in figures
    ]


def lines_of(result):
    advice = every_advice(result)
    assert all(each.commands for each in advice)
    return sorted({command.line for each in advice for command in each.commands})


def run(line):
    """Run the command, with its sizes cut down."""
    words = shlex.split(line)[1:]
    smaller = [*SMALL.get(words[0], "").split(), "--workers", "1"]
    done = CliRunner().invoke(app, [*words, *smaller])
    assert done.exit_code == 0, (line, done.output, done.exception)


@pytest.fixture
def users_files():
    Path("my games").mkdir()
    Path("my games/small.py").write_text(inspect.getsource(small_games), encoding="utf-8")
    Path("low.py").write_text(
        "def act(seen, masks):\n    return masks * [3, 1, 1, 1, 1, 1]\n", encoding="utf-8"
    )


@pytest.mark.slow
def test_the_commands_run_for_a_class_in_a_file(users_files):
    game = f"{Path('my games/small.py').resolve()}:Guess"
    result = ceiling(game, policy="low.py:act", opponent="random", seat=1, games=30, replays=2, workers=1)
    lines = lines_of(result)
    assert (
        "valuebench match 'my games/small.py:Guess' gumbel:sims=32,rollout=low.py:act low.py:act"
        in "".join(lines)
    )
    assert all("--opponent random --seat 1" in line for line in lines if "ceiling" in line)
    for line in lines:
        run(line)
    page = html.unescape(result.report.read_text(encoding="utf-8"))
    for command in findings(valuebench.analyze(result.out))[2].commands:
        assert command.line in page
        assert command.line in str(result)
    assert str(Path.cwd()) not in page


def test_the_commands_are_calls_for_objects_of_python():
    def uniform(seen, masks):
        return masks

    lines = lines_of(ceiling(small_games.Guess, policy=uniform, games=30, replays=2, workers=1))
    (line,) = (each for each in lines if each.startswith("valuebench.match") and "sees" not in each)
    names = {"valuebench": valuebench, "Guess": small_games.Guess, "uniform": uniform}
    assert eval(line.partition("games=")[0] + "games=2, workers=1)", names).b == "uniform"


def test_no_search_is_advised_where_it_would_be_refused():
    result = ceiling("openspiel:liars_dice(dice_sides=2)", games=30, replays=2, workers=1)
    advice = every_advice(result)[2]
    assert "`resample`" in advice.text
    assert not any("gumbel" in line for line in lines_of(result))


@pytest.mark.slow
def test_a_search_is_advised_for_a_game_of_one_seat():
    result = ceiling("openspiel:catch(rows=4)", games=30, replays=2, workers=1)
    (line,) = (each for each in lines_of(result) if "gumbel" in each)
    run(line.replace("sims=32", "sims=1"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "game",
    ["leduc", "openspiel:kuhn_poker", "pgx:kuhn_poker", "pettingzoo:tictactoe_v3", "gymnasium:Blackjack-v1"],
)
def test_the_commands_run_for_every_family(game):
    for line in lines_of(ceiling(game, policy="random", games=30, replays=2, workers=1)):
        run(line)
