"""Scores the main prompt's actions. All that is worth doing goes before the attack, in a fixed order."""

from enum import IntEnum, auto
from typing import Final

from valuebench.engine.jit import compiled, constants
from valuebench.games.ptcg.heuristic.advice import Gain, Habit
from valuebench.games.ptcg.heuristic.combat import WIN, attack_value, hp_left, strike, worth
from valuebench.games.ptcg.heuristic.plan import charge_value, defender, gain_from_switching
from valuebench.games.ptcg.heuristic.plays import effect_value
from valuebench.games.ptcg.heuristic.wants import bench_value_now, want
from valuebench.games.ptcg.interpreter.opcodes import Aspect
from valuebench.games.ptcg.interpreter.tables import Tables, facts_of, is_of_kind
from valuebench.games.ptcg.rules.attacks import attack_at, retreat_cost
from valuebench.games.ptcg.rules.energy import total_of
from valuebench.games.ptcg.rules.state import Once, Ptcg, owner_of
from valuebench.games.ptcg.rules.terms import (
    ABILITY,
    ATTACK,
    END_TURN,
    HAND_STRIDE,
    NONE,
    RETREAT,
    STADIUM_ABILITY,
    Area,
    CardType,
)

_STEP: Final = 8 * WIN
_CARD_DAMAGE: Final = 20  # The damage that a card in hand is taken to add, if the hand counts.


@constants
class Order(IntEnum):
    """The order of a turn's moves. The highest goes first."""

    ATTACK = 1
    LAST_ITEM = auto()
    RETREAT = auto()
    SUPPORTER = auto()
    ATTACH = auto()
    ITEM = auto()
    EVOLVE = auto()
    ABILITY = auto()
    BENCH = auto()
    WIN = auto()


@compiled
def _ranked(order: int, value: int) -> int:
    return order * _STEP + min(value, _STEP - 1) if value > 0 else -1


@compiled
def _tool_value(state: Ptcg, tables: Tables, card: int, place: int) -> int:
    facts, slot = facts_of(state, tables, card), state.players[state.seat].line[place]
    passive, heir = tables.passives[facts.first_passive], state.notes.heirs[place]
    if not is_of_kind(tables.facts[heir], tables.queries[passive.whom].kind):
        return 0
    if passive.aspect == Aspect.RETREAT_COST:
        return min(2, retreat_cost(state, tables, slot)) * (100 if place == 0 else 10)
    power = tables.profiles[heir].power - tables.weights[state.seat].tool_power
    return power + (worth(state, tables, slot) // 8 + (50 if place == 0 else 0) if power > 0 else 0)


@compiled
def evolution_value(state: Ptcg, tables: Tables, place: int) -> int:
    slot = state.players[state.seat].line[place]
    bonus = tables.weights[state.seat].evolve_active if place == 0 else 0
    return 200 + 40 * total_of(state.slots[slot].supply) + bonus - state.slots[slot].damage // 4


@compiled
def _score_pokemon(state: Ptcg, tables: Tables, card: int) -> int:
    facts, value = facts_of(state, tables, card), bench_value_now(state, tables, card)
    if (
        tables.profiles[state.cards[card].id].habits & Habit.WORKS_ON_ARRIVAL
        and not state.done & Once.SUPPORTER
    ):
        if not state.shared_spent & facts.shared_use and state.turn > 1:
            value = max(value, want(state, tables, card) - tables.weights[state.seat].arrival + 1)
    return _ranked(Order.BENCH, value)


@compiled
def _score_trainer(state: Ptcg, tables: Tables, card: int) -> int:
    facts, weights = facts_of(state, tables, card), tables.weights[state.seat]
    if facts.type == CardType.STADIUM:
        return _ranked(Order.ITEM, 1 if state.stadium == NONE or owner_of(state.stadium) != state.seat else 0)
    value, empties = effect_value(state, tables, facts.script, card)
    if facts.type == CardType.SUPPORTER:
        return _ranked(Order.SUPPORTER, value - weights.supporter_threshold)
    if empties:  # After Energy is attached, and before the Supporter.
        return _ranked(Order.SUPPORTER, value + WIN if value > weights.item_threshold else 0)
    first = tables.prospects[tables.outlooks[facts.script]].gain
    order = (
        Order.LAST_ITEM
        if first == Gain.BOOST
        else Order.SUPPORTER
        if first in (Gain.SWITCH, Gain.GUST)
        else Order.ITEM
    )
    return _ranked(order, value - weights.item_threshold)


@compiled
def _score_card(state: Ptcg, tables: Tables, action: int) -> int:
    card, place = (
        state.players[state.seat].piles[Area.HAND].cards[action // HAND_STRIDE],
        action % HAND_STRIDE - 1,
    )
    facts = facts_of(state, tables, card)
    if place == NONE:
        return _score_pokemon(state, tables, card) if facts.stage else _score_trainer(state, tables, card)
    if facts.stage:
        return _ranked(
            Order.EVOLVE, evolution_value(state, tables, place) + tables.profiles[state.cards[card].id].power
        )
    if facts.type == CardType.TOOL:
        return _ranked(Order.ATTACH, _tool_value(state, tables, card, place))
    return _ranked(
        Order.ATTACH, charge_value(state, tables, place, card) - tables.weights[state.seat].charge_threshold
    )


@compiled
def _score_attack(state: Ptcg, tables: Tables, index: int) -> int:
    slot, target = state.players[state.seat].line[0], defender(state)
    attack = attack_at(state, tables, slot, index)[0]
    value = attack_value(state, tables, slot, attack, target, 0)
    if tables.profiles[state.cards[state.slots[slot].card].id].habits & Habit.LIKES_CARDS:
        if 0 <= strike(state, tables, slot, attack, target, 0) - hp_left(state, target) < _CARD_DAMAGE:
            return _ranked(Order.EVOLVE, 1)  # One card fewer, and the Knock Out would be lost.
    return _ranked(Order.WIN if value > WIN * 3 // 4 else Order.ATTACK, value + 1)


@compiled
def _fills_the_hand(tables: Tables, index: int) -> bool:
    """Return whether the script draws up to a hand size, and so draws more the fewer cards are held."""
    while tables.prospects[index].gain not in (Gain.END, Gain.DRAW):
        index += 1
    return tables.terms[tables.prospects[index].amount].plus != 0


@compiled
def score_move(state: Ptcg, tables: Tables, action: int) -> int:
    player, weights = state.players[state.seat], tables.weights[state.seat]
    if action < ABILITY:
        return _score_card(state, tables, action)
    if action <= STADIUM_ABILITY:
        card = state.stadium if action == STADIUM_ABILITY else state.slots[player.line[action - ABILITY]].card
        script = facts_of(state, tables, card).script
        value = effect_value(state, tables, script, card)[0] - weights.ability_threshold
        prospect = tables.prospects[tables.outlooks[script]]
        if _fills_the_hand(tables, tables.outlooks[script]):
            return _ranked(Order.SUPPORTER, value + WIN if value > 0 else 0)
        return _ranked(Order.LAST_ITEM if prospect.gain == Gain.SWITCH else Order.ABILITY, value)
    if action == RETREAT:
        cost = retreat_cost(state, tables, player.line[0]) * weights.retreat_energy
        return _ranked(Order.RETREAT, gain_from_switching(state, tables) - cost - weights.retreat_margin)
    return 0 if action == END_TURN else _score_attack(state, tables, action - ATTACK)


@compiled
def value_in(score: int) -> int:
    """Return a score's value, without the move's place in the order."""
    return max(score, 0) % _STEP


@compiled
def is_supporter(score: int) -> bool:
    return score // _STEP == Order.SUPPORTER


@compiled
def goes_before(state: Ptcg, tables: Tables, supporter: int, score: int) -> bool:
    """Return whether the best Supporter should come before the attachment with that score."""
    card = state.players[state.seat].piles[Area.HAND].cards[supporter // HAND_STRIDE]
    first = tables.prospects[tables.outlooks[facts_of(state, tables, card).script]].gain
    return score // _STEP == Order.ATTACH and first in (
        Gain.FETCH,
        Gain.DRAW,
        Gain.HEAL,
        Gain.EVOLVE,
        Gain.DISCARD,
    )
