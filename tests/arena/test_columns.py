"""Every reader of tables uses a column that would change its answer, or refuses it by name."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import valuebench
from valuebench import TableError
from valuebench.stats import ratings
from valuebench.tables import source

TOTALS = "a,b,score,games\nx,y,0.75,400\nx,z,0.9,100\nz,y,0.2,200\n"
GAMES = "a,b,score\nx,y,1\nx,y,0\ny,x,0\nx,y,1\n"
RATINGS = "agent,rating\nx,1000\nx,1100\ny,900\ny,950\n"
REPLAYS = "game,snapshot,return\n1,1,0\n1,1,1\n2,1,5\n2,1,7\n"
PREDICTED = "game,snapshot,return,prediction\n1,1,0,1\n1,1,1,1\n2,1,5,4\n2,1,7,4\n"
HISTORY = "submission,step,rating\ns,1,600\ns,2,700\ns,1,650\ns,2,800\n"


@pytest.fixture(autouse=True)
def _fewer_draws(monkeypatch):
    monkeypatch.setattr(ratings, "_DRAWS", 60)


def history(path):
    Path("ratings.csv").write_text(RATINGS)
    return valuebench.ladder("ratings.csv", history=path)


READERS = {
    TOTALS: valuebench.nash,
    GAMES: valuebench.nash,
    RATINGS: valuebench.ladder,
    REPLAYS: valuebench.analyze,
    PREDICTED: valuebench.audit,
    HISTORY: history,
}


def read(command, content):
    Path("table.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return command(Path("table.csv"))


def with_column(table, column):
    """`column` is a heading and its cells, with commas between them."""
    return "".join(f"{row},{cell}\n" for row, cell in zip(table.split(), column.split(","), strict=True))


def test_totals_give_the_ratings_of_the_games_that_they_count():
    rows = [("x,y", 300, 100), ("x,z", 90, 10), ("z,y", 40, 160)]
    games = "a,b,score\n" + "".join(
        f"{pair},1\n" * wins + f"{pair},0\n" * losses for pair, wins, losses in rows
    )
    found, wanted = read(valuebench.nash, TOTALS), read(valuebench.nash, games)
    assert (found.games, found.beaten) == (700, ["y", "z"])
    for name in "xyz":
        assert vars(found.elo[name]) == pytest.approx(vars(wanted.elo[name]), abs=0.5)
        assert vars(found.nash[name]) == pytest.approx(vars(wanted.nash[name]), abs=0.005)


def test_a_pairs_totals_are_weighted_by_their_games_from_either_side():
    found = read(valuebench.nash, 'A,B,Score,Games played\nx,y,1,100\ny,x,0.5,"1,900"\nx,y,,0\nx,x,0.5,7\n')
    assert (found.games, found.scores["x"]["y"]) == (2000, pytest.approx(0.525))


def test_capped_games_in_totals_count_against_the_leader():
    found = read(valuebench.nash, "a,b,score,games,capped\nx,y,0.75,1000,200\n")
    assert (found.capped, found.scores["x"]["y"], found.beaten) == (200, pytest.approx(0.6), ["y"])
    assert read(valuebench.nash, "a,b,score,games,capped\nx,y,0.75,1000,340\n").beaten == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TOTALS.replace("400", "-4"), "line 2, `games`.*whole number"),
        (TOTALS.replace("400", "0.4"), "line 2, `games`.*whole number"),
        (TOTALS.replace("400", ""), "line 2, `games` is empty"),
        (TOTALS.replace("0.75", "300"), "line 2, `score`.*mean score a game"),
        (TOTALS.replace("games", "Partien"), "look like totals.*Partien"),
    ],
)
def test_bad_totals_are_named(text, message):
    with pytest.raises(TableError, match=message):
        read(valuebench.nash, text)


@pytest.mark.parametrize(
    ("table", "column"),
    [
        (GAMES, "n,1,30,2,2"),
        (GAMES, "Match count,1,30,2,2"),
        (GAMES, "weight,1,1,1,0.5"),
        (GAMES, "timed_out,no,no,Yes,no"),
        (GAMES, "wins,10,0,0,12"),
        (GAMES, "seed,1,2,1,3"),
        (GAMES, "score_b,0,1,0,0"),
        (GAMES, "capped,0,2,0,0"),
        (TOTALS, "paired_round,1,2,3"),
        (RATINGS, "count,3,1,1,1"),
        (RATINGS, "submission,7,7,8,9"),
        (RATINGS, "games,40,0,35,"),
        (RATINGS, "Version,a,a,a,b"),
        (HISTORY, "league,1,1,2,2"),
        (REPLAYS, "count,30,2,1,1"),
        (REPLAYS, "sample_weight,2,2,1,1"),
        (REPLAYS, "wieght,2,2,1,1"),
        (REPLAYS, "truncated,False,True,False,False"),
        (REPLAYS, "seat,0,1,0,1"),
        (PREDICTED, "n_replays,30,2,1,1"),
        (PREDICTED, "policy,a,a,a,b"),
    ],
)
def test_a_column_that_would_change_the_answer_is_refused_by_name(table, column):
    with pytest.raises(TableError, match=column.partition(",")[0]):
        read(READERS[table], with_column(table, column))


@pytest.mark.parametrize(
    ("table", "column", "figure"),
    [
        (GAMES, "weight,1,1,1.0,1", "elo"),
        (GAMES, "turn_count,8,30,2,2", "elo"),
        (GAMES, "seed,1,2,3,4", "elo"),
        (GAMES, "won,1,0,0,1", "elo"),
        (TOTALS, "W,300,90,40", "elo"),
        (REPLAYS, "seat,0,0,1,1", "ceiling"),
        (REPLAYS, "truncated,0,,False,no", "ceiling"),
        (PREDICTED, "replay,1,2,1,2", "r2"),
    ],
)
def test_one_that_would_not_is_named_in_a_note(table, column, figure):
    plain, wider = (read(READERS[table], each) for each in (table, with_column(table, column)))
    assert getattr(wider, figure) == getattr(plain, figure)
    assert f"not used: {column.partition(',')[0]}." in " ".join(repr(wider).split())


def test_a_parquet_column_of_lists_is_left_alone_whatever_its_heading():
    table = pd.DataFrame(
        {"game": [1, 1, 2, 2], "snapshot": 1, "return": [0, 1, 5, 7], "policy": [[0.5, 0.5]] * 4}
    )
    assert read(valuebench.analyze, table.to_parquet()).ceiling == read(valuebench.analyze, REPLAYS).ceiling


@pytest.mark.parametrize("table", READERS)
def test_a_gzipped_table_gives_the_same(table):
    saved = f"\ufeffA title\r\n{table}".encode()
    plain, packed = (read(READERS[table], each) for each in (table, gzip.compress(saved)))
    assert (packed.out / "result.json").read_text() == (plain.out / "result.json").read_text()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(GAMES.encode())[:-9], "damaged or cut off"),
        (gzip.compress(GAMES.encode())[:-8] + bytes(8), "damaged or cut off"),
        (gzip.compress(GAMES.encode())[:10] + b"\xff" * 30, "damaged or cut off"),
        (gzip.compress(GAMES.encode("utf-16")), "CSV UTF-8"),
        (gzip.compress(b""), "is empty"),
        (gzip.compress(pd.DataFrame({"a": [1]}).to_parquet()), "gzipped Parquet"),
        (gzip.compress(GAMES.encode()) + gzip.compress(b"\n" * 2**20) * 65, "over 100 times its size"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_gzip_file_is_named(content, message):
    with pytest.raises(TableError, match=message):
        read(valuebench.nash, content)


def test_a_large_table_that_packs_as_real_ones_do_is_read(monkeypatch):
    monkeypatch.setattr(source, "_ALWAYS_UNPACKED", 1000)
    scores = np.random.default_rng(0).integers(2, size=5000)
    text = "a,b,score\n" + "".join(f"x,y,{score}\n" for score in scores)
    assert read(valuebench.nash, gzip.compress(text.encode())).scores["x"]["y"] == pytest.approx(
        scores.mean()
    )
