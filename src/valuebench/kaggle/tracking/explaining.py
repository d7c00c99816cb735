"""Finds choices of the opponent's, and hidden cards, under which our engine writes a given log."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from typing import Final, NamedTuple

from valuebench.games.ptcg.interpreter.tables import MAX_EVENTS
from valuebench.games.ptcg.rules.prompts import offers_cards
from valuebench.games.ptcg.rules.terms import DECK_SIZE, NONE, Area, Context, Event
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.formats.position import listed
from valuebench.kaggle.formats.stepper import Stepper
from valuebench.kaggle.tracking.arranging import HiddenCards, name_the_draws, wishes_of
from valuebench.kaggle.tracking.choices import answers, main_actions
from valuebench.kaggle.tracking.logs import SOMEWHERE, LogEntry, number_of
from valuebench.kaggle.tracking.showing import shows

_MOST_STEPS: Final = 1500  # About half a second.
_MOST_REPAIRS: Final = 30
_NEW_MOVE: Final = (Event.PLAY, Event.ATTACK, Event.TURN_END)
_NOTHING: Final = LogEntry(NONE, NONE, NONE)
# What two ways to the same point of the log may differ in, and the rest of the log depend on.
_MEMORY: Final = ("done", "shared_spent", "stadium_used", "lingering", "slots")


class OwnAnswer(NamedTuple):
    """An answer that the tracked player gave."""

    logged: int  # How long the log was then.
    picks: Sequence[int]


class _Node(NamedTuple):
    state: bytes
    logged: int  # So much of the log is explained.
    answered: int
    last_main: int = NONE  # `logged` at the opponent's last main prompt.
    idle_moves: int = 0  # In a row, that logged nothing.


@dataclass
class Explanation:
    """A depth-first search from the stepper's state. If `find` succeeds, it leaves the stepper at the end."""

    stepper: Stepper
    log: Sequence[LogEntry]
    own: Sequence[OwnAnswer]
    observation: Json
    most_idle_moves: int
    steps: int = 0
    _tried: set[tuple[object, ...]] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._viewer: int = self.observation["current"]["yourIndex"]
        self._shown_deck = dict.fromkeys(map(number_of, self.observation["select"]["deck"] or ()), Area.DECK)

    def find(self) -> bool:
        stack = [iter([_Node(self.stepper.states.tobytes(), 0, 0)])]
        while stack and self.steps < _MOST_STEPS and len(self.log) < MAX_EVENTS:
            if (node := next(stack[-1], None)) is None:
                stack.pop()
                continue
            self.stepper.load(node.state)
            if self.stepper.state["seat"] != self._viewer:
                stack.append(self._after_the_rival(node))
            elif node.answered < len(self.own):
                stack.append(self._after_the_viewer(node))
            elif node.logged == len(self.log) and shows(self.stepper, self.observation):
                return True
        return False

    def _after_the_viewer(self, node: _Node) -> Iterator[_Node]:
        logged, picks = self.own[node.answered]
        if logged == node.logged:
            actions = self.stepper.actions_for(picks, self.stepper.legal()[0])
            for somewhere in self._sources(node):
                yield from self._step(node._replace(answered=node.answered + 1), somewhere, actions)

    def _after_the_rival(self, node: _Node) -> Iterator[_Node]:
        stepper, coming = self.stepper, self.log[node.logged :]
        is_main = stepper.state["prompt"]["context"] == Context.MAIN
        if is_main:
            idle_moves = node.idle_moves + 1 if node.last_main == node.logged else 0
            node = node._replace(last_main=node.logged, idle_moves=idle_moves)
            parts = (stepper.state["players"]["spent"], *(stepper.state[name] for name in _MEMORY))
            memory = (node.logged, *(part.tobytes() for part in parts))
            if idle_moves > self.most_idle_moves or memory in self._tried:
                return
            self._tried.add(memory)
        for somewhere in self._sources(node, is_main):
            stepper.load(node.state)
            hidden = self._arrange(node, somewhere, {})[0]
            arranged = node._replace(state=stepper.states.tobytes())
            if is_main:
                moves: Iterator[list[int]] = (
                    [each] for each in main_actions(stepper, next(iter(coming), None))
                )
            else:
                moves = map(
                    partial(stepper.actions_for, legal=()), answers(stepper, coming, list(hidden.areas))
                )
            for actions in list(moves):
                yield from self._step(arranged, somewhere, actions)

    def _move_ahead(self, node: _Node) -> list[LogEntry]:
        coming = self.log[node.logged :]
        return [*coming[:1], *takewhile(lambda each: each.kind not in _NEW_MOVE, coming[1:])]

    def _sources(self, node: _Node, is_main: bool = False) -> tuple[int, ...]:
        """Return the piles to try as the source of attached cards, which the log does not give."""
        ahead = self._move_ahead(node)
        if not any(each.source == SOMEWHERE and each.seat != self._viewer for each in ahead):
            return (Area.DECK if any(each.source == SOMEWHERE for each in ahead) else Area.HAND,)
        is_a_search = any(each.kind == Event.SHUFFLE for each in ahead)
        from_the_hand = not is_a_search or (is_main and ahead[0].source == SOMEWHERE)
        return (Area.HAND, Area.DECK) if from_the_hand else (Area.DECK, Area.HAND)

    def _arrange(self, node: _Node, somewhere: int, prized: dict[int, int]) -> tuple[HiddenCards, list[int]]:
        """Move the hidden cards to suit the log, and return them with a card for each entry to come."""
        coming, hidden = self.log[node.logged :], HiddenCards(self.stepper.state, self._viewer)
        wishes = wishes_of(coming, somewhere)
        wishes |= {card: area for card, area in (prized | self._shown_deck).items() if card not in wishes}
        denied = hidden.gather(wishes)
        hidden.commit()
        loose = [each.mover for each in self._move_ahead(node) if each.source == SOMEWHERE]
        return hidden, name_the_draws(coming, hidden, wishes, denied, loose)

    def _step(self, node: _Node, somewhere: int, actions: Sequence[int]) -> Iterator[_Node]:
        """Yield the node after the actions, if they log what they should."""
        stepper, coming, prized = self.stepper, self.log[node.logged :], dict[int, int]()
        stepper.load(node.state)
        hidden, cards = self._arrange(node, somewhere, prized)
        for _ in range(_MOST_REPAIRS):
            before = stepper.states.tobytes()
            written = self._act(actions, coming, cards)
            if written is None:
                return
            pairs = zip(written, [*coming, _NOTHING], strict=False)
            wrong = next(((ours, real) for ours, real in pairs if not _is_like(ours, real)), None)
            if wrong is None:
                after = node._replace(state=stepper.states.tobytes(), logged=node.logged + len(written))
                offered = self._own_deck_options(hidden)
                yield after
                # That led nowhere. Perhaps there was no such prompt, because all that it offers is prized.
                if not offered or offered.keys() <= prized.keys():
                    return
                stepper.load(before)
                prized |= offered
                hidden, cards = self._arrange(node, somewhere, prized)
                continue
            ours, real = wrong
            if ours._replace(card=real.card) != real or not {ours.card, real.card} <= hidden.areas.keys():
                return
            stepper.load(before)
            hidden.trade(ours.card, real.card)
            hidden.commit()

    def _act(
        self, actions: Sequence[int], coming: Sequence[LogEntry], cards: list[int]
    ) -> list[LogEntry] | None:
        journal, self.steps = self.stepper.journal, self.steps + 1
        guide = [(*each[:2], 0, card, *each[3:]) for each, card in zip(coming, cards, strict=True)]
        journal["events"][: len(guide) + 1] = [*guide, (NONE, NONE, 0, NONE, 0, 0)]
        journal["event_count"], journal["guide_end"] = 0, len(guide) + 1
        self.stepper.act(actions)
        if self.stepper.has_stopped or self.stepper.fault:
            return None
        written = journal["events"][: journal["event_count"]].tolist()
        return [LogEntry(kind, seat, *rest) for kind, seat, _, *rest in written]

    def _own_deck_options(self, hidden: HiddenCards) -> dict[int, int]:
        state = self.stepper.state
        if state["seat"] != self._viewer or not offers_cards(int(state["prompt"]["context"])):
            return {}
        options = listed(state["prompt"]["options"])
        are_in_doubt = all(
            card // DECK_SIZE == self._viewer
            and hidden.areas.get(card) == Area.DECK
            and hidden.may_be_in(card, Area.PRIZE)
            for card in options
        )
        return dict.fromkeys(options if are_in_doubt else (), Area.PRIZE)


def _is_like(ours: LogEntry, real: LogEntry) -> bool:
    return ours == real or (real.card == NONE and ours._replace(card=NONE) == real)
