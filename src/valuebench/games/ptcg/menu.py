"""The legal actions. The main prompt's are worked out when asked for, and never stored."""

from valuebench.engine.jit import compiled
from valuebench.engine.layout import Array
from valuebench.games.ptcg.attacks import IMMOBILE, attack_at, may_use, retreat_cost
from valuebench.games.ptcg.energy import total_of
from valuebench.games.ptcg.opcodes import Aspect
from valuebench.games.ptcg.passives import passives_on, passives_on_player
from valuebench.games.ptcg.queries import holds, may_evolve
from valuebench.games.ptcg.state import Once, Ptcg, bit_of
from valuebench.games.ptcg.tables import Facts, Tables, Trait, facts_of, is_of_kind
from valuebench.games.ptcg.terms import (
    ABILITY,
    ATTACK,
    END_TURN,
    HAND_STRIDE,
    MAX_ATTACKS,
    NONE,
    PICK,
    RETREAT,
    SEATS,
    STADIUM_ABILITY,
    STOP,
    Area,
    CardType,
    Context,
)


@compiled
def _may_play(state: Ptcg, tables: Tables, card: int, facts: Facts) -> bool:
    """For a card that needs no Pokémon to go on."""
    if facts.type == CardType.POKEMON:
        return state.players[state.mover].benched < state.players[state.mover].bench_size
    if facts.type == CardType.STADIUM:
        is_new = state.stadium == NONE or facts_of(state, tables, state.stadium).species != facts.species
        return is_new and not state.done & Once.STADIUM
    if facts.type == CardType.SUPPORTER:
        if state.done & Once.SUPPORTER or (state.turn == 1 and not facts.traits & Trait.ON_FIRST_TURN):
            return False
    return holds(state, tables, facts.needs, state.mover, card)


@compiled
def _may_go_on(state: Ptcg, tables: Tables, card: int, facts: Facts, slot: int) -> bool:
    below = facts_of(state, tables, state.slots[slot].card)
    if facts.type == CardType.POKEMON:
        if facts.parent != below.species or state.turn <= SEATS:
            return False
        return (
            may_evolve(state, slot) or passives_on(state, tables, Aspect.EVOLVES_AT_ONCE, slot, card, 0) > 0
        )
    return is_of_kind(below, facts.fits) and not (facts.type == CardType.TOOL and state.slots[slot].has_tool)


@compiled
def _list_hand(state: Ptcg, tables: Tables, actions: Array[int]) -> int:
    player, count = state.players[state.mover], 0
    hand = player.piles[Area.HAND]
    for index in range(hand.count):
        card = hand.cards[index]
        facts = facts_of(state, tables, card)
        is_energy = facts.type >= CardType.BASIC_ENERGY
        if is_energy and state.done & Once.ENERGY:
            continue
        if passives_on_player(state, tables, Aspect.CANNOT_PLAY, state.mover, card):
            continue
        if is_energy or facts.type == CardType.TOOL or facts.stage > 1:
            for place in range(player.benched + 1):
                if _may_go_on(state, tables, card, facts, player.line[place]):
                    actions[count] = index * HAND_STRIDE + 1 + place
                    count += 1
        elif _may_play(state, tables, card, facts):
            actions[count] = index * HAND_STRIDE
            count += 1
    return count


@compiled
def _list_abilities(state: Ptcg, tables: Tables, actions: Array[int], count: int) -> int:
    player = state.players[state.mover]
    for place in range(player.benched + 1):
        card = state.slots[player.line[place]].card
        facts = facts_of(state, tables, card)
        if facts.script and not player.spent & bit_of(card) and not state.shared_spent & facts.shared_use:
            if holds(state, tables, facts.needs, state.mover, card):
                actions[count] = ABILITY + place
                count += 1
    if state.stadium != NONE and not state.stadium_used:
        facts = facts_of(state, tables, state.stadium)
        if facts.script and holds(state, tables, facts.needs, state.mover, state.stadium):
            actions[count] = STADIUM_ABILITY
            count += 1
    return count


@compiled
def _list_active_moves(state: Ptcg, tables: Tables, actions: Array[int], count: int) -> int:
    player = state.players[state.mover]
    slot = player.line[0]
    if player.ailments & IMMOBILE:
        return count
    for index in range(MAX_ATTACKS if state.turn > 1 else 0):
        attack, printed = attack_at(state, tables, slot, index)
        if attack == 0:
            break
        if may_use(state, tables, slot, attack, printed):
            actions[count] = ATTACK + index
            count += 1
    if player.benched and not state.done & Once.RETREAT:
        if total_of(state.slots[slot].supply) >= retreat_cost(state, tables, slot):
            if not passives_on(state, tables, Aspect.CANNOT_RETREAT, slot, NONE, 0):
                actions[count] = RETREAT
                count += 1
    return count


@compiled
def legal(state: Ptcg, tables: Tables, actions: Array[int]) -> int:
    prompt, count = state.prompt, 0
    if prompt.context == Context.MAIN:
        count = _list_abilities(state, tables, actions, _list_hand(state, tables, actions))
        count = _list_active_moves(state, tables, actions, count)
        actions[count] = END_TURN
        return count + 1
    for index in range(prompt.options.count):
        if not (prompt.picked >> index) & 1:
            actions[count] = PICK + index
            count += 1
    if prompt.picks.count >= prompt.least:
        actions[count] = STOP
        count += 1
    return count
