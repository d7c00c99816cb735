import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import valuebench
from valuebench import Bracket, TableError
from valuebench.measure.measurement import measure_table
from valuebench.report.data import as_dict
from valuebench.tables import source

HEADER = "game,snapshot,return\n"


def sample(seed=0):
    rng = np.random.default_rng(seed)
    snapshot = np.repeat(np.arange(90), rng.integers(2, 7, 90))
    returns = (rng.normal(size=90)[snapshot] + rng.normal(size=len(snapshot))).round(2) * 1001
    return pd.DataFrame(
        {
            "game": snapshot // 3,
            "snapshot": snapshot % 3,
            "return": returns.round(2),
            "weight": 1.5 + snapshot // 3 % 4,
            "phase": np.array(["opening", "middle", "end"])[snapshot % 3],
            "outcome": np.where(returns > 0, "win", "loss"),
        }
    )


def read(text, **options):
    Path("table.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return measure_table(Path("table.csv"), **options)[0]


def figures(result):
    """Every value of the JSON, flattened."""

    def leaves(item):
        if isinstance(item, dict | list):
            return [
                leaf for part in (item.values() if isinstance(item, dict) else item) for leaf in leaves(part)
            ]
        return [item.lower() if isinstance(item, str) else item]

    return leaves(as_dict(result))


def csv(table, **options):
    return table.to_csv(index=False, **options)


def test_the_figures_match_a_plain_computation_with_unequal_counts():
    table = sample()
    groups = table.groupby(["game", "snapshot"])
    weight, returns = groups["weight"].first(), groups["return"]
    result = read(csv(table))
    assert result.noise_variance.value == pytest.approx(np.average(returns.var(), weights=weight))
    assert result.mean_return.value == pytest.approx(np.average(returns.mean(), weights=weight))
    assert (result.games, result.snapshots, result.replays) == (30, 90, len(table))
    assert [phase.name for phase in result.phases] == ["opening", "middle", "end"]
    assert set(result.accuracy_brackets) == {"alphamon", "flip_rate", "direct"}


SPELLINGS = {
    "tabs": lambda table: csv(table, sep="\t"),
    "bars": lambda table: csv(table, sep="|"),
    "semicolons": lambda table: csv(table, sep=";"),
    "decimal commas": lambda table: csv(table, sep=";", decimal=","),
    "quoted decimal commas": lambda table: csv(table, decimal=","),
    "thousands": lambda table: csv(table.assign(**{"return": table["return"].map("{:,.2f}".format)})),
    "european thousands": lambda table: (
        csv(table.assign(**{"return": table["return"].map("{:_.2f}".format)}), sep=";")
        .replace(".", ",")
        .replace("_", ".")
    ),
    "excel": lambda table: "\ufeff" + csv(table, lineterminator="\r\n"),
    "old mac": lambda table: csv(table, lineterminator="\r"),
    "title": lambda table: 'Replays, "second try\n\n' + csv(table),
    "empty rows": lambda table: csv(table).replace("\n", "\n\n,,,,,\n  \n", 5),
    "upper case": lambda table: csv(table).upper(),
    "padded": lambda table: csv(table).replace(",", " , "),
    "trailing separators": lambda table: csv(table).replace("\n", ",\n"),
    "other headings": lambda table: csv(table.rename(columns={"game": "Game ID", "return": "returns"})),
    "reordered, with an index": lambda table: table[table.columns[::-1]].to_csv(),
    "joined files": lambda table: csv(table[:100]) + csv(table[100:]),
    "float IDs": lambda table: csv(table.astype({"game": float})),
    "named IDs": lambda table: csv(table.assign(game="match-" + table["game"].astype(str))),
    "true minus": lambda table: csv(table).replace("-", "\u2212"),
    "accounting": lambda table: re.sub(r"-([\d.]+)", r"(\1)", csv(table)),
    "sorted by return": lambda table: csv(table.sort_values("return")),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_file_as_people_save_it_gives_the_same_figures(spelling):
    assert figures(read(SPELLINGS[spelling](sample()))) == pytest.approx(figures(read(csv(sample()))))


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 1000), st.integers(20, 400), st.booleans())
def test_the_order_of_rows_and_the_size_of_chunks_do_not_matter(monkeypatch, seed, chunk_rows, parquet):
    expected = figures(read(csv(sample(seed))))
    shuffled = sample(seed).sample(frac=1, random_state=seed)
    with monkeypatch.context() as patch:
        patch.setattr(source, "CHUNK_ROWS", chunk_rows)
        assert figures(read(shuffled.to_parquet() if parquet else csv(shuffled))) == pytest.approx(expected)


@pytest.mark.parametrize(("game", "policy"), [("leduc", "random"), ("mahjong", "rules")])
def test_analyze_on_a_runs_table_gives_the_runs_figures(game, policy):
    run = valuebench.ceiling(game, policy=policy, games=60, replays=4, progress=False)
    for table in (run.table, run.out):
        assert as_dict(valuebench.analyze(table)) == as_dict(run)
    exported = as_dict(read(csv(pd.read_parquet(run.table))))
    kept = {name for name, value in exported.items() if value is not None}
    assert {"ceiling", "oracle_gain", "accuracy_ceiling", "regime", "phases"} <= kept
    assert all(exported[name] == as_dict(run)[name] for name in kept)


def test_player_replays_give_a_bracket_unless_they_are_declared_exact():
    def gain(kind):
        table = pd.concat([sample(0).assign(kind="Oracle"), sample(1).assign(kind=kind)])
        return read(csv(table)).oracle_gain

    assert isinstance(gain("player"), Bracket)
    assert not isinstance(gain("posterior"), Bracket)
    assert read(csv(sample())).oracle_gain is None
    assert read(csv(sample()), perfect_information=True).oracle_gain.high == 0


def test_outcome_classes_are_declared_or_evident():
    table = sample().drop(columns="outcome")
    signs = table.assign(**{"return": np.where(table["return"] > 0, 1, -1)})
    assert read(csv(table)).flip_rate is None
    assert read(csv(sample()), outcomes="none").flip_rate is None
    assert read(csv(table), outcomes="sign").flip_rate == read(csv(sample())).flip_rate
    result = read(csv(signs))
    assert result.outcomes == ("-1", "1")
    assert result.noise_variance.value == pytest.approx(2 * result.flip_rate.value)


def test_many_turn_numbers_are_joined_into_ranges():
    table = sample()
    phases = read(csv(table.assign(phase=table["game"] + 1, weight=1))).phases
    assert [phase.name for phase in phases] == [f"{first} to {first + 2}" for first in range(1, 30, 3)]


def test_names_keep_their_letter_case():
    assert read(csv(sample()).title()).outcomes == ("Loss", "Win")


def test_ids_that_are_equal_as_numbers_stay_apart():
    result = read(HEADER + "1,1.1,0\n1,1.1,1\n1,1.10,5\n1,1.10,7\n2,1.1,3\n2,1.1,9\n")
    assert result.snapshots == 3


def test_a_few_single_replays_are_left_out_and_unused_columns_are_named():
    result = read(csv(sample().assign(wieght=1)) + "99,0,5,1,end,win,1\n")
    assert result.snapshots == 90
    assert "1 of 91 snapshots have a single" in result.notes[-2]
    assert "wieght" in result.notes[-1]


NEVER_DIFFER = HEADER + "1,1,0.1\n1,1,0.1\n1,1,0.1\n2,1,0.7\n2,1,0.7\n2,1,0.7\n"
AMBIGUOUS = "game;snapshot;return\n1;1;1.250\n1;1;2.500\n2;1;3.000\n2;1;9.000\n"


def test_an_option_settles_what_the_file_leaves_open():
    assert read(NEVER_DIFFER, deterministic=True).ceiling.value == 1
    assert read(AMBIGUOUS, decimal=".").mean_return.value == pytest.approx(3.9375)
    assert read(AMBIGUOUS, decimal=",").mean_return.value == pytest.approx(3937.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("game,snapshot,reward\n1,1,2\n", "missing the column `return`.*'reward'"),
        ("1,1,2\n1,1,3\n", "missing the column `game`"),
        ("Title\n" + HEADER + "1,1,2\n\n1,1,win\n", "line 5, `return` is 'win': that is not a number"),
        (HEADER + "1,1,2\n1,1,\n", "line 3, `return` is empty"),
        (HEADER + "1,1,2\n1,1,NaN\n", "not a number"),
        (HEADER + "1,1,2\n1,1,1e999\n", "finite"),
        (HEADER + "1,1,2\n,1,3\n", "line 3, `game` is empty"),
        (HEADER + "1,1,2\n1,2,3\n2,1,4\n", "3 of 3 snapshots have a single"),
        (HEADER + "1,1,2\n1,1,2\n2,1,2\n2,1,2\n", "constant"),
        (NEVER_DIFFER, "never differ.*random generator"),
        (HEADER + "go,1,2\ngo,1,3\ngo,2,4\ngo,2,6\n", "one game"),
        (HEADER + "1,1,2\n1,1,2,5\n", "Line 3 has more cells"),
        (HEADER + "1,1,2,5,6\n1,1,2\n", "Line 2 has more cells"),
        (HEADER + '1,1,2\n1,1,"2\n', "do not line up"),
        (HEADER + '1,1,2.5\n1,1,"2,5"\n', "'2,5': that is not a number"),
        (AMBIGUOUS, "line 2.*--decimal"),
        ("game,snapshot,return,Return\n1,1,2,3\n", "Both 'return' and 'Return'"),
        ("game,snapshot,return,weight\n1,1,2,1\n1,1,3,2\n", "line 3.*another weight"),
        ("game,snapshot,return,weight\n1,1,2,-1\n", "above 0"),
        ("game,snapshot,return,phase\n1,1,2,a\n1,1,3,b\n", "another phase"),
        ("game,snapshot,return,kind\n1,1,2,blind\n", "'blind': it must be oracle"),
        ("game,snapshot,return,kind\n1,1,2,player\n", "no replays of the kind `oracle`"),
        (HEADER, "no rows"),
        ("\n", "is empty"),
        (HEADER.encode("utf-16"), "CSV UTF-8"),
        (sample().to_parquet()[:-50], "damaged or cut off"),
        (sample().assign(**{"return": np.nan}).to_parquet(), "row 1, `return`"),
        (pd.DataFrame({"game": [1], "snapshot": [1], "return": [[1, 2]]}).to_parquet(), "its own row"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_a_table_that_gives_no_ceiling_is_refused_with_the_cause(text, message):
    with pytest.raises(TableError, match=message):
        read(text)


def test_a_newer_format_is_refused():
    sample().to_parquet("table.parquet")
    table = pq.read_table("table.parquet").replace_schema_metadata({"valuebench": '{"format": 99}'})
    pq.write_table(table, "table.parquet")
    with pytest.raises(TableError, match="newer valuebench"):
        valuebench.analyze("table.parquet")
