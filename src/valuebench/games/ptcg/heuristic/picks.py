"""Scores the options of every other prompt. Where the prompt lets it, the policy stops at a score of 0."""

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.features.view import place_of
from valuebench.games.ptcg.heuristic.advice import Habit
from valuebench.games.ptcg.heuristic.combat import WIN, harm, hp_left, landing, worth
from valuebench.games.ptcg.heuristic.plan import charge_value, defender, heir_of, may_still_attack, stance
from valuebench.games.ptcg.heuristic.plays import effect_value, gust_value, heal_value, shift_value
from valuebench.games.ptcg.heuristic.turn import evolution_value
from valuebench.games.ptcg.heuristic.wants import bench_value_now, best_charge, regret, want
from valuebench.games.ptcg.interpreter.opcodes import Code
from valuebench.games.ptcg.interpreter.queries import evaluate, holds
from valuebench.games.ptcg.interpreter.tables import Tables, Trait, facts_of
from valuebench.games.ptcg.rules.energy import shortfall, total_of, with_units
from valuebench.games.ptcg.rules.prompts import offers_attacks
from valuebench.games.ptcg.rules.state import Once, Origin, Ptcg, owner_of
from valuebench.games.ptcg.rules.terms import COUNTER, NONE, Area, CardType, Context

MOST_EXTRA_CARDS = 12  # The most to draw after mulligans. More would leave too short a deck.


@compiled
def _starter_value(state: Ptcg, tables: Tables, card: int) -> int:
    weights, id = tables.weights[state.seat], state.cards[card].id
    facts, profile, goal = tables.facts[id], tables.profiles[id], tables.profiles[heir_of(state, tables, id)]
    is_cheap = total_of(tables.attacks[facts.attacks[0]].cost) <= 1
    value = (
        goal.power * weights.start_power_pc
        - goal.support * weights.start_support_pc
        + facts.hp * weights.start_hp_pc
    )
    value = (value + (profile.powers[0] * weights.start_cheap_attack_pc if is_cheap else 0)) // 100
    value += WIN if facts.traits & Trait.STARTS_ACTIVE else 0
    value += weights.start_active_ability if profile.habits & Habit.WORKS_WHEN_ACTIVE else 0
    return value - facts.retreat * weights.start_retreat - facts.prizes * weights.start_prize


@compiled
def _with_use(state: Ptcg, tables: Tables, card: int, value: int) -> int:
    """Return `value` plus a share of what playing the card would gain, if it is a playable Trainer."""
    facts, weights = facts_of(state, tables, card), tables.weights[state.seat]
    if facts.type not in (CardType.ITEM, CardType.SUPPORTER) or not holds(
        state, tables, facts.needs, state.seat, card
    ):
        return value
    use = max(0, min(effect_value(state, tables, facts.script, card)[0], WIN // 2))
    is_now = may_still_attack(state) and not (
        facts.type == CardType.SUPPORTER and state.done & Once.SUPPORTER
    )
    return value + use * (weights.trainer_play_pc if is_now else weights.trainer_later_pc) // 100


@compiled
def _next_amount(state: Ptcg, tables: Tables) -> int:
    effect = state.effect
    return evaluate(state, tables, tables.ops[effect.pc].amount, effect.seat, effect.source)


@compiled
def _target_value(state: Ptcg, tables: Tables, slot: int) -> int:
    op, left = tables.ops[state.effect.pc], state.prompt.counters_left
    as_counters = 1 if op.code == Code.PLACE_COUNTERS else 0
    amount = max(left, _next_amount(state, tables)) * (COUNTER if as_counters else 1)
    damage = landing(
        state, tables, state.players[state.seat].line[0], slot, amount, as_counters, op.flags_set
    )
    value = harm(state, tables, slot, damage)
    return value * amount // hp_left(state, slot) if left and 0 < hp_left(state, slot) <= damage else value


@compiled
def _loss(state: Ptcg, tables: Tables, card: int) -> int:
    """Return what the owner of an attached Energy card would lose with it."""
    held = state.cards[card]
    pokemon = state.slots[held.holder]
    id, without = state.cards[pokemon.card].id, with_units(pokemon.supply, held.provides, -min(held.units, 4))
    loss = tables.profiles[id].power // 16 + (10 if tables.facts[held.id].passives else 0)
    for which in range(2):
        cost = tables.attacks[tables.facts[id].attacks[which]].cost
        if shortfall(without, cost, 0) > shortfall(pokemon.supply, cost, 0):
            loss += tables.profiles[id].powers[which] // (1 + shortfall(pokemon.supply, cost, 0))
    if tables.profiles[held.id].habits & Habit.FLEETING:
        return 0
    return loss + (
        tables.weights[state.seat].strip_active if state.cards[pokemon.card].area == Area.ACTIVE else 0
    )


@compiled
def _damage_with_picks(state: Ptcg, tables: Tables, picks: int) -> int:
    """Return the damage of the hit that counts the cards being chosen, given that many picks."""
    chosen = state.effect.lists[0]
    count, first = chosen.count, chosen.cards[0]
    chosen.count, chosen.cards[0] = 0, state.prompt.options.cards[0]
    base = _next_amount(state, tables)
    chosen.count = 1
    amount = base + picks * (_next_amount(state, tables) - base)
    chosen.count, chosen.cards[0] = count, first
    slot, flags = state.players[state.seat].line[0], tables.ops[state.effect.pc].flags_set
    return landing(state, tables, slot, defender(state), amount, 0, flags)


@compiled
def _own_energy_value(state: Ptcg, tables: Tables, card: int) -> int:
    prompt, loss = state.prompt, _loss(state, tables, card)
    if tables.ops[state.effect.pc].code != Code.HIT:
        return -1 - loss
    left, so_far = hp_left(state, defender(state)), _damage_with_picks(state, tables, prompt.picks.count)
    if so_far >= left:
        return -1
    if _damage_with_picks(state, tables, prompt.most) >= left:
        return WIN - loss
    more = _damage_with_picks(state, tables, prompt.picks.count + 1) - so_far
    return harm(state, tables, defender(state), more) - loss * tables.weights[state.seat].burn_loss_pc // 100


@compiled
def _energy_to_attach(state: Ptcg) -> int:
    card, chosen = state.prompt.context_card, state.effect.lists[0]
    return card if card != NONE or chosen.count == 0 else chosen.cards[0]


@compiled
def _score_own(state: Ptcg, tables: Tables, card: int, index: int) -> int:
    context, held = state.prompt.context, state.cards[card]
    place = place_of(state, held.holder)
    if context == Context.TO_HAND or (context == Context.DISCARD and place == NONE):
        if held.area == Area.PRIZE:
            return 1
        is_gained = context == Context.TO_HAND
        value = _with_use(
            state, tables, card, want(state, tables, card) if is_gained else regret(state, tables, card)
        )
        return value if is_gained else -value
    if context in (Context.TO_BENCH, Context.SETUP_BENCH_POKEMON):
        is_wasted = tables.profiles[held.id].habits & Habit.WORKS_ON_ARRIVAL != 0
        return bench_value_now(state, tables, card) - (
            tables.weights[state.seat].wasted_arrival if is_wasted else 0
        )
    if context == Context.SETUP_ACTIVE_POKEMON:
        return _starter_value(state, tables, card)
    if context in (Context.SWITCH, Context.TO_ACTIVE):
        return stance(state, tables, place)
    if context == Context.ATTACH_FROM:
        energy = _energy_to_attach(state)
        return 1 + (
            worth(state, tables, held.holder)
            if energy == NONE
            else max(0, charge_value(state, tables, place, energy))
        )
    if context == Context.ATTACH_TO:
        return 1 + best_charge(state, tables, card)
    if context in (Context.HEAL, Context.REMOVE_DAMAGE_COUNTER):
        return heal_value(state, tables, place, WIN if context == Context.HEAL else 3 * COUNTER)
    if context == Context.SWITCH_ENERGY_CARD:
        return shift_value(state, tables, card) - _loss(state, tables, card) // 4
    if held.area == Area.ENERGY:
        return _own_energy_value(state, tables, card)
    if context in (Context.EVOLVE, Context.EVOLVES_FROM):
        pokemon = state.prompt.partners.cards[index] if context == Context.EVOLVE else card
        return evolution_value(state, tables, place_of(state, state.cards[pokemon].holder))
    if place != NONE:
        return (
            -worth(state, tables, held.holder)
            + facts_of(state, tables, state.slots[held.holder].card).prizes * tables.weights[state.seat].prize
            - 1
        )
    return 1 + tables.profiles[held.id].power + tables.profiles[held.id].support


@compiled
def _score_theirs(state: Ptcg, tables: Tables, card: int) -> int:
    context, held = state.prompt.context, state.cards[card]
    if context == Context.SWITCH:
        return gust_value(state, tables, held.holder)
    if context == Context.REMOVE_DAMAGE_COUNTER:
        return -1
    if Context.DAMAGE_COUNTER <= context <= Context.DAMAGE:
        return _target_value(state, tables, held.holder)
    return 1 + (_loss(state, tables, card) if held.area == Area.ENERGY else 0)


@compiled
def score_option(state: Ptcg, tables: Tables, index: int) -> int:
    context, value, effect = state.prompt.context, state.prompt.options.cards[index], state.effect
    if context in (Context.SKILL_ORDER, Context.TO_PRIZE):
        return 1
    if offers_attacks(context):
        return 1 + tables.profiles[state.cards[value].id].powers[state.prompt.partners.cards[index]]
    if context < Context.DRAW_COUNT:
        return (
            _score_own(state, tables, value, index)
            if owner_of(value) == state.seat
            else _score_theirs(state, tables, value)
        )
    if context == Context.IS_FIRST:
        return value
    if context == Context.ACTIVATE:
        margin = tables.weights[state.seat].option_margin if effect.origin == Origin.ATTACK else -1
        return value * (effect_value(state, tables, effect.pc, effect.source)[0] - margin)
    return -value if context == Context.MULLIGAN else min(value, MOST_EXTRA_CARDS)
