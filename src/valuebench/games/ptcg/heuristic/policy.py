"""The `rules` policy's choice, which is the legal action with the best score, and its prior for search."""

from typing import Final

from valuebench.engine.contract import RULED_OUT
from valuebench.engine.jit import compiled
from valuebench.engine.layout import Array
from valuebench.games.ptcg.heuristic.picks import score_option
from valuebench.games.ptcg.heuristic.plan import drop_notes, take_notes
from valuebench.games.ptcg.heuristic.turn import goes_before, is_supporter, score_move, value_in
from valuebench.games.ptcg.interpreter.tables import Tables
from valuebench.games.ptcg.rules.prompts import offers_cards
from valuebench.games.ptcg.rules.state import Ptcg
from valuebench.games.ptcg.rules.terms import ATTACK, END_TURN, NONE, PICK, RETREAT, STOP, Area, Context

_LONGEST_TURN: Final = 100  # After this many prompts it only attacks or passes, so no Ability can loop.
# The prior's terms are log-odds, in hundredths.
_NOT_WORTH_IT: Final = -50
_ATTACKS: Final = -130
_ENDS_THE_TURN: Final = -200
_PICK_RANGE: Final = 150
_MOVE_RANGE: Final = 60
_HALFWAY_SCORE: Final = 150


@compiled
def _repeats(state: Ptcg, index: int) -> bool:
    """Return whether an earlier option is the same card from the same pile, and so scores the same."""
    prompt = state.prompt
    # A trigger may have no card.
    if not offers_cards(prompt.context) or prompt.context == Context.SKILL_ORDER:
        return False
    card = state.cards[prompt.options.cards[index]]
    is_face_down = card.area == Area.PRIZE or prompt.context == Context.TO_PRIZE
    for earlier in range(index if card.area <= Area.LOOKING else 0):
        if not (prompt.picked >> earlier) & 1:
            if is_face_down or state.cards[prompt.options.cards[earlier]].id == card.id:
                return True
    return False


@compiled
def _may_loop(state: Ptcg, action: int) -> bool:
    return state.prompts_this_turn > _LONGEST_TURN and (action < ATTACK or action == RETREAT)


@compiled
def expert(state: Ptcg, tables: Tables, actions: Array[int], count: int, key: int) -> int:
    """Return the `rules` policy's action."""
    if count == 1:
        return actions[0]
    take_notes(state, tables)
    best, best_score = actions[count - 1], -(1 << 30)
    supporter, supporter_score = NONE, 0
    for index in range(count - 1, -1, -1):
        action = actions[index]
        if action == STOP:
            score = 0
        elif action >= PICK:
            if _repeats(state, action - PICK):
                continue
            score = score_option(state, tables, action - PICK)
        elif _may_loop(state, action):
            continue
        else:
            score = score_move(state, tables, action)
            if score > supporter_score and is_supporter(score):
                supporter, supporter_score = action, score
        if score > best_score:
            best, best_score = action, score
    drop_notes(state)
    return supporter if supporter != NONE and goes_before(state, tables, supporter, best_score) else best


@compiled
def rate(state: Ptcg, tables: Tables, action: int) -> int:
    """Return the action's prior. Any useful move of the turn rates well, and ending the turn badly."""
    if action == STOP:
        return 0
    if _may_loop(state, action):
        return RULED_OUT
    take_notes(state, tables)
    score = (
        score_option(state, tables, action - PICK) if action >= PICK else score_move(state, tables, action)
    )
    drop_notes(state)
    if action >= PICK:
        return _PICK_RANGE * score // (abs(score) + _HALFWAY_SCORE)
    if action == END_TURN:
        return _ENDS_THE_TURN
    value = value_in(score)
    merit = _MOVE_RANGE * value // (value + _HALFWAY_SCORE)
    if ATTACK <= action < RETREAT:
        return _ATTACKS + merit
    return merit if score > 0 else _NOT_WORTH_IT
