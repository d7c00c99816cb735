"""Keeps track of where each player knows that each card may be."""

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.rules.state import Belief, Mark, Pile, Ptcg, bit_of, owner_of
from valuebench.games.ptcg.rules.terms import EVERYONE, HIDDEN_PILES, NONE, SEATS, Area


@compiled
def see(belief: Belief, bits: int, area: int) -> None:
    """Record that these cards are in that area and no other."""
    for pile in range(HIDDEN_PILES):
        belief.may_be_in[pile] &= ~bits
    if area < HIDDEN_PILES:
        belief.may_be_in[area] |= bits


@compiled
def _hiding_place(state: Ptcg, area: int) -> int:
    """Return the hidden pile that cards in the area count as, to a player who cannot see them.

    Cards being looked at count as in the deck, and face-down ones as in the hand. Those that nobody looks at
    are on their way to be Prize cards.
    """
    if area < HIDDEN_PILES:
        return area
    if area == Area.LOOKING:
        return Area.PRIZE if state.looker == NONE else Area.DECK
    return Area.HAND


@compiled
def face_up_in(state: Ptcg, prizes: Pile) -> int:
    bits = 0
    for place in range(prizes.count):
        bits |= bit_of(prizes.cards[place]) if state.cards[prizes.cards[place]].marks & Mark.FACE_UP else 0
    return bits


@compiled
def note_move(state: Ptcg, card: int, source: int, target: int, audience: int) -> None:
    """Update both players' beliefs after a card has moved."""
    owner, bit = owner_of(card), bit_of(card)
    player = state.players[owner]
    if source == Area.HAND or target == Area.HAND:
        audience |= 1 << owner
    if source >= HIDDEN_PILES and target >= HIDDEN_PILES and source != Area.LOOKING:
        return
    if target == Area.PRIZE:
        player.has_searched = 0
    stay_put = 0
    if source == Area.PRIZE:
        stay_put = face_up_in(state, player.piles[Area.PRIZE])
        audience |= EVERYONE if state.cards[card].marks & Mark.FACE_UP else 0
        state.cards[card].marks &= ~Mark.FACE_UP
    for viewer in range(SEATS):
        belief = player.beliefs[viewer]
        hidden = belief.may_be_in[Area.DECK] | belief.may_be_in[Area.HAND] | belief.may_be_in[Area.PRIZE]
        if (audience >> viewer) & 1 or not hidden & bit:
            see(belief, bit, target)
            belief.placed = belief.placed | bit if target == Area.DECK else belief.placed & ~bit
        elif belief.placed & bit and _hiding_place(state, target) != Area.DECK:
            see(belief, bit, _hiding_place(state, target))
            belief.placed &= ~bit
        else:
            belief.placed &= ~bit
            left = _hiding_place(state, source)
            belief.may_be_in[_hiding_place(state, target)] |= belief.may_be_in[left] & ~(
                belief.placed | stay_put
            )
            if source != Area.DECK and source < HIDDEN_PILES and player.piles[source].count == 0:
                belief.may_be_in[source] = 0


@compiled
def pile_bits(state: Ptcg, seat: int, area: int) -> int:
    pile, bits = state.players[seat].piles[area], 0
    for place in range(pile.count):
        bits |= bit_of(pile.cards[place])
    return bits


@compiled
def note_search(state: Ptcg, seat: int) -> None:
    """Record that the player has seen the deck in order, and so knows what is prized."""
    player = state.players[seat]
    belief = player.beliefs[seat]
    if belief.may_be_in[Area.DECK] & belief.may_be_in[Area.PRIZE]:
        belief.may_be_in[Area.PRIZE] = pile_bits(state, seat, Area.PRIZE)
        belief.may_be_in[Area.DECK] &= ~belief.may_be_in[Area.PRIZE]
    belief.placed = belief.may_be_in[Area.DECK]
    player.beliefs[1 - seat].placed = 0  # Any card may now be taken, from anywhere.
    player.has_searched = 1
