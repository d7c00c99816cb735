"""A position in a few numbers, hidden cards included, from which `appraisal` reckons who will win."""

from typing import Annotated, Final

from valuebench.engine.jit import compiled
from valuebench.engine.layout import I16, Array, Record
from valuebench.games.ptcg.advice import Habit
from valuebench.games.ptcg.agent.combat import best_attack, hp_left, is_decisive, strike
from valuebench.games.ptcg.attacks import IMMOBILE, lacking, retreat_cost
from valuebench.games.ptcg.energy import total_of
from valuebench.games.ptcg.state import Ptcg, owner_of
from valuebench.games.ptcg.tables import Tables, facts_of
from valuebench.games.ptcg.terms import NONE, SEATS, USUAL_BENCH, Area, CardType

PLACES: Final = 1 + USUAL_BENCH
HAND_CARDS: Final = 14
_CARD_TYPES: Final = CardType.SPECIAL_ENERGY + 1


class PokemonSummary(Record):
    """The IDs come first, here and below."""

    id: I16
    tool: I16
    hp_left: I16
    damage: I16
    prizes: I16
    stage: I16
    energy: I16
    retreat: I16
    power: I16
    promise: I16
    support: I16
    lacks: I16  # Energy, for its most powerful attack.
    strikes: Annotated[Array[I16], 3]  # The opponent's Active Pokémon: now, with one more Energy, at best.
    knocks_out: Annotated[Array[I16], 3]
    attack_value: I16
    suffers: I16  # From that Pokémon, with one more Energy.
    falls: I16
    is_decisive: I16
    heirs_in_hand: I16
    heirs_in_deck: I16
    lingering: I16


class SideSummary(Record):
    hand: Annotated[Array[I16], HAND_CARDS]
    stadium: I16
    prizes: I16
    benched: I16
    in_hand: Annotated[Array[I16], _CARD_TYPES]
    in_deck: Annotated[Array[I16], _CARD_TYPES]
    deck: I16
    last_cards: I16  # How far the deck is below ten.
    basics_in_hand: I16
    refills_in_hand: I16
    discarded_energy: I16
    is_immobile: I16
    is_ailing: I16
    lost_a_pokemon: I16
    lingering: I16
    turn: I16


class Summary(Record):
    """The side whose turn it is comes first."""

    mover: I16
    sides: Annotated[Array[SideSummary], SEATS]
    pokemon: Annotated[Array[PokemonSummary], SEATS * PLACES]


@compiled
def _count_heirs(state: Ptcg, tables: Tables, card: int, area: int) -> int:
    pile, species, count = state.players[owner_of(card)].piles[area], facts_of(state, tables, card).species, 0
    for place in range(pile.count):
        facts = facts_of(state, tables, pile.cards[place])
        count += (facts.parent == species) | (facts.grandparent == species)
    return count


@compiled
def _summarize_combat(state: Ptcg, tables: Tables, slot: int, foe: int, summary: PokemonSummary) -> None:
    for which in range(2):
        attack = facts_of(state, tables, state.slots[slot].card).attacks[which]
        if attack:
            short = lacking(state, tables, slot, attack, state.slots[slot].supply)
            damage = min(999, strike(state, tables, slot, attack, foe, 0))
            if tables.profiles[summary.id].powers[which] >= tables.profiles[summary.id].powers[1 - which]:
                summary.lacks = short
            for reach in range(min(short, 2), 3):
                summary.strikes[reach] = max(summary.strikes[reach], damage)
                summary.knocks_out[reach] |= damage >= hp_left(state, foe)
        attack = facts_of(state, tables, state.slots[foe].card).attacks[which]
        if attack and lacking(state, tables, foe, attack, state.slots[foe].supply) <= 1:
            summary.suffers = max(summary.suffers, min(999, strike(state, tables, foe, attack, slot, 0)))
    summary.falls = summary.suffers >= summary.hp_left
    summary.attack_value = min(1500, best_attack(state, tables, slot, state.slots[slot].supply, foe, 0))


@compiled
def _summarize_pokemon(state: Ptcg, tables: Tables, slot: int, summary: PokemonSummary) -> None:
    pokemon = state.slots[slot]
    facts, profile = facts_of(state, tables, pokemon.card), tables.profiles[state.cards[pokemon.card].id]
    summary.id, summary.prizes, summary.stage = facts.id, facts.prizes, facts.stage
    summary.hp_left, summary.damage = hp_left(state, slot), pokemon.damage
    summary.energy, summary.retreat = total_of(pokemon.supply), retreat_cost(state, tables, slot)
    summary.power, summary.promise, summary.support = profile.power, profile.promise, profile.support
    summary.is_decisive = is_decisive(state, tables, slot)
    if profile.promise:
        summary.heirs_in_hand = _count_heirs(state, tables, pokemon.card, Area.HAND)
        summary.heirs_in_deck = _count_heirs(state, tables, pokemon.card, Area.DECK)
    for index in range(state.lingering_count):
        summary.lingering += state.lingering[index].slot == slot
    part = pokemon.attached
    while part != NONE:
        if state.cards[part].area == Area.TOOL:
            summary.tool = facts_of(state, tables, part).id
        part = state.cards[part].next


@compiled
def _summarize_side(state: Ptcg, tables: Tables, seat: int, summary: SideSummary) -> None:
    player = state.players[seat]
    hand, deck, discard = player.piles[Area.HAND], player.piles[Area.DECK], player.piles[Area.DISCARD]
    for place in range(hand.count):
        facts = facts_of(state, tables, hand.cards[place])
        summary.hand[place % HAND_CARDS] = facts.id
        summary.in_hand[facts.type] += 1
        summary.basics_in_hand += facts.stage == 1
        summary.refills_in_hand += tables.profiles[facts.id].habits & Habit.REFILLS != 0
    for place in range(deck.count):
        summary.in_deck[facts_of(state, tables, deck.cards[place]).type] += 1
    for place in range(discard.count):
        summary.discarded_energy += (
            facts_of(state, tables, discard.cards[place]).type >= CardType.BASIC_ENERGY
        )
    for index in range(state.lingering_count):
        left = state.lingering[index]
        summary.lingering += left.slot == NONE and owner_of(left.source) == seat
    if state.stadium != NONE and owner_of(state.stadium) == seat:
        summary.stadium = facts_of(state, tables, state.stadium).id
    summary.prizes, summary.benched = player.piles[Area.PRIZE].count, player.benched
    summary.deck, summary.last_cards = deck.count, max(0, 10 - deck.count)
    summary.is_immobile, summary.is_ailing = player.ailments & IMMOBILE != 0, player.ailments != 0
    summary.lost_a_pokemon, summary.turn = player.fallen != 0, min(state.turn, 6)


@compiled
def summarize(state: Ptcg, tables: Tables, summary: Summary) -> None:
    summary.mover = state.mover
    for side in range(SEATS):
        seat = state.mover ^ side
        player, foe = state.players[seat], state.players[1 - seat].line[0]
        _summarize_side(state, tables, seat, summary.sides[side])
        for place in range(min(player.benched + 1, PLACES)):
            slot, pokemon = player.line[place], summary.pokemon[side * PLACES + place]
            if slot != NONE:
                _summarize_pokemon(state, tables, slot, pokemon)
                if foe != NONE:
                    _summarize_combat(state, tables, slot, foe, pokemon)
