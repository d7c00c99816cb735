"""Names an action by the move that it makes, so that it can be found again where cards lie otherwise."""

from pathlib import Path

import numpy as np

from valuebench.engine.traits import Flags, Ints
from valuebench.envs.compiled.games import CompiledGames

_TEMPLATE = Path(__file__).with_name("kernels.py")


def name_moves(games: CompiledGames, rows: Ints, actions: Ints) -> Ints:
    """Return [rows, 2]: each legal action's move key, and how many earlier actions share that key."""
    moves = np.column_stack([actions, np.zeros_like(actions)])
    if games.traits.defines("move_key"):
        _launch("name_rows", games, rows, games.legal(rows), actions, moves)
    return moves


def find_moves(games: CompiledGames, rows: Ints, moves: Ints) -> Ints:
    """Undo `name_moves`. A move that is not legal gives -1."""
    masks = games.legal(rows)
    if not games.traits.defines("move_key"):
        return np.where(masks[np.arange(len(rows)), moves[:, 0]], moves[:, 0], -1)
    _launch("find_rows", games, rows, masks, actions := np.full_like(rows, -1), moves)
    return actions


def _launch(kernel: str, games: CompiledGames, rows: Ints, masks: Flags, actions: Ints, moves: Ints) -> None:
    engine = games.engine
    engine.library(_TEMPLATE).launch(kernel, games.states, engine.tables, rows, masks, actions, moves)
