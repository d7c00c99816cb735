"""Determinization: sampling the order of the decks and the unseen cards, given what is known."""

from typing import Final

from valuebench.engine.jit import compiled, lowest_bit
from valuebench.engine.random import roll, shuffle
from valuebench.games.ptcg.belief.knowledge import face_up_in, pile_bits, see
from valuebench.games.ptcg.interpreter.tables import Tables, facts_of
from valuebench.games.ptcg.rules.opening import may_start
from valuebench.games.ptcg.rules.prompts import offers_cards
from valuebench.games.ptcg.rules.state import (
    Belief,
    Mark,
    Opening,
    Phase,
    Pile,
    Ptcg,
    bit_of,
    copy_pile,
    owner_of,
    push,
)
from valuebench.games.ptcg.rules.terms import (
    DECK_SIZE,
    HIDDEN_PILES,
    MAX_OPTIONS,
    NONE,
    SEATS,
    USUAL_BENCH,
    Area,
    Context,
)

# A set of hidden piles has a bit for each. Numbers for all such sets are packed, a byte each.
_ANYWHERE: Final = (1 << HIDDEN_PILES) - 1
_FEWEST_PLACES_FIRST: Final = (0b001, 0b010, 0b100, 0b011, 0b101, 0b110, 0b111)


@compiled
def _shuffle_unplaced(state: Ptcg, deck: Pile, placed: int) -> None:
    if placed == 0:
        shuffle(state, deck.cards, deck.count)
        return
    free = 0
    for place in range(deck.count):
        if not placed & bit_of(deck.cards[place]):
            free += 1
            other, skipped = -1, roll(state, free)
            while skipped >= 0:
                other += 1
                skipped -= 0 if placed & bit_of(deck.cards[other]) else 1
            deck.cards[place], deck.cards[other] = deck.cards[other], deck.cards[place]


@compiled
def _swap_new_prizes(state: Ptcg) -> None:
    """Treat cards that a player is laying out face down as Prize cards. A second call undoes it."""
    if state.prompt.context == Context.TO_PRIZE:
        piles = state.players[state.seat].piles
        source, target = (
            (Area.LOOKING, Area.PRIZE) if piles[Area.LOOKING].count else (Area.PRIZE, Area.LOOKING)
        )
        copy_pile(piles[source], piles[target])
        piles[source].count = 0
        for place in range(piles[target].count):
            state.cards[piles[target].cards[place]].area = target


@compiled
def redraw(state: Ptcg, tables: Tables) -> None:
    """Shuffle the decks and the Prize cards, keeping known places. Which cards are prized stays."""
    _swap_new_prizes(state)
    for seat in range(SEATS):
        player = state.players[seat]
        prizes = player.piles[Area.PRIZE]
        _shuffle_unplaced(state, player.piles[Area.DECK], player.beliefs[0].placed | player.beliefs[1].placed)
        _shuffle_unplaced(state, prizes, face_up_in(state, prizes))
    if _is_taking_prizes(state):
        _offer_prizes_anew(state)
    _swap_new_prizes(state)


@compiled
def _is_taking_prizes(state: Ptcg) -> bool:
    prompt = state.prompt
    return (
        offers_cards(prompt.context)
        and prompt.options.cards[0] != NONE
        and state.cards[prompt.options.cards[0]].area == Area.PRIZE
    )


@compiled
def _offer_prizes_anew(state: Ptcg) -> None:
    """Offer the same Prize places again, now that they hold other cards."""
    options = state.prompt.options
    prizes = state.players[owner_of(options.cards[0])].piles[Area.PRIZE]
    offers_all, options.count = options.count == prizes.count, 0
    for place in range(prizes.count):
        if offers_all or not state.cards[prizes.cards[place]].marks & Mark.FACE_UP:
            push(options, prizes.cards[place])


@compiled
def _cards_with_places(belief: Belief, places: int) -> int:
    """Return the cards that may be in just those piles."""
    bits = ~belief.placed
    for area in range(HIDDEN_PILES):
        bits &= belief.may_be_in[area] if (places >> area) & 1 else ~belief.may_be_in[area]
    return bits


@compiled
def _byte(packed: int, index: int) -> int:
    return (packed >> 8 * index) & 0xFF


@compiled
def _all_fit(waiting: int, room: int) -> bool:
    """Test Hall's condition: every set of piles has room for the cards that can go nowhere else."""
    for piles in range(1, _ANYWHERE + 1):
        spare = 0
        for area in range(HIDDEN_PILES):
            spare += _byte(room, area) if (piles >> area) & 1 else 0
        for places in range(1, _ANYWHERE + 1):
            spare -= 0 if places & ~piles else _byte(waiting, places)
        if spare < 0:
            return False
    return True


@compiled
def _pick_pile(state: Ptcg, places: int, waiting: int, room: int) -> int:
    """Sample one of the card's piles in proportion to its room, such that the waiting cards still fit."""
    is_constrained = waiting & ~(0xFF << 8 * _ANYWHERE) != 0
    picked, total = NONE, 0
    for area in range(HIDDEN_PILES):
        free = _byte(room, area) if (places >> area) & 1 else 0
        if free and (not is_constrained or _all_fit(waiting, room - (1 << 8 * area))):
            total += free
            if total == free or roll(state, total) < free:
                picked = area
    return picked


@compiled
def _count_bits(bits: int) -> int:
    count = 0
    while bits:
        bits, count = bits & (bits - 1), count + 1
    return count


@compiled
def _pick_starter(state: Ptcg, tables: Tables, owner: int, among: int) -> int:
    picked, count = NONE, 0
    for number in range(DECK_SIZE):
        if (among >> number) & 1 and may_start(state, tables, owner * DECK_SIZE + number, True):
            count += 1
            if roll(state, count) == 0:
                picked = owner * DECK_SIZE + number
    return picked


@compiled
def _deal_starter(state: Ptcg, tables: Tables, owner: int, belief: Belief) -> int:
    """Deal and return the Pokémon that an opponent who has kept a hand must have, or else NONE."""
    player = state.players[owner]
    if state.turn or owner == state.seat or player.opening < Opening.KEPT:
        return NONE
    card, slot = _pick_starter(state, tables, owner, belief.may_be_in[Area.HAND]), player.line[0]
    if slot != NONE:
        state.cards[state.slots[slot].card].holder = NONE
        state.cards[card].area, state.cards[card].holder, state.slots[slot].card = Area.ACTIVE, slot, card
        state.slots[slot].max_hp = facts_of(state, tables, card).hp
        state.slots[slot].own_passives = state.slots[slot].wide_passives = state.wide_passives = 0
        state.stale = (1 << len(state.slots) + 1) - 1
    return card


@compiled
def _deal(state: Ptcg, tables: Tables, owner: int, belief: Belief) -> tuple[int, int, int]:
    """Sample the sets of cards for the deck's unknown places, the hand and the Prize cards."""
    player = state.players[owner]
    starter = _deal_starter(state, tables, owner, belief)
    dealt = 0 if starter == NONE else bit_of(starter)
    deck, hand, prizes = 0, dealt if player.line[0] == NONE else 0, 0
    room = -_count_bits(belief.placed) - (_count_bits(hand) << 8 * Area.HAND)
    for area in range(HIDDEN_PILES):
        room += player.piles[area].count << 8 * area
    waiting = 0
    for places in _FEWEST_PLACES_FIRST:
        waiting += _count_bits(_cards_with_places(belief, places) & ~dealt) << 8 * places
    for places in _FEWEST_PLACES_FIRST:
        bits = _cards_with_places(belief, places) & ~dealt
        while bits:
            bit, waiting = bits & -bits, waiting - (1 << 8 * places)
            area = _pick_pile(state, places, waiting, room) if places & (places - 1) else lowest_bit(places)
            room, bits = room - (1 << 8 * area), bits - bit
            deck |= bit if area == Area.DECK else 0
            hand |= bit if area == Area.HAND else 0
            prizes |= bit if area == Area.PRIZE else 0
    return deck, hand, prizes


@compiled
def _lay_out(state: Ptcg, owner: int, area: int, bits: int, kept: int) -> None:
    """Put cards in the pile's places, in their own order, around those that are kept."""
    pile = state.players[owner].piles[area]
    for place in range(pile.count):
        if not kept & bit_of(pile.cards[place]):
            card = owner * DECK_SIZE + lowest_bit(bits)
            pile.cards[place], state.cards[card].area = card, area
            bits &= bits - 1


@compiled
def _update_owners_belief(state: Ptcg, owner: int) -> None:
    """Update what the opponent knows of their own cards, so that it is true of the new ones."""
    player = state.players[owner]
    own, public = player.beliefs[owner], player.beliefs[1 - owner]
    in_deck, prized = pile_bits(state, owner, Area.DECK), pile_bits(state, owner, Area.PRIZE)
    unsure = 0 if player.has_searched else (in_deck | prized) & public.may_be_in[Area.PRIZE]
    own.may_be_in[Area.DECK], own.may_be_in[Area.PRIZE] = in_deck | unsure, prized | unsure
    own.may_be_in[Area.HAND] = pile_bits(state, owner, Area.HAND)


@compiled
def _resample_side(state: Ptcg, tables: Tables, owner: int) -> None:
    player = state.players[owner]
    belief, other = player.beliefs[state.seat], player.beliefs[1 - state.seat]
    pile, face_up, placed_at = player.piles[Area.DECK], face_up_in(state, player.piles[Area.PRIZE]), 0
    for place in range(pile.count):
        placed_at |= (1 if other.placed & bit_of(pile.cards[place]) else 0) << place
    deck, hand, prizes = _deal(state, tables, owner, belief)
    _lay_out(state, owner, Area.DECK, deck, belief.placed)
    _lay_out(state, owner, Area.PRIZE, prizes & ~face_up, face_up)
    if owner != state.seat or placed_at:
        _shuffle_unplaced(state, pile, belief.placed)
    if owner != state.seat:
        _lay_out(state, owner, Area.HAND, hand, 0)
        shuffle(state, player.piles[Area.HAND].cards, player.piles[Area.HAND].count)
        _update_owners_belief(state, owner)
    else:  # The opponent may have looked at cards that the seat has not seen.
        other.may_be_in[Area.DECK] |= belief.may_be_in[Area.DECK]
        other.may_be_in[Area.PRIZE] |= belief.may_be_in[Area.PRIZE]
    other.placed = 0
    for place in range(pile.count):  # The opponent still knows the same places.
        other.placed |= bit_of(pile.cards[place]) if (placed_at >> place) & 1 else 0
    see(other, other.placed, Area.DECK)


@compiled
def _wipe(pile: Pile) -> None:
    for place in range(pile.count, MAX_OPTIONS):
        pile.cards[place] = 0


@compiled
def _rechoose_bench(state: Ptcg, tables: Tables) -> None:
    """Choose the first player's face-down Bench again, as every Basic in the new hand."""
    hand, benched = state.players[state.first].piles[Area.HAND], state.effect.lists[state.first]
    benched.count = 0
    for place in range(hand.count):
        if benched.count < USUAL_BENCH and may_start(state, tables, hand.cards[place], False):
            push(benched, hand.cards[place])


@compiled
def resample(state: Ptcg, tables: Tables) -> None:
    """Deal the hidden cards evenly within the acting seat's information set, given both deck lists."""
    effect, prompt = state.effect, state.prompt
    _swap_new_prizes(state)
    is_taking_prizes = _is_taking_prizes(state)
    for owner in range(SEATS):
        _resample_side(state, tables, owner)
    if is_taking_prizes:
        _offer_prizes_anew(state)
    _swap_new_prizes(state)
    if effect.pc == 0:  # Then the lists are left over, perhaps from the opponent's private choices.
        effect.lists[0].count = effect.lists[1].count = effect.number = effect.affected = effect.each = 0
    if state.phase == Phase.REVEAL:
        _rechoose_bench(state, tables)
    if prompt.context == Context.MAIN:
        prompt.options.count = 0
    effect.found.count = 0
    for pile in (effect.lists[0], effect.lists[1], effect.found, prompt.options, prompt.picks):
        _wipe(pile)
