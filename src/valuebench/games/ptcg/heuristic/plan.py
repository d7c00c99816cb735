"""The plan for the board: what each Pokémon is to become, who should be Active, and where Energy goes."""

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.heuristic.advice import Habit
from valuebench.games.ptcg.heuristic.combat import (
    WIN,
    best_attack,
    danger,
    hp_left,
    is_decisive,
    strike,
    worth,
)
from valuebench.games.ptcg.interpreter.opcodes import Aspect
from valuebench.games.ptcg.interpreter.queries import evaluate
from valuebench.games.ptcg.interpreter.tables import Tables, facts_of, is_of_kind
from valuebench.games.ptcg.rules.attacks import IMMOBILE, retreat_cost
from valuebench.games.ptcg.rules.energy import counts_as, shortfall, total_of, units_of, with_units
from valuebench.games.ptcg.rules.passives import passives_on
from valuebench.games.ptcg.rules.state import Once, Phase, Ptcg
from valuebench.games.ptcg.rules.terms import DECK_SIZE, ENERGY_TYPES, LINE, NONE, Area, CardType


@compiled
def _merit(tables: Tables, id: int) -> int:
    return tables.profiles[id].power + tables.profiles[id].support


@compiled
def heir_of(state: Ptcg, tables: Tables, id: int) -> int:
    """Return the ID of the best card in the player's list that this one is or may become."""
    species, best, last = tables.facts[id].species, id, 0
    for card in range(state.seat * DECK_SIZE, (state.seat + 1) * DECK_SIZE):
        other = state.cards[card].id
        if other != last and species in (tables.facts[other].parent, tables.facts[other].grandparent):
            if _merit(tables, other) > _merit(tables, best):
                best = other
        last = other
    return best


@compiled
def defender(state: Ptcg) -> int:
    return state.players[1 - state.seat].line[0] if state.turn else NONE


@compiled
def may_still_attack(state: Ptcg) -> bool:
    """Return whether the player can attack in this turn. Otherwise their next move is in a new one."""
    return state.mover == state.seat and state.phase == Phase.MAIN


@compiled
def supply_with(state: Ptcg, tables: Tables, slot: int, card: int) -> int:
    """Return the Pokémon's Energy, were that card attached too."""
    facts, holder = facts_of(state, tables, card), facts_of(state, tables, state.slots[slot].card)
    units = facts.units + passives_on(state, tables, Aspect.ENERGY_UNITS, slot, card, 0)
    for index in range(facts.first_passive, facts.first_passive + facts.passives):
        passive = tables.passives[index]
        if passive.aspect == Aspect.ENERGY_UNITS and is_of_kind(holder, tables.queries[passive.whom].kind):
            units += evaluate(state, tables, passive.amount, state.seat, NONE)
    return with_units(state.slots[slot].supply, facts.energy, units)


@compiled
def attack_with_energy_in_hand(state: Ptcg, tables: Tables, slot: int, target: int) -> int:
    hand, best, tried = state.players[state.seat].piles[Area.HAND], 0, 0
    holder = facts_of(state, tables, state.slots[slot].card)
    for index in range(0 if may_still_attack(state) and state.done & Once.ENERGY else hand.count):
        card = hand.cards[index]
        facts = facts_of(state, tables, card)
        sort = 1 << (
            facts.energy
            if facts.type == CardType.BASIC_ENERGY
            else ENERGY_TYPES + (state.cards[card].id & 31)
        )
        if facts.type >= CardType.BASIC_ENERGY and not tried & sort and is_of_kind(holder, facts.fits):
            tried |= sort
            best = max(
                best, best_attack(state, tables, slot, supply_with(state, tables, slot, card), target, 0)
            )
    return best


@compiled
def _evolved_promise(state: Ptcg, tables: Tables, slot: int) -> int:
    """Return the usual damage of an evolution in hand, with the Energy that the Pokémon has and one more."""
    hand, best = state.players[state.seat].piles[Area.HAND], 0
    species = facts_of(state, tables, state.slots[slot].card).species
    for index in range(hand.count):
        id = state.cards[hand.cards[index]].id
        for which in range(2 if tables.facts[id].parent == species else 0):
            if (
                shortfall(state.slots[slot].supply, tables.attacks[tables.facts[id].attacks[which]].cost, 0)
                <= 1
            ):
                best = max(best, tables.profiles[id].powers[which])
    return best


@compiled
def _stance(state: Ptcg, tables: Tables, place: int) -> int:
    player, weights = state.players[state.seat], tables.weights[state.seat]
    slot, now = player.line[place], state.notes.attacks[place]
    profile = tables.profiles[state.cards[state.slots[slot].card].id]
    is_stuck = state.turn <= 1 or (place == 0 and player.ailments & IMMOBILE != 0)
    soon = 0 if is_stuck else attack_with_energy_in_hand(state, tables, slot, defender(state))
    if not may_still_attack(state):
        soon = max(soon, _evolved_promise(state, tables, slot) * weights.stance_evolved_pc // 100)
    attack = max(now * weights.stance_attack_pc, soon * weights.stance_soon_pc) // 100
    if state.phase != Phase.MAIN and state.mover == state.seat and state.effect.source != NONE:
        attack //= 4  # An attack is switching it in, so the opponent moves first.
    value = (
        attack
        + (hp_left(state, slot) * weights.stance_hp_pc - profile.support * weights.stance_support_pc) // 100
    )
    if attack == 0:
        value -= weights.stance_retreat * max(
            0, retreat_cost(state, tables, slot) - total_of(state.slots[slot].supply)
        )
    threat = state.notes.danger if place == 0 else danger(state, tables, slot)
    stake = weights.last_stand if is_decisive(state, tables, slot) else worth(state, tables, slot)
    risk = (
        weights.stance_risk_pc
        if threat >= hp_left(state, slot)
        else weights.stance_wear_pc * threat // hp_left(state, slot)
    )
    value -= (
        (tables.profiles[state.notes.heirs[place]].power - profile.power) * weights.stance_promise_pc // 100
    )
    value += (
        weights.stance_free_retreat
        if retreat_cost(state, tables, slot) == 0
        and not may_still_attack(state)
        and state.mover != state.seat
        else 0
    )
    value -= total_of(state.slots[slot].supply) * weights.stance_exposed_energy if attack == 0 else 0
    value -= 0 if now >= WIN else stake * risk // 100
    value += weights.stance_active_ability if profile.habits & Habit.WORKS_WHEN_ACTIVE else 0
    return value - (weights.stance_ailment if place == 0 and player.ailments else 0)


@compiled
def stance(state: Ptcg, tables: Tables, place: int) -> int:
    """Return how good it would be to have the Pokémon at that place Active."""
    if state.notes.stances[place] == 0:
        state.notes.stances[place] = 2 * _stance(state, tables, place) + 1
    return state.notes.stances[place] >> 1


@compiled
def gain_from_switching(state: Ptcg, tables: Tables) -> int:
    best = -WIN
    for place in range(1, state.players[state.seat].benched + 1):
        best = max(best, stance(state, tables, place))
    return best - stance(state, tables, 0)


@compiled
def take_notes(state: Ptcg, tables: Tables) -> None:
    player, notes = state.players[state.seat], state.notes
    for place in range(player.benched + 1):
        slot = player.line[place]
        if slot != NONE:
            id = state.cards[state.slots[slot].card].id
            notes.heirs[place] = heir_of(state, tables, id)
            notes.habits |= tables.profiles[id].habits | tables.profiles[notes.heirs[place]].habits
            if state.turn > 1 and not (place == 0 and player.ailments & IMMOBILE):
                notes.attacks[place] = best_attack(
                    state, tables, slot, state.slots[slot].supply, defender(state), 0
                )
    if state.turn and player.line[0] != NONE:
        notes.danger = danger(state, tables, player.line[0])


@compiled
def drop_notes(state: Ptcg) -> None:
    notes = state.notes
    notes.danger = notes.habits = 0
    for card in range(DECK_SIZE):
        notes.wants[card] = 0
    for place in range(LINE):
        notes.heirs[place] = notes.attacks[place] = notes.stances[place] = 0


@compiled
def _outlook_of(state: Ptcg, tables: Tables, slot: int, id: int, which: int) -> int:
    """Estimate an attack's damage, between its usual damage and that to the Defending Pokémon."""
    weights, usual, target = tables.weights[state.seat], tables.profiles[id].powers[which], defender(state)
    if target == NONE:
        return usual
    if id == state.cards[state.slots[slot].card].id:
        actual = min(
            strike(state, tables, slot, tables.facts[id].attacks[which], target, 0), weights.most_damage
        )
        return usual + (actual - usual) * weights.charge_actual_pc // 100
    is_strong = tables.facts[id].energy == facts_of(state, tables, state.slots[target].card).weakness
    return usual + (usual * weights.charge_weakness_pc // 100 if is_strong else 0)


@compiled
def _progress(state: Ptcg, tables: Tables, slot: int, id: int, after: int) -> int:
    """Return what it is worth to come closer to one of that card's attacks."""
    weights, best, usable = tables.weights[state.seat], 0, 0
    for which in range(2):
        attack = tables.facts[id].attacks[which]
        if attack:
            cost = tables.attacks[attack].cost
            was, left = shortfall(state.slots[slot].supply, cost, 0), shortfall(after, cost, 0)
            value = _outlook_of(state, tables, slot, id, which) if was == 0 or left < was else 0
            usable = max(usable, value if was == 0 else 0)
            for _ in range(left):
                value = value * weights.charge_step_pc // 100
            best = max(best, value if left < was else 0)
    return max(0, best * weights.charge_pc - usable * weights.charge_usable_pc) // 100


@compiled
def _is_held(state: Ptcg, id: int) -> bool:
    hand = state.players[state.seat].piles[Area.HAND]
    for index in range(hand.count):
        if state.cards[hand.cards[index]].id == id:
            return True
    return False


@compiled
def _charge_active(state: Ptcg, tables: Tables, slot: int, after: int) -> int:
    """Return what the Energy lets the Active Pokémon do in this very turn."""
    weights, value = tables.weights[state.seat], 0
    if state.turn > 1 and not state.players[state.seat].ailments & IMMOBILE:
        value = (
            best_attack(state, tables, slot, after, defender(state), 0) - state.notes.attacks[0]
        ) * weights.charge_now_pc
    cost = retreat_cost(state, tables, slot)
    if total_of(state.slots[slot].supply) < cost <= total_of(after) and not state.done & Once.RETREAT:
        for place in range(1, state.players[state.seat].benched + 1):
            value = max(
                value, (state.notes.attacks[place] - state.notes.attacks[0]) * weights.charge_escape_pc
            )
    return value // 100


@compiled
def charge_value(state: Ptcg, tables: Tables, place: int, card: int) -> int:
    """Return the value of attaching that Energy card to the Pokémon at that place."""
    weights, slot = tables.weights[state.seat], state.players[state.seat].line[place]
    pokemon, energy = state.slots[slot], facts_of(state, tables, card)
    if not is_of_kind(facts_of(state, tables, pokemon.card), energy.fits):
        return 0
    id, heir, after = (
        state.cards[pokemon.card].id,
        state.notes.heirs[place],
        supply_with(state, tables, slot, card),
    )
    now = _charge_active(state, tables, slot, after) if place == 0 and may_still_attack(state) else 0
    if tables.profiles[state.cards[card].id].habits & Habit.FLEETING:
        return now - weights.charge_fleeting
    value = _progress(state, tables, slot, id, after)
    if heir != id:
        share = weights.charge_heir_pc + (weights.charge_held_pc if _is_held(state, heir) else 0)
        share -= weights.charge_distant_pc if tables.facts[heir].stage > tables.facts[id].stage + 1 else 0
        value = max(value // 2, _progress(state, tables, slot, heir, after) * share // 100)
    fuel = tables.profiles[id].fuel
    if fuel and counts_as(energy.energy, fuel) and not units_of(pokemon.supply, fuel):
        value = max(value, weights.charge_fuel)
    value = value * (100 - weights.charge_wounded_pc * pokemon.damage // pokemon.max_hp) // 100
    if place == 0 and state.notes.danger >= hp_left(state, slot):
        value = value * weights.charge_doomed_pc // 100
    elif place == 0 and value:
        value += weights.charge_active
    if (
        place
        and value
        and state.notes.attacks[0]
        and state.notes.danger >= hp_left(state, state.players[state.seat].line[0])
    ):
        value += weights.charge_successor
    if state.notes.habits & Habit.LIKES_ENERGY:
        value += weights.charge_scaling // (1 if tables.profiles[heir].habits & Habit.LIKES_ENERGY else 2)
    if energy.passives:
        holder = facts_of(state, tables, pokemon.card)
        suits = is_of_kind(holder, tables.queries[tables.passives[energy.first_passive].whom].kind)
        value += weights.charge_special if suits else 0
    return value + now + weights.charge_spare + tables.profiles[heir].power // 64
