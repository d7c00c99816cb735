"""Names the cards that the opponent drew and laid face down in the setup, by what has been seen since."""

from collections.abc import Sequence

from valuebench.games.ptcg.rules.terms import NONE, OPENING_HAND, Area, Event
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.tracking.logs import LogEntry, number_of

_IN_PLAY = (Area.ACTIVE, Area.BENCH)


def first_line(player: Json, later: Sequence[LogEntry], basics: set[int]) -> list[int]:
    """Return the player's Pokémon as the first turn began, by undoing what that turn has done to them."""
    line = [number_of(each) for each in player["active"]] or [NONE]
    line += map(number_of, player["bench"])
    for each in reversed(later):
        if each.kind == Event.SWITCH:
            line = [{each.card: each.first, each.first: each.card}.get(card, card) for card in line]
        elif each.kind == Event.EVOLVE:
            line = [each.first if card == each.card else card for card in line]
        elif each.kind == Event.CHANGE:
            line = [each.card if card == each.first else card for card in line]
        elif each.kind == Event.PLAY and each.card in basics and each.card in line:
            line.remove(each.card)
        elif each.kind == Event.MOVE_CARD:
            if each.second in _IN_PLAY and each.card in line:
                is_active = line[0] == each.card
                line = [NONE, *line[1:]] if is_active else [card for card in line if card != each.card]
            if each.first in _IN_PLAY:
                line = [each.card, *line[1:]] if each.first == Area.ACTIVE else [*line, each.card]
    return line


def unmask(entries: Sequence[LogEntry], rival: int, line: Sequence[int]) -> list[LogEntry]:
    """Return the log with the rival's setup cards named. `line` holds its first Pokémon, or stand-ins."""
    unmasked, to_lay, draws = list(entries), list(line), list[int]()
    returned: list[int] = []
    is_kept = False
    for index, each in enumerate(entries):
        if each.kind == Event.TURN_START:
            break
        if each.seat != rival:
            continue
        if each.kind == Event.DRAW:
            draws.append(index)
        elif each.kind == Event.HAS_BASIC_POKEMON:
            is_kept = bool(each.first)
        elif each.kind == Event.MOVE_CARD and each.second == Area.DECK:
            returned.append(each.card)
            if len(returned) == OPENING_HAND:  # A mulligan puts back the last card first.
                for draw, card in zip(draws, reversed(returned), strict=True):
                    unmasked[draw] = entries[draw]._replace(card=card)
                draws, returned = [], []
        elif each.kind == Event.MOVE_CARD and each.second in _IN_PLAY and to_lay:
            unmasked[index] = each._replace(card=to_lay.pop(0))
    for draw, card in zip(draws, line if is_kept else (), strict=False):
        unmasked[draw] = entries[draw]._replace(card=card)
    return unmasked
