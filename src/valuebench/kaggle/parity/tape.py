"""Reads a game's chance outcomes back from the official engine's frames."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import Any

from valuebench.deferred import orjson
from valuebench.games.ptcg.cards.expressions import HAND, their
from valuebench.games.ptcg.cards.language.effects import Effect
from valuebench.games.ptcg.cards.pool import plain_name, pool
from valuebench.games.ptcg.cards.scripts import SCRIPTS
from valuebench.games.ptcg.interpreter.opcodes import Code
from valuebench.games.ptcg.interpreter.tables import Chance
from valuebench.games.ptcg.rules.terms import SEATS, Area
from valuebench.kaggle.formats.battle import Draw
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.formats.naming import AREAS, FIRST_SERIAL

_INTO_DECK = (AREAS[Area.DECK], AREAS[Area.DECK_BOTTOM])
_IN_PLAY = {AREAS[Area.ACTIVE]: "active", AREAS[Area.BENCH]: "bench"}


class LazyFrame(dict[str, Any]):
    """A frame whose `current`, which is nearly all of it, is parsed only if it is asked for."""

    def __init__(self, text: bytes) -> None:
        super().__init__(orjson.loads(text[: text.index(b',"current":')] + b"}"))
        self._text = text

    def __missing__(self, key: str) -> Any:
        return self.setdefault(key, orjson.loads(self._text)[key])


def _picks_from_hand(effect: Effect | None) -> bool:
    instructions = effect.instructions if effect else ()
    return any(each.code == Code.PICK and each.cards == their(HAND) for each in instructions)


@cache
def _pickers() -> tuple[set[int], set[int]]:
    """Return the IDs of the cards and attacks that pick from a hand, which a log shows as a plain move."""
    attacks = {
        (id, each.name)
        for id, script in SCRIPTS.items()
        for each in script.attacks
        if _picks_from_hand(each.effect)
    }
    return (
        {id for id, script in SCRIPTS.items() if _picks_from_hand(script.effect)},
        {each.id for id, name in attacks for each in pool()[id].attacks if plain_name(each.name) == name},
    )


def _starts_picking(before: Json, choice: Sequence[int]) -> bool:
    """Return whether a choice at the main prompt plays or uses such a card."""
    picked = [each for index, each in enumerate(before["select"]["option"]) if index in choice]
    if not picked or picked[0]["type"] not in ("Play", "Ability"):  # An episode may record an illegal answer.
        return False
    option, current = picked[0], before["current"]
    player = current["players"][current["yourIndex"]]
    if option["type"] == "Play":
        return player["hand"][option["index"]]["id"] in _pickers()[0]
    zone = _IN_PLAY.get(option["area"])
    return zone is not None and player[zone][option["index"]]["id"] in _pickers()[0]


def _shuffled_to_bottom(logs: list[Json], before: Json) -> set[int]:
    """Return the indices of the logs where several cards went under the deck in a random order."""
    if before["select"]["context"] == "ToDeckBottom":
        return set()
    runs = groupby(
        range(len(logs)), lambda index: (logs[index].get("toArea"), logs[index].get("playerIndex"))
    )
    moved = [list(run) for (area, _), run in runs if area == AREAS[Area.DECK_BOTTOM]]
    return {index for run in moved if len(run) > 1 for index in run}


def _deck(frame: Json, seat: int) -> list[int]:
    return [card["serial"] - FIRST_SERIAL for card in frame["current"]["players"][seat]["deck"]]


def _draws_before(frame: Json, picks: set[int]) -> list[Draw]:
    """Recover a frame's outcomes by undoing its logs. Of a deck shuffled again, only the draws are known."""
    if not picks and not any(log["type"] in ("Shuffle", "Coin") for log in frame["logs"]):
        return []
    known, draws = [_deck(frame, seat) for seat in range(SEATS)], []
    for index, log in reversed(list(enumerate(frame["logs"]))):
        seat, card = log.get("playerIndex", 0), log.get("serial", 0) - FIRST_SERIAL
        if index in picks:
            draws.append(Draw(Chance.PICK, seat, card))
        if log["type"] == "Coin":
            draws.append(Draw(Chance.COIN, seat, int(log["head"])))
        elif log["type"] == "Shuffle":
            draws.append(Draw(Chance.SHUFFLE, seat, top=known[seat]))
            known[seat] = []
        elif log["type"] == "Draw" or log.get("fromArea") == AREAS[Area.DECK]:
            known[seat].append(card)
        elif log.get("toArea") in _INTO_DECK and card in known[seat]:
            known[seat].remove(card)
    return draws[::-1]


def tape_of(frames: Sequence[Json], choices: Sequence[Sequence[int]]) -> list[list[Draw]]:
    """Return the outcomes that lead up to each frame. The opening shuffles have no log."""
    tape = [[Draw(Chance.SHUFFLE, seat, top=_deck(frames[0], seat)) for seat in range(SEATS)]]
    main, is_picking = 0, None  # None until it matters, since finding out takes parsing a frame.
    for decision, (before, frame) in enumerate(pairwise(frames[: len(choices) + 1])):
        if before["select"]["context"] == "Main":
            main, is_picking = decision, None
        picks = _shuffled_to_bottom(frame["logs"], before)
        for index, log in enumerate(frame["logs"]):
            if log["type"] in ("Attack", "TurnEnd"):
                is_picking = log.get("attackId") in _pickers()[1]
            elif main and log.get("fromArea") == AREAS[Area.HAND]:
                is_picking = (
                    _starts_picking(frames[main], choices[main]) if is_picking is None else is_picking
                )
                if is_picking and log["playerIndex"] != frames[main]["current"]["yourIndex"]:
                    picks.add(index)
        if picks and frame["select"]["context"] == "Activate":  # What follows was picked before.
            is_picking = False
        tape.append(_draws_before(frame, picks))
    return tape
