"""The SDK's search functions, on our engine."""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence
from itertools import count
from random import getrandbits
from typing import Final, NamedTuple

from valuebench.engine.compiler import engine_for
from valuebench.engine.layout import Records
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.belief.guessing import printed_ids
from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.rules.state import Mark
from valuebench.games.ptcg.rules.terms import NONE, Area, CardType, Context, Event
from valuebench.kaggle.formats.battle import is_answer
from valuebench.kaggle.formats.events import Json, Logged, as_seen_by, official_log
from valuebench.kaggle.formats.naming import OptionType, SelectType
from valuebench.kaggle.formats.position import CardObjects, listed
from valuebench.kaggle.formats.stepper import Stepper
from valuebench.kaggle.hosting.sdk import OUR_PREFIX
from valuebench.kaggle.tracking.showing import show

# A step is replayed until its coins fall as chosen, so any past this many are left to chance.
_MOST_CHOSEN_COINS: Final = 10
_COIN: Final[Json] = {
    "type": SelectType.YES_NO,
    "context": Context.COIN_HEAD,
    "minCount": 1,
    "maxCount": 1,
    "option": [{"type": OptionType.YES}, {"type": OptionType.NO}],
    "deck": None,
}


def search_input(world: Records) -> str:
    """Encode a world for `search_begin`. The agent can read it, so it must be a determinization."""
    return OUR_PREFIX + b64encode(zlib.compress(world.tobytes(), 1)).decode()


class _Node(NamedTuple):
    state: bytes
    select: Json | None  # None once the game is over.
    manual_coin: bool
    untold: tuple[tuple[Logged, ...], ...] = ((), ())  # By seat.
    # While coins are being chosen: the actions that flip them, which are still to be taken, and those so far.
    pending: Sequence[int] = ()
    heads: tuple[int, ...] = ()


class Search:
    def __init__(self) -> None:
        self._stepper, self._nodes, self._numbers = Stepper(engine_for(GAME)), dict[int, _Node](), count()

    def begin(self, blob: str, zones: Sequence[Sequence[int]], manual_coin: bool) -> Json:
        stepper, state = self._stepper, self._stepper.state
        stepper.load(zlib.decompress(b64decode(blob.removeprefix(OUR_PREFIX))))
        if unknown := [id for ids in zones for id in ids if id not in pool()]:
            raise ValueError(f"There is no card {unknown[0]}.")
        own, other = (state["players"][state["seat"] ^ side] for side in range(2))
        piles = [*own["piles"][[Area.DECK, Area.PRIZE]], *other["piles"][[Area.DECK, Area.PRIZE, Area.HAND]]]
        cards = state["cards"]
        for pile, ids in zip(piles, zones, strict=False):
            for card, id in zip(listed(pile), ids, strict=False):
                cards["id"][card] = cards["id"][card] if cards["marks"][card] & Mark.FACE_UP else id
        for id in zones[-1]:
            if not pool()[id].hp:
                raise ValueError(f"{pool()[id].name} is no Pokémon.")
            pokemon = state["slots"][other["line"][0]]
            cards["id"][pokemon["card"]], pokemon["max_hp"] = id, pool()[id].hp
        if not state["turn"] and other["line"][0] == NONE:
            rest = [pool()[id] for id in (*zones[2], *zones[4])]
            if not any(card.stage == 1 and card.type == CardType.POKEMON for card in rest):
                raise ValueError("In the setup, the opponent's cards must hold a Basic Pokémon.")
        return self._add(_Node(b"", None, manual_coin))

    def _add(self, node: _Node) -> Json:
        """Store the stepper's state as a node, and return the SDK's `SearchState` for it."""
        shown, seat = show(self._stepper), int(self._stepper.state["prompt"]["asked"])
        cards = CardObjects(printed_ids()[self._stepper.state["cards"]["id"]].tolist())
        for side, player in zip(shown["current"]["players"], self._stepper.state["players"], strict=True):
            side["prize"] = cards.pile(listed(player["piles"][Area.PRIZE]))  # As the official search does.
        shown["logs"] = [as_seen_by(seat, logged) for logged in node.untold[seat]]
        shown["select"] |= _COIN if node.pending else {}
        untold = tuple(() if each == seat else logs for each, logs in enumerate(node.untold))
        select, number = shown["select"] if shown["current"]["result"] == NONE else None, next(self._numbers)
        self._nodes[number] = node._replace(
            state=self._stepper.states.tobytes(), select=select, untold=untold
        )
        return {"observation": shown, "searchId": number}

    def step(self, number: int, picks: Sequence[int]) -> Json:
        stepper, node = self._stepper, self._nodes.get(number)
        if node is None or node.select is None:
            raise ValueError(
                "That search state is unknown or released." if node is None else "The game is over."
            )
        if not is_answer(picks, node.select):
            raise ValueError(f"{picks} is no answer to that prompt.")
        stepper.load(node.state)
        actions = node.pending or stepper.actions_for(picks, stepper.legal()[0])
        chosen = (*node.heads, 1 - picks[0]) if node.pending else ()
        while True:
            stepper.state["chance_key"], stepper.journal["event_count"] = getrandbits(63), 0
            stepper.act(actions)
            entries = stepper.journal["events"][: stepper.journal["event_count"]].tolist()
            coins = tuple(entry[4] for entry in entries if entry[0] == Event.COIN)
            if coins[: len(chosen)] == chosen[: len(coins)]:
                break
            stepper.load(node.state)
        if node.manual_coin and len(chosen) < min(len(coins), _MOST_CHOSEN_COINS):
            stepper.load(node.state)
            return self._add(node._replace(pending=actions, heads=chosen))
        ids = printed_ids()[stepper.state["cards"]["id"]].tolist()
        logs = [official_log(entry, ids) for entry in entries]
        return self._add(
            node._replace(untold=tuple((*each, *logs) for each in node.untold), pending=(), heads=())
        )

    def release(self, number: int) -> None:
        self._nodes.pop(number, None)

    def end(self) -> None:
        self._nodes.clear()
