"""Moving cards: between piles, into and out of play, and onto Pokémon."""

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.journal import log, log_for
from valuebench.games.ptcg.knowledge import note_move
from valuebench.games.ptcg.opcodes import Aspect
from valuebench.games.ptcg.passives import drop_lingering, passives_on
from valuebench.games.ptcg.state import STALE_BOARD, Ptcg, bit_of, owner_of, push, remove, seat_of
from valuebench.games.ptcg.tables import Tables, facts_of
from valuebench.games.ptcg.terms import AILMENTS, EVERYONE, LINE, NONE, PILES, Area, CardType, Event


@compiled
def _unlink(state: Ptcg, card: int) -> None:
    held = state.cards[card]
    pokemon = state.slots[held.holder]
    if pokemon.attached == card:
        pokemon.attached = held.next
    else:
        before = pokemon.attached
        while state.cards[before].next != card:
            before = state.cards[before].next
        state.cards[before].next = held.next
    state.stale |= 1 << held.holder


@compiled
def _link(state: Ptcg, card: int, slot: int, area: int) -> None:
    held, pokemon = state.cards[card], state.slots[slot]
    if held.holder == NONE or area == Area.PRE_EVOLUTION:  # A card that only moves keeps its seniority.
        held.since = state.attachments
        state.attachments += 1
    before, after = NONE, pokemon.attached
    while after != NONE and state.cards[after].since < held.since:
        before, after = after, state.cards[after].next
    held.area, held.holder, held.next = area, slot, after
    if before == NONE:
        pokemon.attached = card
    else:
        state.cards[before].next = card
    state.stale |= 1 << slot


@compiled
def _leave_line(state: Ptcg, slot: int) -> None:
    player = state.players[seat_of(slot)]
    if player.line[0] == slot:
        player.line[0], player.ailments = NONE, 0
        state.unsettled = 1
        return
    kept = 1
    for place in range(1, player.benched + 1):
        if player.line[place] != slot:
            player.line[kept] = player.line[place]
            kept += 1
    player.line[kept] = NONE
    player.benched -= 1


@compiled
def _lift(state: Ptcg, card: int) -> int:
    """Takes a card that is no Pokémon in play from where it is, and returns that area."""
    held = state.cards[card]
    area = held.area
    if area < PILES:
        remove(state.players[owner_of(card)].piles[area], card)
    elif area == Area.STADIUM:
        state.stadium = NONE
        state.stale |= STALE_BOARD
    elif held.holder != NONE:
        _unlink(state, card)
        held.holder = NONE
    return area


@compiled
def _drop(state: Ptcg, card: int, area: int) -> int:
    """Puts a lifted card on a pile, and returns that pile's area."""
    at_bottom = area == Area.DECK_BOTTOM
    area = Area.DECK if at_bottom else area
    pile = state.players[owner_of(card)].piles[area]
    push(pile, card)
    if at_bottom:
        for place in range(pile.count - 1, 0, -1):
            pile.cards[place] = pile.cards[place - 1]
        pile.cards[0] = card
    state.cards[card].area = area
    return area


@compiled
def take_out(state: Ptcg, card: int, area: int) -> None:
    """Takes a card face up to somewhere that is no pile."""
    source = _lift(state, card)
    state.cards[card].area = area
    if source < PILES:
        note_move(state, card, source, area, EVERYONE)


@compiled
def move(state: Ptcg, tables: Tables, card: int, area: int, audience: int) -> None:
    """To a pile."""
    source = _lift(state, card)
    note_move(state, card, source, _drop(state, card, area), audience)
    if source != Area.RESOLVING:
        log_for(tables, audience, Event.MOVE_CARD, owner_of(card), card, source, area)


@compiled
def draw(state: Ptcg, tables: Tables, seat: int, count: int) -> int:
    """Returns how many there were to draw."""
    deck, hand = state.players[seat].piles[Area.DECK], state.players[seat].piles[Area.HAND]
    count = max(0, min(count, deck.count))
    for _ in range(count):
        card = deck.cards[deck.count - 1]
        remove(deck, card)
        push(hand, card)
        state.cards[card].area = Area.HAND
        note_move(state, card, Area.DECK, Area.HAND, 1 << seat)
        log_for(tables, 1 << seat, Event.DRAW, seat, card, 0, 0)
    return count


@compiled
def _last_attached(state: Ptcg, slot: int, area: int) -> int:
    last, card = NONE, state.slots[slot].attached
    while card != NONE:
        if state.cards[card].area == area:
            last = card
        card = state.cards[card].next
    return last


@compiled
def remove_pokemon(state: Ptcg, tables: Tables, slot: int, area: int) -> None:
    """Moves it to a pile, with all its cards."""
    pokemon = state.slots[slot]
    top = pokemon.card
    _leave_line(state, slot)
    drop_lingering(state, slot)
    state.cards[top].holder = NONE
    move(state, tables, top, area, EVERYONE)
    for part in (Area.PRE_EVOLUTION, Area.ENERGY, Area.TOOL):
        while _last_attached(state, slot, part) != NONE:
            move(state, tables, _last_attached(state, slot, part), area, EVERYONE)
    pokemon.card = NONE
    state.stale |= 1 << slot


@compiled
def put_in_play(state: Ptcg, tables: Tables, card: int, area: int, audience: int) -> int:
    """Makes it a Pokémon in the Active Spot or on the Bench, and returns its slot."""
    seat = owner_of(card)
    player, slot = state.players[seat], seat * LINE
    while state.slots[slot].card != NONE:
        slot += 1
    source = _lift(state, card)
    state.cards[card].area, state.cards[card].holder = area, slot
    note_move(state, card, source, area, audience)
    pokemon = state.slots[slot]
    pokemon.card, pokemon.attached, pokemon.damage = card, NONE, 0
    pokemon.arrived, pokemon.promoted = max(1, state.turn), 0
    facts = facts_of(state, tables, card)
    pokemon.max_hp, pokemon.own_passives = facts.hp, facts.own_passives
    player.spent &= ~bit_of(card)
    if area == Area.BENCH:
        player.benched += 1
    player.line[player.benched if area == Area.BENCH else 0] = slot
    state.stale |= 1 << slot
    return slot


@compiled
def attach(state: Ptcg, tables: Tables, card: int, slot: int) -> None:
    before, target = state.cards[card].holder, state.slots[slot].card
    facts, held = facts_of(state, tables, card), state.cards[card]
    area = Area.TOOL if facts.type == CardType.TOOL else Area.ENERGY
    take_out(state, card, area)
    held.holder, held.provides, held.units = before, facts.energy, facts.units
    _link(state, card, slot, area)
    state.slots[slot].own_passives |= facts.own_passives
    held.units += passives_on(state, tables, Aspect.ENERGY_UNITS, slot, card, 0)
    if before == NONE:
        log(tables, Event.ATTACH, card, target, 0)
    else:
        log(tables, Event.MOVE_ATTACHED, card, state.slots[before].card, target)


@compiled
def recover(state: Ptcg, tables: Tables, card: int, ailments: int) -> None:
    """Ends those of the ailments that the Active Pokémon, whose top card this is, has."""
    player = state.players[owner_of(card)]
    ended = player.ailments & ailments
    player.ailments &= ~ailments
    for ailment in range(AILMENTS if ended else 0):
        if (ended >> ailment) & 1:
            log(tables, Event.POISONED + ailment, card, 1, 0)


@compiled
def evolve(state: Ptcg, tables: Tables, card: int, slot: int) -> None:
    pokemon = state.slots[slot]
    below = pokemon.card
    area = state.cards[below].area
    take_out(state, card, area)
    _link(state, below, slot, Area.PRE_EVOLUTION)
    state.cards[card].holder = slot
    pokemon.card, pokemon.arrived, pokemon.promoted = card, state.turn, 0
    pokemon.max_hp += facts_of(state, tables, card).hp - facts_of(state, tables, below).hp
    pokemon.own_passives |= facts_of(state, tables, card).own_passives
    state.players[seat_of(slot)].spent &= ~bit_of(card)
    log(tables, Event.EVOLVE, card, below, 0)
    drop_lingering(state, slot)
    if area == Area.ACTIVE:
        state.players[seat_of(slot)].ailments = 0


@compiled
def switch(state: Ptcg, tables: Tables, slot: int) -> None:
    """Makes a Benched Pokémon Active. The Active Pokémon, if there is one, takes its place."""
    player, card = state.players[seat_of(slot)], state.slots[slot].card
    leaving = player.line[0]
    if leaving == NONE:
        _leave_line(state, slot)
        log(tables, Event.MOVE_CARD, card, Area.BENCH, Area.ACTIVE)
    else:
        for place in range(1, player.benched + 1):
            if player.line[place] == slot:
                player.line[place] = leaving
        retreating = state.slots[leaving].card
        state.cards[retreating].area = Area.BENCH
        log(tables, Event.SWITCH, retreating, card, 0)
        drop_lingering(state, leaving)
        recover(state, tables, retreating, -1)
    player.line[0] = slot
    state.cards[card].area = Area.ACTIVE
    state.slots[slot].promoted = state.turn
