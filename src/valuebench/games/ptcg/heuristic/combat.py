"""Estimates what damage is worth: to a target, from an attack, and as a threat."""

from typing import Final

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.heuristic.advice import Gain, Prospect
from valuebench.games.ptcg.interpreter.opcodes import Aspect
from valuebench.games.ptcg.interpreter.queries import covers, evaluate, holds
from valuebench.games.ptcg.interpreter.tables import Tables, facts_of
from valuebench.games.ptcg.rules.attacks import attack_at, lacking
from valuebench.games.ptcg.rules.damage import damage_done
from valuebench.games.ptcg.rules.energy import shortfall, total_of
from valuebench.games.ptcg.rules.passives import passives_on
from valuebench.games.ptcg.rules.state import Ptcg, seat_of
from valuebench.games.ptcg.rules.terms import MAX_ATTACKS, NONE, Area

WIN: Final = 4000


@compiled
def hp_left(state: Ptcg, slot: int) -> int:
    return state.slots[slot].max_hp - state.slots[slot].damage


@compiled
def worth(state: Ptcg, tables: Tables, slot: int) -> int:
    """Return what it costs its owner to lose the Pokémon."""
    pokemon, weights = state.slots[slot], tables.weights[state.seat]
    profile = tables.profiles[state.cards[pokemon.card].id]
    roles = profile.power * weights.target_power_pc + profile.support * weights.target_support_pc
    prizes = facts_of(state, tables, pokemon.card).prizes
    roles += profile.promise * (
        weights.own_promise_pc if seat_of(slot) == state.seat else weights.target_promise_pc
    )
    to_take = state.players[1 - seat_of(slot)].piles[Area.PRIZE].count
    roles += 100 * (weights.nearly_decisive if prizes > 1 and to_take - prizes <= prizes else 0)
    roles -= weights.target_small * 100 * (prizes == 1 and facts_of(state, tables, pokemon.card).stage == 1)
    return prizes * weights.prize + min(4, total_of(pokemon.supply)) * weights.invested_energy + roles // 100


@compiled
def is_decisive(state: Ptcg, tables: Tables, slot: int) -> bool:
    """Return whether the Pokémon's Knock Out would end the game."""
    seat = seat_of(slot)
    to_take = state.players[1 - seat].piles[Area.PRIZE].count
    return (
        facts_of(state, tables, state.slots[slot].card).prizes >= to_take or state.players[seat].benched == 0
    )


@compiled
def _is_armed(state: Ptcg, tables: Tables, slot: int) -> bool:
    """Return whether one more Energy pays for a strong attack."""
    id = state.cards[state.slots[slot].card].id
    for which in range(2):
        if tables.profiles[id].powers[which] >= tables.weights[state.seat].strong_attack:
            if (
                shortfall(state.slots[slot].supply, tables.attacks[tables.facts[id].attacks[which]].cost, 0)
                <= 1
            ):
                return True
    return False


@compiled
def harm(state: Ptcg, tables: Tables, slot: int, damage: int) -> int:
    """Return the value of doing that much damage to the Pokémon."""
    left, weights = hp_left(state, slot), tables.weights[state.seat]
    if damage <= 0 or left <= 0:
        return 0
    is_active = state.cards[state.slots[slot].card].area == Area.ACTIVE
    if damage >= left:
        is_threat = seat_of(slot) != state.seat and _is_armed(state, tables, slot)
        return (
            WIN
            if is_decisive(state, tables, slot)
            else worth(state, tables, slot) + (weights.disarm if is_threat else 0)
        )
    share = weights.chip_pc if is_active else weights.bench_chip_pc
    share += weights.halfway_pc if 2 * damage >= left else 0
    return worth(state, tables, slot) * damage * share // (50 * (left + state.slots[slot].max_hp))


@compiled
def landing(
    state: Ptcg, tables: Tables, attacker: int, target: int, amount: int, as_counters: int, flags: int
) -> int:
    """Return how much of the damage gets through."""
    if not as_counters:
        return damage_done(state, tables, attacker, target, amount, flags)
    card = state.slots[attacker].card
    blocks = passives_on(state, tables, Aspect.BLOCKS_EFFECTS, target, card, 0)
    return 0 if blocks or passives_on(state, tables, Aspect.BLOCKS_COUNTERS, target, card, 0) else amount


@compiled
def best_snipe(state: Ptcg, tables: Tables, slot: int, prospect: Prospect, amount: int) -> int:
    seat, best = seat_of(slot), 0
    other = state.players[1 - seat]
    for place in range(other.benched + 1):
        target = other.line[place]
        if target != NONE and covers(state, tables, prospect.query, seat, slot, 1 - seat, target):
            damage = landing(state, tables, slot, target, amount, prospect.as_counters, prospect.flags_set)
            best = max(best, harm(state, tables, target, damage))
    return best


@compiled
def strike(state: Ptcg, tables: Tables, slot: int, attack: int, target: int, boost: int) -> int:
    """Return the damage that the attack would do to that Pokémon, if it were the Defending Pokémon."""
    seat, card, defender = seat_of(slot), state.slots[slot].card, state.cards[state.slots[target].card]
    area, defender.area = defender.area, Area.ACTIVE  # Put back below.
    index, total = tables.outlooks[tables.attacks[attack].script], 0
    while tables.prospects[index].gain != Gain.END:
        prospect = tables.prospects[index]
        if prospect.gain == Gain.STRIKE and holds(state, tables, prospect.check, seat, card):
            amount = evaluate(state, tables, prospect.amount, seat, card)
            amount += boost if amount > 0 and not prospect.as_counters else 0
            landed = landing(state, tables, slot, target, amount, prospect.as_counters, prospect.flags_set)
            total += landed * prospect.percent // 100
        index += 1
    defender.area = area
    return total


@compiled
def _side_effects(state: Ptcg, tables: Tables, slot: int, attack: int) -> int:
    """Estimate the value of all that an attack does besides its damage to the Defending Pokémon."""
    seat, card, weights = seat_of(slot), state.slots[slot].card, tables.weights[state.seat]
    index, total = tables.outlooks[tables.attacks[attack].script], 0
    while tables.prospects[index].gain != Gain.END:
        prospect = tables.prospects[index]
        gain, index = prospect.gain, index + 1
        if gain == Gain.STRIKE or not holds(state, tables, prospect.check, seat, card):
            continue
        amount, value = evaluate(state, tables, prospect.amount, seat, card), 0
        if gain in (Gain.SNIPE, Gain.SPREAD):
            value = best_snipe(state, tables, slot, prospect, amount)
        elif gain == Gain.RECOIL:
            value = -harm(state, tables, slot, amount) * weights.recoil_pc // 100
        elif gain == Gain.ACCELERATE and state.players[seat].benched:
            value = min(amount, 3) * weights.attack_energy
        elif gain == Gain.BURN_ENERGY:
            value = -min(amount, 3) * weights.burn_energy
        elif gain == Gain.DRAW:
            is_safe = state.players[seat].piles[Area.DECK].count > amount + weights.deck_reserve * 2
            value = max(0, amount) * (weights.attack_draw if is_safe else -weights.deck_card)
        elif gain == Gain.DISCARD_HAND:
            value = -state.players[seat].piles[Area.HAND].count * 2 * weights.attack_draw
        elif gain == Gain.LEAVE and state.players[seat].benched == 0:
            value = -2 * WIN
        elif gain in (Gain.AFFLICT, Gain.HINDER, Gain.STRIP):
            value = weights.afflict if gain == Gain.AFFLICT else weights.hinder
        elif gain in (Gain.PROTECT, Gain.HEAL, Gain.TIRE):
            value = -weights.tire if gain == Gain.TIRE else weights.protect
        elif gain in (Gain.EVOLVE, Gain.FETCH, Gain.RECRUIT):
            value = weights.attack_search
        total += value * prospect.percent // 100
    return total


@compiled
def attack_value(state: Ptcg, tables: Tables, slot: int, attack: int, target: int, boost: int) -> int:
    damage = strike(state, tables, slot, attack, target, boost)
    return harm(state, tables, target, damage) + _side_effects(state, tables, slot, attack)


@compiled
def best_attack(state: Ptcg, tables: Tables, slot: int, supply: int, target: int, boost: int) -> int:
    """Return the value of the best attack that this much Energy pays for."""
    best = 0
    for index in range(MAX_ATTACKS if target != NONE else 0):
        attack, printed = attack_at(state, tables, slot, index)
        if attack == 0:
            break
        if not lacking(state, tables, slot, printed, supply):
            if not passives_on(state, tables, Aspect.CANNOT_ATTACK, slot, NONE, printed):
                best = max(best, attack_value(state, tables, slot, attack, target, boost))
    return min(best, WIN)


@compiled
def danger(state: Ptcg, tables: Tables, slot: int) -> int:
    """Return the most damage that the opponent could do to it next turn, with one more Energy."""
    other, most = state.players[1 - seat_of(slot)], 0
    for place in range(other.benched + 1):
        foe = other.line[place]
        for which in range(2 if foe != NONE else 0):
            attack = facts_of(state, tables, state.slots[foe].card).attacks[which]
            if attack and shortfall(state.slots[foe].supply, tables.attacks[attack].cost, 0) <= 1:
                damage = strike(state, tables, foe, attack, slot, 0)
                most = max(
                    most, damage * tables.weights[state.seat].threat_bench_pc // 100 if place else damage
                )
    return most
