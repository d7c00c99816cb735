"""Encodes a position from the acting seat's side."""

from valuebench.engine.contract import BLIND
from valuebench.engine.jit import compiled, lowest_bit
from valuebench.engine.layout import Array
from valuebench.games.ptcg.belief.knowledge import pile_bits
from valuebench.games.ptcg.encoding.blows import snipe_blow
from valuebench.games.ptcg.encoding.deck_list import encode_list, encode_matchup, strongest_attack
from valuebench.games.ptcg.encoding.records import (
    MOST_LACKING,
    Hand,
    Peril,
    Piles,
    Pokemon,
    Position,
    Retreat,
    pokemon_at,
)
from valuebench.games.ptcg.heuristic.advice import Gain
from valuebench.games.ptcg.heuristic.combat import hp_left, is_decisive, strike
from valuebench.games.ptcg.interpreter.filters import may_evolve
from valuebench.games.ptcg.interpreter.opcodes import Aspect
from valuebench.games.ptcg.interpreter.queries import evaluate
from valuebench.games.ptcg.interpreter.tables import Tables, facts_of
from valuebench.games.ptcg.rules.attacks import attack_at, lacking, retreat_cost
from valuebench.games.ptcg.rules.energy import has_type, total_of
from valuebench.games.ptcg.rules.passives import passives_on
from valuebench.games.ptcg.rules.state import Once, Ptcg, bit_of, owner_of, seat_of
from valuebench.games.ptcg.rules.terms import (
    COUNTER,
    DECK_SIZE,
    MAX_ATTACKS,
    NONE,
    PRIZES,
    SEATS,
    Area,
    CardType,
)


@compiled
def strongest_of(state: Ptcg, tables: Tables, slot: int) -> int:
    return strongest_attack(tables, state.cards[state.slots[slot].card].id)


@compiled
def _encode_attacks(state: Ptcg, tables: Tables, slot: int, foe: int, token: Pokemon) -> None:
    pokemon = state.slots[slot]
    strongest = facts_of(state, tables, pokemon.card).attacks[strongest_of(state, tables, slot)]
    for index in range(MAX_ATTACKS):
        attack, printed = attack_at(state, tables, slot, index)
        if attack == 0:
            break
        lacks = 1 + min(MOST_LACKING, lacking(state, tables, slot, printed, pokemon.supply))
        token.cheapest_lacks = min(lacks, token.cheapest_lacks) if index else lacks
        if printed == strongest:
            token.strongest_lacks = lacks
            token.is_barred = passives_on(state, tables, Aspect.CANNOT_ATTACK, slot, NONE, printed) != 0
        if foe != NONE and lacks <= MOST_LACKING:
            damage = strike(state, tables, slot, attack, foe, 0)
            if lacks <= 2:
                token.strike = max(token.strike, min(damage, 1000) // COUNTER)
            if damage >= hp_left(state, foe) and not 0 < token.knock_out_lacks < lacks:
                token.knock_out_lacks = lacks


@compiled
def _peril(state: Ptcg, tables: Tables, slot: int, foe: int) -> int:
    peril, left = Peril.SAFE + 0, hp_left(state, slot)
    for index in range(MAX_ATTACKS):
        attack, printed = attack_at(state, tables, foe, index)
        if attack == 0:
            break
        lacks = lacking(state, tables, foe, printed, state.slots[foe].supply)
        if lacks <= 1:
            damage = strike(state, tables, foe, attack, slot, 0)
            if damage >= left:
                peril = max(peril, Peril.NOW - lacks)
            elif 2 * damage >= left:
                peril = max(peril, Peril.TWO_HITS)
    return peril


@compiled
def _later_peril(state: Ptcg, tables: Tables, slot: int) -> int:
    other, peril = state.players[1 - seat_of(slot)], Peril.SAFE + 0
    for place in range(1, other.benched + 1):
        if peril < Peril.NOW and other.line[place] != NONE:
            peril = max(peril, _peril(state, tables, slot, other.line[place]))
    return peril


@compiled
def _encode_sniped(state: Ptcg, tables: Tables, side: int, position: Position) -> None:
    """Encode what the other side's Active Pokémon could do to this side's Bench, with one more Energy."""
    player, foe = state.players[state.seat ^ side], state.players[1 - (state.seat ^ side)].line[0]
    for which in range(MAX_ATTACKS if foe != NONE else 0):
        attack, printed = attack_at(state, tables, foe, which)
        if attack == 0:
            break
        index = tables.outlooks[tables.attacks[attack].script]
        while tables.prospects[index].gain != Gain.END:
            prospect, index = tables.prospects[index], index + 1
            if prospect.gain not in (Gain.SNIPE, Gain.SPREAD):
                continue
            if lacking(state, tables, foe, printed, state.slots[foe].supply) <= 1:
                amount = evaluate(state, tables, prospect.amount, seat_of(foe), state.slots[foe].card)
                for place in range(1, player.benched + 1):
                    token = pokemon_at(position, side, place)
                    blow = snipe_blow(state, tables, prospect, foe, player.line[place], amount)
                    token.sniped = max(token.sniped, blow)


@compiled
def _encode_attached(state: Ptcg, tables: Tables, slot: int, token: Pokemon) -> None:
    pokemon = state.slots[slot]
    token.energy, card = total_of(pokemon.supply), pokemon.attached
    while card != NONE:
        facts = facts_of(state, tables, card)
        if facts.type in (CardType.TOOL, CardType.SPECIAL_ENERGY):
            token.attached[0 if facts.type == CardType.TOOL else 1] = facts.id
        card = state.cards[card].next
    fuel = tables.profiles[token.card].fuel
    if fuel:
        token.fuel = 2 if has_type(pokemon.supply, fuel) else 1


@compiled
def _encode_pokemon(state: Ptcg, tables: Tables, side: int, place: int, token: Pokemon) -> None:
    player = state.players[state.seat ^ side]
    slot = player.line[place]
    pokemon = state.slots[slot]
    token.card, token.place = facts_of(state, tables, pokemon.card).id, 1 + 2 * side + min(place, 1)
    token.hp_left, token.damage = hp_left(state, slot) // COUNTER, pokemon.damage // COUNTER
    token.is_decisive, token.is_new = is_decisive(state, tables, slot), pokemon.arrived >= state.turn
    token.ability_used = player.spent & bit_of(pokemon.card) != 0
    token.ailments = 0 if place else player.ailments
    for index in range(state.lingering_count):
        if state.lingering[index].slot == slot:
            token.lingers = 1 + tables.passives[state.lingering[index].passive].aspect
    token.is_affected = token.ailments != 0 or token.lingers != 0
    _encode_attached(state, tables, slot, token)
    if state.turn:  # Before, the other side's Pokémon are face down.
        foe, cost = state.players[1 - (state.seat ^ side)].line[0], retreat_cost(state, tables, slot)
        token.retreat = Retreat.UNPAID if cost > token.energy else Retreat.PAID if cost else Retreat.FREE
        _encode_attacks(state, tables, slot, foe, token)
        token.peril = Peril.SAFE if foe == NONE else _peril(state, tables, slot, foe)
        token.later_peril = _later_peril(state, tables, slot) if side == 0 else Peril.SAFE


@compiled
def _mark_parents(state: Ptcg, tables: Tables, parent: int, position: Position) -> None:
    player = state.players[state.seat]
    for place in range(player.benched + 1):
        slot = player.line[place]
        if slot != NONE and facts_of(state, tables, state.slots[slot].card).species == parent:
            pokemon_at(position, 0, place).heir = 2 if may_evolve(state, slot) else 1


@compiled
def _encode_hand(state: Ptcg, tables: Tables, position: Position, token: Hand) -> None:
    hand = state.players[state.seat].piles[Area.HAND]
    token.held = hand.count
    for place in range(hand.count):
        facts = facts_of(state, tables, hand.cards[place])
        token.cards[place % len(token.cards)] = facts.id
        token.supporters += facts.type == CardType.SUPPORTER
        token.energy += facts.type >= CardType.BASIC_ENERGY
        token.basics += facts.stage == 1
        if facts.parent:
            _mark_parents(state, tables, facts.parent, position)


@compiled
def _name_once(ids: Array[int], count: int, id: int) -> int:
    """Add an ID to the first `count`, if it is new and there is room. Return their new number."""
    for place in range(count - 1, -1, -1):
        if ids[place] == id:
            return count
    if count < len(ids):
        ids[count] = id
    return min(count + 1, len(ids))


@compiled
def _encode_hidden(state: Ptcg, tables: Tables, sight: int, token: Piles) -> None:
    seat, named = state.seat, 0
    theirs = state.players[1 - seat].beliefs[seat].may_be_in
    in_deck = state.players[seat].beliefs[seat].may_be_in[Area.DECK]
    in_hand = theirs[Area.HAND] & ~theirs[Area.DECK] & ~theirs[Area.PRIZE]
    if sight != BLIND:
        in_deck, in_hand = pile_bits(state, seat, Area.DECK), pile_bits(state, 1 - seat, Area.HAND)
    while in_deck:
        facts, in_deck = (
            facts_of(state, tables, seat * DECK_SIZE + lowest_bit(in_deck)),
            in_deck & in_deck - 1,
        )
        named = _name_once(token.deck, named, facts.id)
        token.energy_in_deck += facts.type >= CardType.BASIC_ENERGY
    for place in range(len(token.their_hand)):
        if in_hand:
            token.their_hand[place] = facts_of(state, tables, (1 - seat) * DECK_SIZE + lowest_bit(in_hand)).id
            in_hand &= in_hand - 1


@compiled
def _encode_discards(state: Ptcg, tables: Tables, token: Piles) -> None:
    own, theirs, named = state.players[state.seat], state.players[1 - state.seat], 0
    for place in range(own.piles[Area.DISCARD].count):
        facts = facts_of(state, tables, own.piles[Area.DISCARD].cards[place])
        token.discarded_energy += facts.type >= CardType.BASIC_ENERGY
    for place in range(theirs.piles[Area.DISCARD].count):
        facts = facts_of(state, tables, theirs.piles[Area.DISCARD].cards[place])
        token.their_discarded_energy += facts.type >= CardType.BASIC_ENERGY
        named = _name_once(token.their_discards, named, facts.id)


@compiled
def _encode_turn(state: Ptcg, tables: Tables, position: Position) -> None:
    prompt = state.prompt
    position.context = 1 + prompt.context
    position.picked, position.picks_left = prompt.picks.count, prompt.most - prompt.picks.count - 1
    position.counters_left = prompt.counters_left + prompt.energy_left
    if prompt.effect_card != NONE:
        position.in_force[0] = facts_of(state, tables, prompt.effect_card).id
    if state.stadium != NONE:
        position.in_force[1] = facts_of(state, tables, state.stadium).id
        position.owns_stadium = owner_of(state.stadium) == state.seat
    position.order = 1 + 2 * (state.first == state.seat) + (state.mover == state.seat)
    position.turn, position.opening_turn = state.turn, state.turn if state.turn <= 4 else 0
    position.prompts = state.prompts_this_turn // 4
    position.has_supported = state.done & Once.SUPPORTER != 0
    position.has_attached = state.done & Once.ENERGY != 0
    position.has_retreated = state.done & Once.RETREAT != 0
    for index in range(state.lingering_count):
        left = state.lingering[index]
        position.is_boosted |= left.slot == NONE and owner_of(left.source) == state.seat
        if left.slot == NONE and owner_of(left.source) != state.seat:
            position.is_restricted, position.restriction = True, 1 + tables.passives[left.passive].aspect


@compiled
def _encode_counts(state: Ptcg, position: Position) -> None:
    own, theirs = state.players[state.seat], state.players[1 - state.seat]
    position.prizes, position.their_prizes = own.piles[Area.PRIZE].count, theirs.piles[Area.PRIZE].count
    position.race = min(position.prizes, PRIZES) * (PRIZES + 1) + min(position.their_prizes, PRIZES)
    position.benched, position.their_benched = own.benched, theirs.benched
    position.deck_left = _from_the_end(own.piles[Area.DECK].count)
    position.their_deck_left = _from_the_end(theirs.piles[Area.DECK].count)
    position.their_held, position.lost_a_pokemon = theirs.piles[Area.HAND].count, own.fallen != 0


@compiled
def _from_the_end(cards: int) -> int:
    """Count a deck's last eight cards one by one, and the others in fours."""
    return min(cards, 6 + cards // 4)


@compiled
def encode_position(state: Ptcg, tables: Tables, sight: int, position: Position) -> None:
    _encode_turn(state, tables, position)
    _encode_counts(state, position)
    for side in range(SEATS if state.turn or sight != BLIND else 1):
        player = state.players[state.seat ^ side]
        for place in range(player.benched + 1):
            if player.line[place] != NONE:
                _encode_pokemon(state, tables, side, place, pokemon_at(position, side, place))
        if state.turn:
            _encode_sniped(state, tables, side, position)
    encode_list(state, tables, position)
    _encode_hand(state, tables, position, position.hand)
    _encode_hidden(state, tables, sight, position.piles)
    _encode_discards(state, tables, position.piles)
    encode_matchup(tables, position)
