"""Follows a game on our engine, from one player's observations alone."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Final

from valuebench.engine.runner import Runner
from valuebench.games.ptcg.belief.guessing import UNKNOWN
from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.interpreter.opcodes import Gate
from valuebench.games.ptcg.interpreter.tables import ANY_KIND
from valuebench.games.ptcg.rules.terms import CARDS, DECK_SIZE, NONE, CardType, Context, Event
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.formats.stepper import Stepper
from valuebench.kaggle.tracking.explaining import Explanation, OwnAnswer
from valuebench.kaggle.tracking.logs import LogEntry, named_cards, parse_log
from valuebench.kaggle.tracking.opening import first_line, unmask
from valuebench.kaggle.tracking.rebuilding import rebuild
from valuebench.kaggle.tracking.showing import shows

_IDLE_MOVES: Final = (0, 2)  # Abilities that log nothing are the last thing to suspect.
# What a log with a gap leads to, or one from an engine that has changed.
_UNFORESEEN: Final = (LookupError, ValueError, StopIteration)


class Tracker:
    """Tracks one game. Call `see` with each observation, and `note` with each answer.

    The opponent's cards that have not been seen have the ID UNKNOWN. Hidden cards lie anywhere.
    """

    def __init__(self, engine: Runner, deck: Sequence[int], seat: int) -> None:
        self.stepper, self._seat = Stepper(engine), seat
        blank = self.stepper.engine.tables[0]["facts"][UNKNOWN]
        blank["kinds"][0], blank["type"], blank["play_gates"] = 1 << ANY_KIND, CardType.ITEM, Gate.NEVER
        self._ids = [UNKNOWN] * CARDS
        self._ids[seat * DECK_SIZE : (seat + 1) * DECK_SIZE] = deck
        self._starter = next(
            id for id in deck if pool()[id].stage == 1 and pool()[id].type == CardType.POKEMON
        )
        # Since the last state that is sure. The setup is followed from its start each time, until it is over.
        self._log: list[LogEntry] = []
        self._own: list[OwnAnswer] = []
        self._sure: bytes | None = None
        self._chooser, self._is_in_setup = NONE, True
        self.has_state = False  # Whether the stepper shows the last observation, if only by a rebuilt state.

    def see(self, observation: Json) -> bool:
        """Update the state, and return whether the log could be followed up to the observation."""
        current, context = observation["current"], observation["select"]["context"]
        for card, id in named_cards([observation["logs"], observation["select"], current]):
            self._ids[card] = id if id in pool() else UNKNOWN
        self._log += map(parse_log, observation["logs"])
        if self._chooser == NONE:
            self._chooser = self._seat if context == Context.IS_FIRST else 1 - self._seat
        is_followed = self.has_state = False
        with suppress(*_UNFORESEEN):
            is_followed = self.has_state = any(self._follow(observation, idle) for idle in _IDLE_MOVES)
        if not is_followed and context == Context.MAIN:
            with suppress(*_UNFORESEEN):
                rebuild(self.stepper, self._ids, observation)
                self.has_state = shows(self.stepper, observation)
        if current["turn"] > 0:
            self._log, self._own, self._is_in_setup = [], [], False
            self._sure = self.stepper.states.tobytes() if self.has_state else None
        return is_followed

    def note(self, picks: Sequence[int]) -> None:
        self._own.append(OwnAnswer(len(self._log), picks))

    def _follow(self, observation: Json, most_idle_moves: int) -> bool:
        log = self._log
        if self._is_in_setup:
            log = self._restart(observation["current"])
        elif self._sure is None:
            return False
        else:
            self.stepper.load(self._sure)
            ids = self.stepper.state["cards"]["id"]
            ids[:] = [held or known for held, known in zip(ids.tolist(), self._ids, strict=True)]
        return Explanation(self.stepper, log, self._own, observation, most_idle_moves).find()

    def _restart(self, current: Json) -> list[LogEntry]:
        rival, ids, kinds = 1 - self._seat, self._ids.copy(), [each.kind for each in self._log]
        if current["turn"] > 0:
            basics = {
                card
                for card, id in enumerate(ids)
                if id and pool()[id].type in (CardType.POKEMON, CardType.ITEM) and pool()[id].hp
            }
            line = first_line(current["players"][rival], self._log[kinds.index(Event.TURN_START) :], basics)
        else:
            cards = range(rival * DECK_SIZE, (rival + 1) * DECK_SIZE)
            line = [next((card for card in cards if ids[card] == UNKNOWN), cards[0])]
            ids[line[0]] = self._starter
        self.stepper.start(ids, 0, self._chooser)
        return unmask(self._log, rival, line)
