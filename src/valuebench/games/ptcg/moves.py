"""What each action of the main prompt sets going."""

from valuebench.engine.jit import compiled, inlined
from valuebench.games.ptcg.attacks import attack_at, retreat_cost
from valuebench.games.ptcg.damage import CONFUSION_DAMAGE, has_ailment, wound
from valuebench.games.ptcg.interpreter import attach_or_evolve, begin
from valuebench.games.ptcg.journal import flip, log
from valuebench.games.ptcg.opcodes import Aspect, Procedure
from valuebench.games.ptcg.passives import passives_on
from valuebench.games.ptcg.prompts import open_prompt
from valuebench.games.ptcg.state import STALE_BOARD, Once, Origin, Phase, Ptcg, bit_of, owner_of
from valuebench.games.ptcg.tables import Tables, Trait, facts_of
from valuebench.games.ptcg.terms import (
    ABILITY,
    ATTACK,
    END_TURN,
    EVERYONE,
    HAND_STRIDE,
    NONE,
    RETREAT,
    STADIUM_ABILITY,
    Ailment,
    Area,
    CardType,
    Context,
    Event,
)
from valuebench.games.ptcg.zones import move, put_in_play, take_out


@compiled
def begin_procedure(state: Ptcg, tables: Tables, procedure: int, seat: int, number: int) -> None:
    begin(state, tables.procedures[procedure], Origin.RULE, seat, NONE)
    state.effect.number = number


@compiled
def _play_stadium(state: Ptcg, tables: Tables, card: int) -> None:
    if state.stadium != NONE:
        state.first_to_trim = owner_of(state.stadium)
        move(state, tables, state.stadium, Area.DISCARD, EVERYONE)
    take_out(state, card, Area.STADIUM)
    state.stadium, state.stadium_used = card, 0
    state.done |= Once.STADIUM
    state.stale |= STALE_BOARD


@inlined
def _play(state: Ptcg, tables: Tables, card: int) -> None:
    facts = facts_of(state, tables, card)
    log(tables, Event.PLAY, card, 0, 0)
    if facts.type == CardType.POKEMON:
        slot = put_in_play(state, tables, card, Area.BENCH, EVERYONE)
        passives_on(state, tables, Aspect.ON_BENCHED, slot, card, 0)
        passives_on(state, tables, Aspect.ON_PLAY_TO_BENCH, slot, card, 0)
    elif facts.type == CardType.STADIUM:
        _play_stadium(state, tables, card)
    else:
        if facts.type == CardType.SUPPORTER:
            state.done |= Once.SUPPORTER
        take_out(state, card, Area.RESOLVING)
        state.resolving = card
        begin(state, facts.script, Origin.CARD, state.mover, card)


@compiled
def _use_ability(state: Ptcg, tables: Tables, card: int) -> None:
    facts = facts_of(state, tables, card)
    if facts.traits & Trait.ONCE_A_TURN:
        state.players[state.mover].spent |= bit_of(card)
    state.shared_spent |= facts.shared_use
    begin(state, facts.script, Origin.ABILITY, state.mover, card)


@compiled
def attack_with(state: Ptcg, tables: Tables, index: int) -> None:
    slot = state.players[state.mover].line[0]
    card, attack = state.slots[slot].card, attack_at(state, tables, slot, index)[0]
    log(tables, Event.ATTACK, card, attack, 0)
    printed = facts_of(state, tables, card).attacks
    may_repeat = state.phase == Phase.MAIN and attack in (printed[0], printed[1])
    may_repeat = may_repeat and passives_on(state, tables, Aspect.ATTACKS_TWICE, slot, NONE, attack) > 0
    state.phase, state.attack_used = Phase.SECOND_ATTACK if may_repeat else Phase.END_TURN, index
    if has_ailment(state, state.mover, Ailment.CONFUSED) and not flip(state, tables, state.mover):
        state.phase = Phase.END_TURN
        wound(state, tables, slot, CONFUSION_DAMAGE, False)
    else:
        begin(state, tables.attacks[attack].script, Origin.ATTACK, state.mover, card)
        state.effect.attack = attack


@compiled
def offer_second_attack(state: Ptcg, tables: Tables) -> None:
    state.phase, options = Phase.END_TURN, state.prompt.options
    if passives_on(state, tables, Aspect.ATTACKS_TWICE, state.players[state.mover].line[0], NONE, 0):
        options.count, options.cards[0] = 1, state.attack_used
        open_prompt(state, state.mover, Context.ATTACK, 0, 1)


@inlined
def make_move(state: Ptcg, tables: Tables, action: int) -> None:
    seat = state.mover
    player = state.players[seat]
    if action < ABILITY:
        card, place = player.piles[Area.HAND].cards[action // HAND_STRIDE], action % HAND_STRIDE - 1
        player.played |= bit_of(card)
        if place == NONE:
            _play(state, tables, card)
            return
        if facts_of(state, tables, card).type >= CardType.BASIC_ENERGY:
            state.done |= Once.ENERGY
        attach_or_evolve(state, tables, card, player.line[place])
    elif action < STADIUM_ABILITY:
        _use_ability(state, tables, state.slots[player.line[action - ABILITY]].card)
    elif action == STADIUM_ABILITY:
        state.stadium_used = 1
        begin(state, facts_of(state, tables, state.stadium).script, Origin.CARD, seat, state.stadium)
    elif action == END_TURN:
        state.phase = Phase.END_TURN
    elif action == RETREAT:
        state.done |= Once.RETREAT
        begin_procedure(state, tables, Procedure.RETREAT, seat, retreat_cost(state, tables, player.line[0]))
    else:
        attack_with(state, tables, action - ATTACK)
