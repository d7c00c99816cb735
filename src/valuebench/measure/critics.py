"""Gets a critic's predictions for a table's snapshots: from the table's columns, or by calling it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from valuebench.engine.contract import BLIND, Game
from valuebench.engine.layout import Records, dtype_of, take
from valuebench.engine.runner import Runner
from valuebench.envs.calling import call_batched
from valuebench.envs.compiled.games import CompiledGames
from valuebench.errors import TableError, ValuebenchError, describe
from valuebench.measure.export import SavedSnapshots
from valuebench.measure.table.summary import TableSummary
from valuebench.nets.net import Network
from valuebench.stats.audit import Critic
from valuebench.stats.snapshots import Floats, Ints

_BATCH_SIZE = 4096


def critic_from_columns(summary: TableSummary, *, sees_hidden_cards: bool) -> Critic:
    assert summary.prediction is not None
    called = None if summary.predicted_outcome is None else _as_indices(summary.predicted_outcome, summary)
    return Critic(summary.prediction, called, summary.source_return, sees_hidden_cards)


def critic_from_function(
    summary: TableSummary,
    saved: SavedSnapshots,
    function: Callable[..., Any],
    *,
    oracle: bool,
    sees_hidden_cards: bool,
) -> Critic:
    """Call `function(observations)`, which returns values, or values and a score for each outcome class."""
    observations = saved.oracle_observation if oracle else saved.observation
    rows = _saved_rows(summary, saved)
    values, calls = function_values(function, observations, rows, saved.outcomes)
    called = None if calls is None else _as_indices(np.array(saved.outcomes)[calls], summary)
    return Critic(values, called, _source_returns(saved, rows), sees_hidden_cards)


def function_values(
    function: Callable[..., Any], observations: Any, rows: Ints, outcomes: tuple[str, ...]
) -> tuple[Floats, Ints | None]:
    """Return a function's values of those observations, and the classes that it predicts, if it does."""
    if observations is None or not observations.size:
        raise ValuebenchError("This game gives no numeric observations, so a critic has nothing to read.")
    answers = [
        _ask(function, observations[rows[first : first + _BATCH_SIZE]], outcomes)
        for first in range(0, len(rows), _BATCH_SIZE)
    ]
    calls = [called for _, called in answers if called is not None]
    return np.concatenate([value for value, _ in answers]), np.concatenate(calls) if calls else None


def network_values(engine: Runner, network: Network, states: Records) -> Floats:
    """Return one of our critics' value of each state, to the seat that is to act."""
    values = []
    for first in range(0, len(states), _BATCH_SIZE):
        rows = np.arange(min(_BATCH_SIZE, len(states) - first))
        games = CompiledGames.resume(engine, take(states, first + rows), rows, rows)
        values.append(network.values(games, rows)[rows, games.current_player(rows)])
    return np.concatenate(values)


def critic_from_tower(
    summary: TableSummary, saved: SavedSnapshots, engine: Runner, network: Network
) -> Critic:
    """Evaluate one of our critics."""
    value = network_values(engine, network, saved_states(summary, saved, engine))
    return critic_from_values(summary, saved, engine.game, value, sees_all=network.sight != BLIND)


def critic_from_values(
    summary: TableSummary, saved: SavedSnapshots, game: Game, value: Floats, *, sees_all: bool
) -> Critic:
    """Return the critic with those values. Where only wins count, their signs predict a win or a loss."""
    called = None
    if game.only_wins_count and {"win", "loss"} <= {*summary.snapshots.outcomes}:
        called = _as_indices(np.where(value > 0, "win", "loss"), summary)
    returns = _source_returns(saved, _saved_rows(summary, saved))
    return Critic(value, called, returns, sees_all or game.perfect_information)


def saved_states(summary: TableSummary, saved: SavedSnapshots, engine: Runner) -> Records:
    """Return the game state of each of the table's snapshots."""
    layout = dtype_of(engine.game.state)
    if saved.state is None or saved.state.shape[1] != layout.itemsize:
        raise TableError(f"The saved snapshots are not states of today's {engine.game.name}.")
    states: Records = saved.state[_saved_rows(summary, saved)].view(layout)[:, 0]
    return states


def _saved_rows(summary: TableSummary, saved: SavedSnapshots) -> Ints:
    saved_ids = pd.MultiIndex.from_arrays([saved.game.astype(str), saved.snapshot.astype(str)])
    rows = saved_ids.get_indexer(pd.MultiIndex.from_arrays([summary.game_names, summary.snapshot_names]))
    if (rows < 0).any():
        raise TableError("The saved snapshots are not those of this replay table.")
    return rows.astype(np.int64)


def _source_returns(saved: SavedSnapshots, rows: Ints) -> Floats | None:
    return None if np.isnan(saved.source_return).any() else saved.source_return[rows]


def _ask(
    function: Callable[..., Any], observations: Any, outcomes: tuple[str, ...]
) -> tuple[Floats, Ints | None]:
    try:
        answer = call_batched(function, observations)
        value, scores = answer if isinstance(answer, tuple) else (answer, None)
        value, scores = np.asarray(value).astype(np.float64), None if scores is None else np.asarray(scores)
    except Exception as error:
        raise ValuebenchError(
            f"Given observations of shape {observations.shape}, the critic raised {describe(error)}."
        ) from error
    count = len(observations)
    if value.shape not in ((count,), (count, 1)):
        raise ValuebenchError(f"The critic returned values of shape {value.shape}, not {(count,)}.")
    if not np.isfinite(value).all():
        raise ValuebenchError("The critic returned a NaN or an infinite value.")
    if scores is not None and (not outcomes or scores.shape != (count, len(outcomes))):
        raise ValuebenchError(
            f"The critic's class scores have shape {scores.shape}, but the game's classes are {outcomes}."
        )
    return value.ravel(), None if scores is None else scores.argmax(axis=1)


def _as_indices(names: Any, summary: TableSummary) -> Ints:
    outcomes = [name.casefold() for name in summary.snapshots.outcomes]
    indices = pd.Index(outcomes).get_indexer(pd.Index(names).str.casefold())
    if (indices < 0).all():
        raise TableError(
            f"No predicted outcome, such as {str(names[0])!r}, is among the table's classes {outcomes}."
        )
    return indices.astype(np.int64)
