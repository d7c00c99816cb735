"""Features of each legal action. docs/guides/vector-env.md names them."""

from enum import IntEnum, auto

from valuebench.engine.contract import Option
from valuebench.engine.jit import compiled, constants
from valuebench.engine.layout import I16
from valuebench.engine.random import derive
from valuebench.games.ptcg.features.summary import token_of
from valuebench.games.ptcg.features.view import is_face_down, place_of
from valuebench.games.ptcg.heuristic.combat import hp_left, strike
from valuebench.games.ptcg.interpreter.tables import Tables, facts_of
from valuebench.games.ptcg.rules.attacks import attack_at, retreat_cost
from valuebench.games.ptcg.rules.energy import total_of
from valuebench.games.ptcg.rules.prompts import attack_offered, offers_attacks, offers_cards
from valuebench.games.ptcg.rules.state import Ptcg, owner_of, seat_of
from valuebench.games.ptcg.rules.terms import (
    ABILITY,
    ATTACK,
    END_TURN,
    HAND_STRIDE,
    NONE,
    PICK,
    RETREAT,
    STADIUM_ABILITY,
    STOP,
    Area,
    Context,
)


@constants
class Kind(IntEnum):
    PLAY = 0
    ATTACH = auto()
    EVOLVE = auto()
    ABILITY = auto()
    ATTACK = auto()
    RETREAT = auto()
    END_TURN = auto()
    PICK_CARD = auto()
    PICK_ATTACK = auto()
    PICK_NUMBER = auto()  # Yes is 1.
    STOP = auto()


class Move(Option):
    kind: I16
    card: I16  # The ID of the card that is played, used or picked; 0 if it is face down.
    area: I16
    side: I16  # 1 if it is the opponent's.
    attack: I16
    number: I16  # The one picked, a Retreat Cost, or an attack's expected damage to the Defending Pokémon.
    # The Pokémon concerned: the one that the card is, is attached to or would go on.
    target: I16
    place: I16  # 0 is the Active Spot; -1 for none.
    hp_left: I16
    energy: I16
    token: I16  # The index of its record in a summary, or 0.


@compiled
def _show_card(state: Ptcg, tables: Tables, card: int, move: Move) -> None:
    move.card = 0 if is_face_down(state, card, state.seat) else facts_of(state, tables, card).id
    move.area, move.side = state.cards[card].area, owner_of(card) ^ state.seat


@compiled
def _describe_main(state: Ptcg, tables: Tables, action: int, move: Move) -> tuple[int, int]:
    """Describe an action of the main prompt, and return the card and the slot concerned."""
    player = state.players[state.seat]
    if action < ABILITY:
        card, place = player.piles[Area.HAND].cards[action // HAND_STRIDE], action % HAND_STRIDE - 1
        if place == NONE:
            return card, NONE
        move.kind = Kind.EVOLVE if facts_of(state, tables, card).stage > 1 else Kind.ATTACH
        return card, player.line[place]
    if action == END_TURN:
        move.kind = Kind.END_TURN
        return NONE, NONE
    if action == STADIUM_ABILITY:
        move.kind = Kind.ABILITY
        return state.stadium, NONE
    slot = player.line[action - ABILITY if action < STADIUM_ABILITY else 0]
    if action < STADIUM_ABILITY:
        move.kind = Kind.ABILITY
    elif action == RETREAT:
        move.kind, move.number = Kind.RETREAT, retreat_cost(state, tables, slot)
    else:
        move.kind, move.attack = Kind.ATTACK, attack_at(state, tables, slot, action - ATTACK)[0]
        move.number = strike(state, tables, slot, move.attack, state.players[1 - state.seat].line[0], 0)
    return state.slots[slot].card, slot


@compiled
def _describe_pick(state: Ptcg, tables: Tables, index: int, move: Move) -> tuple[int, int]:
    prompt = state.prompt
    value = prompt.options.cards[index]
    if offers_attacks(prompt.context):
        move.kind, move.attack = Kind.PICK_ATTACK, attack_offered(state, tables, index)
    elif offers_cards(prompt.context):
        move.kind = Kind.PICK_CARD
    else:
        move.kind, move.number = Kind.PICK_NUMBER, value
        return NONE, NONE
    pokemon = prompt.partners.cards[index] if prompt.context == Context.EVOLVE else value
    return value, NONE if value == NONE else state.cards[pokemon].holder


@compiled
def describe(state: Ptcg, tables: Tables, action: int, move: Move) -> None:
    card = slot = NONE
    if action == STOP:
        move.kind = Kind.STOP
    elif action >= PICK:
        card, slot = _describe_pick(state, tables, action - PICK, move)
    else:
        card, slot = _describe_main(state, tables, action, move)
    if card != NONE:
        _show_card(state, tables, card, move)
    move.place = place_of(state, slot)
    if slot != NONE:
        move.target, move.hp_left = facts_of(state, tables, state.slots[slot].card).id, hp_left(state, slot)
        move.energy = total_of(state.slots[slot].supply)
        move.token = token_of(seat_of(slot) ^ state.seat, move.place)


@compiled
def move_key(state: Ptcg, tables: Tables, action: int) -> int:
    """Return a key that is equal for copies of a card in one place, and for all face-down cards."""
    prompt = state.prompt
    if action < ABILITY:
        card = state.players[state.seat].piles[Area.HAND].cards[action // HAND_STRIDE]
        return derive(state.cards[card].id, action % HAND_STRIDE)
    if not PICK <= action < STOP or not offers_cards(prompt.context) or prompt.context == Context.SKILL_ORDER:
        return action
    card = prompt.options.cards[action - PICK]
    held = state.cards[card]
    pokemon = prompt.partners.cards[action - PICK] if prompt.context == Context.EVOLVE else card
    key = derive(0 if is_face_down(state, card, state.seat) else held.id, held.area)
    return derive(derive(key, owner_of(card)), state.cards[pokemon].holder)
