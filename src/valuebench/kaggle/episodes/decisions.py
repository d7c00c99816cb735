"""Turns a followed game into the decisions that a review judges, and the boards that it draws."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from valuebench.engine.compiler import Engine
from valuebench.engine.layout import copy, take
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Ints
from valuebench.envs.compiled.games import CompiledGames
from valuebench.games.ptcg.rules.terms import DRAWN_GAME, PICK, SEATS, STOP
from valuebench.judging.playouts import take_actions
from valuebench.judging.record import Actions, Decision, Move, PlayedGame
from valuebench.kaggle.episodes.boards import board_of
from valuebench.kaggle.episodes.following import FollowedGame
from valuebench.kaggle.episodes.luck import luck_in_words
from valuebench.kaggle.episodes.prompts import Picks, Prompt
from valuebench.kaggle.episodes.sight import audiences
from valuebench.kaggle.formats.naming import FIRST_SERIAL
from valuebench.kaggle.formats.stepper import actions_for, official_order

# A draw with two or more cards to come from repeats itself so often with a chance of at most 2 ** -24.
_REDRAWS: Final = 24
_RETURNS: Final = {0: (1.0, -1.0), 1: (-1.0, 1.0), DRAWN_GAME: (0.0, 0.0)}


@dataclass(frozen=True, eq=False)
class PtcgDecision(Decision):
    prompt: Prompt
    legal: list[int]  # The engine's actions as the prompt opens, in the order of its options.

    def picks(self, actions: Actions) -> Picks:
        if self.prompt.is_main:
            return (self.legal.index(actions[0]),)
        return tuple(action - PICK for action in actions if action != STOP)

    def move(self, actions: Actions) -> Move:
        picks = self.picks(actions)
        return Move(actions, self.prompt.words(picks), self.prompt.identity(picks))

    def other_answers(self) -> Iterator[Actions]:
        for picks in self.prompt.neighbours(self.picks(self.actions)):
            yield tuple(actions_for(self.state[0]["prompt"], picks, self.legal))


def played_game(engine: Engine, followed: FollowedGame, teams: Sequence[str]) -> PlayedGame:
    recorded, frames, states = followed.recorded, followed.frames, followed.states
    seen = list(map(audiences, states))
    boards, decisions = list(map(board_of, frames, seen)), []
    for index, decision in enumerate(_decisions(engine, followed)):
        prompt, picks, told = (
            decision.prompt,
            decision.picks(decision.actions),
            (frames[index], frames[index + 1]),
        )
        met_chance = _met_chance(engine, decision, followed, index + 1)
        decisions.append(replace(decision, chance=luck_in_words(*told, teams)) if met_chance else decision)
        unseen = [_serials_unseen(seen[index] | seen[index + 1], seat) for seat in range(SEATS)]
        undrawn = [_serials_unseen(seen[index + 1], seat) for seat in range(SEATS)]
        boards[index] |= {
            "played": [prompt.words(picks, each) for each in unseen],
            "chance": [luck_in_words(*told, teams, each) if met_chance else None for each in undrawn],
            "focus": [serial - FIRST_SERIAL for serial in prompt.serials(picks)],
        }
    returns = None if recorded.winner is None or followed.departure else _RETURNS[recorded.winner]
    last = copy(states[-1:])
    return PlayedGame(decisions, last, boards, recorded.winner, returns, recorded.forfeit, followed.departure)


def _serials_unseen(audiences: Ints, seat: int) -> frozenset[int]:
    return frozenset((np.flatnonzero(~audiences >> seat & 1) + FIRST_SERIAL).tolist())


def _decisions(engine: Engine, followed: FollowedGame) -> Iterator[PtcgDecision]:
    choices = followed.choices
    rows = np.arange(len(choices))
    masks = CompiledGames.reopen(engine, take(followed.states, rows), rows, rows).observe(rows)[1]
    for index, (picks, legal) in enumerate(zip(choices, map(official_order, masks), strict=True)):
        prompt, state = Prompt(followed.frames[index]), copy(followed.states[index : index + 1])
        step, actions = followed.recorded.first_step + index, actions_for(state[0]["prompt"], picks, legal)
        yield PtcgDecision(step, prompt.turn, prompt.seat, state, tuple(actions), None, prompt, legal)


def _met_chance(engine: Engine, decision: Decision, followed: FollowedGame, after: int) -> bool:
    """Say whether a coin followed the decision, or any card could have gone elsewhere.

    A shuffle alone is no luck yet, since replays draw the order of the decks anew in any case.
    """
    if any(log["type"] == "Coin" for log in followed.frames[after]["logs"]):
        return True
    keys, owners = derive_keys(0, np.arange(_REDRAWS)), np.zeros(_REDRAWS, np.int64)
    games = CompiledGames.reopen(engine, take(decision.state, owners), keys, keys)
    take_actions(games, [decision.trial(decision.played)], owners)
    return bool((games.states["cards"]["area"] != followed.states["cards"]["area"][after]).any())
