"""The loop that carries the game from one prompt to the next, and the turn's phases."""

from valuebench.engine.contract import GAME_OVER
from valuebench.engine.jit import compiled, wide
from valuebench.games.ptcg.belief.common_random import realign
from valuebench.games.ptcg.interpreter.machine import run_op
from valuebench.games.ptcg.interpreter.marks import mark_if_skip_shows
from valuebench.games.ptcg.interpreter.opcodes import Aspect
from valuebench.games.ptcg.interpreter.tables import Tables
from valuebench.games.ptcg.rules.derived import refresh
from valuebench.games.ptcg.rules.journal import end_game, log_seat
from valuebench.games.ptcg.rules.moves import attack_with, carry_out_attack, make_move, offer_second_attack
from valuebench.games.ptcg.rules.opening import answer_setup, continue_setup
from valuebench.games.ptcg.rules.ordering import order_triggers
from valuebench.games.ptcg.rules.passives import drop_lingering, passives_on_player
from valuebench.games.ptcg.rules.prompts import open_prompt, take_pick
from valuebench.games.ptcg.rules.settling import next_trigger, settle, take_prizes
from valuebench.games.ptcg.rules.state import Origin, Phase, Ptcg
from valuebench.games.ptcg.rules.terms import EVERYONE, NONE, SEATS, Ailment, Area, Context, Ending, Event
from valuebench.games.ptcg.rules.triggers import queue_trigger
from valuebench.games.ptcg.rules.zones import draw, move


@compiled
def _start_turn(state: Ptcg, tables: Tables) -> None:
    player = state.players[state.mover]
    player.last_attack, player.last_attacker = state.attack, state.attacker
    state.attack, state.attacker = 0, NONE
    state.turn += 1
    state.mover = 1 - state.mover
    state.players[state.mover].prizes_taken = 0
    state.prompts_this_turn = state.stadium_used = state.shared_spent = 0
    for seat in range(SEATS):
        player = state.players[seat]
        player.played = player.spent = player.falling = 0
    if state.is_imagined:
        realign(state)
    drop_lingering(state, tables, NONE, False)
    log_seat(tables, Event.TURN_START, state.mover, 0)
    state.phase = Phase.MAIN
    if not draw(state, tables, state.mover, 1):
        end_game(state, tables, 1 - state.mover, Ending.DECK_OUT)


@compiled
def _check_up(state: Ptcg, tables: Tables) -> None:
    for seat in range(SEATS):  # A Knock Out from here on belongs to neither turn.
        state.players[seat].fallen = state.players[seat].falling
    passives_on_player(state, tables, Aspect.ON_CHECKUP, 0, NONE)
    if (state.players[0].ailments | state.players[1].ailments) & ~(1 << Ailment.CONFUSED):
        queue_trigger(state, tables.ailment_trigger, state.mover, NONE, NONE)
    state.phase, state.done = Phase.START_TURN, 0


@compiled
def _next_phase(state: Ptcg, tables: Tables) -> None:
    if state.phase == Phase.MAIN:
        open_prompt(state, state.mover, Context.MAIN, 1, 1)
    elif state.phase == Phase.START_TURN:
        _start_turn(state, tables)
    elif state.phase == Phase.END_TURN:
        log_seat(tables, Event.TURN_END, state.mover, 0)
        passives_on_player(state, tables, Aspect.ON_TURN_END, state.mover, NONE)
        state.phase = Phase.AFTER_TURN
    elif state.phase == Phase.AFTER_TURN:
        passives_on_player(state, tables, Aspect.AFTER_TURN, state.mover, NONE)
        state.phase, state.ordered_triggers = Phase.CHECKUP, state.trigger_count
    elif state.phase == Phase.SECOND_ATTACK:
        offer_second_attack(state, tables)
    elif state.phase == Phase.CHECKUP:
        _check_up(state, tables)
    else:
        continue_setup(state, tables)


@compiled
def _settles_first(state: Ptcg, tables: Tables) -> bool:
    """Return whether Knock Outs precede the next trigger, as they do outside attacks or on a promotion."""
    if not state.unsettled:
        return False
    aspect = tables.passives[state.triggers[state.trigger_count - 1].passive].aspect
    if aspect == Aspect.ON_STEP_UP and state.effect.origin == Origin.RULE:
        return True
    is_ordered = state.trigger_count in (1, wide(state.ordered_triggers))
    is_between = is_ordered and state.phase in (Phase.MAIN, Phase.AFTER_TURN)
    return is_between and not Aspect.ON_LAST_HP_LOST <= aspect <= Aspect.ON_ACTIVE_KNOCK_OUT


@compiled
def step(state: Ptcg, tables: Tables, action: int) -> None:
    """Apply an action, and run the game on to its next prompt or its end."""
    prompt = state.prompt
    if prompt.context == Context.MAIN:
        prompt.is_open = 0
        make_move(state, tables, action)
    else:
        take_pick(state, tables, action)
        if prompt.is_open:
            return
        if state.turn == 0:
            answer_setup(state, tables)
        elif prompt.context == Context.SKILL_ORDER:
            order_triggers(state)
        elif state.held_flip.is_pending and state.effect.pc == 0:
            carry_out_attack(state, tables, True)
        elif prompt.context == Context.ATTACK and state.effect.pc == 0 and prompt.picks.count:
            attack_with(state, tables, state.attack, state.attack)
    while not prompt.is_open and state.seat != GAME_OVER and not state.error:
        if state.effect.pc:
            run_op(state, tables)
        elif state.prizes_owed.count:
            take_prizes(state, tables)
        elif state.resolving != NONE:
            move(state, tables, state.resolving, Area.DISCARD, EVERYONE)
            state.resolving = state.cards[state.resolving].next
        elif state.stale:  # As in the official engine, HP and the like do not change in mid-effect.
            refresh(state, tables)
        elif state.trigger_count and not _settles_first(state, tables):
            next_trigger(state, tables)
        elif state.unsettled:
            settle(state, tables)
        else:
            _next_phase(state, tables)
    mark_if_skip_shows(state, tables)
