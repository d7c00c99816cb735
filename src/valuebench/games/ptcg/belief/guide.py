"""Makes chance follow one player's log of a game that was played on another engine."""

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.interpreter.tables import Entry, Journal
from valuebench.games.ptcg.rules.state import Pile, Ptcg, has_card, owner_of, place_in
from valuebench.games.ptcg.rules.terms import HIDDEN_PILES, NONE, Area, Event, Fault


@compiled
def logged_coin(state: Ptcg, journal: Journal) -> int:
    for index in range(journal.event_count, journal.guide_end):
        if journal.events[index].kind == Event.COIN:
            return journal.events[index].first
    state.error = Fault.TAPE_ENDED
    return 0


@compiled
def logged_pick(journal: Journal, among: Pile) -> int:
    """Return the first of the cards that the log names, or else any of them."""
    for index in range(journal.event_count, journal.guide_end):
        if has_card(among, journal.events[index].card):
            return journal.events[index].card
    return among.cards[0]


@compiled
def _leaves_deck(entry: Entry, seat: int) -> bool:
    is_move = entry.kind == Event.MOVE_CARD and entry.first == Area.DECK
    return entry.seat == seat and (is_move or entry.kind == Event.DRAW)


@compiled
def _exchange(state: Ptcg, card: int, other: int) -> None:
    one, two, piles = state.cards[card], state.cards[other], state.players[owner_of(card)].piles
    place, other_place = place_in(piles[one.area], card), place_in(piles[two.area], other)
    piles[one.area].cards[place], piles[two.area].cards[other_place] = other, card
    one.area, two.area = two.area, one.area


@compiled
def stack_as_logged(state: Ptcg, journal: Journal, seat: int, count: int, from_top: bool) -> None:
    """Put at one end of the deck the cards that the log has leaving it next, wherever they were hidden."""
    deck, depth = state.players[seat].piles[Area.DECK], 0
    if journal.event_count >= journal.guide_end:  # Else mulligans might never end.
        state.error = Fault.TAPE_ENDED
    for index in range(journal.event_count, journal.guide_end):
        entry = journal.events[index]
        if depth < count and _leaves_deck(entry, seat):
            if entry.card != NONE and state.cards[entry.card].area < HIDDEN_PILES:
                _exchange(state, entry.card, deck.cards[deck.count - 1 - depth if from_top else depth])
            depth += 1
