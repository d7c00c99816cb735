"""The `group` column: in users' tables, and filled by deck pairing."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support.running import assert_close, ceiling
from valuebench import Bracket, TableError
from valuebench.api.decks import Seating
from valuebench.api.pairings import pairing_column
from valuebench.games.ptcg.cards.assembler import program
from valuebench.games.ptcg.decks.deck import Deck, blanks_for, load_decks
from valuebench.measure.measurement import measure_table
from valuebench.report.ceiling import findings_on_groups
from valuebench.report.data import as_dict


def rollouts(prompts, answers):
    """Prompts have a variance of 1, answers of 0.5, and rollouts of 1."""
    rng, game = np.random.default_rng(0), np.repeat(np.arange(prompts * answers), 4)
    value = rng.normal(size=prompts)[game // answers] + rng.normal(0, 0.5**0.5, prompts * answers)[game]
    groups = [f"prompt {each}" for each in game // answers]
    return pd.DataFrame({"game": game, "snapshot": 0, "return": rng.normal(value), "Group ID": groups})


def read(table):
    table.to_csv("table.csv", index=False)
    return measure_table(Path("table.csv"))[0]


def test_a_balanced_table_gives_the_figures_of_an_analysis_of_variance():
    table = rollouts(200, 3)
    answers = table.groupby(["Group ID", "game"])["return"]
    noise = answers.var().mean()
    within = answers.mean().groupby("Group ID").var().mean() - noise / 4
    result, ungrouped = read(table), read(table.drop(columns="Group ID"))
    assert result.ceiling_within_groups.value == pytest.approx(within / (within + noise))
    assert_close(result.ceiling_within_groups, 1 / 3)
    assert_close(result.group_share, 0.4)
    assert as_dict(result)["groups"] == 200
    assert "over 200 groups" in findings_on_groups(result)[0].text
    # The answers to one prompt are not independent, which the intervals must show.
    assert result.mean_return.half_width > 1.3 * ungrouped.mean_return.half_width
    assert ungrouped.ceiling_within_groups is ungrouped.groups is None
    shuffled = read(table.sample(frac=1, random_state=0))
    assert vars(shuffled.group_share) == pytest.approx(vars(result.group_share))


def test_groups_of_a_single_game_give_a_bracket():
    result = read(rollouts(100, 1))
    assert isinstance(result.ceiling_within_groups, Bracket)
    assert result.ceiling_within_groups.low == 0
    assert result.ceiling_within_groups.high == pytest.approx(result.ceiling.high, abs=0.01)
    assert "groups of a single game" in result.notes[-1]


@pytest.mark.parametrize(("cell", "message"), [("other", "has another group"), ("", "every row needs one")])
def test_a_snapshot_must_have_one_group(cell, message):
    table = rollouts(5, 2)
    table.loc[1, "Group ID"] = cell
    with pytest.raises(TableError, match=f"line 3.*{message}"):
        read(table)


def test_a_pairing_is_named_whatever_the_order_and_the_form_of_its_cards():
    first, second, third, stranger = load_decks(())[:4]
    decks = [first, Deck("deck", second.cards), Deck("Deck", third.cards)]
    states = blanks_for(
        [(first, second), (first, second), (second, first), (first, third), (first, stranger)]
    )
    in_play = program().tables["facts"]["in_play"][0]
    states["cards"]["id"][1] = in_play[[*first.cards[::-1], *second.cards]]
    column = pairing_column(Seating(decks), from_episodes=False)
    names = column({"state": states.view(np.uint8).reshape(len(states), -1)}).tolist()
    assert names[0] == names[1]
    assert names[0].startswith(f"{first.name} against deck ")
    assert len({name.casefold() for name in names}) == 4
    assert pairing_column(Seating(decks[:2]), from_episodes=False) is None


def test_ptcgs_table_is_grouped_by_the_decks_that_met():
    decks = load_decks(())[:3]
    result = ceiling("ptcg", decks=decks, games=60, snapshots=1, replays=2, player_replays=0, workers=1)
    groups = pd.read_parquet(result.table).astype({"group": str}).groupby("game")["group"].unique()
    assert {len(each) for each in groups} == {1}
    assert {each[0] for each in groups} == {f"{a.name} against {b.name}" for a in decks for b in decks}
    assert result.to_dict()["ceiling_within_groups"]
    assert "Which decks met" in " ".join(repr(result).split())
