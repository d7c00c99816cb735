"""Pokémon in play: entering and leaving, attaching, evolving and switching."""

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.belief.knowledge import note_move
from valuebench.games.ptcg.interpreter.opcodes import Aspect
from valuebench.games.ptcg.interpreter.tables import Tables, facts_of
from valuebench.games.ptcg.rules.journal import log
from valuebench.games.ptcg.rules.passives import catch_newcomer, drop_lingering, passives_on
from valuebench.games.ptcg.rules.state import (
    STALE_BOARD,
    Mark,
    Phase,
    Precedence,
    Ptcg,
    bit_of,
    owner_of,
    place_in,
    seat_of,
)
from valuebench.games.ptcg.rules.terms import (
    AILMENTS,
    EVERYONE,
    LINE,
    NONE,
    Ailment,
    Area,
    CardType,
    Energy,
    Event,
)
from valuebench.games.ptcg.rules.zones import lift, link, move, sink_top, stow, take_out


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
def _last_attached(state: Ptcg, slot: int, area: int) -> int:
    last, card = NONE, state.slots[slot].attached
    while card != NONE:
        if state.cards[card].area == area:
            last = card
        card = state.cards[card].next
    return last


@compiled
def remove_pokemon(state: Ptcg, tables: Tables, slot: int, area: int, rest: int) -> None:
    """Move a Pokémon's stages to the pile `area`, and its Energy and Tools to the pile `rest`."""
    pokemon = state.slots[slot]
    top = pokemon.card
    _leave_line(state, slot)
    drop_lingering(state, tables, slot, False)
    state.cards[top].holder, state.cards[top].id = NONE, facts_of(state, tables, top).id
    move(state, tables, top, area, EVERYONE)
    for part in (Area.PRE_EVOLUTION, Area.ENERGY, Area.TOOL):
        while _last_attached(state, slot, part) != NONE:
            to = area if part == Area.PRE_EVOLUTION else rest
            move(state, tables, _last_attached(state, slot, part), to, EVERYONE)
    pokemon.card = NONE
    state.stale |= 1 << slot


@compiled
def _put_on_top(state: Ptcg, tables: Tables, card: int, slot: int, area: int) -> int:
    """Make a lifted card the Pokémon's top one, and return its printed HP."""
    held, pokemon = state.cards[card], state.slots[slot]
    held.id, held.area, held.holder = tables.facts[held.id].in_play, area, slot
    held.marks &= Mark.WAS_FELLED
    pokemon.card, pokemon.precedence, pokemon.regained_first = card, Precedence.USUAL, 0
    pokemon.own_passives |= tables.facts[held.id].own_passives
    state.players[seat_of(slot)].spent &= ~bit_of(card)
    state.stale |= 1 << slot
    return tables.facts[held.id].hp


@compiled
def _change_top(state: Ptcg, tables: Tables, card: int, slot: int) -> int:
    """Make the card the Pokémon's top one, and return the former top card, which is then in no area."""
    pokemon = state.slots[slot]
    before = pokemon.card
    for index in range(state.trigger_count):
        if state.triggers[index].subject == before:
            state.triggers[index].subject = card
    held = state.cards[before]
    take_out(state, card, held.area)
    pokemon.max_hp += _put_on_top(state, tables, card, slot, held.area) - tables.facts[held.id].hp
    held.id, held.holder = tables.facts[held.id].id, NONE
    return before


@compiled
def put_in_play(state: Ptcg, tables: Tables, card: int, area: int, audience: int) -> int:
    """Make the card a Pokémon in the Active Spot or on the Bench, and return its slot."""
    seat = owner_of(card)
    player, slot = state.players[seat], seat * LINE
    while state.slots[slot].card != NONE:
        slot += 1
    note_move(state, card, lift(state, card), area, audience)
    pokemon = state.slots[slot]
    pokemon.attached, pokemon.arrived = NONE, max(1, state.turn)
    pokemon.damage = pokemon.promoted = pokemon.healed = pokemon.hit = pokemon.more_prizes = pokemon.fate = 0
    pokemon.own_passives = pokemon.supply = 0
    pokemon.entered = state.entries
    state.entries += 1
    pokemon.max_hp = _put_on_top(state, tables, card, slot, area)
    if area == Area.BENCH:
        player.benched += 1
    player.line[player.benched if area == Area.BENCH else 0] = slot
    catch_newcomer(state, tables, slot)
    return slot


@compiled
def note_energy(state: Ptcg, tables: Tables, card: int) -> None:
    """Work out and store the Energy that an attached card provides."""
    held = state.cards[card]
    facts, is_any = (
        tables.facts[held.id],
        passives_on(state, tables, Aspect.ANY_ENERGY_TYPE, held.holder, card, 0),
    )
    held.provides = Energy.RAINBOW if is_any else facts.energy
    held.units = facts.units + passives_on(state, tables, Aspect.ENERGY_UNITS, held.holder, card, 0)


@compiled
def attach(state: Ptcg, tables: Tables, card: int, slot: int) -> None:
    before, target = state.cards[card].holder, state.slots[slot].card
    facts, held = facts_of(state, tables, card), state.cards[card]
    area = Area.TOOL if facts.type == CardType.TOOL else Area.ENERGY
    take_out(state, card, area)
    held.holder = before
    held.marks &= ~Mark.USED if area == Area.TOOL else -1
    link(state, card, slot, area)
    state.slots[slot].own_passives |= facts.own_passives
    note_energy(state, tables, card)
    if before == NONE:
        log(tables, Event.ATTACH, card, target, 0)
    else:
        log(tables, Event.MOVE_ATTACHED, card, state.slots[before].card, target)


@compiled
def recover(state: Ptcg, tables: Tables, card: int, ailments: int) -> None:
    """End those Special Conditions on the Active Pokémon, whose top card is `card`."""
    player = state.players[owner_of(card)]
    ended = player.ailments & ailments
    player.ailments &= ~ailments
    for index in range(AILMENTS if ended else 0):
        ailment = (index + Ailment.ASLEEP) % AILMENTS
        if (ended >> ailment) & 1:
            log(tables, Event.POISONED + ailment, card, 1, 0)


@compiled
def _reset_after_evolving(state: Ptcg, tables: Tables, slot: int) -> None:
    """Reset what a Pokémon loses when it evolves or devolves."""
    pokemon, player = state.slots[slot], state.players[seat_of(slot)]
    pokemon.arrived, pokemon.promoted, pokemon.healed = state.turn, 0, 0
    drop_lingering(state, tables, slot, False)
    catch_newcomer(state, tables, slot)
    if player.line[0] == slot and player.ailments:
        keeps = passives_on(state, tables, Aspect.KEEPS_CONFUSION, slot, NONE, 0)
        player.ailments &= 1 << Ailment.CONFUSED if keeps else 0


@compiled
def evolve(state: Ptcg, tables: Tables, card: int, slot: int) -> None:
    below = _change_top(state, tables, card, slot)
    link(state, below, slot, Area.PRE_EVOLUTION)
    log(tables, Event.EVOLVE, card, below, 0)
    _reset_after_evolving(state, tables, slot)


@compiled
def devolve(state: Ptcg, tables: Tables, slot: int, area: int) -> int:
    """Move the top card to the pile `area`. Return 1, or 0 if there is no card below it."""
    below = _last_attached(state, slot, Area.PRE_EVOLUTION)
    if below == NONE:
        return 0
    above = _change_top(state, tables, below, slot)
    stow(state, above, area, EVERYONE)
    log(tables, Event.DEVOLVE, below, above, 0)
    _reset_after_evolving(state, tables, slot)
    return 1


@compiled
def replace(state: Ptcg, tables: Tables, card: int, other: int) -> None:
    """Swap the card with `other`, which is a Pokémon's top card or a Prize card."""
    area, slot = state.cards[card].area, state.cards[other].holder
    if slot == NONE:
        piles = state.players[owner_of(card)].piles
        place, other_place = place_in(piles[area], card), place_in(piles[Area.PRIZE], other)
        move(state, tables, other, area, EVERYONE)
        move(state, tables, card, Area.PRIZE, EVERYONE)
        sink_top(piles[area], place)
        sink_top(piles[Area.PRIZE], other_place)
        state.cards[card].marks |= Mark.FACE_UP
    else:
        stow(state, _change_top(state, tables, card, slot), area, EVERYONE)
        player = state.players[owner_of(card)]
        if player.spent & bit_of(other) and state.cards[card].id == state.cards[other].id:
            player.spent |= bit_of(card)
        log(tables, Event.CHANGE, other, card, 0)


@compiled
def switch(state: Ptcg, tables: Tables, slot: int) -> None:
    """Make a Benched Pokémon Active. The Active Pokémon, if there is one, takes its place."""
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
        drop_lingering(state, tables, leaving, True)
        recover(state, tables, retreating, -1)
    player.line[0] = slot
    state.cards[card].area = Area.ACTIVE
    state.slots[slot].promoted = state.turn
    if (state.wide_passives >> Aspect.ABILITIES_MUTED) & 1:
        state.stale |= STALE_BOARD
    if seat_of(slot) == state.mover and Phase.MAIN <= state.phase <= Phase.AFTER_TURN:
        if leaving != NONE:
            passives_on(state, tables, Aspect.ON_STEP_BACK, leaving, NONE, 0)
        passives_on(state, tables, Aspect.ON_STEP_UP, slot, NONE, 0)
