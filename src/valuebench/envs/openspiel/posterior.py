"""The true posterior over hidden cards, for a game small enough to enumerate."""

from collections import defaultdict
from typing import Any

import numpy as np

from valuebench.envs.interface import Policy
from valuebench.envs.lineup import lineup_of
from valuebench.envs.openspiel.game import GameType, Node, Posterior, SpielGame
from valuebench.envs.openspiel.policies import action_chances
from valuebench.envs.policies import BatchedPolicy
from valuebench.envs.python.stepwise import RANDOM, StatePolicy

MAX_STATES = 50_000
_MAX_LENGTH = 30  # Longer games are not even tried.


def enumerate_posterior(game: SpielGame, policy: Policy) -> Posterior | None:
    """None where the game is too large, hides nothing, or the policy gives no probabilities."""
    lineup = lineup_of(policy, game.traits.seats)
    if (
        game.traits.perfect_information
        or not (game.sequential and game.kind.provides_information_state_string)
        or game.kind.chance_mode == GameType.ChanceMode.SAMPLED_STOCHASTIC
        or game.spiel.max_game_length() > _MAX_LENGTH
        or not all(
            each is RANDOM or isinstance(each, BatchedPolicy) or _source(each) is not None for each in lineup
        )
    ):
        return None
    reached: dict[tuple[int, str], list[tuple[Any, float]]] = defaultdict(list)
    level, count = [(game.spiel.new_initial_state(), 1.0)], 0
    while level:
        deciding = [(state, reach) for state, reach in level if state.is_player_node()]
        for state, reach in deciding:
            reached[state.current_player(), state.information_state_string()].append((state, reach))
        forks = [(state, reach, state.chance_outcomes()) for state, reach in level if state.is_chance_node()]
        for seat, own in enumerate(lineup):
            turns = [(state, reach) for state, reach in deciding if state.current_player() == seat]
            chances = _chances(game, own, [state for state, _ in turns])
            forks += [(state, reach, each) for (state, reach), each in zip(turns, chances, strict=True)]
        count += sum(len(each) for _, _, each in forks)
        if count > MAX_STATES:
            return None
        level = [
            (state.child(action), reach * chance)
            for state, reach, each in forks
            for action, chance in each
            if chance > 0
        ]
    posterior: Posterior = {}
    for view, worlds in reached.items():
        states, reaches = zip(*worlds, strict=True)
        posterior[view] = list(states), list(enumerate((np.array(reaches) / sum(reaches)).tolist()))
    return posterior


def _source(policy: Policy) -> Any:
    return policy.source if isinstance(policy, StatePolicy) else None


def _chances(game: SpielGame, policy: Policy, states: list[Any]) -> list[list[tuple[int, float]]]:
    if (source := _source(policy)) is not None:
        return [action_chances(source, state, state.current_player()) for state in states]
    if not isinstance(policy, BatchedPolicy) or not states:
        return [
            [(action, 1 / len(legal)) for action in legal]
            for legal in (state.legal_actions() for state in states)
        ]
    seen = np.array([game.observe(Node(state, 0), state.current_player()) for state in states])
    masks = np.array([state.legal_actions_mask() for state in states], np.bool_)
    return [
        [(int(action), row[action]) for action in np.flatnonzero(row)]
        for row in policy.probabilities(seen, masks)
    ]
