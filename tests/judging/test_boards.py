"""The boards of a review, against the official engine's own observations and the mahjong rules' counts."""

from collections import Counter

import numpy as np
import pytest

from support.episodes import BEST_OF_THREE, VERSION_1
from valuebench.engine import lane
from valuebench.envs.compiled.games import CompiledGames
from valuebench.games.mahjong.text import TILE_NAMES
from valuebench.judging.mahjong import played_hand
from valuebench.kaggle.episodes.decisions import played_game
from valuebench.kaggle.episodes.following import follow
from valuebench.kaggle.episodes.reading import read_episode
from valuebench.kaggle.formats.naming import FIRST_SERIAL

ROW = np.zeros(1, np.int64)


def cards_in(shown):
    """The cards that a part of an official observation names."""
    if isinstance(shown, dict):
        own = {shown["serial"] - FIRST_SERIAL} if shown.get("serial") else set()
        return own.union(*map(cards_in, shown.values()))
    return set().union(*map(cards_in, shown)) if isinstance(shown, list) else set()


@pytest.mark.parametrize("path", [VERSION_1, BEST_OF_THREE])
def test_a_seat_sees_what_the_official_engine_shows_it_and_no_card_that_it_never_showed(ptcg, path):
    followed = follow(ptcg, read_episode(path))[0]
    game, ever_shown, hidden = played_game(ptcg, followed, ("A", "B")), [set(), set()], 0
    for board, observation in zip(game.boards, followed.recorded.observations, strict=False):
        seat = observation["current"]["yourIndex"]
        seen = {card for card, bits in enumerate(board["seen"]) if int(bits) >> seat & 1}
        ever_shown[seat] |= cards_in(observation)
        rival = board["players"][1 - seat]
        assert cards_in(observation["current"]) <= seen
        dealt = rival["deck"] if rival["hand"] else []  # Until the deal, all that is known is in the deck.
        assert seen & {*rival["hand"], *rival["prize"], *dealt} <= ever_shown[seat]
        hidden += len(set(rival["hand"]) - seen)
        for drawn, official in zip(board["players"], observation["current"]["players"], strict=True):
            assert (len(drawn["hand"]), len(drawn["deck"])) == (official["handCount"], official["deckCount"])
            assert [(each["hp"], len(each["energy"])) for each in drawn["bench"]] == [
                (max(0, each["hp"]), len(each["energies"])) for each in official["bench"]
            ]
    assert hidden > 100
    told = [board["chance"] for board in game.boards if "A draws" in str(board.get("chance"))][3:]
    assert any(other == "A draws a card" != own for own, other in told)
    start = next(
        index for index, each in enumerate(game.decisions) if each.played.words.startswith("start with")
    )
    assert game.boards[start]["played"][1 - game.decisions[start].seat] == "start with a card"


def test_a_mahjong_table_holds_every_tile_once(mahjong):
    kinds = Counter()
    for key in range(12):
        games = CompiledGames.start(mahjong, ROW + key, ROW + key)
        states, actions = [games.snapshots(ROW)], []
        while len(games.running()):
            games.advance_for(ROW, lane.EXPERT if key % 2 else lane.RANDOM, 1)
            states.append(games.snapshots(ROW))
            actions.append(int(games.lanes["action"][0]))
        states = np.frombuffer(bytearray().join(each.tobytes() for each in states), states[0].dtype)
        hand = played_hand(mahjong, states, actions, "ABCD")
        for board, state in zip(hand.boards[:-1], states, strict=False):
            tiles = state["wall"][: state["board"]["wall_left"]].tolist()
            for player in board["players"]:
                tiles += (
                    player["hand"]
                    + player["flowers"]
                    + [tile for meld, _ in player["melds"] for tile in meld]
                )
                tiles += [tile for tile, is_claimed in player["river"] if not is_claimed]
            tiles += [board["offered"]] * int(state["board"]["stage"] == 2)  # A kong that may be robbed.
            assert np.bincount(tiles).tolist() == [4] * 34 + [1] * 8
            named = [any(name in (told or "") for name in TILE_NAMES) for told in board["chance"]]
            assert sum(named) <= 1
        kinds.update(len(meld) for player in hand.boards[-1]["players"] for meld, _ in player["melds"])
        assert sum(hand.returns) == 0
    assert kinds[3] > kinds[4] > 0
