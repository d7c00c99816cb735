"""Measures what each attack does on the official engine once it has lost its text.

`python -m valuebench.kaggle.parity.bare_table` writes the table that `cards/bare_attacks.py` reads. In each
game, a Pokémon with Backtrack Badge Knocks Out Mega Hawlucha ex, and the Pokémon that steps up uses the
attack.
"""

from dataclasses import dataclass
from itertools import cycle, islice, takewhile
from random import Random
from typing import Final

import orjson

from valuebench.files import write_text
from valuebench.games.ptcg.cards.bare_attacks import BARE_ATTACKS_FILE, COIN, HIT
from valuebench.games.ptcg.cards.pool import ENERGY_LETTERS, Printed, PrintedAttack, pool
from valuebench.games.ptcg.decks.generator import Pairing, whole_pool
from valuebench.games.ptcg.rules.terms import DECK_SIZE, MOST_COPIES, Area, CardType, Context, Energy
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.formats.naming import AREAS, OptionType, SelectType
from valuebench.kaggle.official.library import OfficialBattle
from valuebench.kaggle.parity.apart import Aborted, call_apart
from valuebench.kaggle.parity.drivers import DRIVERS

_HAWLUCHA, _KANGASKHAN, _ZANGOOSE, _BADGE = 886, 756, 1002, 1420
_CHEREN, _URBAIN, _DAWN = 1224, 1236, 1231
_TESTER: Final = 1  # The seat that uses the attack.
_MOST_GAMES: Final = 24
_MOST_DECISIONS: Final = 150
_RESERVE: Final = 12  # Cards in a deck, below which its player stops drawing.
_CHANGE_OF_HP, _COIN = "HpChange", "Coin"


@dataclass(frozen=True)
class AttackTrial:
    """Builds and steers games toward one attack's loss of its text."""

    card: Printed
    attack: PrintedAttack

    def decks(self, rng: Random) -> Pairing:
        generator = whole_pool()
        types = [ENERGY_LETTERS.index(letter) for letter in self.attack.cost]
        energy = [generator.energy[each].id for each in types if each != Energy.COLORLESS]
        plain = [generator.energy[Energy.FIGHTING].id]
        line = {_HAWLUCHA, *(each.id for each in generator.line_of(self.card, rng))}
        return (
            _deck([_KANGASKHAN, _ZANGOOSE, _BADGE, _CHEREN, _URBAIN], plain),
            _deck([*sorted(line), _CHEREN, _DAWN if self.card.stage > 1 else _URBAIN], energy or plain),
        )

    def _is_ready(self, pokemon: Json) -> bool:
        return pokemon["id"] == self.card.id and len(pokemon["energies"]) >= len(self.attack.cost)

    def _tester_wish(self, option: Json, player: Json, is_left_over: bool) -> int:
        """Return how much the tester wants an option. Ending the turn counts 1."""
        kind: int = option["type"]
        if kind == OptionType.ATTACK:
            return 9 if is_left_over and option["attackId"] == self.attack.id else 0
        if is_left_over:  # Any other effect would clear it.
            return 0
        if kind in (OptionType.ATTACH, OptionType.EVOLVE) and option["inPlayArea"] == AREAS[Area.BENCH]:
            target = player["bench"][option["inPlayIndex"]]
            if target["id"] != _HAWLUCHA or self.card.id == _HAWLUCHA:
                return 3 + (kind == OptionType.EVOLVE) + bool(target["id"] == self.card.id)
        if kind == OptionType.PLAY and player["hand"][option["index"]]["id"] == _HAWLUCHA:
            return 6 * (self.card.id == _HAWLUCHA)
        return 6 if kind == OptionType.PLAY and player["deckCount"] > _RESERVE else 0

    def _helper_wish(self, option: Json, player: Json, tester: Json) -> int:
        """Return how much the seat with the Badge wants an option. It attacks once the tester is ready."""
        kind: int = option["type"]
        if kind == OptionType.ATTACK:
            is_due = player["active"][0]["tools"] and any(map(self._is_ready, tester["bench"]))
            return 2 * bool(is_due and option["attackId"] == pool()[player["active"][0]["id"]].attacks[-1].id)
        if kind == OptionType.ATTACH:
            return 3 if option["inPlayArea"] == AREAS[Area.ACTIVE] else 0
        return 4 if kind == OptionType.PLAY and player["deckCount"] > _RESERVE else 0

    def answer(self, observation: Json, rng: Random) -> list[int]:
        select, current = observation["select"], observation["current"]
        seat, tester = current["yourIndex"], current["players"][_TESTER]
        options, player = select["option"], current["players"][seat]
        wishes: list[int]
        if select["type"] == SelectType.MAIN:
            wishes = [
                1
                if each["type"] == OptionType.END
                else self._tester_wish(each, player, select["effect"] is not None)
                if seat == _TESTER
                else self._helper_wish(each, player, tester)
                for each in options
            ]
        elif seat == _TESTER and select["context"] == Context.SETUP_ACTIVE_POKEMON:
            wishes = [player["hand"][each["index"]]["id"] == _HAWLUCHA for each in options]
        elif seat == _TESTER and select["context"] == Context.TO_ACTIVE:
            wishes = [self._is_ready(player["bench"][each["index"]]) for each in options]
        else:
            return DRIVERS["thorough"](observation, rng)
        return [wishes.index(max(wishes))]

    def play(self, seed: int) -> list[Json] | None:
        """Return the attack's coins and changes of HP, or None if the game did not come to it."""
        rng = Random(seed)
        with OfficialBattle(*self.decks(rng)) as battle:
            for _ in range(_MOST_DECISIONS):
                seen = orjson.loads(battle.observation())
                current, is_main = seen["current"], seen["select"]["type"] == SelectType.MAIN
                if current["result"] >= 0:
                    break
                is_due = is_main and current["yourIndex"] == _TESTER
                is_waiting = is_due and not seen["select"]["effect"]
                if is_waiting and current["players"][_TESTER]["active"][0]["id"] != _HAWLUCHA:
                    break
                battle.select(picks := self.answer(seen, rng))
                if is_due and seen["select"]["option"][picks[0]]["type"] == OptionType.ATTACK:
                    battle.observation()  # Only that adds the frame.
                    logs = orjson.loads(battle.frames())[-1]["logs"]
                    of_attack = takewhile(lambda log: log["type"] not in ("TurnEnd", "MoveCard"), logs)
                    return [log for log in of_attack if log["type"] in (_CHANGE_OF_HP, _COIN)]
        return None


def _deck(fours: list[int], energy: list[int]) -> list[int]:
    cards = fours * MOST_COPIES
    return cards + list(islice(cycle(energy), DECK_SIZE - len(cards)))


def spelt(logs: list[Json]) -> str:
    """Return an attack's coins and changes of HP, in the table's letters."""
    return "".join(COIN if log["type"] == _COIN else HIT for log in logs)


def events_of(trial: AttackTrial) -> str | None:
    """Return the attack's events, or None if no game came to it. A first tails may hide a later coin."""
    events = None
    for seed in range(_MOST_GAMES):
        try:
            logs = call_apart(trial.play, seed)
        except Aborted:  # On heads, many attacks do.
            if events:
                break
            continue
        if logs is not None:
            events = spelt(logs)
            if events != COIN + HIT or logs[0]["head"]:
                break
    return events


def trials() -> list[AttackTrial]:
    pokemon = [card for card in pool().values() if card.type == CardType.POKEMON]
    return [AttackTrial(card, attack) for card in pokemon for attack in card.attacks if attack.has_text]


if __name__ == "__main__":
    measured = {trial.attack.id: events_of(trial) for trial in trials()}
    rows = [f"{attack},{events}\n" for attack, events in sorted(measured.items()) if events is not None]
    write_text(BARE_ATTACKS_FILE, "".join(["attack,events\n", *rows]))
