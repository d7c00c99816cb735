"""Encodes what a card's script would come to in this position, from its forecast."""

from typing import Final

from valuebench.engine.jit import compiled, lowest_bit
from valuebench.games.ptcg.encoding.blows import blow_of, snipe_blow
from valuebench.games.ptcg.encoding.outcomes import boost_payoff, gust_payoff, switch_payoff, use_of
from valuebench.games.ptcg.encoding.records import NOTHING_FOUND, Blow, Move, Position
from valuebench.games.ptcg.heuristic.advice import Gain, Prospect
from valuebench.games.ptcg.heuristic.plays import candidates
from valuebench.games.ptcg.interpreter.queries import evaluate, holds
from valuebench.games.ptcg.interpreter.tables import Tables, facts_of
from valuebench.games.ptcg.rules.state import Ptcg
from valuebench.games.ptcg.rules.terms import DECK_SIZE, NONE, Area

_LOW_DECK: Final = 6


@compiled
def _encode_finds(state: Ptcg, tables: Tables, query: int, source: int, move: Move) -> None:
    """List the uses of the cards that a search may find, as far as the player knows."""
    cards, uses = candidates(state, tables, query, source), 0
    while cards:
        uses |= 1 << use_of(
            state, tables, facts_of(state, tables, state.seat * DECK_SIZE + lowest_bit(cards))
        )
        cards &= cards - 1
    uses = uses or 1 << NOTHING_FOUND
    for place in range(len(move.finds)):
        if uses and move.finds[place] == 0:
            move.finds[place], uses = 1 + lowest_bit(uses), uses & uses - 1


@compiled
def _encode_amount(
    state: Ptcg, tables: Tables, prospect: Prospect, card: int, position: Position, move: Move
) -> None:
    """Encode a gain that depends on its amount."""
    amount, player = evaluate(state, tables, prospect.amount, state.seat, card), state.players[state.seat]
    slot = player.line[0] if state.cards[card].holder == NONE else state.cards[card].holder
    if prospect.gain == Gain.DRAW:
        move.number = max(0, min(amount, position.hand.held + 30))
        left = player.piles[Area.DECK].count - move.number
        move.deck_danger = max(0, min(_LOW_DECK - left, _LOW_DECK))
    elif prospect.gain == Gain.BOOST:
        move.payoff = boost_payoff(state, tables, amount)
    elif slot != NONE and prospect.gain == Gain.RECOIL:
        move.backfire = blow_of(state, tables, slot, amount)
    elif slot != NONE:
        other = state.players[1 - state.seat]
        for place in range(other.benched + 1):
            move.aside = max(move.aside, snipe_blow(state, tables, prospect, slot, other.line[place], amount))


@compiled
def encode_script(
    state: Ptcg, tables: Tables, script: int, card: int, position: Position, move: Move
) -> None:
    index = tables.outlooks[script]
    while script and tables.prospects[index].gain != Gain.END:
        prospect, index = tables.prospects[index], index + 1
        gain = prospect.gain
        if gain in (Gain.SHUFFLE_HAND, Gain.DISCARD_HAND):
            move.hand_lost = position.hand.held
        elif gain == Gain.GUST:
            move.payoff = gust_payoff(state, tables, position)
        elif gain == Gain.SWITCH and move.payoff == 0:
            move.payoff = switch_payoff(position)
        elif gain == Gain.LEAVE and position.benched == 0:
            move.backfire = Blow.WINS
        elif gain in (Gain.FETCH, Gain.RECRUIT, Gain.ACCELERATE, Gain.EVOLVE):
            _encode_finds(state, tables, prospect.query, card, move)
        elif gain in (Gain.DRAW, Gain.BOOST, Gain.SNIPE, Gain.SPREAD, Gain.RECOIL):
            if holds(state, tables, prospect.check, state.seat, card):
                _encode_amount(state, tables, prospect, card, position, move)
