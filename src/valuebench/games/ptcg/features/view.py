"""A seat's observation, as a vector. Cards appear by ID, and 0 pads a list. See docs/reference/ptcg.md."""

from typing import Annotated, Final

from valuebench.engine.jit import compiled
from valuebench.engine.layout import I16, Array, Record
from valuebench.games.ptcg.belief.knowledge import pile_bits
from valuebench.games.ptcg.interpreter.tables import Tables, facts_of
from valuebench.games.ptcg.rules.attacks import attack_at
from valuebench.games.ptcg.rules.energy import units_of
from valuebench.games.ptcg.rules.passives import side_of
from valuebench.games.ptcg.rules.prompts import attack_offered, offers_attacks, offers_cards
from valuebench.games.ptcg.rules.state import MAX_LINGERING, Mark, Pile, Ptcg, bit_of, owner_of, seat_of
from valuebench.games.ptcg.rules.terms import (
    DECK_SIZE,
    ENERGY_TYPES,
    HIDDEN_PILES,
    LINE,
    MAX_ATTACKS,
    MAX_OPTIONS,
    NONE,
    PRIZES,
    SEATS,
    Area,
    CardType,
    Context,
)

SHOWN_SPECIAL_ENERGY: Final = 8
SHOWN_DECK_END: Final = 8

Ids = Annotated[Array[I16], DECK_SIZE]


class PokemonView(Record):
    id: I16  # -1 while face down.
    damage: I16
    max_hp: I16
    is_new: I16
    was_promoted: I16
    ability_used: I16
    tools: Annotated[Array[I16], 2]
    energy: Annotated[Array[I16], ENERGY_TYPES]
    special_energy: Annotated[Array[I16], SHOWN_SPECIAL_ENERGY]
    earlier_stages: Annotated[Array[I16], 2]


class SideView(Record):
    counts: Annotated[Array[I16], HIDDEN_PILES]  # Deck, hand, Prize cards.
    ailments: I16
    bench_size: I16
    lost_a_pokemon: I16
    line: Annotated[Array[PokemonView], LINE]
    hand: Ids  # One's own in order; of the other's, the cards known to be there.
    deck: Ids  # The cards known to be there, in no order.
    prizes: Annotated[Array[I16], PRIZES]
    unplaced: Ids  # One's own cards that may be in the deck or prized.
    top: Annotated[Array[I16], SHOWN_DECK_END]  # Known places, from the top down and from the bottom up.
    bottom: Annotated[Array[I16], SHOWN_DECK_END]
    discard: Ids


class LingeringView(Record):
    passive: I16
    turns_away: I16
    side: I16
    place: I16


class OptionView(Record):
    value: I16  # A card's ID, 0 for one that is face down, an attack's ID or a number.
    area: I16
    side: I16
    place: I16  # Of the Pokémon that it is, is attached to or would go on; else -1.
    pick: I16  # Its number among the picks so far, from 1.


class View(Record):
    turn: I16
    is_first: I16
    is_mover: I16
    done: I16
    stadium: I16
    context: I16
    least: I16
    most: I16
    left: I16  # Damage counters or Energy.
    effect: I16
    context_card: I16
    sides: Annotated[Array[SideView], SEATS]  # The seat's own, then the opponent's.
    looking: Ids
    attacks: Annotated[Array[I16], MAX_ATTACKS]
    lingering: Annotated[Array[LingeringView], MAX_LINGERING]
    options: Annotated[Array[OptionView], MAX_OPTIONS]


@compiled
def place_of(state: Ptcg, slot: int) -> int:
    for place in range(LINE if slot != NONE else 0):
        if state.players[seat_of(slot)].line[place] == slot:
            return place
    return NONE


@compiled
def is_face_down(state: Ptcg, card: int, seat: int) -> bool:
    """Return whether a card that a prompt offers to the seat is face down."""
    held = state.cards[card]
    if held.area == Area.LOOKING:
        return state.looker != seat
    return held.area == Area.PRIZE and not held.marks & Mark.FACE_UP


@compiled
def _id(state: Ptcg, tables: Tables, card: int) -> int:
    return 0 if card == NONE else facts_of(state, tables, card).id


@compiled
def _show_pile(state: Ptcg, pile: Pile, ids: Array[int]) -> None:
    for place in range(pile.count):
        ids[place] = state.cards[pile.cards[place]].id


@compiled
def _show_set(state: Ptcg, owner: int, bits: int, ids: Array[int]) -> None:
    count = 0
    for number in range(DECK_SIZE):
        if (bits >> number) & 1:
            ids[count] = state.cards[owner * DECK_SIZE + number].id
            count += 1


@compiled
def _show_pokemon(state: Ptcg, tables: Tables, slot: int, view: PokemonView) -> None:
    pokemon = state.slots[slot]
    view.id, view.damage, view.max_hp = _id(state, tables, pokemon.card), pokemon.damage, pokemon.max_hp
    view.is_new, view.was_promoted = pokemon.arrived >= state.turn, pokemon.promoted == max(1, state.turn)
    view.ability_used = state.players[seat_of(slot)].spent & bit_of(pokemon.card) != 0
    for energy in range(ENERGY_TYPES):
        view.energy[energy] = units_of(pokemon.supply, energy)
    card, specials, stages = pokemon.attached, 0, 0
    while card != NONE:
        kind = facts_of(state, tables, card).type
        if kind == CardType.TOOL:
            view.tools[1 if view.tools[0] else 0] = _id(state, tables, card)
        elif state.cards[card].area == Area.PRE_EVOLUTION:
            view.earlier_stages[stages] = _id(state, tables, card)
            stages += 1
        elif kind == CardType.SPECIAL_ENERGY and specials < SHOWN_SPECIAL_ENERGY:
            view.special_energy[specials] = _id(state, tables, card)
            specials += 1
        card = state.cards[card].next


@compiled
def _show_hidden_piles(
    state: Ptcg, tables: Tables, owner: int, seat: int, oracle: bool, view: SideView
) -> None:
    player = state.players[owner]
    belief, deck = player.beliefs[seat], player.piles[Area.DECK]
    in_deck, in_hand = belief.may_be_in[Area.DECK], belief.may_be_in[Area.HAND]
    prized, placed = belief.may_be_in[Area.PRIZE], belief.placed
    if oracle:
        in_deck, in_hand = pile_bits(state, owner, Area.DECK), pile_bits(state, owner, Area.HAND)
        prized, placed = pile_bits(state, owner, Area.PRIZE), placed | player.beliefs[1 - seat].placed
    if oracle or owner == seat:
        _show_pile(state, player.piles[Area.HAND], view.hand)
        _show_set(state, owner, in_deck & prized, view.unplaced)
    else:
        _show_set(state, owner, in_hand & ~in_deck & ~prized, view.hand)
    if oracle or owner == seat or state.turn:  # Before the first turn, the other's list would show whole.
        _show_set(state, owner, in_deck & ~in_hand & ~prized, view.deck)
    _show_set(state, owner, prized & ~in_hand & ~in_deck, view.prizes)
    for depth in range(min(SHOWN_DECK_END, deck.count)):
        top, bottom = deck.cards[deck.count - 1 - depth], deck.cards[depth]
        view.top[depth] = _id(state, tables, top) if placed & bit_of(top) else 0
        view.bottom[depth] = _id(state, tables, bottom) if placed & bit_of(bottom) else 0


@compiled
def _show_side(state: Ptcg, tables: Tables, owner: int, seat: int, oracle: bool, view: SideView) -> None:
    player = state.players[owner]
    for area in range(HIDDEN_PILES):
        view.counts[area] = player.piles[area].count
    view.ailments, view.bench_size, view.lost_a_pokemon = (
        player.ailments,
        player.bench_size,
        player.fallen != 0,
    )
    for place in range(player.benched + 1):
        if player.line[place] != NONE:
            if oracle or owner == seat or state.turn:
                _show_pokemon(state, tables, player.line[place], view.line[place])
            else:
                view.line[place].id = -1
    _show_hidden_piles(state, tables, owner, seat, oracle, view)
    _show_pile(state, player.piles[Area.DISCARD], view.discard)


@compiled
def _show_prompt(state: Ptcg, tables: Tables, seat: int, view: View) -> None:
    prompt = state.prompt
    view.context, view.least, view.most = prompt.context, prompt.least, prompt.most
    view.left = prompt.counters_left + prompt.energy_left
    view.effect, view.context_card = (
        _id(state, tables, prompt.effect_card),
        _id(state, tables, prompt.context_card),
    )
    for index in range(MAX_ATTACKS if prompt.context == Context.MAIN else 0):
        view.attacks[index] = attack_at(state, tables, state.players[seat].line[0], index)[0]
        if view.attacks[index] == 0:
            break
    for index in range(0 if prompt.context == Context.MAIN else prompt.options.count):
        option, value = view.options[index], prompt.options.cards[index]
        option.value, option.place = value, NONE
        if offers_attacks(prompt.context):
            option.value = attack_offered(state, tables, index)
        elif offers_cards(prompt.context) and value != NONE:
            option.area, option.side = state.cards[value].area, owner_of(value) ^ seat
            option.value = 0 if is_face_down(state, value, seat) else _id(state, tables, value)
            pokemon = prompt.partners.cards[index] if prompt.context == Context.EVOLVE else value
            option.place = place_of(state, state.cards[pokemon].holder)
    for index in range(prompt.picks.count):
        view.options[prompt.picks.cards[index]].pick = index + 1


@compiled
def observe(state: Ptcg, tables: Tables, seat: int, oracle: bool, view: View) -> None:
    view.turn, view.is_first, view.is_mover = state.turn, state.first == seat, state.mover == seat
    view.done, view.stadium = state.done, _id(state, tables, state.stadium)
    for other in range(SEATS):
        _show_side(state, tables, seat ^ other, seat, oracle, view.sides[other])
        looking = state.players[seat ^ other].piles[Area.LOOKING]
        if oracle or state.looker == seat:
            _show_pile(state, looking, view.looking)
    for index in range(state.lingering_count):
        left, shown = state.lingering[index], view.lingering[index]
        shown.passive, shown.turns_away = left.passive, left.turn - state.turn
        shown.side, shown.place = side_of(left) ^ seat, place_of(state, left.slot)
    if seat == state.seat:
        _show_prompt(state, tables, seat, view)
