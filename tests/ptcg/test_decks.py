import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import valuebench
from support.ptcg_play import needs_official
from valuebench import DeckError
from valuebench.cli.main import app
from valuebench.games.ptcg.cards.pool import plain_name, pool
from valuebench.games.ptcg.cards.scripts import SCRIPTS
from valuebench.games.ptcg.decks.deck import load_deck, load_decks, shipped_names
from valuebench.games.ptcg.decks.legality import faults_of
from valuebench.games.ptcg.decks.names import cards_named
from valuebench.games.ptcg.decks.reading import read_list
from valuebench.official.library import OfficialBattle

CARDS = (119,) * 4 + (1182,) * 3 + (1122,) * 2 + (3,) * 51
LIVE = """Pokémon: 4
4 Dreepy TWM 128

Trainer: 5
3 Boss's Orders PAL 172
2 Pokégear 3.0 SVI 186

Energy: 51
51 Basic {W} Energy SVE 3

Total Cards: 60
"""
CSV = "\n".join(map(str, CARDS))


def read(text, encoding="utf-8"):
    Path("list.txt").write_bytes(text.encode(encoding))
    return load_deck("list.txt").cards


def faults(text):
    with pytest.raises(DeckError) as caught:
        read(text)
    return str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        LIVE,
        LIVE.upper(),
        LIVE.lower().replace("é", "e"),
        LIVE.replace("é", "e\u0301").replace("'", "\u2019"),
        LIVE.replace("'", "").replace(" ", "\t"),
        "\ufeffMy deck\r\n" + LIVE.replace("\n", "  \r\n"),
        LIVE.replace("Orders PAL", "Orders (Ghetsis) PAL").replace("128", "128 PH"),
        "4x Dreepy\n3 x Boss's Orders\n2 Pokegear 3.0\n50 Water Energy\n1 Basic {W} Energy Energy 29",
        "4 #119\n3 #1182\n2 Pokégear 3.0 #1122\n51 #3",
        "count,name\n4,Dreepy\n3,Boss's Orders\n2,Pokégear 3.0\n51,Water Energy",
        *(
            LIVE.replace("Basic {W} Energy", name)
            for name in ("Water Energy", "basic water energy", "{W} Energy", "Basic [W] Energy")
        ),
        CSV,
        "\ufeffcard_id\n" + CSV + "\n\n\n",
        CSV.replace("\n", ";"),
        CSV.replace("\n", ".0,\r\n"),
        str(list(CARDS)),
        "\n".join(f'"{card}"' for card in CARDS),
    ],
)
def test_every_spelling_gives_the_same_deck(text):
    assert read(text) == CARDS


def test_a_name_that_fits_several_cards_lists_them_and_can_be_settled():
    text = LIVE.replace("Dreepy TWM 128", "Snover MEG 35")
    message = faults(text)
    assert all(part in message for part in ("Line 2", "#418", "Icicle", "#722", "Icy Snow"))
    assert "It has" not in message
    assert read(text.replace("MEG 35", "MEG 35 #722"))[:4] == (722,) * 4
    assert "is not card #119" in faults(text.replace("MEG 35", "#119"))


def test_an_illegal_deck_gets_all_its_faults_at_once(monkeypatch):
    monkeypatch.delitem(SCRIPTS, 12)
    message = faults(
        "5 Ultra Ball\n1 Hero's Cape\n1 Prime Catcher\n4 Drakloak\n1 Legacy Energy\n40 Fire Energy"
    )
    for fault in (
        "52 cards, not 60",
        "5 cards named Ultra Ball",
        "3 ACE SPEC",
        "no Basic",
        "Legacy Energy (#12) is not impl",
    ):
        assert fault in message


def test_every_card_outside_the_pool_is_named():
    message = faults("4 Pidgey MEW 16\n4 Nest Ball PAF 84\n4 Ultra Bal\n48 Fire Energy")
    assert all(
        part in message for part in ("Pidgey is not", "Nest Ball is not", "nearest name is Ultra Ball")
    )
    assert "no card has the ID 9999" in faults(CSV.replace("119", "9999"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no deck list"),
        (LIVE.encode("utf-16"), "not UTF-8"),
        (b"3\n" * 20_000, "too large"),
        (b"9999 Water Energy", "9999 cards"),
    ],
)
def test_what_is_no_deck_list_is_refused(content, message):
    Path("deck.csv").write_bytes(content)
    with pytest.raises(DeckError, match=message):
        load_deck("deck.csv")


def test_every_card_is_found_by_its_name_and_no_other_is():
    for card in pool().values():
        assert card in (found := cards_named(card.name.upper()))
        assert {plain_name(other.name) for other in found} == {plain_name(card.name)}


@given(st.text())
def test_any_text_is_read_or_refused(text):
    assert faults_of(read_list(text))


@needs_official
@given(st.lists(st.sampled_from([418, 722, 723, 666, 1121, 1159, 1088, 11]), max_size=14))
def test_a_deck_is_legal_just_when_the_official_engine_takes_it(cards):
    cards += [3] * (60 - len(cards))
    try:
        with OfficialBattle(cards, CARDS):
            is_taken = True
    except valuebench.ValuebenchError:
        is_taken = False
    assert is_taken == (not faults_of(read_list("\n".join(map(str, cards)))))


def test_our_decks_go_by_name_and_print_so_that_they_read_back():
    assert len(shipped_names()) >= 6
    for name in shipped_names():
        assert sorted(read(repr(valuebench.decks(name.upper())))) == sorted(load_deck(name).cards)


def test_a_folder_stands_for_its_lists_and_all_their_faults_come_together():
    Path("mine").mkdir()
    Path("mine/deck.csv").write_text(CSV)
    assert [deck.name for deck in load_decks(["mine", "lucario"])] == ["mine", "lucario"]
    Path("mine/short.txt").write_text("4 Dreepy")
    with pytest.raises(DeckError, match=r"(?s)short\.txt.*no deck file absent"):
        load_decks(["mine", "absent"])


def test_cards_are_looked_up_by_id_name_or_attack():
    def found(text):
        return [
            card["id"]
            for card in json.loads(CliRunner().invoke(app, ["cards", text, "--json"]).stdout)["cards"]
        ]

    assert found("snover") == [418, 722]
    assert found("#723") == found("hammer lanche") == [723]
    assert "Near it: Dragapult ex" in CliRunner().invoke(app, ["cards", "Dragapolt ex"]).stderr
