from pathlib import Path

import numpy as np
import pytest

import valuebench
from support.kaggle_agents import SEARCHING, agent_folder
from support.ptcg_play import deck_of, needs_official
from valuebench.engine.jit import names_in
from valuebench.games.ptcg.belief.guessing import unseen_cards
from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.decks.deck import load_deck
from valuebench.games.ptcg.rules import terms
from valuebench.kaggle.bundle.main import plain_answer
from valuebench.kaggle.formats import naming
from valuebench.kaggle.hosting import sdk
from valuebench.kaggle.hosting.match import _OurGame

ENGINES = ["ours", pytest.param("official", marks=needs_official)]


def play(a, b="random", **options):
    return valuebench.match("ptcg", a, b, **{"games": 4, "progress": False} | options)


def test_a_folder_plays_unchanged_and_a_seed_fixes_its_games():
    folder = agent_folder("dice")
    one, two = (play(str(folder), "rules", workers=n, out=str(n), games=6) for n in (1, 2))
    assert (one.a, one.games, one.forfeits) == ("dice", 6, {})
    assert one.losses >= 5
    assert one.decisions == two.decisions > 200
    assert sorted(path.name for path in folder.iterdir()) == ["deck.csv", "main.py"]


@pytest.mark.parametrize("engine", ENGINES)
def test_the_sdks_search_works_alike_on_both_engines(engine):
    result = play(agent_folder("searcher", SEARCHING), "rules", games=2, engine=engine, workers=1)
    assert result.forfeits == {}
    assert result.decisions > 20
    assert (result.off_track is None) == (engine == "ours")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("os._exit(3)", "A crashed"),
        ("import ctypes; ctypes.string_at(0)", "A crashed"),
        ("1 / 0", "A raised ZeroDivisionError: division by zero (main.py, line 11)"),
        ("return [99]", "A gave an illegal answer"),
        ("return 'pass'", "A answered with str in place of list"),
        ("time.sleep(1000)", "A ran out of time"),
    ],
)
def test_a_fault_forfeits_that_game_only(fault, cause):
    folder = agent_folder("faulty", f"if obs.current.yourIndex == 1:\n    {fault}")
    result = play(folder, games=3, bank=4 if "sleep" in fault else 600)
    assert (result.games, result.forfeits) == (3, {cause: 1})
    assert "faulty" + cause[1:12] in repr(result)


def test_two_folders_meet_with_their_own_decks():
    harmless = agent_folder(
        "harmless", "return [len(obs.select.option) - 1][: obs.select.maxCount]", deck_of({119: 4}, 3)
    )
    eager = agent_folder("eager", "return [0] if obs.select.type == 0 else list(range(obs.select.maxCount))")
    result = valuebench.gauntlet("ptcg", [harmless, str(eager / "main.py")], games=4, progress=False)
    assert (result.weights, result.notes) == (
        {"eager": 1, "harmless": 0},
        ["The luck is taken out of the results of every pair."],
    )


def test_an_agent_that_cannot_start_is_an_error():
    folder = agent_folder("broken")
    (folder / "deck.csv").write_text("3\n")
    with pytest.raises(valuebench.ValuebenchError, match="brought no legal deck"):
        play(folder)
    (folder / "main.py").write_text("import absent_module")
    with pytest.raises(valuebench.ValuebenchError, match="No module named 'absent_module'"):
        play(folder)
    with pytest.raises(valuebench.ValuebenchError, match=r"no main\.py"):
        play(Path.cwd())


def a_table(decks, until):
    table = _OurGame([], 0)
    table.open(decks, 4, None)
    while not until(seen := table.observation()):
        table.select(plain_answer(seen))
    return table, seen


def test_the_search_input_tells_nothing_that_the_seat_has_not_seen(ptcg):
    table, _ = a_table([load_deck("lucario").cards] * 2, lambda seen: seen["current"]["turn"] == 3)
    before, states = table.search_input(0), table._battle.stepper.states
    states["cards"]["id"][0, (1 - states["seat"][0]) * 60 + np.flatnonzero(unseen_cards(states)[0])] = 3
    states["chance_key"] += 1
    assert table.search_input(0) == before != table.search_input(1)


def test_coins_can_be_chosen(ptcg):
    hammer = next(card.id for card in pool().values() if card.name == "Crushing Hammer")
    deck = deck_of({119: 4, hammer: 4}, 3).cards

    def hammers(seen):
        hand = seen["current"]["players"][seen["current"]["yourIndex"]]["hand"]
        options = enumerate(seen["select"]["option"])
        return [index for index, each in options if each["type"] == 7 and hand[each["index"]]["id"] == hammer]

    table, seen = a_table([deck, deck], hammers)
    obs = sdk.to_observation_class(seen | {"search_begin_input": table.search_input(0)})
    root = sdk.search_begin(obs, deck, deck, deck, deck, deck, [], manual_coin=True)
    coin = sdk.search_step(root.searchId, hammers(seen)[:1])
    assert coin.observation.select.context == sdk.SelectContext.COIN_HEAD
    for pick in (0, 1, 0, 1):
        logs = sdk.search_step(coin.searchId, [pick]).observation.logs
        assert [log.head for log in logs if log.type == sdk.LogType.COIN] == [pick == 0]
    with pytest.raises(ValueError, match="opponent_deck has 1 cards"):
        sdk.search_begin(obs, deck, deck, [3], deck, deck, [])


def test_the_sdks_enums_have_the_engines_numbers():
    pairs = {
        sdk.SelectContext: terms.Context,
        sdk.LogType: terms.Event,
        sdk.EnergyType: terms.Energy,
        sdk.CardType: terms.CardType,
    }
    for theirs, ours in pairs.items():
        assert {each.value: each.name for each in theirs} == names_in(ours)
    for theirs, ours in {sdk.OptionType: naming.OptionType, sdk.SelectType: naming.SelectType}.items():
        assert [(each.value, each.name) for each in theirs] == [(each.value, each.name) for each in ours]


@needs_official
def test_the_card_tables_come_from_the_official_engine():
    cards, attacks = sdk.all_card_data(), {each.attackId: each for each in sdk.all_attack()}
    assert {card.cardId: (card.name, card.hp) for card in cards} == {
        id: (card.name, card.hp) for id, card in pool().items()
    }
    assert all(attacks[id].name for card in cards for id in card.attacks)
    assert any(skill.text for card in cards for skill in card.skills)
