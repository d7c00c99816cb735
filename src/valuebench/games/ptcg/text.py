"""A seat's view of the table, in words."""

from collections.abc import Iterable
from typing import Any, Final

from valuebench.engine.jit import names_in
from valuebench.engine.layout import Records
from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.features.options import Kind
from valuebench.games.ptcg.rules.terms import Area, Context

_VERBS: Final[dict[int, str]] = {
    Kind.PLAY: "play {card}",
    Kind.ATTACH: "attach {card} to {target}",
    Kind.EVOLVE: "evolve {target} into {card}",
    Kind.ABILITY: "use {card}",
    Kind.ATTACK: "attack with {attack}",
    Kind.RETREAT: "retreat",
    Kind.END_TURN: "end the turn",
    Kind.PICK_CARD: "pick {card}",
    Kind.PICK_ATTACK: "pick {attack}",
    Kind.PICK_NUMBER: "pick {number} (1 is also yes, and 0 no)",
    Kind.STOP: "stop picking",
}


def _card(id: int) -> str:
    return pool()[id].name if id > 0 else "a face-down card"


def _cards(ids: Iterable[int]) -> str:
    return ", ".join(_card(id) for id in ids if id) or "none"


def _place(place: int) -> str:
    return f"Bench {place}" if place else "Active"


def _pokemon(pokemon: Any) -> str:
    if pokemon["id"] < 0:
        return _card(pokemon["id"])
    health = f"{max(0, pokemon['max_hp'] - pokemon['damage'])}/{pokemon['max_hp']} HP"
    tools = f", {_cards(pokemon['tools'])}" * bool(pokemon["tools"].any())
    return f"{_card(pokemon['id'])}, {health}, {pokemon['energy'].sum()} Energy{tools}"


def _side(owner: str, side: Any) -> list[str]:
    deck, hand, prizes = (side["counts"][area] for area in (Area.DECK, Area.HAND, Area.PRIZE))
    return [
        f"{owner}: {prizes} Prize cards, {hand} in hand, {deck} in the deck, "
        f"{(side['discard'] > 0).sum()} discarded",
        *(f"  {_place(place)}: {_pokemon(each)}" for place, each in enumerate(side["line"]) if each["id"]),
    ]


def _option(option: Any) -> str:
    attacks = (each for card in pool().values() for each in card.attacks if each.id == option["attack"])
    where = f" ({_place(option['place'])})" * bool(option["place"] >= 0)
    words = _VERBS[option["kind"]].format(
        card="the opponent's " * bool(option["side"] and option["card"])
        + _card(option["card"])
        + where * bool(option["kind"] in (Kind.ABILITY, Kind.PICK_CARD)),
        target=_card(option["target"]) + where,
        attack=next(attacks).name if option["attack"] else "",
        number=option["number"],
    )
    return f"[{option['action']}] {words}"


def render(view: Any, options: Records) -> list[str]:
    """Return lines that show one observation, and the legal actions with their numbers."""
    own, other = view["sides"]
    prompt = names_in(Context)[view["context"]].lower().replace("_", " ")
    cause = f", for {_card(card)}" if (card := view["effect"] or view["context_card"]) else ""
    return [
        f"Turn {view['turn']}. Stadium: {_cards([view['stadium']])}.",
        *_side("The opponent", other),
        *_side("You", own),
        f"Your hand: {_cards(own['hand'])}",
        *([f"Prompt: {prompt}{cause}"] if len(options) else []),
        *map(_option, options),
    ]
