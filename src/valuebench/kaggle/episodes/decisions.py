"""A followed game's decisions, each with what `rules` would have done, and whether chance came after it."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from valuebench.engine import lane
from valuebench.engine.compiler import Engine
from valuebench.engine.layout import Records, copy, take
from valuebench.engine.random import derive_keys
from valuebench.envs.compiled.games import CompiledGames
from valuebench.games.ptcg.rules.terms import PICK, STOP
from valuebench.kaggle.episodes.following import FollowedGame
from valuebench.kaggle.episodes.playouts import Trial, open_trials
from valuebench.kaggle.episodes.prompts import Picks, Prompt
from valuebench.kaggle.formats.stepper import official_order

# A draw with two or more cards to come from repeats itself so often with a chance of at most 2 ** -32.
_REDRAWS: Final = 32


@dataclass(frozen=True, eq=False)
class Decision:
    """One prompt of a recorded game, with the player's answer and that of `rules`."""

    game: int  # From 1.
    step: int
    state: Records  # One record.
    prompt: Prompt
    legal: list[int]  # The engine's actions as the prompt opens.
    picks: Picks
    rules_picks: Picks

    @property
    def follows_rules(self) -> bool:
        return self.prompt.identity(self.picks) == self.prompt.identity(self.rules_picks)

    def trial(self, picks: Picks) -> Trial:
        if self.prompt.is_main:
            return Trial(self.state, (self.legal[picks[0]],))
        stop = (STOP,) if len(picks) < self.prompt.most else ()
        return Trial(self.state, (*(PICK + pick for pick in picks), *stop))


def decisions_of(engine: Engine, followed: FollowedGame, game: int) -> list[Decision]:
    choices = followed.choices
    rows = np.arange(len(choices))
    batch = CompiledGames.reopen(engine, take(followed.states, rows), rows, rows)
    legal = [official_order(mask) for mask in batch.observe(rows)[1]]
    decisions = []
    for index, actions in enumerate(_answers_of_rules(batch)):
        prompt = Prompt(followed.frames[index])
        picks = [
            legal[index].index(action) if prompt.is_main else action - PICK
            for action in actions
            if action != STOP
        ]
        state, step = copy(followed.states[index : index + 1]), followed.recorded.first_step + index
        decisions.append(Decision(game, step, state, prompt, legal[index], choices[index], tuple(picks)))
    return decisions


def _answers_of_rules(batch: CompiledGames) -> list[list[int]]:
    answers: list[list[int]] = [[] for _ in batch.states]
    rows = batch.running()
    while len(rows):
        batch.advance_for(rows, lane.EXPERT, 1)
        for row in rows:
            answers[row].append(int(batch.lanes["action"][row]))
        rows = rows[batch.states["mid_prompt"][rows] != 0]
    return answers


def met_chance(engine: Engine, followed: FollowedGame, decisions: list[Decision]) -> list[bool]:
    """Return, for each decision, whether a coin followed it or any card could have gone elsewhere.

    A shuffle alone is no luck yet, since replays draw the order of the decks anew in any case.
    """
    keys, met = derive_keys(0, np.arange(_REDRAWS)), []
    for after, decision in enumerate(decisions, 1):
        redrawn = open_trials(engine, [decision.trial(decision.picks)], np.zeros_like(keys), keys).states
        varies = (redrawn["cards"]["area"] != followed.states["cards"]["area"][after]).any()
        met.append(bool(varies) or any(log["type"] == "Coin" for log in followed.frames[after]["logs"]))
    return met
