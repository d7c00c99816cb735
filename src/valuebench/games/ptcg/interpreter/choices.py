"""The ops that open a prompt."""

from valuebench.engine.jit import compiled, inlined
from valuebench.games.ptcg.belief.knowledge import note_search, see
from valuebench.games.ptcg.interpreter.filters import ailments_of, matches, may_evolve
from valuebench.games.ptcg.interpreter.marks import mark_skipped
from valuebench.games.ptcg.interpreter.opcodes import Flag
from valuebench.games.ptcg.interpreter.queries import evaluate, single
from valuebench.games.ptcg.interpreter.tables import Op, Tables, facts_of
from valuebench.games.ptcg.interpreter.verbs import is_shielded, keeps_counters
from valuebench.games.ptcg.rules.prompts import (
    ask_number,
    attack_offered,
    name_prompt,
    open_prompt,
    skip_prompt,
)
from valuebench.games.ptcg.rules.state import Origin, Ptcg, bit_of, copy_pile, has_card, push, remove
from valuebench.games.ptcg.rules.terms import AILMENTS, MAX_OPTIONS, NONE, Area, Context, Fault


@compiled
def actor(state: Ptcg, op: Op) -> int:
    return state.effect.seat ^ (1 if op.flags_set & Flag.THEIRS else 0)


@compiled
def fill_prompt(state: Ptcg, op: Op) -> None:
    """Fill in the rest of an open prompt from its op: the cards that it names and the counts it shows."""
    prompt, effect, flags = state.prompt, state.effect, op.flags_set
    prompt.into, prompt.adds = op.into, flags & Flag.ADDS != 0
    if not flags & Flag.UNSIGNED and effect.source != NONE:
        prompt.effect_card = effect.source
    prompt.context_card = NONE if op.about == NONE else single(state, op.about, effect.source)
    if flags & Flag.SHOWS_ENERGY_LEFT:  # It shows no more than is on offer.
        offered = 0
        for place in range(prompt.options.count):
            offered += state.cards[prompt.options.cards[place]].units
        prompt.energy_left = min(effect.number, offered)
    prompt.counters_left = effect.number if flags & Flag.SHOWS_COUNTERS_LEFT else 0
    if flags & Flag.SHOWS_DECK:
        prompt.shows_deck = 1
        note_search(state, state.seat)


@compiled
def _note_empty_search(state: Ptcg, tables: Tables, op: Op) -> None:
    """Record what a search that finds nothing reveals: that all such cards are prized."""
    effect = state.effect
    player = state.players[effect.seat]
    prizes = player.piles[Area.PRIZE]
    for place in range(prizes.count):
        if matches(state, tables, tables.queries[op.query], prizes.cards[place], effect.source):
            see(player.beliefs[effect.seat], bit_of(prizes.cards[place]), Area.PRIZE)


@compiled
def _drop_shielded(state: Ptcg, tables: Tables, op: Op) -> None:
    found = state.effect.found
    for place in range(found.count - 1, -1, -1):
        slot = state.cards[found.cards[place]].holder
        if is_shielded(state, tables, slot, op.code) or (
            op.flags_set & Flag.MOVES_COUNTERS and keeps_counters(state, tables, slot)
        ):
            remove(found, found.cards[place])


@inlined
def choose(state: Ptcg, tables: Tables, op: Op, most: int) -> None:
    """Prompt for up to `most` of the cards found. With nothing to choose from, there is no prompt."""
    effect = state.effect
    query = tables.queries[op.query]
    if op.flags_set & Flag.UNLESS_SHIELDED:
        most *= not is_shielded(state, tables, state.players[1 - effect.seat].line[0], op.code)
    elif query.part != NONE and query.area == Area.TARGETS and effect.lists[1].count:
        most *= not is_shielded(state, tables, state.cards[effect.lists[1].cards[0]].holder, op.code)
    for place in range(effect.lists[op.into].count if op.flags_set & Flag.NEW_ONLY else 0):
        if has_card(effect.found, effect.lists[op.into].cards[place]):
            remove(effect.found, effect.lists[op.into].cards[place])
    offered = effect.found.count
    if query.part not in (NONE, Area.TOOL) or op.flags_set & Flag.MOVES_COUNTERS:
        _drop_shielded(state, tables, op)
    if effect.found.count and most > 0:
        copy_pile(effect.found, state.prompt.options)
        least = max(0, evaluate(state, tables, op.least, effect.seat, effect.source))
        if effect.origin == Origin.ATTACK and least < most and not op.flags_set & Flag.KEEPS_LEAST:
            least = 0
        open_prompt(state, actor(state, op), op.detail, least, most)
        fill_prompt(state, op)
        return
    if most > 0 and query.area == Area.DECK:
        _note_empty_search(state, tables, op)
    effect.affected = 0
    mark_skipped(state, tables, offered > 0)
    if not op.flags_set & Flag.ADDS:
        effect.lists[op.into].count = 0
    area = query.area
    is_a_look = area == Area.LOOKING or (
        area == Area.DECK and state.players[effect.seat].piles[Area.DECK].count > 0
    )
    if most > 0 and (is_a_look or op.flags_set & Flag.ALWAYS_COUNTS):
        skip_prompt(state, actor(state, op), op.detail)
    elif op.flags_set & Flag.NAMED_IF_SKIPPED or (
        most > 0 and offered and op.flags_set & Flag.SHOWS_ENERGY_LEFT
    ):
        name_prompt(
            state, actor(state, op), op.detail, evaluate(state, tables, op.least, effect.seat, effect.source)
        )


@compiled
def choose_evolution(state: Ptcg, tables: Tables, op: Op) -> None:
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
    fill_prompt(state, op)


@compiled
def choose_attack(state: Ptcg, tables: Tables, op: Op) -> None:
    prompt, effect = state.prompt, state.effect
    prompt.options.count = prompt.partners.count = effect.affected = 0
    if op.flags_set & Flag.UNLESS_SHIELDED:
        _drop_shielded(state, tables, op)
    for index in range(2 * effect.found.count):
        card, which = effect.found.cards[index // 2], index % 2
        attack = facts_of(state, tables, card).attacks[which]
        is_itself = tables.attacks[attack].copies == tables.attacks[effect.attack].copies != 0
        is_new = attack != 0 and not is_itself
        for earlier in range(prompt.options.count if op.flags_set & Flag.NEW_ONLY else 0):
            is_new &= attack_offered(state, tables, earlier) != attack
        if is_new:
            push(prompt.options, card)
            push(prompt.partners, which)
    least = evaluate(state, tables, op.least, effect.seat, effect.source)
    if prompt.options.count:
        open_prompt(state, effect.seat, op.detail, least, 1)
        fill_prompt(state, op)
    elif op.detail == Context.ATTACK and (effect.found.count or op.flags_set & Flag.NAMED_IF_SKIPPED):
        name_prompt(state, effect.seat, op.detail, 1)


@compiled
def choose_number(state: Ptcg, tables: Tables, op: Op, most: int) -> None:
    least = evaluate(state, tables, op.least, state.effect.seat, state.effect.source)
    state.effect.number = most
    if op.detail == Context.REMOVE_DAMAGE_COUNTER_COUNT:
        if keeps_counters(state, tables, state.cards[single(state, op.about, state.effect.source)].holder):
            return
    if most > least:
        ask_number(state, actor(state, op), op.detail, least, most)
        fill_prompt(state, op)


@compiled
def choose_ailment(state: Ptcg, op: Op, among: int) -> None:
    """Prompt for a Special Condition. If a Pokémon was found, only those that it has are offered."""
    effect, options = state.effect, state.prompt.options
    among &= ailments_of(state, effect.found.cards[0]) if effect.found.count else -1
    options.count = 0
    for ailment in range(AILMENTS):
        if (among >> ailment) & 1:
            push(options, ailment)
    if options.count:
        open_prompt(state, effect.seat, op.detail, 1, 1)
        fill_prompt(state, op)
