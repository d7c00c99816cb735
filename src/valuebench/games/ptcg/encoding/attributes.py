"""Describes each card and attack by its numbers and its scripts, for a network that has never met it."""

from collections.abc import Iterator
from functools import cache
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from valuebench.games.ptcg.cards.assembler import program
from valuebench.games.ptcg.heuristic.advice import Gain
from valuebench.games.ptcg.interpreter.opcodes import Aspect
from valuebench.games.ptcg.interpreter.tables import ATTACK_IDS, FORMS
from valuebench.games.ptcg.rules.energy import total_of
from valuebench.games.ptcg.rules.terms import CardType

_GAINS: Final = Gain.LEAVE + 1
_TYPES: Final = CardType.SPECIAL_ENERGY + 1
_HABITS: Final = 7
# Numbers are divided by these, so that a typical one is near 1.
_HP, _DAMAGE, _SUPPORT, _COST = 200, 150, 60, 2


def _prospects(tables: Any, script: int) -> Iterator[Any]:
    index = tables["outlooks"][script]
    while script and tables["prospects"][index]["gain"] != Gain.END:
        yield tables["prospects"][index]
        index += 1


def _effects(tables: Any, scripts: list[int]) -> NDArray[np.float32]:
    """Return the chance of each kind of gain from the scripts, and then the types of card that they fetch."""
    found, facts = np.zeros(_GAINS + _TYPES, np.float32), tables["facts"]
    for prospect in (each for script in scripts for each in _prospects(tables, script)):
        found[prospect["gain"]] = max(found[prospect["gain"]], prospect["percent"] / 100)
        if prospect["gain"] in (Gain.FETCH, Gain.RECRUIT):
            kind = int(tables["queries"][prospect["query"]]["kind"])
            types = np.unique(facts["type"][(facts["kinds"][:, kind >> 6] >> (kind & 63)) & 1 == 1])
            found[_GAINS + types] = 1 / np.sqrt(len(types) or 1)
    return found


@cache
def attack_attributes() -> NDArray[np.float32]:
    """Return each attack's cost, typical damage and effects, [attacks, attributes]."""
    tables = program().tables[0]
    attacks, powers = tables["attacks"], np.zeros(ATTACK_IDS)
    powers[tables["facts"]["attacks"]] = tables["profiles"]["powers"] / _DAMAGE
    effects = [_effects(tables, [script]) for script in attacks["script"].tolist()]
    described = np.column_stack([np.ones(ATTACK_IDS), total_of(attacks["cost"]) / _COST, powers, effects])
    return np.asarray(described * (attacks["script"] != 0)[:, None], np.float32)


@cache
def card_attributes() -> NDArray[np.float32]:
    """Return what is printed on each card, and what its scripts do, [cards, attributes]."""
    tables = program().tables[0]
    facts, profiles = tables["facts"], tables["profiles"]
    own, aspects = [], np.zeros((FORMS, Aspect.ON_CHECKUP + 1))
    for card, each in enumerate(facts):
        passives = tables["passives"][each["first_passive"] :][: each["passives"]]
        aspects[card, passives["aspect"]] = 1
        own.append(_effects(tables, [each["script"], *passives["script"]]))
    described = np.column_stack(
        [
            np.eye(_TYPES)[facts["type"]],
            np.eye(4)[facts["stage"], 1:],
            np.eye(4)[facts["prizes"], 2:],
            facts["hp"] / _HP,
            facts["retreat"] / _COST,
            np.max(total_of(tables["attacks"]["cost"][facts["attacks"]]), 1) / _COST,
            profiles["power"] / _DAMAGE,
            profiles["promise"] / _DAMAGE,
            profiles["support"] / _SUPPORT,
            profiles["habits"][:, None] >> np.arange(_HABITS) & 1,
            own,
            aspects,
            attack_attributes()[facts["attacks"], 3 + Gain.SNIPE : 3 + _GAINS].max(1) / 2,
        ]
    )
    is_card = (facts["id"] == np.arange(FORMS)) & (facts["id"] > 0)  # The other rows are a card's forms.
    return np.asarray(described * is_card[:, None], np.float32)
