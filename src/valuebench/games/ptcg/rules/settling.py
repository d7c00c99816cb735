"""What follows any effect: its triggers, Knock Outs, Prize cards, a new Active Pokémon, or the game's end."""

from valuebench.engine.jit import compiled, wide
from valuebench.games.ptcg.interpreter.machine import begin
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Procedure
from valuebench.games.ptcg.interpreter.tables import Tables, facts_of
from valuebench.games.ptcg.rules.attacks import retreat_cost
from valuebench.games.ptcg.rules.board import remove_pokemon
from valuebench.games.ptcg.rules.damage import endure
from valuebench.games.ptcg.rules.journal import end_game
from valuebench.games.ptcg.rules.moves import begin_procedure
from valuebench.games.ptcg.rules.ordering import ask_for_order, is_muted_leftover, put_damage_next
from valuebench.games.ptcg.rules.passives import passives_on
from valuebench.games.ptcg.rules.state import Fate, Mark, Origin, Phase, Ptcg, bit_of, push, seat_of
from valuebench.games.ptcg.rules.terms import DRAWN_GAME, NONE, SEATS, Area, Ending


@compiled
def next_trigger(state: Ptcg, tables: Tables) -> None:
    """Start the next trigger. One whose card has left play in the meantime does nothing."""
    if ask_for_order(state, tables) or state.trigger_count == 0:
        return
    state.trigger_count -= 1
    state.ordered_triggers, state.held_triggers = state.trigger_count - state.held_triggers, 0
    trigger = state.triggers[state.trigger_count]
    put_damage_next(state, tables)
    if is_muted_leftover(state, tables, trigger):
        return
    passive = tables.passives[trigger.passive]
    is_in_play = trigger.source in (NONE, wide(state.stadium)) or state.cards[trigger.source].holder != NONE
    if is_in_play or passive.origin == Origin.RULE or passive.aspect in (Aspect.ON_SPENT, Aspect.ON_MILLED):
        left_over = wide(state.prompt.left_over)
        if left_over and passive.aspect != Aspect.AFTER_TURN:  # That is a rule to the official engine.
            left_over = -(trigger.source + 1)
        begin(state, passive.script, passive.origin, trigger.seat, trigger.source)
        state.effect.each, state.prompt.left_over = trigger.subject, left_over


@compiled
def _let_endure(state: Ptcg, tables: Tables, seat: int) -> None:
    player = state.players[seat]
    for place in range(player.benched, -1, -1):
        if player.line[place] != NONE:
            endure(state, tables, player.line[place])


@compiled
def _mark_falling(state: Ptcg, tables: Tables, seat: int) -> None:
    player = state.players[seat]
    for place in range(player.benched, -1, -1):
        slot = player.line[place]
        if slot == NONE:
            continue
        pokemon = state.slots[slot]
        if pokemon.fate == Fate.DOOMED or pokemon.damage >= pokemon.max_hp:
            pokemon.fate, state.has_knocked_out, state.are_falling = Fate.FALLING, 1, 1
            state.effect.number = retreat_cost(state, tables, slot)  # For the triggers' conditions.
            was_in_front = state.cards[pokemon.card].marks & Mark.FELLED_IN_FRONT != 0
            for aspect in range(Aspect.ON_KNOCK_OUT, Aspect.ON_ACTIVE_KNOCK_OUT + was_in_front):
                passives_on(state, tables, aspect, slot, _felled_by(state, pokemon.card), 0)


@compiled
def _felled_by(state: Ptcg, card: int) -> int:
    return state.attacker if state.cards[card].marks & Mark.FELLED else NONE


@compiled
def _count_prizes(state: Ptcg, tables: Tables, seat: int) -> None:
    """Count the Prize cards owed, while the Knocked Out Pokémon and their passives are still in play."""
    player = state.players[seat]
    for place in range(player.benched + 1):
        slot = player.line[place]
        if slot != NONE and state.slots[slot].fate == Fate.FALLING:
            card = state.slots[slot].card
            prizes = facts_of(state, tables, card).prizes + state.slots[slot].more_prizes
            prizes += passives_on(state, tables, Aspect.PRIZES, slot, _felled_by(state, card), 0)
            if prizes > 0:
                push(state.prizes_owed, SEATS * prizes + 1 - seat)


@compiled
def _knock_out(state: Ptcg, tables: Tables, seat: int) -> None:
    player, place = state.players[seat], 0
    while place <= player.benched:
        slot = player.line[place]
        if slot == NONE or state.slots[slot].fate != Fate.FALLING:
            place += 1
            continue
        card = state.slots[slot].card
        player.falling |= bit_of(card)
        held = state.cards[card]
        held.marks = (held.marks | Mark.WAS_FELLED) if held.marks & Mark.FELLED else 0
        returns = passives_on(state, tables, Aspect.FALLS_TO_HAND, slot, _felled_by(state, card), 0) > 0
        returns = returns and not passives_on(state, tables, Aspect.STAYS_OUT_OF_HAND, slot, NONE, 0)
        remove_pokemon(state, tables, slot, Area.HAND if returns else Area.DISCARD, Area.DISCARD)


@compiled
def take_prizes(state: Ptcg, tables: Tables) -> None:
    owed = state.prizes_owed
    begin_procedure(state, tables, Procedure.TAKE_PRIZES, owed.cards[0] % SEATS, owed.cards[0] // SEATS)
    for index in range(owed.count):
        owed.cards[index] = owed.cards[index + 1]
    owed.count -= 1


@compiled
def _has_no_pokemon(state: Ptcg, seat: int) -> bool:
    return state.players[seat].line[0] == NONE and state.players[seat].benched == 0


@compiled
def _wins(state: Ptcg, seat: int) -> int:
    """Return in how many ways the seat has won."""
    took_all = state.players[seat].piles[Area.PRIZE].count == 0
    return (1 if took_all else 0) + (1 if _has_no_pokemon(state, 1 - seat) else 0)


@compiled
def _judge(state: Ptcg, tables: Tables) -> bool:
    first, second = _wins(state, 0), _wins(state, 1)
    if first + second == 0:
        return False
    result = DRAWN_GAME if first == second else 0 if first > second else 1
    ending = 0
    for other in range(SEATS):  # Of several reasons, the official engine gives the last in this order.
        seat = state.first ^ other
        ending = Ending.PRIZES if state.players[seat].piles[Area.PRIZE].count == 0 else ending
        ending = Ending.NO_POKEMON if _has_no_pokemon(state, seat) else ending
    end_game(state, tables, result, ending)
    return True


@compiled
def _promote(state: Ptcg, tables: Tables) -> bool:
    for other in range(SEATS):
        seat = 1 - state.mover ^ other
        if state.players[seat].line[0] == NONE and state.players[seat].benched:
            begin_procedure(state, tables, Procedure.PROMOTE, seat, 1)
            return True
    return False


@compiled
def _trim(state: Ptcg, tables: Tables) -> bool:
    for other in range(SEATS):
        seat = state.first_to_trim ^ other
        excess = state.players[seat].benched - state.players[seat].bench_size
        if excess > 0:
            begin_procedure(state, tables, Procedure.TRIM_BENCH, seat, excess)
            return True
    for slot in range(len(state.slots)):
        pokemon = state.slots[slot]
        if pokemon.tools > 1 and not passives_on(state, tables, Aspect.MORE_TOOLS, slot, NONE, 0):
            begin_procedure(state, tables, Procedure.TRIM_TOOLS, seat_of(slot), pokemon.tools - 1)
            state.effect.each = pokemon.card
            return True
    return False


@compiled
def settle(state: Ptcg, tables: Tables) -> None:
    """Take the first step that is due after an effect, or else mark the board as settled."""
    if state.are_falling:
        state.are_falling = 0
        for other in range(SEATS):
            _count_prizes(state, tables, state.first ^ other)
        for other in range(SEATS):
            _knock_out(state, tables, state.first ^ other)
        return
    # If the effect itself took the Active Pokémon, only an attack has it replaced before a Bench shrinks.
    if state.phase not in (Phase.SECOND_ATTACK, Phase.END_TURN) and _trim(state, tables):
        return
    if (not state.has_knocked_out and _promote(state, tables)) or _trim(state, tables):
        return
    waiting = state.trigger_count
    for other in range(SEATS):
        _let_endure(state, tables, state.first ^ other)
    if state.trigger_count > waiting:
        return
    for other in range(SEATS):
        _mark_falling(state, tables, state.first ^ other)
    if not (state.are_falling or _judge(state, tables) or _promote(state, tables)):
        state.unsettled = state.has_knocked_out = 0
