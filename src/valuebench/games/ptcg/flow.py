"""The loop that carries the game from one prompt to the next, and the turn's phases."""

from valuebench.engine.contract import GAME_OVER
from valuebench.engine.jit import compiled
from valuebench.games.ptcg.derived import refresh
from valuebench.games.ptcg.interpreter import run_op
from valuebench.games.ptcg.journal import log_seat
from valuebench.games.ptcg.moves import make_move, offer_second_attack
from valuebench.games.ptcg.opcodes import Aspect
from valuebench.games.ptcg.opening import answer_setup, continue_setup
from valuebench.games.ptcg.passives import drop_lingering, passives_on_player, queue_trigger
from valuebench.games.ptcg.prompts import open_prompt, take_pick
from valuebench.games.ptcg.settling import end_game, next_trigger, order_triggers, settle, take_prizes
from valuebench.games.ptcg.state import Phase, Ptcg
from valuebench.games.ptcg.tables import Tables
from valuebench.games.ptcg.terms import (
    ATTACK,
    EVERYONE,
    NONE,
    PICK,
    SEATS,
    STOP,
    Ailment,
    Area,
    Context,
    Ending,
    Event,
)
from valuebench.games.ptcg.zones import draw, move


@compiled
def _start_turn(state: Ptcg, tables: Tables) -> None:
    state.turn += 1
    state.mover = 1 - state.mover
    state.prompts_this_turn = state.stadium_used = state.shared_spent = 0
    for seat in range(SEATS):
        player = state.players[seat]
        player.played = player.spent = player.falling = 0
    drop_lingering(state, NONE)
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
    state.phase = Phase.START_TURN


@compiled
def _next_phase(state: Ptcg, tables: Tables) -> None:
    if state.phase == Phase.MAIN:
        open_prompt(state, state.mover, Context.MAIN, 1, 1)
    elif state.phase == Phase.START_TURN:
        _start_turn(state, tables)
    elif state.phase == Phase.END_TURN:
        log_seat(tables, Event.TURN_END, state.mover, 0)
        passives_on_player(state, tables, Aspect.ON_TURN_END, state.mover, NONE)
        state.phase, state.done = Phase.CHECKUP, 0
    elif state.phase == Phase.SECOND_ATTACK:
        offer_second_attack(state, tables)
    elif state.phase == Phase.CHECKUP:
        _check_up(state, tables)
    else:
        continue_setup(state, tables)


@compiled
def step(state: Ptcg, tables: Tables, action: int) -> None:
    prompt = state.prompt
    if prompt.context in (Context.MAIN, Context.ATTACK):
        prompt.is_open = 0
        if action != STOP:
            make_move(
                state,
                tables,
                action if prompt.context == Context.MAIN else ATTACK + prompt.options.cards[action - PICK],
            )
    else:
        take_pick(state, action)
        if prompt.is_open:
            return
        if state.turn == 0:
            answer_setup(state, tables)
        elif prompt.context == Context.SKILL_ORDER:
            order_triggers(state)
    while not prompt.is_open and state.seat != GAME_OVER and not state.error:
        if state.effect.pc:
            run_op(state, tables)
        elif state.prizes_owed.count:
            take_prizes(state, tables)
        elif state.stale:  # As in the official engine, HP and the like do not change in mid-effect.
            refresh(state, tables)
        elif state.resolving != NONE:
            move(state, tables, state.resolving, Area.DISCARD, EVERYONE)
            state.resolving = NONE
        elif state.trigger_count:
            next_trigger(state, tables)
        elif state.unsettled:
            settle(state, tables)
        else:
            _next_phase(state, tables)
