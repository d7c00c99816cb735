"""Opening a prompt, and taking its picks one by one."""

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.belief.knowledge import note_search
from valuebench.games.ptcg.interpreter.tables import Tables, facts_of
from valuebench.games.ptcg.rules.state import Ptcg, push
from valuebench.games.ptcg.rules.terms import NONE, PICK, STOP, Context


@compiled
def offers_cards(context: int) -> bool:
    """Return whether a prompt's options are cards, and not numbers or attacks."""
    return Context.MAIN < context < Context.DRAW_COUNT and not offers_attacks(context)


@compiled
def offers_attacks(context: int) -> bool:
    return context in (Context.ATTACK, Context.DISABLE_ATTACK)


@compiled
def attack_offered(state: Ptcg, tables: Tables, index: int) -> int:
    return facts_of(state, tables, state.prompt.options.cards[index]).attacks[
        state.prompt.partners.cards[index]
    ]


@compiled
def open_prompt(state: Ptcg, seat: int, context: int, least: int, most: int) -> None:
    """Open a prompt whose options are in place. `least` and `most` are cut down to their number."""
    prompt = state.prompt
    if context != Context.MAIN:
        most = min(most, prompt.options.count)
    prompt.is_open, prompt.context, prompt.least, prompt.most = 1, context, min(least, most), most
    prompt.picked = prompt.picks.count = prompt.into = prompt.adds = 0
    prompt.counters_left = prompt.energy_left = prompt.shows_deck = 0
    if prompt.keeps_deck and context != Context.MAIN:
        prompt.shows_deck = 1
        note_search(state, seat)
    prompt.keeps_deck = 0
    prompt.context_card, prompt.effect_card = NONE, abs(prompt.left_over) - 1
    state.seat = prompt.asked = seat
    state.prompts_this_turn += 1


@compiled
def skip_prompt(state: Ptcg, seat: int, context: int) -> None:
    """Count a prompt that has no option, as the official engine does. A game's last frame may name it."""
    state.prompt.options.count = 0
    open_prompt(state, seat, context, 0, 0)
    state.prompt.is_open = 0


@compiled
def name_prompt(state: Ptcg, seat: int, context: int, least: int) -> None:
    """Record a choice of one as `skip_prompt` does, but without counting it."""
    prompt = state.prompt
    prompt.asked, prompt.context, prompt.least, prompt.most = seat, context, least, 1


@compiled
def ask_yes_or_no(state: Ptcg, seat: int, context: int) -> None:
    options = state.prompt.options
    options.count, options.cards[0], options.cards[1] = 2, 1, 0
    open_prompt(state, seat, context, 1, 1)


@compiled
def ask_number(state: Ptcg, seat: int, context: int, lowest: int, highest: int) -> None:
    options = state.prompt.options
    options.count = 0
    for number in range(lowest, highest + 1):
        push(options, number)
    open_prompt(state, seat, context, 1, 1)


@compiled
def take_pick(state: Ptcg, tables: Tables, action: int) -> None:
    """Take one pick. The last closes the prompt, and hands the answer to the effect's number or list."""
    prompt, effect = state.prompt, state.effect
    if action != STOP:
        push(prompt.picks, action - PICK)
        prompt.picked |= 1 << (action - PICK)
    state.mid_prompt = prompt.is_open = action != STOP and prompt.picks.count < prompt.most
    if prompt.is_open or prompt.context == Context.SKILL_ORDER:
        return
    if state.held_flip.is_pending:
        state.held_flip.is_redone = prompt.options.cards[prompt.picks.cards[0]]
        return
    if prompt.context >= Context.DRAW_COUNT:
        effect.number = prompt.options.cards[prompt.picks.cards[0]]
        return
    listed, effect.affected = effect.lists[prompt.into], prompt.picks.count
    if offers_attacks(prompt.context):
        effect.attack = attack_offered(state, tables, prompt.picks.cards[0]) if prompt.picks.count else 0
        return
    listed.count *= prompt.adds
    for index in range(prompt.picks.count):
        push(listed, prompt.options.cards[prompt.picks.cards[index]])
    if prompt.context == Context.EVOLVE:
        effect.lists[1].count, effect.lists[1].cards[0] = 1, prompt.partners.cards[prompt.picks.cards[0]]
