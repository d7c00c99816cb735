"""Compiles the cards' scripts into the tables that the engine runs."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from valuebench.engine.layout import Records, zeros
from valuebench.games.ptcg.cards import expressions as e
from valuebench.games.ptcg.cards.bare_attacks import bare_attack
from valuebench.games.ptcg.cards.definitions import AttackScript, Script
from valuebench.games.ptcg.cards.facts import in_form, printed_facts, species_numbers
from valuebench.games.ptcg.cards.forecast import Forecast, forecast
from valuebench.games.ptcg.cards.forms import forms, is_fossil
from valuebench.games.ptcg.cards.gates import to_play, to_use
from valuebench.games.ptcg.cards.kinds import ANY, Kind
from valuebench.games.ptcg.cards.language.effects import Effect, Instruction, Passive
from valuebench.games.ptcg.cards.pool import ENERGY_LETTERS, Printed, PrintedAttack, plain_name, pool
from valuebench.games.ptcg.cards.profiles import add_promises, profile
from valuebench.games.ptcg.cards.scripts import SCRIPTS
from valuebench.games.ptcg.cards.scripts.rulebook import (
    AILMENT_RULE,
    FOSSIL_RULES,
    PROCEDURE_SCRIPTS,
    TERA_RULE,
)
from valuebench.games.ptcg.interpreter.opcodes import FALSE, TRUE, Aspect, Code, Measure
from valuebench.games.ptcg.interpreter.tables import FORMS, ITSELF, Tables, Trait
from valuebench.games.ptcg.rules.energy import with_units
from valuebench.games.ptcg.rules.state import Origin
from valuebench.games.ptcg.rules.terms import NONE, Area, CardType

_DEFENCES = (
    Aspect.DAMAGE_TAKEN,
    *range(Aspect.BLOCKS_DAMAGE, Aspect.ENDURES + 1),
    Aspect.ON_DAMAGED,
)
WEIGHTS_FILE = Path(__file__).parents[1] / "heuristic" / "weights.json"


@dataclass(frozen=True)
class Piece:
    """One effect of one card, which is the unit of coverage and triage."""

    card: int
    name: str
    ops: range = range(0)
    passive: int = 0


@dataclass(frozen=True)
class Program:
    tables: Records
    pieces: tuple[Piece, ...]


def missing_parts(card: Printed, scripts: dict[int, Script] = SCRIPTS) -> list[str]:
    """Return the names of the card's texts that have no script. With none, it is implemented."""
    script = scripts.get(card.id)
    if card.type != CardType.POKEMON:
        return [] if script or card.type == CardType.BASIC_ENERGY else [card.name]
    written = {*script.abilities, *(each.name for each in script.attacks)} if script else set()
    texts = [*card.skills, *(each.name for each in card.attacks if each.has_text)]
    return [name for name in texts if plain_name(name) not in written]


@dataclass
class _Assembler:
    """Collects the rows of the tables, and shares those that are equal."""

    # Row 0 of each table stands for none.
    rows: dict[str, list[dict[str, int]]] = field(default_factory=lambda: defaultdict(lambda: [{}]))
    known: dict[tuple[Any, ...], int] = field(default_factory=dict)
    kinds: dict[Kind, int] = field(default_factory=lambda: {ANY: 0})
    bits: dict[str, dict[Any, int]] = field(default_factory=lambda: defaultdict(dict))
    pieces: list[Piece] = field(default_factory=list)
    outlooks: dict[int, int] = field(default_factory=dict)

    def add(self, table: str, **row: int) -> int:
        self.rows[table].append(row)
        return len(self.rows[table]) - 1

    def share(self, table: str, **row: int) -> int:
        key = (table, *row.items())
        if key not in self.known:
            self.known[key] = self.add(table, **row)
        return self.known[key]

    def bit(self, group: str, name: Any) -> int:
        return 1 << self.bits[group].setdefault(name, len(self.bits[group]))

    def kind(self, kind: Kind | None) -> int:
        return ITSELF if kind is None else self.kinds.setdefault(kind, len(self.kinds))

    def query(self, cards: e.Cards | None) -> int:
        if cards is None:
            return 0
        kinds = {"kind": self.kind(cards.kind), "part_kind": self.kind(cards.part_kind)}
        return self.share("queries", **vars(cards) | kinds)

    def amount(self, number: e.Number) -> int:
        index = 0
        for each in e.amount_of(number).summands:
            query = self.query(each.cards)
            index = self.share(
                "terms", query=query, scale=each.scale, cap=each.cap, plus=index, measure=each.measure
            )
        return index

    def check(self, condition: e.Condition, if_true: int = TRUE, if_false: int = FALSE) -> int:
        match condition:
            case e.Not(negated):
                return self.check(negated, if_false, if_true)
            case e.Both(first, second):
                return self.check(first, self.check(second, if_true, if_false), if_false)
            case e.Reaches(amount, least):
                return self.share(
                    "checks", amount=self.amount(amount), least=least, if_true=if_true, if_false=if_false
                )
        return if_true

    def passives(self, passives: Sequence[tuple[Passive, str, int]], card: int) -> int:
        """Add (passive, name, origin) triples as adjacent rows, and return the index of the first."""
        first = len(self.rows["passives"])
        self.rows["passives"] += [{} for _ in passives]
        attacks = {plain_name(each.name): each.id for each in pool()[card].attacks} if card else {}
        for index, (passive, name, origin) in enumerate(passives, first):
            self.rows["passives"][index] = {
                "aspect": passive.aspect,
                "whom": self.query(passive.whom),
                "against": self.kind(passive.against),
                "check": self.check(passive.when),
                "amount": self.amount(passive.amount),
                "attack": attacks[passive.attack] if passive.attack else 0,
                "exclusive": 0 if passive.stacks else self.bit("exclusive", name),
                "origin": origin,
                "foes_only": passive.aspect in _DEFENCES and not passive.from_anyone,
                "once": passive.once,
                "outlasts_switch": passive.outlasts_switch,
                "reaches_newcomers": passive.reaches_newcomers,
                "is_late": passive.is_late,
                "script": self.script(passive.effect, card, name) if passive.effect else 0,
            }
            if not passive.effect:
                self.pieces.append(Piece(card, name, passive=index))
        return first

    def script(self, effect: Effect, card: int, name: str) -> int:
        left = {
            index: self.passives([(each.passive, name, Origin.RULE)], card)
            for index, each in enumerate(effect.instructions)
            if each.passive
        }
        first = len(self.rows["ops"])
        for index, each in enumerate((*effect.instructions, Instruction(Code.END))):
            self.add(
                "ops",
                code=each.code,
                query=self.query(each.cards),
                amount=self.amount(each.amount),
                least=self.amount(each.least),
                check=self.check(each.check),
                target=left.get(index, first + index + 1 + each.jump),
                flags_set=each.flags,
                detail=each.detail,
                into=each.into.area - Area.CHOSEN,
                about=each.about.area if each.about else NONE,
            )
        answered = [index + 1 for index, each in enumerate(effect.instructions) if each.code == Code.ASK]
        for start in (0, *answered):
            self.outlooks[first + start] = self.outlook(forecast(effect, start))
        self.pieces.append(Piece(card, name, range(first, len(self.rows["ops"]))))
        return first

    def bare_script(self, effect: Effect) -> int:
        """Assemble a script that many attacks share. It is no card's, so coverage does not count it."""
        key = ("bare script", effect)
        if key not in self.known:
            self.known[key] = self.script(effect, 0, "")
            self.pieces.pop()
        return self.known[key]

    def outlook(self, forecasts: list[Forecast]) -> int:
        first = len(self.rows["prospects"])
        for each in forecasts:
            self.add(
                "prospects",
                gain=each.gain,
                query=self.query(each.cards),
                target=self.query(each.target),
                amount=self.amount(each.amount),
                check=self.check(each.when),
                flags_set=each.flags,
                percent=each.percent,
                as_counters=each.as_counters,
            )
        self.add("prospects")
        return first

    def attack(self, card: Printed, printed: PrintedAttack, written: AttackScript | None) -> dict[str, int]:
        written = written or AttackScript(printed.name, Effect())
        effect, cost = written.with_damage(printed.damage), 0
        for letter in printed.cost:
            cost = with_units(cost, ENERGY_LETTERS.index(letter), 1)
        script = self.script(effect, card.id, printed.name)
        return {
            "cost": cost,
            "script": script,
            "bare_script": self.bare_script(bare_attack(printed, effect)),
            "needs": self.check(effect.needs),
            "copies": self.query(written.copies),
        }

    def behaviour(self, card: Printed, script: Script) -> dict[str, int]:
        origin = Origin.ABILITY if card.stage else Origin.CARD
        name = script.abilities[0] if script.abilities else script.name
        rules = [TERA_RULE] * ("tera" in card.marks) + list(FOSSIL_RULES) * is_fossil(card)
        labelled = [
            *((each, name, origin) for each in script.passives),
            *((each, attack.name, Origin.ATTACK) for attack in script.attacks for each in attack.passives),
            *((each, "Its rule", Origin.RULE) for each in rules),
        ]
        first, passives = self.passives(labelled, card.id), [each[0] for each in labelled]
        (play_gates, play_rest), (use_gates, use_rest) = to_play(card, script), to_use(script)
        return {
            "play_gates": play_gates,
            "play_check": self.check(play_rest),
            "use_gates": use_gates,
            "use_check": self.check(use_rest),
            "first_passive": first,
            "passives": len(passives),
            "own_passives": _aspects(each for each in passives if each.whom.area == Area.THIS),
            "wide_passives": _aspects(each for each in passives if each.whom.area != Area.THIS),
            "script": self.script(script.effect, card.id, name) if script.effect else 0,
            "needs": self.check(script.effect.needs) if script.effect else TRUE,
            "shared_use": self.bit("shared", name) if script.shares_use else 0,
            "fits": self.kind(script.fits),
            "traits": script.traits | (Trait.COPIES if any(each.copies for each in script.attacks) else 0),
            "units": script.units,
            "alias": species_numbers().get(script.alias, 0),
            "stands_alone": card.stage <= 1 or script.traits & Trait.GOES_TO_BENCH != 0,
        }


def _aspects(passives: Iterable[Passive]) -> int:
    return sum({1 << passive.aspect for passive in passives})


def _write(table: Records, rows: dict[int, dict[str, Any]]) -> None:
    for name in {name for row in rows.values() for name in row}:
        indices = [index for index, row in rows.items() if name in row]
        table[name][indices] = np.array([rows[index][name] for index in indices], table[name].dtype)


def _check_names(card: Printed, script: Script) -> None:
    printed = {plain_name(name) for name in (card.name, *card.skills, *(each.name for each in card.attacks))}
    if strange := {script.name, *script.abilities, *(each.name for each in script.attacks)} - printed:
        raise ValueError(f"Card {card.id} is {card.name}, and has nothing named {', '.join(strange)}.")


def assemble(scripts: dict[int, Script]) -> Program:
    """Compile the scripts into the engine's tables. A card with a missing part is left unplayable."""
    assembler, facts, profiles = _Assembler(), printed_facts(), {}
    attacks: dict[int, dict[str, Any]] = {}
    tables = zeros(Tables, 1)
    for procedure, (name, effect) in PROCEDURE_SCRIPTS.items():
        tables["procedures"][0, procedure] = assembler.script(effect, 0, name)
    tables["ailment_trigger"] = assembler.passives([(AILMENT_RULE, "Special Conditions", Origin.RULE)], 0)
    for card in pool().values():
        script = scripts.get(card.id, Script(card.id, plain_name(card.name)))
        _check_names(card, script)
        if not missing_parts(card, scripts):
            behaviour = assembler.behaviour(card, script)
            sized_up = profile(card, script)
            printed = forms()[card.id]
            for row in {card.id, printed.in_play, printed.muted}:
                facts[row] |= in_form(behaviour, forms()[row])
                profiles[row] = dict(sized_up)
            written = {each.name: each for each in script.attacks}
            attacks |= {
                each.id: assembler.attack(card, each, written.get(plain_name(each.name)))
                for each in card.attacks
            }
    add_promises(profiles, facts)
    for name, rows in {"facts": facts, "attacks": attacks, "profiles": profiles}.items():
        _write(tables[name][0], rows)
    for name, listed in assembler.rows.items():
        _write(tables[name][0], dict(enumerate(listed)))
    tables["outlooks"][0, list(assembler.outlooks)] = list(assembler.outlooks.values())
    for name, weight in json.loads(WEIGHTS_FILE.read_bytes()).items():
        tables["weights"][name] = weight
    tables["terms"]["measure"][0, 0] = Measure.ONE
    for kind, index in assembler.kinds.items():
        members = np.unpackbits(
            np.frombuffer(kind.ids.to_bytes(FORMS // 8, "little"), np.uint8), bitorder="little"
        )
        tables["facts"]["kinds"][0, :, index >> 6] |= members.astype(np.int64) << (index & 63)
    return Program(tables, tuple(assembler.pieces))


@cache
def program() -> Program:
    return assemble(SCRIPTS)


def fill_tables(tables: Any) -> None:
    for name in program().tables.dtype.names or ():
        tables[name] = program().tables[name][0]
