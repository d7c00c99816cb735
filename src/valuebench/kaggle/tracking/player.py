"""Lets one of our policies answer the official engine's prompts."""

from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter
from typing import Any, Final, NamedTuple

import numpy as np

from valuebench.engine.random import derive_keys
from valuebench.engine.runner import Runner
from valuebench.envs.compiled.env import CompiledEnv
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.interface import Guess, Policy
from valuebench.envs.policies import CompiledPolicy
from valuebench.games.ptcg.rules.terms import PICK, STOP, Context
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.formats.stepper import official_order
from valuebench.kaggle.tracking.tracker import Tracker
from valuebench.search.gumbel import Gumbel
from valuebench.search.policy import Search
from valuebench.search.puct import Puct

_ROW: Final = np.zeros(1, np.int64)
_RESERVE: Final = 3.0  # Seconds of the bank that no search touches. Keeping track takes time too.
_SPREAD: Final = 50  # A search may take one part in this many of the rest, which then never runs out.
_LEAST_SEARCH: Final = 0.01  # Seconds. With less, the search's rollout policy moves.


def picks_of(policy: Policy, batch: CompiledGames) -> list[int]:
    """Return the policy's answer to the prompt of a batch's one game, as indices of the official options."""
    is_main, picks = batch.states["prompt"]["context"][0] == Context.MAIN, list[int]()
    legal = official_order(batch.observe(_ROW)[1][0])
    while not picks or batch.states["mid_prompt"][0]:
        if isinstance(policy, CompiledPolicy):
            batch.advance_for(_ROW, policy.chooser, 1)
        else:
            batch.step(_ROW, policy.choose(batch, _ROW))
        action = int(batch.lanes["action"][0])
        if is_main or action == STOP:
            return [legal.index(action)] if is_main else picks
        picks.append(action - PICK)
    return picks


class Answer(NamedTuple):
    picks: list[int] | None  # None if there is no state to choose from.
    is_on_track: bool


class TrackedPlayer:
    """A policy that sees only observations. It plays game after game, and `note` must get each answer."""

    def __init__(self, engine: Runner, policy: Policy, deck: Sequence[int], guess: Guess, key: int) -> None:
        self._engine, self._policy, self._deck, self._guess, self._key = engine, policy, deck, guess, key
        self._tracker: Tracker | None = None
        self._place: tuple[Any, int] = None, 0  # The game's number in its match, and the turn.
        self._decisions, self._slowest = 0, 0.0

    def note(self, picks: Sequence[int]) -> None:
        if self._tracker:
            self._tracker.note(picks)

    def _within(self, seconds: float) -> Policy:
        policy = self._policy
        if not isinstance(policy, Search):
            return policy
        method = policy.method
        if (getattr(method, "seconds", None) or self._slowest) <= seconds:
            return policy
        if seconds < _LEAST_SEARCH or not isinstance(method, Gumbel | Puct):
            return policy.simulations.rollout
        return replace(policy, method=replace(method, seconds=seconds))

    def answer(self, observation: Json, bank: float = np.inf) -> Answer:
        """Answer a prompt. `bank` is the time that is left for the game, in seconds."""
        current, select = observation["current"], observation["select"]
        game = current.get("round"), current["yourIndex"]
        if self._tracker is None or game != self._place[0] or current["turn"] < self._place[1]:
            self._tracker = Tracker(self._engine, self._deck, current["yourIndex"])
        self._place, self._decisions = (game, current["turn"]), self._decisions + 1
        is_on_track = self._tracker.see(observation)
        if not self._tracker.has_state:
            return Answer(None, False)
        keys, most = derive_keys(self._key, self._decisions), max(1, select["maxCount"])
        world = CompiledEnv(self._engine).determinize(self._tracker.stepper.states, _ROW, keys, self._guess)
        started = perf_counter()
        picks = picks_of(self._within((bank - _RESERVE) / _SPREAD / most), world)
        self._slowest = max(self._slowest, (perf_counter() - started) / most)
        return Answer(picks, is_on_track)
