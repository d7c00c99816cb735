"""Estimates the value of playing a Trainer or using an Ability, from its forecast."""

from valuebench.engine.jit import compiled, lowest_bit
from valuebench.games.ptcg.belief.knowledge import pile_bits
from valuebench.games.ptcg.heuristic.advice import Gain, Habit, Prospect
from valuebench.games.ptcg.heuristic.combat import WIN, best_attack, best_snipe, hp_left, is_decisive, worth
from valuebench.games.ptcg.heuristic.plan import (
    attack_with_energy_in_hand,
    charge_value,
    defender,
    gain_from_switching,
    may_still_attack,
    stance,
)
from valuebench.games.ptcg.heuristic.wants import bench_value_now, lacks_draw, regret, want
from valuebench.games.ptcg.interpreter.filters import matches
from valuebench.games.ptcg.interpreter.queries import covers, evaluate, holds
from valuebench.games.ptcg.interpreter.tables import Tables, facts_of
from valuebench.games.ptcg.rules.attacks import IMMOBILE, retreat_cost
from valuebench.games.ptcg.rules.energy import total_of
from valuebench.games.ptcg.rules.state import Once, Ptcg, bit_of
from valuebench.games.ptcg.rules.terms import DECK_SIZE, NONE, Area, CardType


@compiled
def candidates(state: Ptcg, tables: Tables, query: int, source: int) -> int:
    """Return the player's cards that the query may find, by what the player knows, one of each ID."""
    seat, area = state.seat, tables.queries[query].area
    if area in (Area.DECK, Area.LOOKING, Area.PRIZE):
        bits = state.players[seat].beliefs[seat].may_be_in[Area.PRIZE if area == Area.PRIZE else Area.DECK]
    else:
        bits = pile_bits(state, seat, area) if area < Area.LOOKING else 0
    found, last = 0, 0
    while bits:
        card = seat * DECK_SIZE + lowest_bit(bits)
        if state.cards[card].id != last and card != source:
            last = state.cards[card].id
            found |= bits & -bits if matches(state, tables, tables.queries[query], card, source) else 0
        bits &= bits - 1
    return found


@compiled
def _receiver_value(state: Ptcg, tables: Tables, prospect: Prospect, card: int, source: int) -> int:
    seat, best = state.seat, 0
    player = state.players[seat]
    for place in range(player.benched + 1):
        if covers(state, tables, prospect.target, seat, state.cards[source].holder, seat, player.line[place]):
            best = max(best, charge_value(state, tables, place, card) + tables.weights[seat].accelerate)
    return best


@compiled
def _search_value(state: Ptcg, tables: Tables, prospect: Prospect, amount: int, source: int) -> int:
    """Value a search by its best card, the next best if it takes two, and a little for any more."""
    weights, gain, area = tables.weights[state.seat], prospect.gain, tables.queries[prospect.query].area
    bits, best, second = candidates(state, tables, prospect.query, source), 0, 0
    while bits:
        card, bits = state.seat * DECK_SIZE + lowest_bit(bits), bits & (bits - 1)
        if gain == Gain.RECRUIT:
            value = bench_value_now(state, tables, card)
        elif gain == Gain.ACCELERATE:
            value = _receiver_value(state, tables, prospect, card, source)
        elif gain == Gain.RECYCLE:
            value = weights.recycle
        else:
            value = want(state, tables, card) + (weights.evolve_by_effect if gain == Gain.EVOLVE else 0)
        best, second = max(best, value), max(second, min(best, value))
    if amount > 1:
        best += max(second, best // 2) * weights.fetch_next_pc * min(amount, 4) // 200
    return best * (weights.fetch_blind_pc if area == Area.LOOKING else weights.fetch_pc) // 100


@compiled
def _hand_value(state: Ptcg, tables: Tables, source: int) -> int:
    hand, total = state.players[state.seat].piles[Area.HAND], 0
    for index in range(hand.count):
        total += 0 if hand.cards[index] == source else want(state, tables, hand.cards[index])
    return total


@compiled
def _discard_cost(state: Ptcg, tables: Tables, prospect: Prospect, amount: int, source: int) -> int:
    hand, total, spent = state.players[state.seat].piles[Area.HAND], 0, 0
    for _ in range(amount):
        least, cheapest = WIN, NONE
        for index in range(hand.count):
            card = hand.cards[index]
            if (
                card != source
                and not spent & bit_of(card)
                and matches(state, tables, tables.queries[prospect.query], card, source)
            ):
                if regret(state, tables, card) < least:
                    least, cheapest = regret(state, tables, card), card
        if cheapest != NONE:
            total, spent = total + least, spent | bit_of(cheapest)
    weights, is_to_be_replaced = (
        tables.weights[state.seat],
        not (state.done & Once.SUPPORTER or lacks_draw(state, tables, source)),
    )
    return total * (weights.discard_before_refill_pc if is_to_be_replaced else weights.discard_pc) // 100


@compiled
def gust_value(state: Ptcg, tables: Tables, target: int) -> int:
    """Return the value of having that Pokémon as the Defending Pokémon."""
    player, weights = state.players[state.seat], tables.weights[state.seat]
    slot, value = player.line[0], 0
    if may_still_attack(state) and state.turn > 1 and not player.ailments & IMMOBILE:
        value = best_attack(state, tables, slot, state.slots[slot].supply, target, 0)
        value = max(value, attack_with_energy_in_hand(state, tables, slot, target))
        if not state.done & Once.RETREAT and total_of(state.slots[slot].supply) >= retreat_cost(
            state, tables, slot
        ):
            for place in range(1, player.benched + 1):
                other = player.line[place]
                value = max(
                    value,
                    best_attack(state, tables, other, state.slots[other].supply, target, 0)
                    - weights.gust_retreat,
                )
    stuck = retreat_cost(state, tables, target) - total_of(state.slots[target].supply)
    return value + weights.gust_stall * max(0, min(stuck, 2))


@compiled
def _best_gust(state: Ptcg, tables: Tables, prospect: Prospect) -> int:
    seat, best = state.seat, -WIN
    other = state.players[1 - seat]
    for place in range(1, other.benched + 1):
        if covers(state, tables, prospect.query, seat, NONE, 1 - seat, other.line[place]):
            best = max(best, gust_value(state, tables, other.line[place]))
    return (
        0
        if best == -WIN
        else (best - gust_value(state, tables, other.line[0])) * tables.weights[seat].gust_pc // 100
    )


@compiled
def heal_value(state: Ptcg, tables: Tables, place: int, amount: int) -> int:
    weights, slot = tables.weights[state.seat], state.players[state.seat].line[place]
    healed, left = min(amount, state.slots[slot].damage), hp_left(state, slot)
    value = worth(state, tables, slot) * healed * weights.heal_pc // (100 * state.slots[slot].max_hp)
    if place == 0 and left <= state.notes.danger < left + healed:
        stake = weights.last_stand if is_decisive(state, tables, slot) else worth(state, tables, slot)
        value += stake * weights.heal_saves_pc // 100
    return value


@compiled
def _board_value(state: Ptcg, tables: Tables, prospect: Prospect, amount: int, source: int) -> int:
    """Return the value of a gain that picks the best among the player's own Pokémon."""
    seat, weights, best = state.seat, tables.weights[state.seat], -WIN
    player = state.players[seat]
    for place in range(player.benched + 1):
        slot = player.line[place]
        if not covers(state, tables, prospect.query, seat, state.cards[source].holder, seat, slot):
            continue
        if prospect.gain == Gain.HEAL:
            value = heal_value(state, tables, place, amount)
        elif prospect.gain == Gain.SWITCH:
            value = stance(state, tables, place) - stance(state, tables, 0) - weights.switch_margin
        else:
            boosted = best_attack(state, tables, slot, state.slots[slot].supply, defender(state), amount)
            twice = best_attack(state, tables, slot, state.slots[slot].supply, defender(state), 2 * amount)
            if _has_copy_in_hand(state, source):
                boosted = max(boosted, (twice + state.notes.attacks[0]) // 2)
            value = (
                (boosted - state.notes.attacks[0]) * weights.boost_pc // 100 - weights.boost_margin
                if state.turn > 1
                else 0
            )
        best = max(best, value)
    return 0 if best == -WIN else best


@compiled
def _has_copy_in_hand(state: Ptcg, card: int) -> bool:
    hand = state.players[state.seat].piles[Area.HAND]
    for index in range(hand.count):
        if hand.cards[index] != card and state.cards[hand.cards[index]].id == state.cards[card].id:
            return True
    return False


@compiled
def shift_value(state: Ptcg, tables: Tables, card: int) -> int:
    """Return the value of moving an attached Energy card to the Active Pokémon."""
    player = state.players[state.seat]
    if state.cards[card].holder == player.line[0]:
        return -WIN
    return charge_value(state, tables, 0, card) - tables.weights[state.seat].shift_margin


@compiled
def _best_shift(state: Ptcg, tables: Tables) -> int:
    best = -WIN
    for card in range(state.seat * DECK_SIZE, (state.seat + 1) * DECK_SIZE):
        if (
            state.cards[card].area == Area.ENERGY
            and facts_of(state, tables, card).type == CardType.BASIC_ENERGY
        ):
            best = max(best, shift_value(state, tables, card))
    return best


@compiled
def _strip_value(state: Ptcg, tables: Tables, prospect: Prospect) -> int:
    seat, weights, query = state.seat, tables.weights[state.seat], tables.queries[prospect.query]
    for card in range((1 - seat) * DECK_SIZE, (2 - seat) * DECK_SIZE):
        if state.cards[card].area == query.part:
            return weights.strip
    return -WIN


@compiled
def _leave_value(state: Ptcg, tables: Tables, source: int) -> int:
    player, slot = state.players[state.seat], state.cards[source].holder
    if player.benched == 0:
        return -2 * WIN
    cost = total_of(state.slots[slot].supply) * tables.weights[state.seat].leave_energy
    return (gain_from_switching(state, tables) if slot == player.line[0] else 0) - cost


@compiled
def _energy_cost(state: Ptcg, tables: Tables, prospect: Prospect, amount: int) -> int:
    """Return the cost of losing Energy. Unless it is the card's own, that may include the turn's attack."""
    weights, cost = tables.weights[state.seat], amount * tables.weights[state.seat].pay_energy
    if tables.queries[prospect.query].area == Area.THIS:
        return cost
    attached = total_of(state.slots[state.players[state.seat].line[0]].supply)
    is_lost = state.done & Once.ENERGY != 0 or attached > 2
    return cost * attached + (state.notes.attacks[0] * weights.lost_attack_pc // 100 if is_lost else 0)


@compiled
def _deck_cost(state: Ptcg, tables: Tables, taken: int) -> int:
    """Return the cost of taking that many cards from a deck that may not last the game."""
    player, weights = state.players[state.seat], tables.weights[state.seat]
    reserve = weights.deck_reserve + player.piles[Area.PRIZE].count * weights.deck_reserve_per_prize_pc // 100
    deck = player.piles[Area.DECK].count
    short = max(0, reserve - deck + taken) - max(0, reserve - deck)
    return short * weights.deck_card + (WIN if taken > 0 and taken >= deck else 0)


@compiled
def _prospect_value(state: Ptcg, tables: Tables, prospect: Prospect, amount: int, source: int) -> int:
    gain, weights = prospect.gain, tables.weights[state.seat]
    if Gain.FETCH <= gain <= Gain.ACCELERATE or gain == Gain.EVOLVE:
        return _search_value(state, tables, prospect, amount, source)
    if gain in (Gain.SHUFFLE_HAND, Gain.DISCARD_HAND):
        share = weights.shuffle_hand_pc if gain == Gain.SHUFFLE_HAND else weights.discard_hand_pc
        return -_hand_value(state, tables, source) * share // 100
    if gain == Gain.DISCARD:
        return -_discard_cost(state, tables, prospect, amount, source)
    if gain == Gain.GIVE_CARDS:
        return -amount * weights.give_card
    if gain == Gain.GUST:
        return _best_gust(state, tables, prospect)
    if gain in (Gain.HEAL, Gain.SWITCH, Gain.BOOST):
        return _board_value(state, tables, prospect, amount, source)
    if gain in (Gain.SNIPE, Gain.SPREAD):
        return best_snipe(state, tables, state.players[state.seat].line[0], prospect, amount)
    if gain == Gain.SHIFT_ENERGY:
        return _best_shift(state, tables)
    if gain == Gain.STRIP:
        return _strip_value(state, tables, prospect)
    if gain == Gain.BURN_ENERGY:
        return -_energy_cost(state, tables, prospect, amount)
    return _leave_value(state, tables, source) if gain == Gain.LEAVE else 0


@compiled
def effect_value(state: Ptcg, tables: Tables, script: int, source: int) -> tuple[int, bool]:
    """Return the value of running a script from that op, and whether it gives up the hand."""
    seat, weights, index = state.seat, tables.weights[state.seat], tables.outlooks[script]
    held, total, taken, empties = state.players[seat].piles[Area.HAND].count, 0, 0, False
    while tables.prospects[index].gain != Gain.END:
        prospect = tables.prospects[index]
        gain, index = prospect.gain, index + 1
        if not holds(state, tables, prospect.check, seat, source):
            continue
        amount = evaluate(state, tables, prospect.amount, seat, source)
        if gain == Gain.DRAW:
            each = weights.draw + (weights.draw_scaling if state.notes.habits & Habit.LIKES_CARDS else 0)
            value = max(0, amount) * max(1, each - (0 if empties else held) * weights.draw_fade_pc // 100)
            is_idle = state.notes.attacks[0] == 0 and state.turn > 1
            value += max(0, amount) * (
                (weights.draw_idle if is_idle else 0)
                + (0 if state.done & Once.ENERGY else weights.draw_for_energy)
            )
            taken += max(0, amount) * prospect.percent // 100
        else:
            value = _prospect_value(state, tables, prospect, amount, source)
        if gain in (Gain.SHUFFLE_HAND, Gain.DISCARD_HAND):
            empties, taken = True, taken - (held - 1 if gain == Gain.SHUFFLE_HAND else 0)
            value -= (held - 1) * weights.draw_scaling if state.notes.habits & Habit.LIKES_CARDS else 0
        elif gain in (Gain.RECYCLE, Gain.LEAVE):
            taken -= 2
        elif Gain.FETCH <= gain <= Gain.ACCELERATE and tables.queries[prospect.query].area in (
            Area.DECK,
            Area.LOOKING,
        ):
            taken += min(amount, 3)
        total += value * prospect.percent // 100
    if state.notes.habits & Habit.LIKES_CARDS and state.cards[source].area == Area.HAND:
        total -= weights.spent_card
    return total - _deck_cost(state, tables, taken), empties
