"""Moving cards between piles, and linking them to Pokémon."""

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.belief.knowledge import note_move
from valuebench.games.ptcg.interpreter.tables import Tables
from valuebench.games.ptcg.rules.journal import log_for, ready_deck
from valuebench.games.ptcg.rules.state import STALE_BOARD, Pile, Ptcg, owner_of, push, remove
from valuebench.games.ptcg.rules.terms import EVERYONE, NONE, PILES, Area, Event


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
def link(state: Ptcg, card: int, slot: int, area: int) -> None:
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
def lift(state: Ptcg, card: int) -> int:
    """Take a card that is no Pokémon in play from where it is, and return that area."""
    held = state.cards[card]
    area = held.area
    if area < PILES:
        remove(state.players[owner_of(card)].piles[area], card)
    elif area == Area.STADIUM:
        state.stadium, state.first_to_trim = NONE, owner_of(card)
        state.stale |= STALE_BOARD
    elif held.holder != NONE:
        _unlink(state, card)
        held.holder = NONE
    return area


@compiled
def sink_top(pile: Pile, to: int) -> None:
    card = pile.cards[pile.count - 1]
    for place in range(pile.count - 1, to, -1):
        pile.cards[place] = pile.cards[place - 1]
    pile.cards[to] = card


@compiled
def _drop(state: Ptcg, card: int, area: int) -> int:
    """Put a lifted card on a pile, and return that pile's area."""
    at_bottom = area == Area.DECK_BOTTOM
    area = Area.DECK if at_bottom else area
    pile = state.players[owner_of(card)].piles[area]
    push(pile, card)
    if at_bottom:
        sink_top(pile, 0)
    state.cards[card].area = area
    return area


@compiled
def take_out(state: Ptcg, card: int, area: int) -> None:
    """Take a card face up to somewhere that is no pile."""
    source = lift(state, card)
    state.cards[card].area = area
    if source < PILES:
        note_move(state, card, source, area, EVERYONE)


@compiled
def stow(state: Ptcg, card: int, area: int, audience: int) -> int:
    source = lift(state, card)
    note_move(state, card, source, _drop(state, card, area), audience)
    return source


@compiled
def begin_resolving(state: Ptcg, card: int) -> None:
    take_out(state, card, Area.RESOLVING)
    state.cards[card].next = NONE
    if state.resolving == NONE:
        state.resolving = card
    else:
        state.cards[state.resolving].next = card


@compiled
def move(state: Ptcg, tables: Tables, card: int, area: int, audience: int) -> None:
    """Move a card to a pile, and log it."""
    source = stow(state, card, area, audience)
    if source != Area.RESOLVING:
        log_for(tables, audience, Event.MOVE_CARD, owner_of(card), card, source, area)


@compiled
def draw(state: Ptcg, tables: Tables, seat: int, count: int) -> int:
    """Draw up to `count` cards, and return how many were drawn."""
    deck, hand = state.players[seat].piles[Area.DECK], state.players[seat].piles[Area.HAND]
    count = max(0, min(count, deck.count))
    ready_deck(state, tables, seat, count, True)
    for _ in range(count):
        card = deck.cards[deck.count - 1]
        remove(deck, card)
        push(hand, card)
        state.cards[card].area = Area.HAND
        note_move(state, card, Area.DECK, Area.HAND, 1 << seat)
        log_for(tables, 1 << seat, Event.DRAW, seat, card, 0, 0)
    return count
