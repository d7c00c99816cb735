"""The legal actions. The main prompt's are worked out when asked for, and never stored."""

from valuebench.engine.jit import compiled, inlined, lowest_bit
from valuebench.engine.layout import Array
from valuebench.games.ptcg.interpreter.filters import may_evolve
from valuebench.games.ptcg.interpreter.opcodes import TRUE, Aspect, Gate
from valuebench.games.ptcg.interpreter.queries import holds
from valuebench.games.ptcg.interpreter.tables import Facts, Tables, Trait, facts_of, is_of_kind
from valuebench.games.ptcg.rules.attacks import IMMOBILE, attack_at, may_use, retreat_cost
from valuebench.games.ptcg.rules.energy import total_of
from valuebench.games.ptcg.rules.passives import passives_on, passives_on_player
from valuebench.games.ptcg.rules.state import Once, Ptcg, bit_of
from valuebench.games.ptcg.rules.terms import (
    ABILITY,
    ATTACK,
    END_TURN,
    HAND_STRIDE,
    MAX_ATTACKS,
    NONE,
    PICK,
    RETREAT,
    STADIUM_ABILITY,
    STOP,
    Area,
    CardType,
    Context,
)


@inlined
def _shut_gates(state: Ptcg) -> int:
    player, done = state.players[state.mover], state.done
    deck, hand = player.piles[Area.DECK].count, player.piles[Area.HAND].count
    return (
        Gate.DECK * (deck == 0)
        | Gate.DECK_OR_HAND * (deck + hand <= 1)
        | Gate.BENCH_ROOM * (player.benched >= player.bench_size)
        | Gate.BENCH * (player.benched == 0)
        | Gate.THEIR_BENCH * (state.players[1 - state.mover].benched == 0)
        | Gate.TWO_OTHER_CARDS * (hand <= 2)
        | Gate.ENERGY_UNUSED * (done & Once.ENERGY != 0)
        | Gate.SUPPORTER_UNUSED * (done & Once.SUPPORTER != 0)
        | Gate.STADIUM_UNUSED * (done & Once.STADIUM != 0)
        | Gate.PAST_TURN_ONE * (state.turn == 1)
        | Gate.LOST_A_POKEMON * (player.fallen == 0)
        | Gate.NEVER
    )


@inlined
def _survey(state: Ptcg, tables: Tables, shut: int) -> tuple[int, int]:
    """Return bits for the species in play, modulo 64, and for the places whose Ability passes its gates."""
    player, species, able = state.players[state.mover], 0, 0
    for place in range(player.benched + 1):
        facts = facts_of(state, tables, state.slots[player.line[place]].card)
        species |= 1 << (facts.species & 63) | 1 << (facts.alias & 63)
        able |= (facts.use_gates & shut == 0) << place
    return species, able


@inlined
def _passing_cards(state: Ptcg, tables: Tables, shut: int, species: int) -> int:
    """Return a bit for each card in hand that may be playable. No branch here depends on a card."""
    hand, passing = state.players[state.mover].piles[Area.HAND], 0
    for index in range(hand.count):
        facts = facts_of(state, tables, hand.cards[index])
        has_base = facts.stands_alone | (species >> (facts.parent & 63))
        passing |= ((facts.play_gates & shut == 0) & has_base) << index
    return passing


@inlined
def _may_go_on(state: Ptcg, tables: Tables, card: int, facts: Facts, slot: int) -> bool:
    below = facts_of(state, tables, state.slots[slot].card)
    if facts.type != CardType.POKEMON:
        tools = state.slots[slot].tools
        if facts.type == CardType.TOOL:
            return tools == 0 or tools <= passives_on(state, tables, Aspect.MORE_TOOLS, slot, NONE, 0)
        return is_of_kind(below, facts.fits) and not passives_on(
            state, tables, Aspect.CANNOT_RECEIVE, slot, card, 0
        )
    if facts.parent != below.species and not (facts.parent == below.alias and is_of_kind(facts, below.fits)):
        return False
    return may_evolve(state, slot) or passives_on(state, tables, Aspect.EVOLVES_AT_ONCE, slot, card, 0) > 0


@inlined
def _list_hand(state: Ptcg, tables: Tables, actions: Array[int], passing: int) -> int:
    player, count = state.players[state.mover], 0
    while passing:
        index, passing = lowest_bit(passing), passing & (passing - 1)
        card = player.piles[Area.HAND].cards[index]
        facts = facts_of(state, tables, card)
        is_barred = passives_on_player(state, tables, Aspect.CANNOT_PLAY, state.mover, card) > 0
        if is_barred and not (facts.stage > 1 and facts.traits & Trait.GOES_TO_BENCH):  # That is its Ability.
            continue
        if facts.type >= CardType.BASIC_ENERGY or facts.type == CardType.TOOL or facts.stage > 1:
            if facts.traits & Trait.GOES_TO_BENCH and holds(
                state, tables, facts.play_check, state.mover, card
            ):
                actions[count] = index * HAND_STRIDE
                count += 1
            goes_anywhere = (
                facts.type == CardType.BASIC_ENERGY and not (state.wide_passives >> Aspect.CANNOT_RECEIVE) & 1
            )
            for place in range(0 if is_barred else player.benched + 1):
                actions[count] = index * HAND_STRIDE + 1 + place
                count += goes_anywhere or _may_go_on(state, tables, card, facts, player.line[place])
        elif facts.play_check == TRUE or holds(state, tables, facts.play_check, state.mover, card):
            actions[count] = index * HAND_STRIDE
            count += state.stadium == NONE or facts_of(state, tables, state.stadium).species != facts.species
    return count


@inlined
def _list_abilities(
    state: Ptcg, tables: Tables, actions: Array[int], count: int, able: int, shut: int
) -> int:
    player = state.players[state.mover]
    while able:
        place, able = lowest_bit(able), able & (able - 1)
        card = state.slots[player.line[place]].card
        facts = facts_of(state, tables, card)
        if not (player.spent & bit_of(card) | state.shared_spent & facts.shared_use):
            if facts.use_check == TRUE or holds(state, tables, facts.use_check, state.mover, card):
                actions[count] = ABILITY + place
                count += 1
    if state.stadium != NONE and not state.stadium_used:
        facts = facts_of(state, tables, state.stadium)
        if not facts.use_gates & shut and holds(state, tables, facts.use_check, state.mover, state.stadium):
            actions[count] = STADIUM_ABILITY
            count += 1
    return count


@inlined
def _list_active_moves(state: Ptcg, tables: Tables, actions: Array[int], count: int) -> int:
    player = state.players[state.mover]
    slot = player.line[0]
    if player.ailments & IMMOBILE:
        return count
    for index in range(MAX_ATTACKS):
        attack, printed = attack_at(state, tables, slot, index)
        if attack == 0:
            break
        if state.turn == 1 and not passives_on(state, tables, Aspect.ATTACKS_AT_ONCE, slot, NONE, printed):
            continue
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
        shut = _shut_gates(state)
        species, able = _survey(state, tables, shut)
        count = _list_hand(state, tables, actions, _passing_cards(state, tables, shut, species))
        count = _list_abilities(state, tables, actions, count, able, shut)
        count = _list_active_moves(state, tables, actions, count)
        actions[count] = END_TURN
        return count + 1
    for index in range(prompt.options.count):
        actions[count] = PICK + index
        count += 1 - ((prompt.picked >> index) & 1)
    if prompt.picks.count >= prompt.least:
        actions[count] = STOP
        count += 1
    return count
