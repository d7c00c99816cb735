"""Runs a script's ops, one at a time. It knows no card."""

from typing import Final

from valuebench.engine.jit import compiled, inlined
from valuebench.games.ptcg.interpreter.choices import (
    actor,
    choose,
    choose_ailment,
    choose_attack,
    choose_evolution,
    choose_number,
    fill_prompt,
)
from valuebench.games.ptcg.interpreter.marks import mark_corners, mark_outcome
from valuebench.games.ptcg.interpreter.opcodes import Code, Flag, Measure
from valuebench.games.ptcg.interpreter.queries import evaluate, holds, scan
from valuebench.games.ptcg.interpreter.tables import Op, Ran, Tables, facts_of
from valuebench.games.ptcg.interpreter.verbs import act_on, leave_passive
from valuebench.games.ptcg.rules.ailments import check_ailments
from valuebench.games.ptcg.rules.attacks import retreat_cost
from valuebench.games.ptcg.rules.derived import refresh
from valuebench.games.ptcg.rules.journal import end_game, flip, log, pick, ready_deck, shuffle_deck
from valuebench.games.ptcg.rules.ordering import ask_for_order
from valuebench.games.ptcg.rules.prompts import ask_yes_or_no
from valuebench.games.ptcg.rules.reflips import offer_new_flips
from valuebench.games.ptcg.rules.state import (
    Once,
    Origin,
    Phase,
    Pile,
    Ptcg,
    bit_of,
    has_card,
    owner_of,
    push,
)
from valuebench.games.ptcg.rules.terms import NONE, Area, Ending, Event
from valuebench.games.ptcg.rules.zones import draw

_ALL: Final = 1 << 30


@compiled
def begin(state: Ptcg, script: int, origin: int, seat: int, source: int) -> None:
    effect = state.effect
    effect.pc, effect.origin, effect.seat, effect.source = script, origin, seat, source
    effect.number = effect.affected = effect.loop = effect.lists[0].count = effect.lists[1].count = 0
    effect.attack = effect.heads = effect.memo = 0
    effect.each = NONE
    state.prompt.left_over *= origin == Origin.RULE


@inlined
def _find(state: Ptcg, tables: Tables, op: Op, amount: int) -> None:
    effect = state.effect
    found = effect.found
    found.count = 0
    if op.flags_set & (Flag.FROM_TOP | Flag.FROM_BOTTOM):
        deck = state.players[actor(state, op)].piles[Area.DECK]
        ready_deck(
            state, tables, actor(state, op), min(amount, deck.count), op.flags_set & Flag.FROM_TOP != 0
        )
        for depth in range(min(amount, deck.count)):
            push(found, deck.cards[deck.count - 1 - depth if op.flags_set & Flag.FROM_TOP else depth])
    elif op.query:
        scan(state, tables, op.query, effect.seat, effect.source, Measure.LIST, _ALL)
        if tables.queries[op.query].part != NONE:
            _sort_by_arrival(state, found)


@compiled
def _sort_by_arrival(state: Ptcg, found: Pile) -> None:
    """Sort each player's attached cards into the order in which they were attached."""
    for index in range(1, found.count):
        card, place = found.cards[index], index
        while place and owner_of(found.cards[place - 1]) == owner_of(card):
            if state.cards[found.cards[place - 1]].since < state.cards[card].since:
                break
            found.cards[place] = found.cards[place - 1]
            place -= 1
        found.cards[place] = card


@compiled
def _flip(state: Ptcg, tables: Tables, op: Op, coins: int) -> None:
    effect = state.effect
    if op.flags_set & Flag.AGAIN:
        if not effect.number:
            return
        state.done |= Once.FLIP_ANEW
    effect.heads = effect.number = 0
    left = coins
    while left > 0:
        is_heads = flip(state, tables, actor(state, op))
        mark_outcome(tables, effect.pc - 1, is_heads == 1)
        effect.heads += is_heads
        left -= 1 - is_heads if op.flags_set & Flag.UNTIL_TAILS else 1
    if coins > 0 and state.phase <= Phase.END_TURN and not op.flags_set & Flag.THEIRS:
        has_tool = offer_new_flips(state, tables)
        if state.prompt.is_open:
            state.prompt.effect_card = state.prompt.context_card
        if has_tool and effect.origin != Origin.ATTACK:  # Until another card's effect begins.
            state.prompt.left_over = effect.source + 1
    # Unless it offers a new flip, the official engine asks here for the order of earlier damage's triggers.
    if not (op.flags_set & Flag.AGAIN or state.prompt.is_open) and ask_for_order(state, tables):
        state.prompt.effect_card = effect.source


@compiled
def _fill_list(state: Ptcg, tables: Tables, op: Op, amount: int) -> None:
    found, listed = state.effect.found, state.effect.lists[op.into]
    if not op.flags_set & Flag.ADDS:
        listed.count = 0
    if op.code == Code.PICK:
        for _ in range(min(amount, found.count)):
            push(listed, pick(state, tables, found))
    else:
        for place in range(min(amount, found.count)):
            if not (op.flags_set & Flag.NEW_ONLY and has_card(listed, found.cards[place])):
                push(listed, found.cards[place])


@compiled
def _run_rare_op(state: Ptcg, tables: Tables, op: Op, amount: int) -> None:
    effect, code = state.effect, op.code
    found = effect.found
    if code == Code.FLIP:
        _flip(state, tables, op, amount)
    elif code in (Code.SELECT, Code.PICK):
        _fill_list(state, tables, op, amount)
    elif code == Code.NEXT:
        if effect.loop < found.count:
            effect.each = found.cards[effect.loop]
            effect.loop += 1
        else:
            effect.loop, effect.pc = 0, op.target
    elif code == Code.ASK:
        ask_yes_or_no(state, actor(state, op), op.detail)
        fill_prompt(state, op)
    elif code == Code.REFRESH:
        refresh(state, tables)
    elif code == Code.CHECK_AILMENTS:
        check_ailments(state, tables)
    elif code == Code.USE_UP:
        state.shared_spent |= facts_of(state, tables, effect.source).shared_use
        state.players[effect.seat].spent |= bit_of(effect.source)
    elif code == Code.CHOOSE_EVOLUTION:
        choose_evolution(state, tables, op)
    elif code == Code.CHOOSE_NUMBER:
        choose_number(state, tables, op, amount)
    elif code == Code.CHOOSE_ATTACK:
        choose_attack(state, tables, op)
    elif code == Code.CHOOSE_AILMENT:
        choose_ailment(state, op, amount)
    elif code == Code.SET_MEMO:
        effect.memo = amount
    elif code == Code.SET_RETREAT:
        effect.number = retreat_cost(state, tables, state.cards[found.cards[0]].holder) if found.count else 0
    elif code == Code.USE_ATTACK:
        log(tables, Event.ATTACK, effect.source, effect.attack, 0)
        copied = tables.attacks[effect.attack]
        effect.affected = effect.lists[0].count = effect.lists[1].count = 0
        effect.pc = copied.script if holds(state, tables, copied.needs, effect.seat, effect.source) else 0
    elif code == Code.USE_CARD:
        facts = facts_of(state, tables, found.cards[0])
        effect.lists[0].count = 0
        effect.pc = facts.script if holds(state, tables, facts.needs, effect.seat, effect.source) else 0
    elif code == Code.END_TURN:
        state.phase = Phase.END_TURN
    elif code == Code.WIN:
        end_game(state, tables, effect.seat, Ending.EFFECT)


@inlined
def _act_on_each(state: Ptcg, tables: Tables, op: Op, amount: int) -> None:
    """Apply the op to each card found. If a defender's coin opens a prompt, it resumes at that card."""
    effect, held = state.effect, state.held_flip
    effect.affected *= held.is_pending
    for index in range(held.hits_done * held.is_pending, effect.found.count):
        effect.affected += act_on(state, tables, op, effect.found.cards[index], amount)
        if held.is_pending:
            effect.pc, held.hits_done = effect.pc - 1, index
            return
    mark_outcome(tables, effect.pc - 1, effect.affected > 0)
    if op.code in (Code.EVOLVE, Code.SWITCH) or (op.code == Code.MOVE and op.detail == Area.BENCH):
        refresh(state, tables)


@inlined
def run_op(state: Ptcg, tables: Tables) -> None:
    effect = state.effect
    pc = effect.pc
    op = tables.ops[pc]
    if tables.journal.is_on:
        tables.journal.marks[pc] |= Ran.AT_ALL
        tables.journal.last_op = pc
    effect.pc += 1
    code = op.code
    if code == Code.END:
        effect.pc, state.prompt.left_over = 0, max(0, state.prompt.left_over)
        return
    if code == Code.JUMP:
        goes_on = holds(state, tables, op.check, effect.seat, effect.source)
        effect.pc = effect.pc if goes_on else op.target
        mark_outcome(tables, pc, goes_on)
        return
    amount = evaluate(state, tables, op.amount, effect.seat, effect.source)
    _find(state, tables, op, amount)
    if tables.journal.is_on and code >= Code.FLIP:
        mark_corners(state, tables, op, amount)
    if code == Code.CHOOSE:
        choose(state, tables, op, amount)
    elif code == Code.SHUFFLE:
        shuffle_deck(state, tables, actor(state, op))
        state.prompt.keeps_deck = op.flags_set & Flag.KEEPS_DECK_OPEN != 0
    elif code == Code.DRAW:
        effect.affected = draw(state, tables, actor(state, op), amount)
        mark_outcome(tables, pc, effect.affected > 0)
    elif code == Code.LINGER and op.query == 0:
        leave_passive(state, op, NONE)
        mark_outcome(tables, pc, True)
    elif code >= Code.MOVE:
        _act_on_each(state, tables, op, amount)
    elif code == Code.SET:
        effect.number = amount
    elif code == Code.SET_ROUNDS:
        effect.rounds = amount
    else:
        _run_rare_op(state, tables, op, amount)
