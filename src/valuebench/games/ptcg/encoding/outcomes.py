"""Classifies what a card, an Energy or some damage would achieve, in terms that hold for every deck."""

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.encoding.blows import blow_of
from valuebench.games.ptcg.encoding.position import strongest_of
from valuebench.games.ptcg.encoding.records import Charge, Payoff, Peril, Position, Use
from valuebench.games.ptcg.heuristic.combat import hp_left, strike
from valuebench.games.ptcg.interpreter.filters import may_evolve
from valuebench.games.ptcg.interpreter.tables import Facts, Tables, facts_of
from valuebench.games.ptcg.rules.attacks import attack_at, lacking, retreat_cost
from valuebench.games.ptcg.rules.energy import has_type, total_of, with_units
from valuebench.games.ptcg.rules.state import Once, Ptcg, seat_of
from valuebench.games.ptcg.rules.terms import MAX_ATTACKS, NONE, Area, CardType


@compiled
def best_strike(state: Ptcg, tables: Tables, slot: int, target: int, boost: int) -> int:
    """Return the most damage that the Pokémon's Energy pays for."""
    most = 0
    for index in range(MAX_ATTACKS if slot != NONE and target != NONE else 0):
        attack, printed = attack_at(state, tables, slot, index)
        if attack == 0:
            break
        if not lacking(state, tables, slot, printed, state.slots[slot].supply):
            most = max(most, strike(state, tables, slot, attack, target, boost))
    return most


@compiled
def charge_of(state: Ptcg, tables: Tables, slot: int, less: int, more: int) -> int:
    """Return what the Pokémon gains from having the Energy `more` in place of `less`."""
    facts, foe = facts_of(state, tables, state.slots[slot].card), state.players[1 - seat_of(slot)].line[0]
    fuel, charge = tables.profiles[facts.id].fuel, Charge.NOTHING + 0
    if fuel and has_type(more, fuel) and not has_type(less, fuel):
        charge = Charge.FUELS_ABILITY
    elif total_of(less) < retreat_cost(state, tables, slot) <= total_of(more):
        charge = Charge.PAYS_RETREAT
    for which in range(2):
        attack = facts.attacks[which]
        lacks = lacking(state, tables, slot, attack, more) if attack else 0
        if attack and lacks < lacking(state, tables, slot, attack, less):
            if (
                lacks == 0
                and foe != NONE
                and strike(state, tables, slot, attack, foe, 0) >= hp_left(state, foe)
            ):
                return Charge.PAYS_KNOCK_OUT
            if which == strongest_of(state, tables, slot):
                charge = max(charge, Charge.PAYS_STRONGEST - min(lacks, 2))
            else:
                charge = max(charge, Charge.PAYS_WEAKER - min(lacks, 1))
    return charge


@compiled
def with_energy(supply: int, energy: Facts) -> int:
    return with_units(supply, max(0, energy.energy), max(1, energy.units))


@compiled
def _charges_anyone(state: Ptcg, tables: Tables, energy: Facts) -> bool:
    player = state.players[state.seat]
    for place in range(player.benched + 1):
        slot = player.line[place]
        if slot != NONE:
            supply = state.slots[slot].supply
            attack = facts_of(state, tables, state.slots[slot].card).attacks[
                strongest_of(state, tables, slot)
            ]
            lacks = lacking(state, tables, slot, attack, supply)
            if lacks and lacking(state, tables, slot, attack, with_energy(supply, energy)) < lacks:
                return True
    return False


@compiled
def _evolution_use(state: Ptcg, tables: Tables, facts: Facts) -> int:
    player, use = state.players[state.seat], Use.NO_PARENT + 0
    for place in range(player.piles[Area.HAND].count):
        if facts_of(state, tables, player.piles[Area.HAND].cards[place]).species == facts.parent:
            use = Use.PARENT_IN_HAND
    for place in range(player.benched + 1):
        slot = player.line[place]
        species = NONE if slot == NONE else facts_of(state, tables, state.slots[slot].card).species
        if species == facts.parent:
            use = min(use, Use.EVOLVES_NOW if may_evolve(state, slot) else Use.EVOLVES_LATER)
        elif species == facts.grandparent:
            use = min(use, Use.SKIPS_A_STAGE)
    return use


@compiled
def use_of(state: Ptcg, tables: Tables, facts: Facts) -> int:
    player = state.players[state.seat]
    if facts.stage > 1:
        return _evolution_use(state, tables, facts)
    if facts.stage == 1:
        return Use.BENCH_HAS_ROOM if player.benched < player.bench_size else Use.BENCH_IS_FULL
    if facts.type == CardType.SUPPORTER:
        return Use.SUPPORTS_LATER if state.done & Once.SUPPORTER or state.turn == 1 else Use.SUPPORTS_NOW
    if facts.type < CardType.BASIC_ENERGY:
        return Use.OTHER
    if not (state.turn and _charges_anyone(state, tables, facts)):
        return Use.CHARGES_NOBODY
    return Use.CHARGES_LATER if state.done & Once.ENERGY else Use.CHARGES_NOW


@compiled
def switch_payoff(position: Position) -> int:
    active, payoff = position.active, Payoff.NO_BETTER_ATTACKER + 0
    for place in range(position.benched):
        other = position.bench[place]
        if other.knock_out_lacks == 1 and active.knock_out_lacks != 1:
            return Payoff.LETHAL_ATTACKER
        if other.strongest_lacks == 1 and (other.strike > active.strike or active.cheapest_lacks != 1):
            payoff = Payoff.READY_ATTACKER
    return payoff


@compiled
def gust_payoff(state: Ptcg, tables: Tables, position: Position) -> int:
    line, payoff, best = state.players[1 - state.seat].line, Payoff.NO_PREY + 0, 0
    for place in range(position.their_benched + 1):
        prey = position.their_bench[place - 1] if place else position.their_active
        if prey.peril == Peril.NOW:
            blow = blow_of(state, tables, line[place], hp_left(state, line[place]))
            if place == 0:
                best = blow
            else:
                payoff = max(payoff, Payoff.BETTER_PREY if blow > best else Payoff.NO_BETTER_PREY)
    return payoff


@compiled
def boost_payoff(state: Ptcg, tables: Tables, boost: int) -> int:
    active, foe = state.players[state.seat].line[0], state.players[1 - state.seat].line[0]
    damage = best_strike(state, tables, active, foe, 0)
    if damage == 0 or damage >= hp_left(state, foe):
        return Payoff.WASTED_BOOST
    is_lethal = best_strike(state, tables, active, foe, boost) >= hp_left(state, foe)
    return Payoff.LETHAL_BOOST if is_lethal else Payoff.BOOST
