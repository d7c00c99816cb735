"""Describes the answers to a frame's prompt, and finds those that are equivalent or nearly so."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import cache
from typing import Final, NamedTuple

from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.rules.terms import Area
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.formats.naming import AREAS

Picks = tuple[int, ...]  # Indices of a prompt's options.
UNSEEN: Final = "a card"

_PRIZE: Final = "a Prize card"
_PILES: Final = {
    AREAS[Area.DECK]: "deck",
    AREAS[Area.HAND]: "hand",
    AREAS[Area.DISCARD]: "discard",
    AREAS[Area.ACTIVE]: "active",
    AREAS[Area.BENCH]: "bench",
}
_ON_THE_TABLE: Final = {AREAS[Area.STADIUM]: "stadium", AREAS[Area.LOOKING]: "looking"}
_ATTACHED: Final = {"energyIndex": "energyCards", "toolIndex": "tools"}
_CONDITIONS: Final = ("Poisoned", "Burned", "Asleep", "Paralyzed", "Confused")
_ORDER_COUNTS: Final = ("ToDeck", "ToDeckBottom", "SkillOrder")
_MOVES: Final = {
    "Play": "play {}",
    "Attach": "attach {}",
    "Evolve": "evolve {}",
    "Ability": "use {}",
    "Discard": "discard {}",
    "Attack": "attack with {}",
    "Retreat": "retreat",
    "End": "end the turn",
}
_ANSWERS: Final = {
    "SetupActivePokemon": "start with {}",
    "SetupBenchPokemon": "bench {}",
    "Switch": "switch in {}",
    "ToActive": "promote {}",
    "ToBench": "bench {}",
    "ToField": "put {} into play",
    "ToHand": "take {}",
    "ToDeck": "put {} into the deck",
    "ToDeckBottom": "put {} under the deck",
    "NotMove": "keep {}",
    "Damage": "damage {}",
    "RemoveDamageCounter": "take damage counters off {}",
    "Heal": "heal {}",
    "AttachFrom": "attach to {}",
    "AttachTo": "attach {}",
    "SkillOrder": "resolve in the order {}",
    "Attack": "attack with {}",
    "EvolvesTo": "evolve into {}",
    **dict.fromkeys(("Evolve", "EvolvesFrom"), "evolve {}"),
    **dict.fromkeys(("SwitchEnergy", "SwitchEnergyCard"), "move {}"),
    "DrawCount": "draw {}",
    "DamageCounterCount": "place {} damage counters",
    "RemoveDamageCounterCount": "take off {} damage counters",
    **dict.fromkeys(("DamageCounter", "DamageCounterAny"), "put damage counters on {}"),
    **dict.fromkeys(
        ("Discard", "DiscardEnergy", "DiscardEnergyCard", "DiscardToolCard", "DiscardCardOrAttachedCard"),
        "discard {}",
    ),
}
_YES_OR_NO: Final = {
    "IsFirst": ("go first", "go second"),
    "Mulligan": ("take a mulligan", "keep the hand"),
    "Activate": ("use the effect", "decline the effect"),
    "FirstEffect": ("choose the first effect", "choose the second effect"),
    "CoinHead": ("call heads", "call tails"),
}


class _Named(NamedTuple):
    words: str
    identity: Hashable  # Equal for two copies of a card in one pile. It lasts from prompt to prompt.
    serials: tuple[int, ...] = ()  # Of the cards that the words name.


@cache
def _attack_names() -> dict[int, str]:
    return {attack.id: attack.name for card in pool().values() for attack in card.attacks}


def listing(names: list[str]) -> str:
    def counted(name: str, count: int) -> str:
        if count == 1:
            return name
        return (
            f"{count} {name[2:]}s" if name in (UNSEEN, _PRIZE) else f"{name} \N{MULTIPLICATION SIGN}{count}"
        )

    parts = [counted(*each) for each in Counter(names).items()]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]])) or "nothing"


class Prompt:
    def __init__(self, frame: Json) -> None:
        self._select, self._current = frame["select"], frame["current"]
        self._context: str = self._select["context"]
        self.seat: int = self._current["yourIndex"]
        self.turn: int = self._current["turn"]
        self.most: int = self._select["maxCount"]
        self.is_main = self._context == "Main"
        self._options = [self._option(option) for option in self._select["option"]]

    def identity(self, picks: Picks) -> Hashable:
        """Return a key that is equal for answers that come to the same."""
        picked = tuple(self._options[pick].identity for pick in picks)
        return self._context, picked if self._context in _ORDER_COUNTS else frozenset(Counter(picked).items())

    def serials(self, picks: Picks) -> list[int]:
        return [serial for pick in picks for serial in self._options[pick].serials]

    def words(self, picks: Picks, unseen: frozenset[int] = frozenset()) -> str:
        """Describe an answer, without naming the cards whose serials are `unseen`."""
        options = [self._options[pick] for pick in picks]
        picked = listing(
            [
                UNSEEN if unseen.intersection(each.serials) and not self.is_main else each.words
                for each in options
            ]
        )
        if self.is_main:
            return _MOVES.get(self._select["option"][picks[0]]["type"], "choose {}").format(picked)
        template = "{}" if self._select["type"] == "YesNo" else _ANSWERS.get(self._context, "choose {}")
        answer = template.format(picked)
        cause = self._select["effect"] or self._select["contextCard"]
        return (
            f"{answer} (for {pool()[cause['id']].name})"
            if cause and cause["serial"] not in unseen
            else answer
        )

    def neighbours(self, picks: Picks) -> Iterator[Picks]:
        """Yield the answers with one pick fewer, more or changed. For one pick, that is all the others."""
        unpicked = [index for index in range(len(self._options)) if index not in picks]
        if len(picks) > self._select["minCount"]:
            yield from (picks[:place] + picks[place + 1 :] for place in range(len(picks)))
        for other in unpicked:
            if len(picks) < self.most:
                yield (*picks, other)
            yield from ((*picks[:place], other, *picks[place + 1 :]) for place in range(len(picks)))
        if self._context in _ORDER_COUNTS:
            yield picks[::-1]

    def _option(self, option: Json) -> _Named:
        kind = option["type"]
        if "index" in option:
            named = self._with_card(option)
            return named._replace(identity=(kind, named.identity))
        if kind in ("Yes", "No"):
            words = _YES_OR_NO.get(self._context, ("say yes", "say no"))[kind == "No"]
        elif kind == "Attack":
            words = _attack_names()[option["attackId"]]
        elif kind == "Skill":
            words = pool()[option["cardId"]].name if option["cardId"] else "Special Conditions"
        elif kind == "SpecialCondition":
            words = _CONDITIONS[option["specialConditionType"]]
        else:
            words = str(option.get("number", kind))
        return _Named(words, tuple(option.items()))

    def _with_card(self, option: Json) -> _Named:
        owner, area = option.get("playerIndex", self.seat), option.get("area", AREAS[Area.HAND])
        if area == AREAS[Area.PRIZE]:
            return _Named(_PRIZE, (owner, area))
        if area not in _PILES | _ON_THE_TABLE:
            return _Named(f"card {option['index'] + 1}", tuple(option.items()))
        card, named = self._card(owner, area, option["index"])
        if "inPlayArea" in option:
            target = self._card(owner, option["inPlayArea"], option["inPlayIndex"])[1]
            evolves = option["type"] == "Evolve"
            words = f"{target.words} into {named.words}" if evolves else f"{named.words} to {target.words}"
            return _Named(words, (named.identity, target.identity), named.serials + target.serials)
        for index, pile in _ATTACHED.items():
            if index in option:
                part = card[pile][option[index]]
                return _Named(f"{part['name']} on {named.words}", (part["id"], named.identity), named.serials)
        if option["type"] == "Ability" and "hp" in card:
            return named._replace(words=f"the Ability of {named.words}")
        return named

    def _card(self, owner: int, area: int, index: int) -> tuple[Json, _Named]:
        if area in _ON_THE_TABLE:
            card = self._current[_ON_THE_TABLE[area]][index]
            return card, _Named(card["name"], (area, card["id"]), (card["serial"],))
        card = self._current["players"][owner][_PILES[area]][index]
        whose = "" if owner == self.seat else "the opponent's "
        if "hp" not in card:
            return card, _Named(whose + card["name"], (owner, area, card["id"]), (card["serial"],))
        place = "Active" if area == AREAS[Area.ACTIVE] else f"Bench {index + 1}"
        return card, _Named(f"{whose}{card['name']} ({place})", card["serial"], (card["serial"],))
