"""Estimates how much the player would like to have each of their cards in hand."""

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.heuristic.advice import Gain, Habit
from valuebench.games.ptcg.heuristic.plan import charge_value, heir_of, may_still_attack
from valuebench.games.ptcg.interpreter.filters import may_evolve
from valuebench.games.ptcg.interpreter.tables import Tables, facts_of
from valuebench.games.ptcg.rules.energy import shortfall
from valuebench.games.ptcg.rules.state import Once, Ptcg
from valuebench.games.ptcg.rules.terms import DECK_SIZE, NONE, PRIZES, USUAL_BENCH, Area, CardType, Context


@compiled
def _is_coming(state: Ptcg) -> bool:
    """Return whether the picks so far are being gained, not given up."""
    return state.mid_prompt != 0 and state.prompt.context in (
        Context.TO_HAND,
        Context.TO_BENCH,
        Context.SETUP_BENCH_POKEMON,
    )


@compiled
def _held(state: Ptcg, tables: Tables, card: int, species: int, card_type: int) -> int:
    """Return how many other cards of that species, or of that type, are in hand after the picks so far."""
    hand, prompt, count = state.players[state.seat].piles[Area.HAND], state.prompt, 0
    for index in range(hand.count):
        facts = facts_of(state, tables, hand.cards[index])
        if hand.cards[index] != card and (
            facts.species == species or min(facts.type, CardType.BASIC_ENERGY) == card_type
        ):
            count += 1
    for index in range(prompt.picks.count if state.mid_prompt and prompt.context < Context.DRAW_COUNT else 0):
        picked = prompt.options.cards[prompt.picks.cards[index]]
        facts = facts_of(state, tables, picked)
        if facts.species == species or min(facts.type, CardType.BASIC_ENERGY) == card_type:
            is_in_hand = state.cards[picked].area == Area.HAND
            count += (0 if is_in_hand else 1) if _is_coming(state) else (-1 if is_in_hand else 0)
    return count


@compiled
def _in_play(state: Ptcg, tables: Tables, species: int) -> tuple[int, int, int]:
    """Count a species' Pokémon in play, those of them that may evolve, and those evolved from it."""
    player, count, ready, evolved = state.players[state.seat], 0, 0, 0
    for place in range(player.benched + 1):
        slot = player.line[place]
        if slot != NONE:
            facts = facts_of(state, tables, state.slots[slot].card)
            count += facts.species == species
            ready += facts.species == species and (may_evolve(state, slot) or not may_still_attack(state))
            evolved += species in (facts.parent, facts.grandparent)
    return count, ready, evolved


@compiled
def _has_child_in_hand(state: Ptcg, tables: Tables, species: int) -> bool:
    hand = state.players[state.seat].piles[Area.HAND]
    for index in range(hand.count):
        if facts_of(state, tables, hand.cards[index]).parent == species:
            return True
    return False


@compiled
def bench_value(state: Ptcg, tables: Tables, card: int, others: int) -> int:
    """Return the value of benching a Basic Pokémon, after so many `others` like it."""
    player, weights, id = state.players[state.seat], tables.weights[state.seat], state.cards[card].id
    facts, heir = tables.facts[id], heir_of(state, tables, id)
    goal = tables.profiles[heir]
    count, _, evolved = _in_play(state, tables, facts.species)
    support = 0 if goal.habits & Habit.WORKS_ON_ARRIVAL else goal.support
    value = weights.basic + (goal.power * weights.basic_power_pc + support * weights.basic_support_pc) // 100
    is_helper = heir == id and goal.power < 2 * goal.support + weights.helper_power
    value -= (count + evolved + others) * (weights.support_copy if is_helper else weights.basic_copy)
    value -= (facts.prizes - 1) * weights.basic_prize
    value += weights.basic_first if count + evolved + others == 0 else 0
    value += weights.basic_heir_held if heir != id and _has_child_in_hand(state, tables, facts.species) else 0
    value -= (
        weights.basic_late
        * (PRIZES - state.players[1 - state.seat].piles[Area.PRIZE].count)
        * (facts.prizes > 1)
    )
    benched = player.benched + (state.prompt.picks.count if _is_coming(state) else 0)
    if benched == 0:
        return max(0, value) + weights.lone_pokemon
    return (
        value
        - weights.bench_crowding * benched
        - (weights.last_bench_place if benched + 1 >= player.bench_size else 0)
    )


@compiled
def _holds_a_shortcut(state: Ptcg, tables: Tables) -> bool:
    hand = state.players[state.seat].piles[Area.HAND]
    for index in range(hand.count):
        facts = facts_of(state, tables, hand.cards[index])
        if (
            facts.type == CardType.ITEM
            and tables.prospects[tables.outlooks[facts.script]].gain == Gain.EVOLVE
        ):
            return True
    return False


@compiled
def _is_listed(state: Ptcg, tables: Tables, species: int) -> bool:
    for card in range(state.seat * DECK_SIZE, (state.seat + 1) * DECK_SIZE):
        if facts_of(state, tables, card).species == species:
            return True
    return False


@compiled
def _would_attack(state: Ptcg, tables: Tables, id: int) -> bool:
    """Return whether that card, on the Active Pokémon, would be at most one Energy from attacking."""
    slot, facts = state.players[state.seat].line[0], tables.facts[id]
    if slot == NONE or facts_of(state, tables, state.slots[slot].card).species != facts.parent:
        return False
    return shortfall(state.slots[slot].supply, tables.attacks[facts.attacks[0]].cost, 0) <= 1


@compiled
def _want_evolution(state: Ptcg, tables: Tables, card: int, copies: int) -> int:
    weights, id = tables.weights[state.seat], state.cards[card].id
    facts, profile = tables.facts[id], tables.profiles[id]
    count, ready, _ = _in_play(state, tables, facts.parent)
    basics, ready_basics, _ = _in_play(state, tables, facts.grandparent) if facts.grandparent else (0, 0, 0)
    if basics and _holds_a_shortcut(state, tables):
        count, ready = count + 1, ready + min(1, ready_basics)
    merit = (
        profile.power * weights.evolution_power_pc + profile.support * weights.evolution_support_pc
    ) // 100
    if count > copies:
        merit += weights.evolution_attacks if _would_attack(state, tables, id) else 0
        merit -= _in_play(state, tables, facts.species)[0] * weights.evolution_copy
        return weights.evolution + merit + (weights.evolution_now if ready > copies else 0)
    if count + basics + _held(state, tables, card, facts.parent, NONE) > copies:
        return weights.evolution_later + merit // 3
    return weights.evolution_idle // (1 + copies) if _is_listed(state, tables, facts.parent) else 0


@compiled
def best_charge(state: Ptcg, tables: Tables, card: int) -> int:
    player, best = state.players[state.seat], 0
    for place in range(player.benched + 1):
        if player.line[place] != NONE:
            best = max(best, charge_value(state, tables, place, card))
    return best


@compiled
def _want_energy(state: Ptcg, tables: Tables, card: int, copies: int) -> int:
    weights, others = tables.weights[state.seat], _held(state, tables, card, 0, CardType.BASIC_ENERGY)
    use = min(best_charge(state, tables, card), weights.energy_most)
    if copies == 0:
        is_due = not (may_still_attack(state) and state.done & Once.ENERGY)
        share = (weights.energy_now_pc if is_due else weights.energy_next_pc) // (2 if others else 1)
        return weights.energy_idle + use * share // 100
    return weights.energy_idle + use * weights.energy_spare_pc // (100 * copies)


@compiled
def _want_shortcut(state: Ptcg, tables: Tables) -> int:
    """Return the value of an Item that skips a stage, which is high if it could be used now."""
    weights, value = tables.weights[state.seat], 0
    for card in range(state.seat * DECK_SIZE, (state.seat + 1) * DECK_SIZE):
        basic, is_held = facts_of(state, tables, card).grandparent, state.cards[card].area == Area.HAND
        if basic and _in_play(state, tables, basic)[0]:
            value = max(value, weights.shortcut_ready if is_held else weights.shortcut_later)
    return value


@compiled
def lacks_draw(state: Ptcg, tables: Tables, card: int) -> bool:
    hand = state.players[state.seat].piles[Area.HAND]
    for index in range(hand.count):
        if (
            hand.cards[index] != card
            and tables.profiles[state.cards[hand.cards[index]].id].habits & Habit.REFILLS
        ):
            return False
    return True


@compiled
def _want_trainer(state: Ptcg, tables: Tables, card: int, lacks_supporter: bool) -> int:
    weights, facts = tables.weights[state.seat], facts_of(state, tables, card)
    if facts.type in (CardType.TOOL, CardType.STADIUM):
        return weights.tool_card if facts.type == CardType.TOOL else weights.stadium_card
    first, profile = (
        tables.prospects[tables.outlooks[facts.script]].gain,
        tables.profiles[state.cards[card].id],
    )
    value = profile.support * weights.trainer_support_pc // 100
    if first == Gain.GUST:
        value += weights.gust_card + (weights.gust_card_armed if state.notes.attacks[0] else 0)
    elif first == Gain.RECRUIT:
        value += weights.recruit_card * (USUAL_BENCH - 2 - state.players[state.seat].benched)
    elif profile.habits & Habit.REFILLS and lacks_draw(state, tables, card):
        value += weights.refill_card
    if facts.type == CardType.SUPPORTER:
        return value + weights.supporter_card + (weights.supporter_first if lacks_supporter else 0)
    return value + weights.item_card + (_want_shortcut(state, tables) if first == Gain.EVOLVE else 0)


@compiled
def _want(state: Ptcg, tables: Tables, card: int) -> int:
    player, weights, facts = (
        state.players[state.seat],
        tables.weights[state.seat],
        facts_of(state, tables, card),
    )
    copies = _held(state, tables, card, facts.species, NONE)
    if facts.type >= CardType.BASIC_ENERGY:
        return _want_energy(state, tables, card, copies)
    if facts.stage > 1:
        return _want_evolution(state, tables, card, copies)
    lacks_supporter = not _held(state, tables, card, 0, CardType.SUPPORTER)
    if facts.stage == 1:
        value = bench_value(state, tables, card, copies)
        if (
            tables.profiles[state.cards[card].id].habits & Habit.WORKS_ON_ARRIVAL
            and lacks_supporter
            and not copies
        ):
            value = max(value, weights.arrival)
        return value if player.benched < player.bench_size else min(value, weights.basic_waiting)
    return _want_trainer(state, tables, card, lacks_supporter) - copies * weights.trainer_copy


@compiled
def want(state: Ptcg, tables: Tables, card: int) -> int:
    """Return the value of holding the card, at least 1. `picks.py` adds what a Trainer would do now."""
    wants, number = state.notes.wants, card - state.seat * DECK_SIZE
    if wants[number] == 0:
        wants[number] = max(1, _want(state, tables, card))
    return wants[number]


@compiled
def bench_value_now(state: Ptcg, tables: Tables, card: int) -> int:
    """Return the net value of benching the card, counting the copies that are already picked."""
    prompt, others = state.prompt, 0
    for index in range(prompt.picks.count if _is_coming(state) else 0):
        others += state.cards[prompt.options.cards[prompt.picks.cards[index]]].id == state.cards[card].id
    return bench_value(state, tables, card, others) - tables.weights[state.seat].bench_threshold


@compiled
def regret(state: Ptcg, tables: Tables, card: int) -> int:
    """Return the cost of discarding the card."""
    is_reused = (
        state.notes.habits & Habit.LIKES_DISCARDED_ENERGY
        and facts_of(state, tables, card).type == CardType.BASIC_ENERGY
    )
    return want(state, tables, card) - (tables.weights[state.seat].energy_recycled if is_reused else 0)
