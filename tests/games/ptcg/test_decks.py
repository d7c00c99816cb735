import json
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import valuebench
from support.ptcg_play import needs_official
from valuebench import DeckError
from valuebench.api.decks import seat_decks
from valuebench.cli.main import app
from valuebench.games.ptcg.cards.pool import plain_name, pool
from valuebench.games.ptcg.cards.scripts import SCRIPTS
from valuebench.games.ptcg.decks.deck import load_deck, load_decks, shipped_decks, shipped_names
from valuebench.games.ptcg.decks.legality import faults_of
from valuebench.games.ptcg.decks.names import cards_named
from valuebench.games.ptcg.decks.reading import read_list
from valuebench.games.ptcg.decks.variety import varied_pairings
from valuebench.games.ptcg.rules.terms import CardType
from valuebench.kaggle.official.library import OfficialBattle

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
        *(
            LIVE.replace("TWM 128", printing)
            for printing in ("(TWM 128)", "[TWM] 128", "TWM-128", "TWM 128/167", "PRE 071", "128", "TWM")
        ),
        *(
            LIVE.replace("SVE 3", printing)
            for printing in ("3", "SVE", "SVALT 131", "PR-SV 3", "(sv6pt5 98)")
        ),
        LIVE.replace("Orders PAL", "Orders [Ghetsis] PAL"),
        "card_id,count\n119,4\n1182,3\n1122,2\n3,51",
        "4 119\n3 1182\n2 1122\n51 3",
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
        "\n".join(f"{card:.18e}" for card in CARDS),
        "\n".join(f'"{card}"' for card in CARDS),
    ],
)
def test_every_spelling_gives_the_same_deck(text):
    assert read(text) == CARDS


def test_a_name_that_fits_several_cards_lists_them_and_can_be_settled():
    text = LIVE.replace("Dreepy TWM 128", "Snover")
    message = faults(text)
    assert all(part in message for part in ("Line 2", "#418", "Icicle", "#722", "Icy Snow"))
    assert "It has" not in message
    assert read(text.replace("Snover", "Snover #722"))[:4] == (722,) * 4
    assert "is not card #119" in faults(text.replace("Snover", "Snover #119"))


@pytest.mark.parametrize(
    ("label", "id"),
    [
        ("Abra MEG 54", 741),
        ("Abra TWM 80", 109),
        ("Abra 80", 109),
        ("abra meg", 741),
        ("Pecharunt ASC 143", 898),
        ("Pecharunt SVP 149", 230),
        ("Pecharunt PR-SV 149", 230),
        ("Paldean Tauros SSP 18 #819", 819),
    ],
)
def test_a_printing_chooses_among_the_cards_of_a_name(label, id):
    assert read(LIVE.replace("Dreepy TWM 128", label))[:4] == (id,) * 4


@pytest.mark.parametrize("details", ["SSP 18", "PFL 49", "SSP 48", "18", "SSP", "(Combat Breed)", "TWM 128"])
def test_another_printing_is_refused_though_the_pool_has_one_card_of_that_name(details):
    message = faults(LIVE.replace("Dreepy TWM 128", f"Paldean Tauros {details}"))
    assert f"Line 2: Paldean Tauros {details} is not the pool's card of that name" in message
    assert all(part in message for part in ("#819", "Raging Charge", "PFL 48"))
    assert "It has" not in message


@pytest.mark.parametrize(
    "label", ["Switch Cart 154", "Switch Cart ASR 154", "Abra ex 80", "Potion Energy 101"]
)
def test_a_longer_name_is_not_taken_for_a_card_and_its_set(label):
    assert "is not in the card pool" in faults(LIVE.replace("Pokégear 3.0 SVI 186", label))


def test_every_pokemon_is_chosen_by_each_of_its_printings():
    for card in pool().values():
        assert bool(card.printings) == (card.type == CardType.POKEMON)
        for printing in card.printings:
            assert read_list(f"1 {card.name} {printing}").cards == [card]
    printings = [printing for card in pool().values() for printing in card.printings]
    assert len(set(printings)) == len(printings)


@given(st.sampled_from(sorted(pool())), st.sampled_from(["MEG", "TWM", "OBF", "SVP"]), st.integers(1, 250))
def test_no_pokemon_is_put_in_for_another_printing(id, set_code, number):
    card = pool()[id]
    is_meant = card.type != CardType.POKEMON or (set_code, str(number)) in card.printings
    assert (read_list(f"1 {card.name} {set_code} {number}").cards == [card]) == is_meant


def test_thirty_ids_with_their_counts_are_not_taken_for_sixty_ids():
    ids = [119, *range(1182, 1211)]
    rows = "".join(f"{id},2\n" for id in ids)
    assert read(rows) == tuple(sorted(ids * 2))
    assert "two numbers each" in faults(rows.replace("119,2", "119,1"))


@pytest.mark.parametrize(
    "content",
    [
        CARDS,
        {"name": "mine", "deck": CARDS},
        {"decks": [{"name": "mine", "cards": CARDS}]},
        Counter(CARDS),
        {"cards": list(Counter(CARDS).items())},
        [{"cardId": id, "count": count} for id, count in Counter(CARDS).items()],
        {"Dreepy TWM 128": 4, "Boss's Orders": 3, "Pokégear 3.0": 2, "Water Energy": 51},
        LIVE.splitlines(),
        {
            "pokemon": [{"count": 4, "name": "Dreepy", "set": "TWM", "number": "128", "id": "sv6-128"}],
            "trainer": [{"count": 3, "name": "Boss's Orders"}, {"count": 2, "name": "Pokégear 3.0"}],
            "energy": [{"count": 51, "name": "Water Energy", "set": "SVE", "number": 3}],
        },
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_a_folders_json_lists_are_read(content, indent):
    Path("mine").mkdir()
    Path("mine/a.JSON").write_text(json.dumps(content, indent=indent))
    Path("mine/b.csv").write_text(CSV)
    assert [(deck.name, deck.cards) for deck in load_decks(["mine"])] == [("a", CARDS), ("b", CARDS)]


def test_json_of_another_kind_is_named_and_left_out_but_a_faulty_list_is_refused(caplog):
    Path("mine").mkdir()
    Path("mine/deck.csv").write_text(CSV)
    Path("mine/agent.json").write_text('{"format": 1, "name": "Alakazam", "id": 119}')
    assert len(load_decks(["mine"])) == 1
    assert "agent.json holds no deck list" in caplog.text
    for content, fault in (
        ("[119, 119", "cannot be read as JSON"),
        ("[" * 30_000, "cannot be read as JSON"),
        (str([*CARDS[1:], 9999]), "Entry 60: no card has the ID 9999"),
    ):
        Path("mine/other.json").write_text(content)
        with pytest.raises(DeckError, match=fault):
            load_decks(["mine"])


@given(
    st.recursive(
        st.none() | st.integers() | st.floats() | st.text(max_size=8),
        lambda inner: (
            st.lists(inner) | st.dictionaries(st.sampled_from(["cards", "id", "name", "count", "3"]), inner)
        ),
        max_leaves=8,
    )
)
def test_any_json_is_read_or_refused(content):
    Path("list.json").write_text(json.dumps(content))
    with pytest.raises(DeckError):
        load_deck("list.json")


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


@pytest.mark.parametrize("cell", ["#N/A", "119.5", "Dreepy"])
def test_a_short_deck_names_the_lines_that_gave_no_card(cell):
    assert "59 cards, not 60.\n  No count or ID starts line 1," in faults(CSV.replace("119", cell, 1))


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
    assert len(shipped_names()) >= 20
    for name in shipped_names():
        assert sorted(read(repr(valuebench.decks(name.upper())))) == sorted(load_deck(name).cards)


def test_a_deck_that_is_given_three_times_is_played_three_times_as_often():
    often, seldom = shipped_names()[:2]
    seating = seat_decks("ptcg", [often, seldom, often, often])
    assert seating.description == f"every pairing of {often} (3 times), {seldom}"
    for blanks in (seating.blanks(), varied_pairings(seating.decks, 0, 0)):
        lists = blanks["cards"]["id"].reshape(-1, 60)
        assert (lists == load_deck(often).cards).all(1).mean() == pytest.approx(0.75, abs=0.02)


def test_all_names_every_shipped_list_and_the_default_is_the_released_eight():
    assert [deck.name for deck in load_decks(["All"])] == shipped_names()
    assert [deck.name for deck in valuebench.decks().decks] == shipped_names()
    assert seat_decks("ptcg", "all").description == "every pairing of all 32 shipped decks"
    assert seat_decks("ptcg", ()).digest == "fb3606a512327411"  # Stored runs hold it in their settings.
    with pytest.raises(DeckError, match="takes one deck"):
        load_deck("all")
    Path("all").write_text(CSV)
    assert [deck.name for deck in load_decks(["all"])] == ["all"]


@pytest.mark.parametrize("deck", shipped_decks(), ids=lambda deck: deck.name)
def test_a_shipped_list_can_evolve_its_pokemon_and_is_no_copy_of_another(deck):
    cards = [pool()[id] for id in deck.cards]
    names = {plain_name(card.name) for card in cards}
    orphans = {
        card.name for card in cards if card.evolves_from and plain_name(card.evolves_from) not in names
    }
    # Cinderace can start the game in play, and Slowking uses the attacks of the Pokémon that it discards.
    assert orphans <= ({"Metagross", "Annihilape"} if deck.name == "slowking" else {"Cinderace"})
    others = (Counter(each.cards) for each in shipped_decks() if each is not deck)
    assert max((Counter(deck.cards) & each).total() for each in others) <= 54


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
    assert found("#723") == found("hammer lanche") == found("meg 36") == [723]
    assert "Near it: Dragapult ex" in CliRunner().invoke(app, ["cards", "Dragapolt ex"]).stderr
