"""Runs a script's ops, one at a time. It knows no card."""

from typing import Final

from valuebench.engine.jit import compiled, inlined
from valuebench.games.ptcg.damage import afflict, check_ailments, damage_done, heal, wound
from valuebench.games.ptcg.journal import flip, log, shuffle_deck
from valuebench.games.ptcg.knowledge import note_search, see
from valuebench.games.ptcg.opcodes import Aspect, Code, Flag, Measure
from valuebench.games.ptcg.passives import linger, passives_on
from valuebench.games.ptcg.prompts import ask_number, ask_yes_or_no, open_prompt, skip_prompt
from valuebench.games.ptcg.queries import evaluate, holds, matches, may_evolve, scan, single
from valuebench.games.ptcg.state import Origin, Pile, Ptcg, bit_of, copy_pile, owner_of, push, seat_of
from valuebench.games.ptcg.tables import Op, Tables, facts_of
from valuebench.games.ptcg.terms import COUNTER, EVERYONE, MAX_OPTIONS, NONE, Area, Context, Event, Fault
from valuebench.games.ptcg.zones import attach, draw, evolve, move, put_in_play, remove_pokemon, switch

_ALL: Final = 1 << 30


@compiled
def begin(state: Ptcg, script: int, origin: int, seat: int, source: int) -> None:
    effect = state.effect
    effect.pc, effect.origin, effect.seat, effect.source = script, origin, seat, source
    effect.number = effect.affected = effect.loop = effect.lists[0].count = effect.lists[1].count = 0
    effect.each = NONE


@inlined
def _find(state: Ptcg, tables: Tables, op: Op, amount: int) -> None:
    effect = state.effect
    found = effect.found
    found.count = 0
    if op.flags_set & Flag.FROM_TOP:
        deck = state.players[_actor(state, op)].piles[Area.DECK]
        for depth in range(min(amount, deck.count)):
            push(found, deck.cards[deck.count - 1 - depth])
    elif op.query:
        scan(state, tables, op.query, effect.seat, effect.source, Measure.LIST, _ALL)
        if tables.queries[op.query].part != NONE:
            _sort_by_arrival(state, found)


@compiled
def _sort_by_arrival(state: Ptcg, found: Pile) -> None:
    """Each player's attached cards go in the order in which they were attached."""
    for index in range(1, found.count):
        card, place = found.cards[index], index
        while place and owner_of(found.cards[place - 1]) == owner_of(card):
            if state.cards[found.cards[place - 1]].since < state.cards[card].since:
                break
            found.cards[place] = found.cards[place - 1]
            place -= 1
        found.cards[place] = card


@compiled
def _actor(state: Ptcg, op: Op) -> int:
    return state.effect.seat ^ (1 if op.flags_set & Flag.THEIRS else 0)


@compiled
def _dress_prompt(state: Ptcg, op: Op) -> None:
    prompt, effect, flags = state.prompt, state.effect, op.flags_set
    prompt.into = op.into
    prompt.effect_card = NONE if flags & Flag.UNSIGNED else effect.source
    prompt.context_card = NONE if op.about == NONE else single(state, op.about, effect.source)
    prompt.energy_left = effect.number if flags & Flag.SHOWS_ENERGY_LEFT else 0
    prompt.counters_left = effect.number if flags & Flag.SHOWS_COUNTERS_LEFT else 0
    if flags & Flag.SHOWS_DECK:
        prompt.shows_deck = 1
        note_search(state, state.seat)


@compiled
def _note_empty_search(state: Ptcg, tables: Tables, op: Op) -> None:
    """No prompt shows the deck, but the player learns that all such cards are prized."""
    effect = state.effect
    player = state.players[effect.seat]
    prizes = player.piles[Area.PRIZE]
    for place in range(prizes.count):
        if matches(state, tables, tables.queries[op.query], prizes.cards[place], effect.source):
            see(player.beliefs[effect.seat], bit_of(prizes.cards[place]), Area.PRIZE)


@inlined
def _choose(state: Ptcg, tables: Tables, op: Op, most: int) -> None:
    """With nothing to choose from, there is no prompt."""
    effect = state.effect
    if op.flags_set & Flag.UNLESS_SHIELDED and _is_shielded(
        state, tables, state.players[1 - effect.seat].line[0], op.code
    ):
        most = 0
    if effect.found.count and most > 0:
        copy_pile(effect.found, state.prompt.options)
        least = max(0, evaluate(state, tables, op.least, effect.seat, effect.source))
        open_prompt(state, _actor(state, op), op.detail, least, most)
        _dress_prompt(state, op)
        return
    has_deck = state.players[effect.seat].piles[Area.DECK].count > 0
    if most > 0 and tables.queries[op.query].area == Area.DECK:
        _note_empty_search(state, tables, op)
    effect.lists[op.into].count = effect.affected = 0
    area = tables.queries[op.query].area
    if op.flags_set & Flag.ALWAYS_COUNTS or area == Area.LOOKING or (area == Area.DECK and has_deck):
        skip_prompt(state, _actor(state, op), op.detail)


@compiled
def _choose_evolution(state: Ptcg, tables: Tables, op: Op) -> None:
    prompt, found, player = state.prompt, state.effect.found, state.players[state.effect.seat]
    prompt.options.count = prompt.partners.count = 0
    for index in range(found.count):
        for place in range(player.benched + 1):
            slot = player.line[place]
            basic = facts_of(state, tables, state.slots[slot].card)
            if basic.species == facts_of(state, tables, found.cards[index]).grandparent:
                if prompt.options.count == MAX_OPTIONS:
                    state.error = Fault.OVERFLOW
                elif may_evolve(state, slot):
                    push(prompt.options, found.cards[index])
                    push(prompt.partners, state.slots[slot].card)
    open_prompt(state, state.effect.seat, Context.EVOLVE, 1, 1)
    _dress_prompt(state, op)


@compiled
def _is_shielded(state: Ptcg, tables: Tables, slot: int, code: int) -> bool:
    """Whether a passive prevents what the running effect would do to that Pokémon or its cards."""
    effect = state.effect
    if slot == NONE or seat_of(slot) == effect.seat:
        return False
    if effect.origin == Origin.ATTACK:
        if passives_on(state, tables, Aspect.BLOCKS_EFFECTS, slot, effect.source, 0):
            return True
    if code == Code.PLACE_COUNTERS and effect.origin in (Origin.ATTACK, Origin.ABILITY):
        return passives_on(state, tables, Aspect.BLOCKS_COUNTERS, slot, effect.source, 0) > 0
    return False


@compiled
def _audience(state: Ptcg, op: Op, card: int) -> int:
    """Who sees which card moves."""
    source, target = state.cards[card].area, op.detail
    if op.flags_set & Flag.REVEAL or Area.DISCARD in (source, target) or source > Area.LOOKING:
        return EVERYONE
    if target == Area.LOOKING:
        state.looker = state.effect.seat
    return 1 << (state.looker if Area.LOOKING in (source, target) else owner_of(card))


@inlined
def _move(state: Ptcg, tables: Tables, op: Op, card: int) -> None:
    source = state.cards[card].area
    if source in (Area.ACTIVE, Area.BENCH):
        remove_pokemon(state, tables, state.cards[card].holder, op.detail)
    elif op.detail == Area.BENCH:
        slot = put_in_play(state, tables, card, Area.BENCH, EVERYONE)
        log(tables, Event.MOVE_CARD, card, source, Area.BENCH)
        if seat_of(slot) == state.mover:
            passives_on(state, tables, Aspect.ON_BENCHED, slot, card, 0)
    else:
        move(state, tables, card, op.detail, _audience(state, op, card))


@compiled
def attach_or_evolve(state: Ptcg, tables: Tables, card: int, slot: int) -> None:
    """Puts a card on a Pokémon. From the hand, that sets off triggers."""
    facts, from_hand = facts_of(state, tables, card), state.cards[card].area == Area.HAND
    if facts.stage:
        evolve(state, tables, card, slot)
    else:
        attach(state, tables, card, slot)
    if from_hand:
        passives_on(state, tables, Aspect.ON_EVOLVE if facts.stage else Aspect.ON_ATTACH, slot, card, 0)


@inlined
def _act_on(state: Ptcg, tables: Tables, op: Op, card: int, amount: int) -> int:
    """Applies a verb to one card, and says how much it did."""
    effect, code, slot = state.effect, op.code, state.cards[card].holder
    if code == Code.HIT:
        attacker = state.cards[effect.source].holder
        damage = damage_done(state, tables, attacker, slot, amount, op.flags_set)
        wound(state, tables, slot, damage, False)
        return damage
    is_shielded = not op.flags_set & Flag.UNLESS_SHIELDED and _is_shielded(state, tables, slot, code)
    if code == Code.PLACE_COUNTERS:
        wound(state, tables, slot, 0 if is_shielded else amount * COUNTER, True)
    if is_shielded:
        return 0
    if code == Code.MOVE:
        _move(state, tables, op, card)
    elif code in (Code.ATTACH, Code.EVOLVE):
        target = single(state, op.detail, effect.source)
        if target == NONE:
            return 0
        attach_or_evolve(state, tables, card, state.cards[target].holder)
    elif code == Code.SWITCH:
        switch(state, tables, slot)
    elif code == Code.HEAL:
        return heal(state, tables, slot, amount)
    elif code == Code.AFFLICT:
        afflict(state, tables, slot, op.detail)
    elif code == Code.LINGER:
        linger(state, op.target, state.turn + op.detail, seat_of(slot), slot)
    return 1


@compiled
def _flip(state: Ptcg, tables: Tables, seat: int, until_tails: int) -> int:
    heads = 0
    while flip(state, tables, seat):
        heads += 1
        if not until_tails:
            break
    return heads


@inlined
def run_op(state: Ptcg, tables: Tables) -> None:
    effect = state.effect
    op = tables.ops[effect.pc]
    if tables.journal.is_on:
        tables.journal.ran[effect.pc] = 1
        tables.journal.last_op = effect.pc
    effect.pc += 1
    code, found = op.code, effect.found
    if code == Code.END:
        effect.pc = 0
        return
    if code == Code.JUMP:
        if not holds(state, tables, op.check, effect.seat, effect.source):
            effect.pc = op.target
        return
    amount = evaluate(state, tables, op.amount, effect.seat, effect.source)
    _find(state, tables, op, amount)
    if code == Code.CHOOSE:
        _choose(state, tables, op, amount)
    elif code == Code.SHUFFLE:
        shuffle_deck(state, tables, _actor(state, op))
    elif code == Code.DRAW:
        effect.affected = draw(state, tables, _actor(state, op), amount)
    elif code == Code.LINGER and op.query == 0:
        linger(state, op.target, state.turn + op.detail, effect.seat, NONE)
    elif code >= Code.MOVE:
        effect.affected = 0
        for index in range(found.count):
            card = found.cards[found.count - 1 - index if op.flags_set & Flag.BACKWARD else index]
            effect.affected += _act_on(state, tables, op, card, amount)
    elif code == Code.SET:
        effect.number = amount
    elif code == Code.SET_ROUNDS:
        effect.rounds = amount
    elif code == Code.FLIP:
        effect.number = _flip(state, tables, _actor(state, op), amount)
    elif code == Code.SELECT:
        copy_pile(found, effect.lists[op.into])
    elif code == Code.NEXT:
        if effect.loop < found.count:
            effect.each = found.cards[effect.loop]
            effect.loop += 1
        else:
            effect.loop, effect.pc = 0, op.target
    elif code == Code.CHECK_AILMENTS:
        check_ailments(state, tables)
    elif code == Code.USE_UP:
        state.shared_spent |= facts_of(state, tables, effect.source).shared_use
    elif code == Code.CHOOSE_EVOLUTION:
        _choose_evolution(state, tables, op)
    elif code == Code.ASK:
        ask_yes_or_no(state, _actor(state, op), op.detail)
        _dress_prompt(state, op)
    elif amount > 1:
        ask_number(state, _actor(state, op), op.detail, 1, amount)
        _dress_prompt(state, op)
    else:
        effect.number = amount
