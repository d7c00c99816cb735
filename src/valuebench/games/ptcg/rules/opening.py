"""The setup, from the first shuffle to the first turn: who starts, mulligans and face-down Pokémon."""

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.belief.knowledge import see
from valuebench.games.ptcg.interpreter.tables import Tables, Trait, facts_of
from valuebench.games.ptcg.rules.board import put_in_play
from valuebench.games.ptcg.rules.journal import log_for, log_seat, mix_deck, shuffle_deck
from valuebench.games.ptcg.rules.prompts import ask_number, ask_yes_or_no, open_prompt, skip_prompt
from valuebench.games.ptcg.rules.state import Opening, Phase, Ptcg, bit_of, push
from valuebench.games.ptcg.rules.terms import (
    DECK_SIZE,
    EVERYONE,
    LINE,
    NONE,
    OPENING_HAND,
    PRIZES,
    SEATS,
    USUAL_BENCH,
    Area,
    Context,
    Event,
)
from valuebench.games.ptcg.rules.zones import draw, move


@compiled
def start(state: Ptcg, tables: Tables) -> None:
    """Start a game from a blank state that holds the cards' IDs."""
    state.first = state.stadium = state.resolving = state.result = state.attacker = NONE
    for seat in range(SEATS):
        player = state.players[seat]
        player.bench_size, player.last_attacker = USUAL_BENCH, NONE
        for card in range(seat * DECK_SIZE, (seat + 1) * DECK_SIZE):
            state.cards[card].holder = NONE
            push(player.piles[Area.DECK], card)
        for place in range(LINE):
            player.line[place] = state.slots[seat * LINE + place].card = NONE
        for viewer in range(SEATS):
            player.beliefs[viewer].may_be_in[Area.DECK] = (1 << DECK_SIZE) - 1
        mix_deck(state, tables, seat)
    ask_yes_or_no(state, 0, Context.IS_FIRST)


@compiled
def may_start(state: Ptcg, tables: Tables, card: int, as_active: bool) -> bool:
    facts = facts_of(state, tables, card)
    return facts.stage == 1 or (as_active and facts.traits & Trait.STARTS_ACTIVE != 0)


@compiled
def _list_starters(state: Ptcg, tables: Tables, seat: int, as_active: bool) -> int:
    hand, options = state.players[seat].piles[Area.HAND], state.prompt.options
    options.count = 0
    for place in range(hand.count):
        if may_start(state, tables, hand.cards[place], as_active):
            push(options, hand.cards[place])
    return options.count


@compiled
def _declare(state: Ptcg, tables: Tables, seat: int, keeps: bool) -> None:
    state.players[seat].opening = Opening.KEPT if keeps else Opening.NO_BASIC
    log_seat(tables, Event.HAS_BASIC_POKEMON, seat, 1 if keeps else 0)


@compiled
def _redeal(state: Ptcg, tables: Tables, seat: int) -> None:
    hand = state.players[seat].piles[Area.HAND]
    while hand.count:
        move(state, tables, hand.cards[hand.count - 1], Area.DECK, EVERYONE)
    shuffle_deck(state, tables, seat)
    draw(state, tables, seat, OPENING_HAND)
    state.players[seat].opening = Opening.UNCHECKED


@compiled
def _put_face_down(state: Ptcg, tables: Tables, seat: int, card: int, area: int) -> None:
    put_in_play(state, tables, card, area, 1 << seat)
    log_for(tables, 1 << seat, Event.MOVE_CARD, seat, card, Area.HAND, area)


@compiled
def _first_with(state: Ptcg, opening: int) -> int:
    for other in range(SEATS):
        if state.players[state.first ^ other].opening == opening:
            return state.first ^ other
    return NONE


@compiled
def _open(state: Ptcg, tables: Tables) -> None:
    """Take one step toward both players having an Active Pokémon and Prize cards."""
    unchecked, kept = _first_with(state, Opening.UNCHECKED), _first_with(state, Opening.KEPT)
    chosen, short = _first_with(state, Opening.ACTIVE_CHOSEN), _first_with(state, Opening.NO_BASIC)
    if unchecked != NONE:
        has_basic = _list_starters(state, tables, unchecked, False) > 0
        if not has_basic and _list_starters(state, tables, unchecked, True):
            ask_yes_or_no(state, unchecked, Context.MULLIGAN)
        else:
            _declare(state, tables, unchecked, has_basic)
    elif kept != NONE:
        _list_starters(state, tables, kept, True)
        open_prompt(state, kept, Context.SETUP_ACTIVE_POKEMON, 1, 1)
    elif chosen != NONE:
        deck = state.players[chosen].piles[Area.DECK]
        for _ in range(PRIZES):
            move(state, tables, deck.cards[deck.count - 1], Area.PRIZE, 0)
        state.players[chosen].opening = Opening.READY
    elif short == NONE:
        state.phase = Phase.EXTRA_CARDS
    elif state.players[1 - short].opening == Opening.NO_BASIC:
        _redeal(state, tables, short)
        _redeal(state, tables, 1 - short)
    else:
        state.players[short].mulligans = min(state.players[short].mulligans + 1, DECK_SIZE)
        _redeal(state, tables, short)


@compiled
def _offer_extra_cards(state: Ptcg) -> None:
    for seat in range(SEATS):
        most = min(state.players[1 - seat].mulligans, state.players[seat].piles[Area.DECK].count)
        if most:
            ask_number(state, seat, Context.DRAW_COUNT, 0, most)


@compiled
def _offer_bench(state: Ptcg, tables: Tables, seat: int) -> None:
    if _list_starters(state, tables, seat, False):
        open_prompt(state, seat, Context.SETUP_BENCH_POKEMON, 0, USUAL_BENCH)
        state.prompt.into = seat
    else:
        state.effect.lists[seat].count = 0
        skip_prompt(state, seat, Context.SETUP_BENCH_POKEMON)


@compiled
def _reveal(state: Ptcg, tables: Tables) -> None:
    for other in range(SEATS):
        seat = state.first ^ other
        player, benched = state.players[seat], state.effect.lists[seat]
        state.slots[player.line[0]].entered = other  # Whoever chose first, after a mulligan.
        for index in range(benched.count):
            _put_face_down(state, tables, seat, benched.cards[index], Area.BENCH)
        for place in range(player.benched + 1):
            see(player.beliefs[1 - seat], bit_of(state.slots[player.line[place]].card), Area.BENCH)
    state.mover = 1 - state.first


@compiled
def continue_setup(state: Ptcg, tables: Tables) -> None:
    phase = state.phase
    if phase == Phase.OPENING:
        _open(state, tables)
        return
    state.phase += 1
    if phase == Phase.DEAL:
        draw(state, tables, state.first, OPENING_HAND)
        draw(state, tables, 1 - state.first, OPENING_HAND)
    elif phase == Phase.EXTRA_CARDS:
        _offer_extra_cards(state)
    elif phase == Phase.REVEAL:
        _reveal(state, tables)
    else:
        _offer_bench(state, tables, state.first ^ (phase - Phase.FIRST_BENCH))


@compiled
def answer_setup(state: Ptcg, tables: Tables) -> None:
    seat, context, effect = state.seat, state.prompt.context, state.effect
    if context == Context.IS_FIRST:
        state.first = seat if effect.number else 1 - seat
    elif context == Context.MULLIGAN:
        _declare(state, tables, seat, effect.number == 0)
    elif context == Context.SETUP_ACTIVE_POKEMON:
        _put_face_down(state, tables, seat, effect.lists[0].cards[0], Area.ACTIVE)
        state.players[seat].opening = Opening.ACTIVE_CHOSEN
    elif context == Context.DRAW_COUNT:
        draw(state, tables, seat, effect.number)
