"""Works out which Pokémon have no Abilities, and what follows from that in the official engine."""

from valuebench.engine.jit import compiled, wide
from valuebench.games.ptcg.interpreter.opcodes import Aspect
from valuebench.games.ptcg.interpreter.queries import holds
from valuebench.games.ptcg.interpreter.tables import Tables, facts_of
from valuebench.games.ptcg.rules.passives import is_muted, passives_on
from valuebench.games.ptcg.rules.state import Origin, Precedence, Ptcg, Regained, comes_before, seat_of
from valuebench.games.ptcg.rules.terms import LINE, NONE, SEATS


@compiled
def _earlier(state: Ptcg, slot: int, other: int) -> int:
    """Return the slot whose Pokémon's Ability is applied first. `slot` may be NONE."""
    return other if slot == NONE or comes_before(state, other, slot) else slot


@compiled
def _set_forms(state: Ptcg, tables: Tables) -> None:
    """Give each Pokémon its form. It goes round twice, since an Ability that mutes may itself be muted."""
    for turn in range(2 * SEATS * LINE):
        slot = turn % (SEATS * LINE)
        if state.slots[slot].card != NONE:
            held = state.cards[state.slots[slot].card]
            facts = tables.facts[held.id]
            has_none = passives_on(state, tables, Aspect.ABILITIES_MUTED, slot, NONE, 0) > 0
            held.id = facts.muted if has_none else facts.in_play


@compiled
def _has_blocker(state: Ptcg, tables: Tables, seat: int, must_be_muted: bool) -> bool:
    """Return whether the seat has a Pokémon whose Ability keeps others off."""
    for slot in range(seat * LINE, (seat + 1) * LINE):
        pokemon = state.slots[slot]
        if pokemon.card != NONE and (pokemon.own_passives >> Aspect.BLOCKS_ABILITIES) & 1:
            if not must_be_muted or is_muted(state, tables, pokemon.card):
                return True
    return False


@compiled
def _makes_lapse(state: Ptcg, tables: Tables, slot: int) -> bool:
    """Set the forms as if that Active Pokémon made later effects lapse, and return whether it does."""
    if slot == NONE or not (state.slots[slot].wide_passives >> Aspect.ABILITIES_MUTED) & 1:
        return False
    if not _has_blocker(state, tables, seat_of(slot), False):
        return False
    state.passives_lapse = slot + 1
    _set_forms(state, tables)
    return _has_blocker(state, tables, seat_of(slot), True)


@compiled
def _has_continuous_ability(state: Ptcg, tables: Tables, slot: int) -> bool:
    facts = facts_of(state, tables, state.slots[slot].card)
    for index in range(facts.first_passive, facts.first_passive + facts.passives):
        passive = tables.passives[index]
        if passive.origin == Origin.ABILITY and not passive.script and passive.aspect != Aspect.ENDURES:
            return True
    return facts.types != tables.facts[facts.muted].types


@compiled
def _is_out_of_place(state: Ptcg, tables: Tables, slot: int) -> bool:
    """Return whether a Pokémon's Ability mutes others only from a spot where it is not."""
    pokemon = state.slots[slot]
    if not (pokemon.wide_passives >> Aspect.ABILITIES_MUTED) & 1:
        return False
    passive = tables.passives[facts_of(state, tables, pokemon.card).first_passive]
    return not holds(state, tables, passive.check, seat_of(slot), pokemon.card)


@compiled
def _note_precedence(state: Ptcg, tables: Tables) -> None:
    """Note which Pokémon have lost or regained an Ability. While effects lapse, only their cause counts.

    Only the first continuous Ability in a game to come back gets its usual place again, at the next refresh.
    """
    first = NONE
    for slot in range(SEATS * LINE):
        pokemon = state.slots[slot]
        is_reached = wide(state.passives_lapse) in (0, slot + 1)
        if pokemon.card == NONE or not is_reached or _is_out_of_place(state, tables, slot):
            continue
        if is_muted(state, tables, pokemon.card):
            pokemon.precedence = Precedence.MUTED
        elif pokemon.precedence == Precedence.MUTED:
            pokemon.precedence = Precedence.REGAINED
            if _has_continuous_ability(state, tables, slot):
                first = _earlier(state, first, slot)
    if first != NONE and state.regained == Regained.NEVER:
        state.slots[first].regained_first, state.regained = 1, Regained.JUST_NOW
        if state.players[0].line[0] != NONE and state.players[1].line[0] != NONE:
            state.stale |= 1 << first  # Otherwise the next refresh waits for a new Active Pokémon.


@compiled
def restore_first_regained(state: Ptcg) -> None:
    """Give the first Ability that came back its place among continuous effects."""
    state.regained = Regained.EARLIER
    for slot in range(SEATS * LINE):
        if state.slots[slot].regained_first:
            state.slots[slot].precedence = Precedence.USUAL
            state.stale |= 1 << slot


@compiled
def mute(state: Ptcg, tables: Tables) -> None:
    """Put each Pokémon in its form with or without Abilities.

    If an Active Pokémon mutes an Ability of its own side that blocks Abilities, the official engine applies
    no later continuous effect.
    """
    one, other = wide(state.players[0].line[0]), wide(state.players[1].line[0])
    if other != NONE and _earlier(state, one, other) == other:
        one, other = other, one
    if not (_makes_lapse(state, tables, one) or _makes_lapse(state, tables, other)):
        state.passives_lapse = 0
        _set_forms(state, tables)
    _note_precedence(state, tables)
