"""Logs events and supplies chance. With the journal off, an event costs one untaken branch."""

from valuebench.engine.contract import GAME_OVER
from valuebench.engine.jit import compiled
from valuebench.engine.random import roll, shuffle
from valuebench.games.ptcg.belief.common_random import stack_by_hash
from valuebench.games.ptcg.belief.guide import logged_coin, logged_pick, stack_as_logged
from valuebench.games.ptcg.interpreter.tables import MAX_EVENTS, Chance, Tables
from valuebench.games.ptcg.rules.state import Pile, Ptcg, has_card, owner_of, push, remove
from valuebench.games.ptcg.rules.terms import EVERYONE, NONE, Area, Event, Fault


@compiled
def log_for(tables: Tables, audience: int, kind: int, seat: int, card: int, first: int, second: int) -> None:
    journal = tables.journal
    if journal.is_on:
        entry = journal.events[min(journal.event_count, MAX_EVENTS - 1)]
        entry.kind, entry.seat, entry.audience = kind, seat, audience
        entry.card, entry.first, entry.second = card, first, second
        journal.event_count += 1


@compiled
def log(tables: Tables, kind: int, card: int, first: int, second: int) -> None:
    log_for(tables, EVERYONE, kind, owner_of(card), card, first, second)


@compiled
def log_seat(tables: Tables, kind: int, seat: int, value: int) -> None:
    log_for(tables, EVERYONE, kind, seat, NONE, value, 0)


@compiled
def end_game(state: Ptcg, tables: Tables, result: int, ending: int) -> None:
    state.result, state.seat = result, GAME_OVER
    log_for(tables, EVERYONE, Event.RESULT, NONE, NONE, result, ending)


@compiled
def _read_tape(state: Ptcg, tables: Tables, kind: int, seat: int) -> int:
    """Return the index of the next outcome, or NONE if it is not the one asked for."""
    journal = tables.journal
    index = journal.tape_read
    if index == journal.tape_length:
        state.error = Fault.TAPE_ENDED
        return NONE
    if journal.tape[index].kind != kind or journal.tape[index].seat != seat:
        state.error = Fault.TAPE_WRONG_KIND
        return NONE
    journal.tape_read += 1
    return index


@compiled
def flip(state: Ptcg, tables: Tables, seat: int) -> int:
    """Flip a coin, and return 1 for heads."""
    if tables.journal.is_taped:
        index = _read_tape(state, tables, Chance.COIN, seat)
        heads = 0 if index == NONE else tables.journal.tape[index].value
    elif tables.journal.guide_end:
        heads = logged_coin(state, tables.journal)
    else:
        heads = roll(state, 2)
    log_seat(tables, Event.COIN, seat, heads)
    return heads


@compiled
def pick(state: Ptcg, tables: Tables, among: Pile) -> int:
    """Take one of the cards out at random, and return it."""
    card = among.cards[0]
    if tables.journal.guide_end:
        card = logged_pick(tables.journal, among)
    elif not tables.journal.is_taped:
        card = among.cards[roll(state, among.count)]
    else:
        index = _read_tape(state, tables, Chance.PICK, owner_of(card))
        if index != NONE and has_card(among, tables.journal.tape[index].value):
            card = tables.journal.tape[index].value
        elif index != NONE:
            state.error = Fault.TAPE_WRONG_CARD
    remove(among, card)
    return card


@compiled
def _stack(state: Ptcg, deck: Pile, top: Pile) -> None:
    for place in range(top.count):
        card = top.cards[place]
        if state.cards[card].area != Area.DECK:
            state.error = Fault.TAPE_WRONG_CARD
            return
        remove(deck, card)
        push(deck, card)


@compiled
def mix_deck(state: Ptcg, tables: Tables, seat: int) -> None:
    player = state.players[seat]
    deck = player.piles[Area.DECK]
    player.beliefs[0].placed = player.beliefs[1].placed = 0
    if tables.journal.guide_end or (state.is_imagined and state.turn):
        return  # `ready_deck` sees to each card as it is needed.
    if not tables.journal.is_taped:
        shuffle(state, deck.cards, deck.count)
        return
    index = _read_tape(state, tables, Chance.SHUFFLE, seat)
    if index != NONE:
        _stack(state, deck, tables.journal.tape[index].top)


@compiled
def ready_deck(state: Ptcg, tables: Tables, seat: int, count: int, from_top: bool) -> None:
    """Settle the next `count` cards at one end of the deck. Call it before they are taken."""
    if tables.journal.guide_end:
        stack_as_logged(state, tables.journal, seat, count, from_top)
    elif state.is_imagined:
        stack_by_hash(state, seat, count, from_top)


@compiled
def shuffle_deck(state: Ptcg, tables: Tables, seat: int) -> None:
    if state.players[seat].piles[Area.DECK].count:
        mix_deck(state, tables, seat)
        log_seat(tables, Event.SHUFFLE, seat, 0)
