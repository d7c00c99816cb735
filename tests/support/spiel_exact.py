"""Exact values of a small OpenSpiel game, by walking its tree. It shares no code with the package."""

from collections import defaultdict

import numpy as np
import pyspiel


def exact_values(name, policy=None, seat=0):
    found = []

    def walk(state, reach):
        """The mean, the mean square, and the chances of a loss, a draw and a win."""
        if state.is_terminal():
            payoff = state.returns()[seat]
            return np.array([payoff, payoff**2, payoff < 0, payoff == 0, payoff > 0], float)
        if state.is_chance_node():
            branches = state.chance_outcomes()
        elif policy:
            branches = policy.action_probabilities(state).items()
        else:
            branches = [(action, 1 / len(state.legal_actions())) for action in state.legal_actions()]
        moments = sum(
            chance * walk(state.child(action), reach * chance) for action, chance in branches if chance
        )
        if state.current_player() == seat:
            found.append((state.information_state_string(), reach, moments))
        return moments

    walk(pyspiel.load_game(name).new_initial_state(), 1.0)
    weight, moments = np.array([row[1] for row in found]), np.array([row[2] for row in found])
    weight, value, classes = weight / weight.sum(), moments[:, 0], moments[:, 2:]
    views = defaultdict(list)
    for row, (view, _, _) in enumerate(found):
        views[view].append(row)
    squared_mean = (weight @ value) ** 2
    total = weight @ moments[:, 1] - squared_mean
    seen = (
        sum((weight[rows] @ value[rows]) ** 2 / weight[rows].sum() for rows in views.values()) - squared_mean
    )
    return {
        "total_variance": total,
        "ceiling": (weight @ value**2 - squared_mean) / total,
        "player_ceiling": seen / total,
        "flip_rate": weight @ (1 - (classes**2).sum(axis=1)),
        "accuracy_ceiling": weight @ classes.max(axis=1),
    }
