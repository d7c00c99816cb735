"""Carries out each action of the main prompt."""

from valuebench.engine.jit import compiled, inlined
from valuebench.games.ptcg.interpreter.machine import begin
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Procedure
from valuebench.games.ptcg.interpreter.tables import Tables, Trait, facts_of
from valuebench.games.ptcg.interpreter.verbs import attach_or_evolve
from valuebench.games.ptcg.rules.ailments import has_ailment
from valuebench.games.ptcg.rules.attacks import IMMOBILE, attack_at, lacking, may_use, retreat_cost
from valuebench.games.ptcg.rules.board import put_in_play
from valuebench.games.ptcg.rules.damage import CONFUSION_DAMAGE, wound
from valuebench.games.ptcg.rules.journal import flip, log
from valuebench.games.ptcg.rules.passives import passives_on, passives_on_player
from valuebench.games.ptcg.rules.prompts import open_prompt
from valuebench.games.ptcg.rules.reflips import flip_redoably
from valuebench.games.ptcg.rules.state import STALE_BOARD, Mark, Once, Origin, Phase, Ptcg, bit_of
from valuebench.games.ptcg.rules.terms import (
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
from valuebench.games.ptcg.rules.zones import begin_resolving, move, take_out


@compiled
def begin_procedure(state: Ptcg, tables: Tables, procedure: int, seat: int, number: int) -> None:
    begin(state, tables.procedures[procedure], Origin.RULE, seat, NONE)
    state.effect.number = number


@compiled
def _play_stadium(state: Ptcg, tables: Tables, card: int) -> None:
    if state.stadium != NONE:
        move(state, tables, state.stadium, Area.DISCARD, EVERYONE)
    take_out(state, card, Area.STADIUM)
    state.stadium, state.stadium_used, state.cards[card].since = card, 0, state.entries
    state.done |= Once.STADIUM
    state.stale |= STALE_BOARD


@compiled
def _is_kept_out(state: Ptcg, tables: Tables, fossil: int) -> bool:
    """Return whether a fossil, though playable as an Item, is barred as the Pokémon that it would be."""
    held = state.cards[fossil]
    held.id = tables.facts[held.id].in_play
    is_forbidden = passives_on_player(state, tables, Aspect.CANNOT_PLAY, state.mover, fossil) > 0
    held.id = tables.facts[held.id].id
    return is_forbidden


@inlined
def _play(state: Ptcg, tables: Tables, card: int) -> None:
    facts = facts_of(state, tables, card)
    log(tables, Event.PLAY, card, 0, 0)
    if facts.type == CardType.POKEMON or facts.traits & Trait.GOES_TO_BENCH:
        if facts.type != CardType.POKEMON and _is_kept_out(state, tables, card):
            return
        slot = put_in_play(state, tables, card, Area.BENCH, EVERYONE)
        passives_on(state, tables, Aspect.ON_BENCHED, slot, card, 0)
        passives_on(state, tables, Aspect.ON_PLAY_TO_BENCH, slot, card, 0)
    elif facts.type == CardType.STADIUM:
        _play_stadium(state, tables, card)
    else:
        if facts.type == CardType.SUPPORTER:
            state.done |= Once.SUPPORTER
        begin_resolving(state, card)
        begin(state, facts.script, Origin.CARD, state.mover, card)


@compiled
def _use_ability(state: Ptcg, tables: Tables, card: int) -> None:
    facts = facts_of(state, tables, card)
    if facts.traits & Trait.ONCE_A_TURN:
        state.players[state.mover].spent |= bit_of(card)
    state.shared_spent |= facts.shared_use
    begin(state, facts.script, Origin.ABILITY, state.mover, card)


@compiled
def attack_with(state: Ptcg, tables: Tables, attack: int, printed: int) -> None:
    slot = state.players[state.mover].line[0]
    card = state.slots[slot].card
    log(tables, Event.ATTACK, card, attack, 0)
    own = facts_of(state, tables, card).attacks
    is_first = state.phase == Phase.MAIN
    may_repeat = is_first and attack in (own[0], own[1])
    may_repeat = may_repeat and (state.slots[slot].own_passives >> Aspect.ATTACKS_TWICE) & 1 == 1
    state.phase = Phase.SECOND_ATTACK if may_repeat else Phase.END_TURN
    state.attack, state.attacker = printed, card
    state.effect.attack = attack
    for each in range(0 if is_first else len(state.slots)):
        if state.slots[each].card != NONE:
            state.cards[state.slots[each].card].marks &= ~Mark.WAS_WHOLE
    carry_out_attack(state, tables, is_first)


@compiled
def carry_out_attack(state: Ptcg, tables: Tables, is_first: bool) -> None:
    """Start the declared attack's script, unless a coin stops the attack."""
    slot, attack = state.players[state.mover].line[0], state.effect.attack
    coins = passives_on(state, tables, Aspect.ATTACK_FLIPS, slot, NONE, 0) if is_first else 0
    if flip_redoably(state, tables, state.mover, coins) < coins or state.prompt.is_open:
        return
    if has_ailment(state, state.mover, Ailment.CONFUSED) and not flip(state, tables, state.mover):
        state.phase, state.attack, state.attacker = Phase.END_TURN, 0, NONE
        wound(state, tables, slot, CONFUSION_DAMAGE, False)
    else:
        row = tables.attacks[attack]
        script = row.bare_script if state.prompt.left_over else row.script
        begin(state, script, Origin.ATTACK, state.mover, state.attacker)
        state.effect.attack, state.effect.cost = attack, lacking(state, tables, slot, state.attack, 0)


@compiled
def offer_second_attack(state: Ptcg, tables: Tables) -> None:
    state.phase, prompt, slot = Phase.END_TURN, state.prompt, state.players[state.mover].line[0]
    if state.slots[slot].card != state.attacker or state.players[state.mover].ailments & IMMOBILE:
        return
    may_repeat = passives_on(state, tables, Aspect.ATTACKS_TWICE, slot, NONE, 0) > 0
    if may_repeat and may_use(state, tables, slot, state.attack, state.attack):
        prompt.options.count, prompt.options.cards[0] = 1, state.attacker
        prompt.partners.count = 1
        prompt.partners.cards[0] = facts_of(state, tables, state.attacker).attacks[1] == state.attack
        open_prompt(state, state.mover, Context.ATTACK, 0, 1)


@compiled
def _retreat(state: Ptcg, tables: Tables, slot: int) -> None:
    state.done |= Once.RETREAT
    if not passives_on(state, tables, Aspect.RETREAT_FLIPS, slot, NONE, 0) or flip(
        state, tables, 1 - state.mover
    ):
        begin_procedure(state, tables, Procedure.RETREAT, state.mover, retreat_cost(state, tables, slot))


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
        _retreat(state, tables, player.line[0])
    else:
        attack, printed = attack_at(state, tables, player.line[0], action - ATTACK)
        attack_with(state, tables, attack, printed)
