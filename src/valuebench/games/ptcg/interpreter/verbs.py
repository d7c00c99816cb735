"""Applies an op to one card, unless something shields that card."""

from valuebench.engine.jit import compiled, inlined
from valuebench.games.ptcg.belief.knowledge import see
from valuebench.games.ptcg.interpreter.opcodes import FOR_GOOD, Aspect, Code, Flag
from valuebench.games.ptcg.interpreter.queries import single
from valuebench.games.ptcg.interpreter.tables import Op, Tables, Trait, facts_of, is_of_kind
from valuebench.games.ptcg.rules.ailments import afflict
from valuebench.games.ptcg.rules.board import (
    attach,
    devolve,
    evolve,
    put_in_play,
    recover,
    remove_pokemon,
    replace,
    switch,
)
from valuebench.games.ptcg.rules.damage import heal, hit, leave_ten_hp, wound
from valuebench.games.ptcg.rules.journal import log, log_for
from valuebench.games.ptcg.rules.passives import linger, passives_on, passives_on_player, trigger_card
from valuebench.games.ptcg.rules.state import (
    EVERY_TURN,
    Fate,
    Mark,
    Origin,
    Phase,
    Ptcg,
    bit_of,
    owner_of,
    seat_of,
)
from valuebench.games.ptcg.rules.terms import (
    AILMENTS,
    COUNTER,
    EVERY_AILMENT,
    EVERYONE,
    NONE,
    SEATS,
    Area,
    CardType,
    Event,
)
from valuebench.games.ptcg.rules.zones import begin_resolving, move


@compiled
def is_shielded(state: Ptcg, tables: Tables, slot: int, code: int) -> bool:
    """Return whether a passive prevents what the running effect would do to that Pokémon or its cards."""
    effect = state.effect
    if slot == NONE or seat_of(slot) == effect.seat or effect.origin == Origin.RULE:
        return False
    if passives_on(
        state, tables, Aspect.BLOCKS_EFFECTS + effect.origin - Origin.ATTACK, slot, effect.source, 0
    ):
        return True
    if code == Code.PLACE_COUNTERS and effect.origin != Origin.CARD:
        return passives_on(state, tables, Aspect.BLOCKS_COUNTERS, slot, effect.source, 0) > 0
    return False


@compiled
def keeps_counters(state: Ptcg, tables: Tables, slot: int) -> bool:
    return passives_on(state, tables, Aspect.KEEPS_COUNTERS, slot, NONE, 0) > 0


@compiled
def _audience(state: Ptcg, op: Op, card: int) -> int:
    """Return the seats that see which card moves, a bit each."""
    source, target = state.cards[card].area, op.detail
    if target == Area.LOOKING:
        state.looker = NONE if op.flags_set & Flag.UNSEEN else state.effect.seat
    if op.flags_set & Flag.UNSEEN:
        return 0
    if op.flags_set & Flag.REVEAL or Area.DISCARD in (source, target) or source > Area.LOOKING:
        return EVERYONE
    is_lookers = target == Area.LOOKING or (source == Area.LOOKING and not op.flags_set & Flag.THEIRS)
    return 1 << (state.looker if is_lookers else owner_of(card))


@inlined
def _note_leaving(state: Ptcg, tables: Tables, card: int, target: int) -> None:
    effect, held = state.effect, state.cards[card]
    if held.area == Area.PRIZE and target == Area.HAND:
        state.unsettled = 1
        if owner_of(card) == state.mover and Phase.MAIN <= state.phase <= Phase.END_TURN:
            state.players[state.mover].prizes_taken += 1
    elif target == Area.DISCARD and held.area == Area.DECK and owner_of(card) != effect.seat:
        if effect.seat == state.mover:
            trigger_card(state, tables, Aspect.ON_MILLED, card)
    elif target == Area.DISCARD and held.area == Area.ENERGY and effect.origin == Origin.ATTACK:
        if held.holder == state.cards[effect.source].holder:
            passives_on(state, tables, Aspect.ON_SPENT, held.holder, card, 0)


@inlined
def _move(state: Ptcg, tables: Tables, op: Op, card: int) -> int:
    source, slot, target = state.cards[card].area, state.cards[card].holder, op.detail
    if source in (Area.ACTIVE, Area.BENCH):
        remove_pokemon(
            state, tables, slot, target, Area.DISCARD if op.flags_set & Flag.DISCARDS_ATTACHED else target
        )
    elif target == Area.BENCH:
        player = state.players[owner_of(card)]
        if player.benched >= player.bench_size:
            return 0
        slot = put_in_play(state, tables, card, Area.BENCH, EVERYONE)
        log(tables, Event.MOVE_CARD, card, source, Area.BENCH)
        if seat_of(slot) == state.mover:
            passives_on(state, tables, Aspect.ON_BENCHED, slot, card, 0)
    elif source == Area.DISCARD and facts_of(state, tables, card).traits & Trait.STAYS_DISCARDED:
        return 0
    elif target == Area.RESOLVING:
        begin_resolving(state, card)
        log(tables, Event.MOVE_CARD, card, source, target)
    else:
        _note_leaving(state, tables, card, target)
        move(state, tables, card, target, _audience(state, op, card))
    return 1


@compiled
def _peek(state: Ptcg, tables: Tables, op: Op, card: int) -> None:
    held, owner = state.cards[card], owner_of(card)
    audience = EVERYONE if op.flags_set & Flag.REVEAL else 1 << state.effect.seat
    held.marks |= Mark.FACE_UP if op.flags_set & Flag.FACE_UP else 0
    for viewer in range(SEATS):
        if (audience >> viewer) & 1 or held.marks & Mark.FACE_UP:
            see(state.players[owner].beliefs[viewer], bit_of(card), held.area)
    log_for(tables, audience, Event.MOVE_CARD, owner, card, held.area, Area.LOOKING)
    audience = EVERYONE if op.flags_set & Flag.FACE_UP else audience
    log_for(tables, audience, Event.MOVE_CARD, owner, card, Area.LOOKING, held.area)


@compiled
def attach_or_evolve(state: Ptcg, tables: Tables, card: int, slot: int) -> None:
    """Put a card on a Pokémon. From the hand, that sets off triggers."""
    facts, from_hand = facts_of(state, tables, card), state.cards[card].area == Area.HAND
    if facts.stage:
        evolve(state, tables, card, slot)
    else:
        attach(state, tables, card, slot)
    if from_hand:
        passives_on(state, tables, Aspect.ON_EVOLVE if facts.stage else Aspect.ON_ATTACH, slot, card, 0)


@compiled
def leave_passive(state: Ptcg, op: Op, slot: int) -> None:
    turn = EVERY_TURN if op.detail == FOR_GOOD else state.turn + op.detail
    attack = state.effect.attack if op.flags_set & Flag.THIS_ATTACK else 0
    linger(state, op.target, turn, attack, slot, state.effect.source)


@inlined
def _act_on_pokemon(state: Ptcg, tables: Tables, op: Op, slot: int, amount: int) -> int:
    code, pokemon = op.code, state.slots[slot]
    ailment = state.effect.number if op.detail == NONE else op.detail
    if code == Code.SWITCH:
        if state.cards[pokemon.card].area != Area.BENCH:
            return 0
        switch(state, tables, slot)
    elif code == Code.HEAL:
        moves_counters = op.flags_set & Flag.MOVES_COUNTERS != 0
        is_kept = moves_counters and keeps_counters(state, tables, slot)
        return heal(state, tables, slot, 0 if is_kept else amount, moves_counters)
    elif code == Code.AFFLICT:
        afflict(state, tables, slot, ailment, amount)
    elif code == Code.LINGER:
        leave_passive(state, op, slot)
    elif code == Code.DEVOLVE:
        return devolve(state, tables, slot, op.detail)
    elif code == Code.KNOCK_OUT:
        pokemon.fate, state.unsettled = max(pokemon.fate, Fate.DOOMED), 1
        pokemon.damage = max(pokemon.damage, pokemon.max_hp)
    elif code == Code.LEAVE_TEN_HP:
        leave_ten_hp(state, slot)
    elif code == Code.ADD_PRIZES:
        pokemon.more_prizes += amount
    elif code == Code.RECOVER and state.cards[pokemon.card].area == Area.ACTIVE:
        recover(state, tables, pokemon.card, EVERY_AILMENT if ailment == AILMENTS else 1 << ailment)
    return 1


@compiled
def _fits(state: Ptcg, tables: Tables, card: int, pokemon: int) -> bool:
    facts = facts_of(state, tables, card)
    return facts.stage > 0 or is_of_kind(facts_of(state, tables, pokemon), facts.fits)


@compiled
def _may_not_leave_hand(state: Ptcg, tables: Tables, card: int, code: int) -> bool:
    if code != Code.EVOLVE or state.cards[card].area != Area.HAND:
        return False
    return passives_on_player(state, tables, Aspect.CANNOT_PLAY, owner_of(card), card) > 0


@compiled
def _is_turned_away(state: Ptcg, tables: Tables, card: int, slot: int, code: int) -> bool:
    if state.cards[card].area == Area.HAND and facts_of(state, tables, card).type >= CardType.BASIC_ENERGY:
        if passives_on(state, tables, Aspect.CANNOT_RECEIVE, slot, card, 0):
            return True
    return is_shielded(state, tables, slot, code)


@inlined
def act_on(state: Ptcg, tables: Tables, op: Op, card: int, amount: int) -> int:
    """Apply the op to one card, and return how much it did: 1, the damage or healing, or 0."""
    effect, code, slot = state.effect, op.code, state.cards[card].holder
    if slot == NONE and code >= Code.DEVOLVE:
        if op.flags_set & Flag.LOGS_IF_GONE:
            log(tables, Event.HP_CHANGE, card, -amount * COUNTER, 1)
        return 0
    if code == Code.HIT:
        attacker = state.cards[effect.source].holder
        return 0 if attacker == NONE else hit(state, tables, attacker, slot, amount, op.flags_set)
    is_exempt = op.flags_set & Flag.UNLESS_SHIELDED or code == Code.ADD_PRIZES
    is_blocked = not is_exempt and is_shielded(state, tables, slot, code)
    if code == Code.PLACE_COUNTERS:
        wound(state, tables, slot, 0 if is_blocked else max(0, amount) * COUNTER, True)
    if is_blocked:
        return heal(state, tables, slot, 0, False) if code == Code.HEAL else 0
    if code in (Code.MOVE, Code.DEVOLVE) and op.detail == Area.HAND and slot != NONE:
        if passives_on(state, tables, Aspect.STAYS_OUT_OF_HAND, slot, NONE, 0):
            return 0
    if code == Code.MOVE:
        return _move(state, tables, op, card)
    if code >= Code.DEVOLVE:
        return _act_on_pokemon(state, tables, op, slot, amount)
    if code == Code.PEEK:
        _peek(state, tables, op, card)
        return 1
    target = single(state, op.detail, effect.source)
    if target == NONE:
        return 0
    if code == Code.REPLACE:
        replace(state, tables, card, target)
    elif state.cards[target].holder == NONE or _may_not_leave_hand(state, tables, card, code):
        return 0
    elif _is_turned_away(state, tables, card, state.cards[target].holder, code):
        move(state, tables, card, Area.DISCARD, EVERYONE)
    elif slot == NONE and not _fits(state, tables, card, target):
        return 0
    else:
        attach_or_evolve(state, tables, card, state.cards[target].holder)
    return 1
