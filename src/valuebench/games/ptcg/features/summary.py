"""A position in a few hundred numbers, as our networks read it."""

from typing import Annotated, Final

from valuebench.engine.contract import BLIND, ORDER, Senses
from valuebench.engine.jit import compiled
from valuebench.engine.layout import I16, Array, Record
from valuebench.games.ptcg.features.view import is_face_down
from valuebench.games.ptcg.heuristic.advice import Habit
from valuebench.games.ptcg.heuristic.combat import best_attack, hp_left, is_decisive, strike
from valuebench.games.ptcg.interpreter.tables import ATTACK_IDS, FORMS, Tables, facts_of
from valuebench.games.ptcg.rules.attacks import IMMOBILE, lacking, retreat_cost
from valuebench.games.ptcg.rules.energy import total_of
from valuebench.games.ptcg.rules.prompts import offers_cards
from valuebench.games.ptcg.rules.state import Once, Ptcg, bit_of, owner_of, seat_of
from valuebench.games.ptcg.rules.terms import DECK_SIZE, NONE, SEATS, USUAL_BENCH, Area, CardType, Context

_HAND_CARDS: Final = 12
_ROSTER: Final = 8
_PICKS: Final = 3
_COMING: Final = 3
_COMING_TYPES: Final = 7  # Cards, as many as a Supporter draws.
_CARD_TYPES: Final = CardType.SPECIAL_ENERGY + 1
_MOST_DAMAGE: Final = 500
_MOST_VALUE: Final = 1500


class PokemonSummary(Record):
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
    lacks: I16  # The Energy that its most powerful attack still needs.
    strikes: Annotated[Array[I16], 3]  # Damage to the Active foe: now, with one more Energy, at best.
    knocks_out: Annotated[Array[I16], 3]
    attack_value: I16
    suffers: I16  # The damage that the Active foe could do to it with one more Energy.
    falls: I16
    is_decisive: I16
    heirs_in_hand: I16
    heirs_to_come: I16
    lingering: I16
    is_new: I16
    ability_used: I16


class SideSummary(Record):
    hand: Annotated[Array[I16], _HAND_CARDS]
    roster: Annotated[Array[I16], _ROSTER]  # The list's Pokémon, as far as they are known.
    coming: Annotated[Array[I16], _COMING]  # The deck's top cards.
    stadium: I16
    race: I16  # Both players' Prize cards, as one ID.
    prizes: I16
    benched: I16
    held: I16
    in_hand: Annotated[Array[I16], _CARD_TYPES]
    to_come: Annotated[Array[I16], _CARD_TYPES]  # Cards in the deck and, under BLIND, Prize cards too.
    on_top: Annotated[Array[I16], _CARD_TYPES]
    deck: I16
    last_cards: I16  # How far the deck is below ten.
    basics_in_hand: I16
    refills_in_hand: I16
    discarded_energy: I16
    is_immobile: I16
    is_ailing: I16
    lost_a_pokemon: I16
    lingering: I16


class Summary(Record):
    context: I16
    effect: I16
    picks: Annotated[Array[I16], _PICKS]
    is_mover: I16
    is_first: I16
    turn: I16
    opening_turns: I16  # How many of the first four are left.
    prompts: I16  # In this turn.
    has_supported: I16
    has_attached: I16
    has_retreated: I16
    picks_left: I16
    counters_left: I16
    side: SideSummary
    their_side: SideSummary
    active: PokemonSummary
    bench: Annotated[Array[PokemonSummary], USUAL_BENCH]
    their_active: PokemonSummary
    their_bench: Annotated[Array[PokemonSummary], USUAL_BENCH]


_RACE: Final = 8
SENSES: Final = Senses(
    summary=Summary,
    vocabularies={
        **dict.fromkeys(("id", "tool", "hand", "roster", "coming", "stadium", "effect", "picks"), FORMS),
        "attack": ATTACK_IDS,
        "context": Context.RECOVER_SPECIAL_CONDITION + 1,
        "race": _RACE**2,
        **{"card": FORMS, "target": FORMS, "kind": 16, "area": Area.RESOLVING + 1},
    },
    unordered=("bench", "their_bench"),
    best_sight=ORDER,
    horizon=2,
)


@compiled
def token_of(side: int, place: int) -> int:
    """Return the index of a Pokémon's record in the summary, counting the summary itself as 0."""
    return 1 + SEATS + side * (1 + USUAL_BENCH) + place if 0 <= place <= USUAL_BENCH else 0


@compiled
def _is_to_come(state: Ptcg, card: int, sight: int) -> bool:
    area = state.cards[card].area
    is_hidden = area == Area.PRIZE or (area == Area.LOOKING and is_face_down(state, card, state.seat))
    return area == Area.DECK or (sight == BLIND and is_hidden)


@compiled
def _count_heirs(state: Ptcg, tables: Tables, seat: int, sight: int, summary: PokemonSummary) -> None:
    species = tables.facts[summary.id].species
    for card in range(seat * DECK_SIZE, (seat + 1) * DECK_SIZE):
        facts = facts_of(state, tables, card)
        if (facts.parent == species) | (facts.grandparent == species):
            summary.heirs_in_hand += state.cards[card].area == Area.HAND
            summary.heirs_to_come += _is_to_come(state, card, sight)


@compiled
def _summarize_combat(state: Ptcg, tables: Tables, slot: int, foe: int, summary: PokemonSummary) -> None:
    for which in range(2):
        attack = facts_of(state, tables, state.slots[slot].card).attacks[which]
        if attack:
            short = lacking(state, tables, slot, attack, state.slots[slot].supply)
            damage = min(_MOST_DAMAGE, strike(state, tables, slot, attack, foe, 0))
            if tables.profiles[summary.id].powers[which] >= tables.profiles[summary.id].powers[1 - which]:
                summary.lacks = short
            for reach in range(min(short, 2), 3):
                summary.strikes[reach] = max(summary.strikes[reach], damage)
                summary.knocks_out[reach] |= damage >= hp_left(state, foe)
        attack = facts_of(state, tables, state.slots[foe].card).attacks[which]
        if attack and lacking(state, tables, foe, attack, state.slots[foe].supply) <= 1:
            summary.suffers = max(
                summary.suffers, min(_MOST_DAMAGE, strike(state, tables, foe, attack, slot, 0))
            )
    summary.falls = summary.suffers >= summary.hp_left


@compiled
def _summarize_pokemon(state: Ptcg, tables: Tables, slot: int, sight: int, summary: PokemonSummary) -> None:
    pokemon = state.slots[slot]
    facts, profile = facts_of(state, tables, pokemon.card), tables.profiles[state.cards[pokemon.card].id]
    summary.id, summary.prizes, summary.stage = facts.id, facts.prizes, facts.stage
    summary.hp_left, summary.damage = hp_left(state, slot), pokemon.damage
    summary.energy, summary.retreat = total_of(pokemon.supply), facts.retreat
    if state.turn:  # Before, a face-down Pokémon's Ability would show.
        summary.retreat = retreat_cost(state, tables, slot)
    summary.power, summary.promise, summary.support = profile.power, profile.promise, profile.support
    summary.is_decisive = is_decisive(state, tables, slot)
    seat = seat_of(slot)
    summary.is_new = pokemon.arrived >= state.turn
    summary.ability_used = state.players[seat].spent & bit_of(pokemon.card) != 0
    is_known, foe = sight != BLIND or seat == state.seat, state.players[1 - seat].line[0]
    if profile.promise and is_known:
        _count_heirs(state, tables, seat, sight, summary)
    if foe != NONE and state.turn:
        _summarize_combat(state, tables, slot, foe, summary)
        if is_known:
            summary.attack_value = min(_MOST_VALUE, best_attack(state, tables, slot, pokemon.supply, foe, 0))
    for index in range(state.lingering_count):
        summary.lingering += state.lingering[index].slot == slot
    part = pokemon.attached
    while part != NONE:
        if state.cards[part].area == Area.TOOL:
            summary.tool = facts_of(state, tables, part).id
        part = state.cards[part].next


@compiled
def _add_to_roster(roster: Array[int], id: int) -> None:
    """Add an ID to the roster, which keeps the highest in order so that a list's order cannot leak."""
    for place in range(_ROSTER):
        if roster[place] == id:
            return
        if roster[place] < id:
            roster[place], id = id, roster[place]


@compiled
def _summarize_cards(state: Ptcg, tables: Tables, seat: int, sight: int, summary: SideSummary) -> None:
    is_known = sight != BLIND or seat == state.seat
    for card in range(seat * DECK_SIZE, (seat + 1) * DECK_SIZE):
        facts, area = facts_of(state, tables, card), state.cards[card].area
        is_shown = area == Area.DISCARD or (Area.ACTIVE <= area <= Area.PRE_EVOLUTION and state.turn > 0)
        if facts.type == CardType.POKEMON and (is_known or is_shown):
            _add_to_roster(summary.roster, facts.id)
        summary.to_come[facts.type] += is_known and _is_to_come(state, card, sight)
        summary.discarded_energy += area == Area.DISCARD and facts.type >= CardType.BASIC_ENERGY
    hand, deck = state.players[seat].piles[Area.HAND], state.players[seat].piles[Area.DECK]
    for place in range(hand.count if is_known else 0):
        facts = facts_of(state, tables, hand.cards[place])
        summary.hand[place % _HAND_CARDS] = facts.id
        summary.in_hand[facts.type] += 1
        summary.basics_in_hand += facts.stage == 1
        summary.refills_in_hand += tables.profiles[facts.id].habits & Habit.REFILLS != 0
    for depth in range(min(_COMING_TYPES, deck.count) if sight == ORDER else 0):
        facts = facts_of(state, tables, deck.cards[deck.count - 1 - depth])
        summary.on_top[facts.type] += 1
        if depth < _COMING:
            summary.coming[depth] = facts.id


@compiled
def _summarize_side(state: Ptcg, tables: Tables, seat: int, sight: int, summary: SideSummary) -> None:
    player = state.players[seat]
    _summarize_cards(state, tables, seat, sight, summary)
    for index in range(state.lingering_count):
        left = state.lingering[index]
        summary.lingering += left.slot == NONE and owner_of(left.source) == seat
    if state.stadium != NONE and owner_of(state.stadium) == seat:
        summary.stadium = facts_of(state, tables, state.stadium).id
    summary.prizes, summary.benched = player.piles[Area.PRIZE].count, player.benched
    theirs = state.players[1 - seat].piles[Area.PRIZE].count
    summary.race = min(summary.prizes, _RACE - 1) * _RACE + min(theirs, _RACE - 1)
    summary.held, summary.deck = player.piles[Area.HAND].count, player.piles[Area.DECK].count
    summary.last_cards = max(0, 10 - summary.deck)
    summary.is_immobile, summary.is_ailing = player.ailments & IMMOBILE != 0, player.ailments != 0
    summary.lost_a_pokemon = player.fallen != 0


@compiled
def _summarize_prompt(state: Ptcg, tables: Tables, summary: Summary) -> None:
    prompt = state.prompt
    summary.context, summary.picks_left = prompt.context, min(prompt.most - prompt.picks.count, USUAL_BENCH)
    summary.counters_left = prompt.counters_left + prompt.energy_left
    if prompt.effect_card != NONE:
        summary.effect = facts_of(state, tables, prompt.effect_card).id
    for index in range(prompt.picks.count if offers_cards(prompt.context) else 0):
        card = prompt.options.cards[prompt.picks.cards[index]]
        if card != NONE and not is_face_down(state, card, state.seat):
            summary.picks[index % _PICKS] = facts_of(state, tables, card).id


@compiled
def summarize(state: Ptcg, tables: Tables, sight: int, summary: Summary) -> None:
    _summarize_prompt(state, tables, summary)
    summary.is_mover, summary.is_first = state.mover == state.seat, state.first == state.seat
    summary.turn, summary.opening_turns = min(state.turn, 30), max(0, 5 - state.turn)
    summary.prompts = min(state.prompts_this_turn, 100)
    summary.has_supported = state.done & Once.SUPPORTER != 0
    summary.has_attached = state.done & Once.ENERGY != 0
    summary.has_retreated = state.done & Once.RETREAT != 0
    for side in range(SEATS):
        seat = state.seat ^ side
        player = state.players[seat]
        _summarize_side(state, tables, seat, sight, summary.their_side if side else summary.side)
        is_shown = sight != BLIND or side == 0 or state.turn > 0
        for place in range(1 + min(player.benched, USUAL_BENCH) if is_shown else 0):
            if side:
                pokemon = summary.their_bench[place - 1] if place else summary.their_active
            else:
                pokemon = summary.bench[place - 1] if place else summary.active
            if player.line[place] != NONE:
                _summarize_pokemon(state, tables, player.line[place], sight, pokemon)
