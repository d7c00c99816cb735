"""What follows any effect: its triggers, Knock Outs, Prize cards, a new Active Pokémon, or the game's end."""

from valuebench.engine.contract import GAME_OVER
from valuebench.engine.jit import compiled
from valuebench.games.ptcg.interpreter import begin
from valuebench.games.ptcg.journal import log_for
from valuebench.games.ptcg.moves import begin_procedure
from valuebench.games.ptcg.opcodes import Procedure
from valuebench.games.ptcg.prompts import open_prompt
from valuebench.games.ptcg.state import Phase, Ptcg, Trigger, bit_of, push
from valuebench.games.ptcg.tables import Tables, facts_of
from valuebench.games.ptcg.terms import DRAWN_GAME, EVERYONE, NONE, SEATS, Area, Context, Ending, Event
from valuebench.games.ptcg.zones import remove_pokemon


@compiled
def end_game(state: Ptcg, tables: Tables, result: int, ending: int) -> None:
    state.result, state.seat = result, GAME_OVER
    log_for(tables, EVERYONE, Event.RESULT, NONE, NONE, result, ending)


@compiled
def _swap(one: Trigger, other: Trigger) -> None:
    one.passive, other.passive = other.passive, one.passive
    one.source, other.source = other.source, one.source
    one.subject, other.subject = other.subject, one.subject
    one.seat, other.seat = other.seat, one.seat


@compiled
def order_triggers(state: Ptcg) -> None:
    """Takes the answer to SKILL_ORDER. Triggers run from the end of their list."""
    picks, first = state.prompt.picks, state.ordered_triggers
    for index in range(picks.count):
        place = picks.cards[picks.count - 1 - index]
        while place < index:  # An earlier swap has moved it.
            place = picks.cards[picks.count - 1 - place]
        _swap(state.triggers[first + index], state.triggers[first + place])
    state.ordered_triggers = state.trigger_count


@compiled
def next_trigger(state: Ptcg, tables: Tables) -> None:
    waiting = state.trigger_count - state.ordered_triggers
    if waiting > 1:
        state.prompt.options.count = 0
        for index in range(state.ordered_triggers, state.trigger_count):
            push(state.prompt.options, state.triggers[index].source)
        chooser = 1 - state.mover if state.phase == Phase.START_TURN else state.mover
        open_prompt(state, chooser, Context.SKILL_ORDER, waiting, waiting)
        return
    state.trigger_count -= 1
    state.ordered_triggers = state.trigger_count
    trigger = state.triggers[state.trigger_count]
    passive = tables.passives[trigger.passive]
    begin(state, passive.script, passive.origin, trigger.seat, trigger.source)
    state.effect.each = trigger.subject


@compiled
def _knock_out(state: Ptcg, tables: Tables, seat: int) -> None:
    player, place = state.players[seat], 0
    while place <= player.benched:
        slot = player.line[place]
        if slot == NONE or state.slots[slot].damage < state.slots[slot].max_hp:
            place += 1
            continue
        card, state.has_knocked_out = state.slots[slot].card, 1
        push(state.prizes_owed, SEATS * facts_of(state, tables, card).prizes + 1 - seat)
        player.falling |= bit_of(card)
        remove_pokemon(state, tables, slot, Area.DISCARD)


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
    """In how many ways the seat has won."""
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
def settle(state: Ptcg, tables: Tables) -> None:
    """Takes the first step that is due, or finds that none is."""
    for other in range(SEATS):
        seat = state.first_to_trim ^ other
        excess = state.players[seat].benched - state.players[seat].bench_size
        if excess > 0:
            begin_procedure(state, tables, Procedure.TRIM_BENCH, seat, excess)
            return
    if not state.has_knocked_out and _promote(state, tables):  # The effect itself took the Active Pokémon.
        return
    for other in range(SEATS):
        _knock_out(state, tables, state.first ^ other)
    if not (state.prizes_owed.count or _judge(state, tables) or _promote(state, tables)):
        state.unsettled = state.has_knocked_out = 0
