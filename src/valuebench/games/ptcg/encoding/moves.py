"""Encodes each move by the cards that it touches, and by what it would achieve."""

from typing import Final

from valuebench.engine.jit import compiled, lowest_bit
from valuebench.engine.layout import Array
from valuebench.games.ptcg.encoding.blows import blow_of
from valuebench.games.ptcg.encoding.deck_list import lacks_as, strongest_attack
from valuebench.games.ptcg.encoding.outcomes import (
    best_strike,
    charge_of,
    switch_payoff,
    use_of,
    with_energy,
)
from valuebench.games.ptcg.encoding.position import encode_position
from valuebench.games.ptcg.encoding.records import (
    CHARGES,
    MOST_ALIKE,
    ROLES,
    Intent,
    Move,
    Payoff,
    Peril,
    Position,
    Role,
    Use,
    pokemon_at,
    token_of,
)
from valuebench.games.ptcg.encoding.scripts import encode_script
from valuebench.games.ptcg.features.view import is_face_down, place_of
from valuebench.games.ptcg.heuristic.combat import hp_left, landing, strike
from valuebench.games.ptcg.interpreter.opcodes import Code
from valuebench.games.ptcg.interpreter.queries import evaluate
from valuebench.games.ptcg.interpreter.tables import Facts, Tables, facts_of
from valuebench.games.ptcg.rules.attacks import attack_at, retreat_cost
from valuebench.games.ptcg.rules.energy import with_units
from valuebench.games.ptcg.rules.prompts import attack_offered, offers_attacks, offers_cards
from valuebench.games.ptcg.rules.state import Ptcg, owner_of, seat_of
from valuebench.games.ptcg.rules.terms import (
    ABILITY,
    ATTACK,
    COUNTER,
    DECK_SIZE,
    END_TURN,
    HAND_STRIDE,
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

_LONGEST_TURN: Final = 100


@compiled
def allows(state: Ptcg, tables: Tables, action: int) -> bool:
    """After a very long turn, allow only what ends it or a prompt, so that no Ability or attack can loop.

    A prompt that offers none of those keeps all its moves.
    """
    is_ending = action == STOP or (ATTACK <= action < PICK and action != RETREAT)
    return state.prompts_this_turn <= _LONGEST_TURN or is_ending


@compiled
def _are_kin(one: Facts, other: Facts) -> bool:
    """Say whether two Pokémon are of one line, or two other cards of one type."""
    if one.stage == 0:
        return one.type == other.type
    return other.stage > 0 and one.species in (other.species, other.parent, other.grandparent)


@compiled
def _encode_card(state: Ptcg, tables: Tables, card: int, role: int, move: Move) -> None:
    """Encode one of the seat's own cards. The prompt's earlier picks count as already gained or lost."""
    facts, player, prompt = facts_of(state, tables, card), state.players[state.seat], state.prompt
    if role == Role.PLAYED:
        move.played = facts.id
    elif role == Role.GAINED:
        move.gained = facts.id
    else:
        move.lost = facts.id
    copies = kin = -1 if state.cards[card].area == Area.HAND else 0
    for place in range(player.piles[Area.HAND].count):
        other = facts_of(state, tables, player.piles[Area.HAND].cards[place])
        copies, kin = copies + (other.id == facts.id), kin + _are_kin(facts, other)
    if facts.stage:
        kin = 0
        for place in range(player.benched + 1):
            if player.line[place] != NONE:
                kin += _are_kin(facts, facts_of(state, tables, state.slots[player.line[place]].card))
    sign = -1 if role == Role.LOST else 1
    for index in range(0 if prompt.context == Context.MAIN else prompt.picks.count):
        other = facts_of(state, tables, prompt.options.cards[prompt.picks.cards[index]])
        copies += sign * (other.id == facts.id)
        kin += sign * (_are_kin(facts, other) and (role == Role.PLAYED or facts.stage == 0))
    move.use = 1 + role + ROLES * use_of(state, tables, facts)
    move.copies = 1 + role + ROLES * max(0, min(copies, MOST_ALIKE))
    move.kin = 1 + role + ROLES * max(0, min(kin, MOST_ALIKE))
    if role != Role.PLAYED:
        move.undrawn = 1 + role + ROLES * min(_undrawn_copies(state, tables, facts.id), MOST_ALIKE)


@compiled
def _undrawn_copies(state: Ptcg, tables: Tables, id: int) -> int:
    cards, copies = state.players[state.seat].beliefs[state.seat].may_be_in[Area.DECK], 0
    while cards:
        copies += state.cards[state.seat * DECK_SIZE + lowest_bit(cards)].id == id
        cards &= cards - 1
    return copies


@compiled
def _encode_evolved(state: Ptcg, tables: Tables, id: int, supply: int, move: Move) -> None:
    """Encode how ready a Pokémon with that Energy would be, as the card of that ID."""
    move.evolved_lacks, foe = 1 + lacks_as(tables, id, supply), state.players[1 - state.seat].line[0]
    if state.turn and foe != NONE:
        move.evolved_blow = blow_of(
            state, tables, foe, tables.profiles[id].powers[strongest_attack(tables, id)]
        )


@compiled
def _point_at(state: Ptcg, slot: int, move: Move) -> None:
    move.token = token_of(seat_of(slot) ^ state.seat, place_of(state, slot))


@compiled
def _encode_feeding(
    state: Ptcg, tables: Tables, card: int, slot: int, position: Position, move: Move
) -> None:
    """Encode giving a card, or NONE, to one of the seat's Pokémon."""
    pokemon = state.slots[slot]
    move.fed = facts_of(state, tables, pokemon.card).id
    if card != NONE and facts_of(state, tables, card).type >= CardType.BASIC_ENERGY:
        more = with_energy(pokemon.supply, facts_of(state, tables, card))
        is_active = state.cards[pokemon.card].area == Area.ACTIVE
        move.charge = 1 + charge_of(state, tables, slot, pokemon.supply, more) + CHARGES * is_active
        token = pokemon_at(position, 0, place_of(state, slot))
        if token.last_stage and 1 + lacks_as(tables, token.last_stage, more) < token.last_stage_lacks:
            _encode_evolved(state, tables, token.last_stage, more, move)


@compiled
def _encode_blow(state: Ptcg, tables: Tables, slot: int, damage: int, move: Move) -> None:
    move.damage, move.hp_left = min(damage, 1000) // COUNTER, hp_left(state, slot) // COUNTER
    move.blow = blow_of(state, tables, slot, damage) if move.hp_left > 0 else 0


@compiled
def _encode_from_hand(state: Ptcg, tables: Tables, position: Position, move: Move) -> None:
    player = state.players[state.seat]
    card, place = player.piles[Area.HAND].cards[move.action // HAND_STRIDE], move.action % HAND_STRIDE - 1
    facts = facts_of(state, tables, card)
    if place == NONE:
        move.intent = Intent.PLAY
        _encode_card(state, tables, card, Role.PLAYED, move)
        if facts.type in (CardType.ITEM, CardType.SUPPORTER):
            encode_script(state, tables, facts.script, card, position, move)
    else:
        move.intent, move.played = Intent.EVOLVE if facts.stage > 1 else Intent.ATTACH, facts.id
        move.token = token_of(0, place)
        if facts.stage <= 1:
            _encode_feeding(state, tables, card, player.line[place], position, move)
        else:
            _encode_evolved(state, tables, facts.id, state.slots[player.line[place]].supply, move)


@compiled
def _encode_from_board(state: Ptcg, tables: Tables, position: Position, move: Move) -> None:
    line, action = state.players[state.seat].line, move.action
    if action == END_TURN:
        move.intent = Intent.END_TURN
    elif action == RETREAT:
        move.intent, move.token = Intent.RETREAT, token_of(0, 0)
        move.number, move.payoff = retreat_cost(state, tables, line[0]), switch_payoff(position)
    elif action >= ATTACK:
        move.intent, move.token, foe = Intent.ATTACK, token_of(0, 0), state.players[1 - state.seat].line[0]
        move.attack = attack_at(state, tables, line[0], action - ATTACK)[0]
        _encode_blow(state, tables, foe, strike(state, tables, line[0], move.attack, foe, 0), move)
        encode_script(
            state, tables, tables.attacks[move.attack].script, state.slots[line[0]].card, position, move
        )
    else:
        card = state.stadium if action == STADIUM_ABILITY else state.slots[line[action - ABILITY]].card
        move.intent, move.used = Intent.ABILITY, facts_of(state, tables, card).id
        move.token = 0 if action == STADIUM_ABILITY else token_of(0, action - ABILITY)
        encode_script(state, tables, facts_of(state, tables, card).script, card, position, move)


@compiled
def _pending_damage(state: Ptcg, tables: Tables, slot: int) -> int:
    """Return the damage that the running effect would do to the Pokémon, if all that is left went there."""
    effect = state.effect
    op, attacker = tables.ops[effect.pc], state.players[state.seat].line[0]
    as_counters = 1 if op.code == Code.PLACE_COUNTERS else 0
    if attacker == NONE or not (as_counters or op.code == Code.HIT):
        return 0
    amount = max(state.prompt.counters_left, evaluate(state, tables, op.amount, effect.seat, effect.source))
    return landing(
        state, tables, attacker, slot, amount * (COUNTER if as_counters else 1), as_counters, op.flags_set
    )


@compiled
def _encode_promotion(state: Ptcg, tables: Tables, slot: int, position: Position, move: Move) -> None:
    token = pokemon_at(position, 0, place_of(state, slot))
    readiness = 3 if token.knock_out_lacks == 1 else 2 if token.knock_out_lacks == 2 else 0
    readiness = max(readiness, 1 if 0 < token.strongest_lacks <= 2 else 0)
    move.promoted, move.readiness = token.card, 1 + token.peril + (Peril.NOW + 1) * readiness
    if token.stage_in_hand:
        _encode_evolved(state, tables, token.stage_in_hand, state.slots[slot].supply, move)


@compiled
def _encode_pokemon_pick(state: Ptcg, tables: Tables, slot: int, position: Position, move: Move) -> None:
    prompt, id = state.prompt, facts_of(state, tables, state.slots[slot].card).id
    is_switch = prompt.context in (Context.SWITCH, Context.TO_ACTIVE)
    if seat_of(slot) != state.seat:
        move.harmed = id
        if is_switch:
            _encode_blow(
                state,
                tables,
                slot,
                best_strike(state, tables, state.players[state.seat].line[0], slot, 0),
                move,
            )
        elif Context.DAMAGE_COUNTER <= prompt.context <= Context.DAMAGE:
            _encode_blow(state, tables, slot, _pending_damage(state, tables, slot), move)
    elif is_switch:
        _encode_promotion(state, tables, slot, position, move)
    elif prompt.context == Context.ATTACH_FROM:
        chosen = state.effect.lists[0]
        card = prompt.context_card if prompt.context_card != NONE or chosen.count == 0 else chosen.cards[0]
        _encode_feeding(state, tables, card, slot, position, move)
    elif prompt.context in (Context.HEAL, Context.REMOVE_DAMAGE_COUNTER, Context.EVOLVES_FROM):
        move.fed = id
    else:
        move.lost = id


@compiled
def _encode_attached_pick(state: Ptcg, tables: Tables, card: int, move: Move) -> None:
    held, side = state.cards[card], owner_of(card) ^ state.seat
    if side:
        move.harmed = facts_of(state, tables, card).id
    else:
        move.lost = facts_of(state, tables, card).id
    if held.area == Area.ENERGY:
        supply = state.slots[held.holder].supply
        less = with_units(supply, held.provides, -min(held.units, 4))
        move.drain = 1 + charge_of(state, tables, held.holder, less, supply) + CHARGES * side


@compiled
def _encode_loose_pick(state: Ptcg, tables: Tables, card: int, move: Move) -> None:
    """Encode the pick of a card that is not in play."""
    context = state.prompt.context
    if owner_of(card) != state.seat:
        move.harmed = facts_of(state, tables, card).id
    elif context == Context.SETUP_ACTIVE_POKEMON:
        move.promoted = facts_of(state, tables, card).id
    elif context in (Context.SETUP_BENCH_POKEMON, Context.TO_BENCH, Context.EVOLVE, Context.EVOLVES_TO):
        _encode_card(state, tables, card, Role.PLAYED, move)
    else:
        is_lost = state.cards[card].area == Area.HAND and context != Context.ATTACH_TO
        is_lost |= context in (Context.DISCARD, Context.TO_DECK_BOTTOM)
        _encode_card(state, tables, card, Role.LOST if is_lost else Role.GAINED, move)


@compiled
def _encode_card_pick(state: Ptcg, tables: Tables, index: int, position: Position, move: Move) -> None:
    prompt = state.prompt
    card = prompt.options.cards[index]
    if card == NONE or is_face_down(state, card, state.seat):
        return
    held = state.cards[card]
    move.intent += owner_of(card) ^ state.seat
    slot = (
        state.cards[prompt.partners.cards[index]].holder if prompt.context == Context.EVOLVE else held.holder
    )
    if slot != NONE:
        _point_at(state, slot, move)
    if prompt.context == Context.SKILL_ORDER:
        move.used = facts_of(state, tables, card).id
    elif held.area in (Area.ACTIVE, Area.BENCH):
        _encode_pokemon_pick(state, tables, slot, position, move)
    elif held.holder != NONE:
        _encode_attached_pick(state, tables, card, move)
    else:
        _encode_loose_pick(state, tables, card, move)


@compiled
def _encode_pick(state: Ptcg, tables: Tables, position: Position, move: Move) -> None:
    prompt, index = state.prompt, move.action - PICK
    if move.action == STOP or (prompt.context >= Context.IS_FIRST and prompt.options.cards[index] == 0):
        move.declines = prompt.context
        return
    move.intent = Intent.PICK + SEATS * prompt.context
    if offers_cards(prompt.context):
        _encode_card_pick(state, tables, index, position, move)
    elif offers_attacks(prompt.context):
        move.attack = attack_offered(state, tables, index)
    elif prompt.context == Context.ACTIVATE:
        move.used = position.in_force[0]
        encode_script(state, tables, state.effect.pc, state.effect.source, position, move)
    else:
        move.number = prompt.options.cards[index]


@compiled
def _sum_up(move: Move, position: Position) -> None:
    """Add one of the main prompt's moves to the position's summary of them."""
    is_supporter = move.use == 1 + Role.PLAYED + ROLES * Use.SUPPORTS_NOW
    position.plays += move.intent == Intent.PLAY and not is_supporter
    position.supports += is_supporter
    position.evolutions += move.intent == Intent.EVOLVE
    position.abilities += move.intent == Intent.ABILITY
    position.may_retreat |= move.intent == Intent.RETREAT
    if move.charge:
        position.best_charge = max(position.best_charge, 1 + (move.charge - 1) % CHARGES)
    position.best_blow = max(position.best_blow, move.blow, move.aside)
    if move.payoff in (Payoff.LETHAL_ATTACKER, Payoff.BETTER_PREY, Payoff.LETHAL_BOOST):
        position.best_payoff = max(position.best_payoff, move.payoff)


@compiled
def encode(
    state: Ptcg, tables: Tables, sight: int, position: Position, moves: Array[Move], count: int
) -> None:
    encode_position(state, tables, sight, position)
    for index in range(count):
        move = moves[index]
        move.archetype, move.rival = position.archetype, position.rival
        if move.action >= PICK:
            _encode_pick(state, tables, position, move)
        elif move.action < ABILITY:
            _encode_from_hand(state, tables, position, move)
        else:
            _encode_from_board(state, tables, position, move)
        if move.action < PICK:
            _sum_up(move, position)
