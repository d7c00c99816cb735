"""Plays a recorded hand of mahjong again, as decisions to judge and boards to draw."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from valuebench.engine.lane import new_lanes
from valuebench.engine.layout import Records, copy, dtype_of
from valuebench.engine.runner import Runner
from valuebench.envs.compiled.games import CompiledGames
from valuebench.games.mahjong.patterns import PATTERNS
from valuebench.games.mahjong.state import CHOW, DEAD_WALL, KONG, OWN_TURN, SEATS
from valuebench.games.mahjong.text import TILE_NAMES, WIND_NAMES, in_words
from valuebench.games.mahjong.tiles import COPIES, FLOWERS, KINDS, NO_TILE
from valuebench.judging.record import Actions, Board, Decision, Move, PlayedGame


@dataclass(frozen=True, eq=False)
class MahjongDecision(Decision):
    words: dict[int, str]  # For each legal action.

    def move(self, actions: Actions) -> Move:
        return Move(actions, self.words[actions[0]], actions)

    def other_answers(self) -> Iterator[Actions]:
        return ((action,) for action in self.words)


def _tiles(counts: Any) -> list[int]:
    tiles: list[int] = np.repeat(np.arange(KINDS), counts).tolist()
    return tiles


class _Table:
    """What lies on the table in order. A state only counts the melded and the discarded tiles."""

    def __init__(self) -> None:
        self._melds: list[list[tuple[list[int], bool]]] = [[] for _ in range(SEATS)]  # And if face down.
        self._rivers: list[list[tuple[int, bool]]] = [[] for _ in range(SEATS)]  # And if claimed.

    def note(self, before: Any, action: int, after: Any) -> None:
        is_own_turn, mover = before["board"]["stage"] == OWN_TURN, int(before["board"]["mover"])
        if is_own_turn and action < KONG:
            self._rivers[mover].append((action, False))
        for seat, melds in enumerate(self._melds):
            tiles = _tiles(after["hands"][seat]["melded"] - before["hands"][seat]["melded"])
            if len(tiles) == 1:
                melds[melds.index((tiles * (COPIES - 1), False))] = (tiles * COPIES, False)
            elif tiles:
                melds.append((tiles, seat == mover))
                if seat != mover:
                    self._rivers[mover][-1] = (self._rivers[mover][-1][0], True)

    def board(self, state: Any) -> Board:
        board = state["board"]
        return {
            "round": WIND_NAMES[board["round_wind"]],
            "wall": int(board["wall_left"]) - DEAD_WALL,
            "mover": int(board["mover"]),
            "offered": None if board["offered"] == NO_TILE else int(board["offered"]),
            "players": [self._player(state, seat) for seat in range(SEATS)],
        }

    def _player(self, state: Any, seat: int) -> Board:
        hand, flowers = state["hands"][seat], int(state["board"]["fronts"][seat]["flowers"])
        return {
            "wind": WIND_NAMES[(seat - state["board"]["dealer"]) % SEATS],
            "hand": _tiles(hand["counts"]),
            "drawn": None if hand["drawn"] == NO_TILE else int(hand["drawn"]),
            "melds": list(self._melds[seat]),
            "river": list(self._rivers[seat]),
            "flowers": [KINDS + flower for flower in range(FLOWERS) if flowers >> flower & 1],
        }


def _draw_in_words(before: Any, after: Any, teams: Sequence[str], viewer: int | None) -> str | None:
    taken = int(before["board"]["wall_left"] - after["board"]["wall_left"])
    if not taken:
        return None
    seat = int(after["board"]["mover"])
    tile = after["hands"][seat]["drawn"]
    drawn = [] if tile == NO_TILE else [TILE_NAMES[tile] if viewer in (None, seat) else "a tile"]
    flowers = taken - len(drawn)
    shown = ["a flower" if flowers == 1 else f"{flowers} flowers"] * bool(flowers)
    return f"{teams[seat]} draws {' and '.join(shown + drawn)}"


def _as_others_see(decision: MahjongDecision, after: Any) -> str:
    """Describe a move to the other seats, who learn no answer to an offer until it is carried out."""
    before, (action,) = decision.state[0], decision.actions
    if before["board"]["stage"] != OWN_TURN:
        return f"answer the offer of {TILE_NAMES[before['board']['offered']]}"
    is_concealed = (
        after["hands"][decision.seat]["hidden_kongs"] != before["hands"][decision.seat]["hidden_kongs"]
    )
    return "declare a concealed kong" if KONG <= action < CHOW and is_concealed else decision.words[action]


def _ending(state: Any) -> str:
    scored = [f"{each.name} {each.fan}" for bit, each in enumerate(PATTERNS) if state["patterns"] >> bit & 1]
    return f"Fan: {', '.join(scored) or 'none'}." if state["payoffs"].any() else "The wall ran out."


def played_hand(engine: Runner, states: Records, actions: Sequence[int], teams: Sequence[str]) -> PlayedGame:
    """Return a whole hand, given the state in which each action was taken, and the last one."""
    rows = np.arange(len(actions))
    games = CompiledGames(engine, states, new_lanes(np.arange(len(states))), 0)
    owners, legal = np.nonzero(games.observe(rows)[1])
    options = games.describe(np.ascontiguousarray(owners), legal).view(dtype_of(engine.game.option))[:, 0]
    table, decisions, boards = _Table(), [], []
    for index, (action, turn) in enumerate(
        zip(map(int, actions), games.locate(rows)[0].tolist(), strict=True)
    ):
        before, after = states[index], states[index + 1]
        words = {int(option["action"]): in_words(option) for option in options[owners == index]}
        chance, *seen = (_draw_in_words(before, after, teams, viewer) for viewer in (None, *range(SEATS)))
        state, seat = copy(states[index : index + 1]), int(before["seat"])
        decisions.append(MahjongDecision(index + 1, turn, seat, state, (action,), chance, words))
        told = [
            words[action] if each == seat else _as_others_see(decisions[-1], after) for each in range(SEATS)
        ]
        discarded = action if action < KONG else None
        boards.append(table.board(before) | {"played": told, "chance": seen, "focus": discarded})
        table.note(before, action, after)
    payoffs = states[-1]["payoffs"].tolist()
    boards.append(table.board(states[-1]) | {"ending": _ending(states[-1])})
    winner = payoffs.index(max(payoffs)) if any(payoffs) else SEATS
    return PlayedGame(decisions, copy(states[-1:]), boards, winner, tuple(map(float, payoffs)))
