"""Writes a network's inputs for a batch of games, by compiled code, straight into arrays or tensors."""

from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from valuebench.engine import lane
from valuebench.engine.layout import Record, dtype_of
from valuebench.engine.runner import Runner
from valuebench.errors import lacking


class Features(NamedTuple):
    """A network's inputs for a batch of games, as NumPy arrays or PyTorch tensors."""

    view: Any  # int16 [games, observation_size]: what the seat that is to act has seen.
    oracle: Any  # The same, with the hidden cards; None unless asked for.
    mask: Any  # bool [games, actions]
    options: Any  # int16 [games, most legal actions, option_size]. Column 0 is the action, or -1 for none.
    counts: Any  # int64 [games], of legal actions.


class Allocator:
    """Allocates NumPy arrays, or else PyTorch tensors on the engine's device, for its kernels to fill."""

    def __init__(self, engine: Runner, *, tensors: bool = False) -> None:
        try:
            self._library = import_module("torch") if tensors else np
        except ModuleNotFoundError as error:
            raise lacking("torch", "train") from error
        self.engine, self._device = engine, engine.torch_device if tensors else "cpu"

    def zeros(self, shape: tuple[int, ...], dtype: str) -> Any:
        return self._library.zeros(shape, dtype=getattr(self._library, dtype), device=self._device)

    def array(self, values: Any) -> Any:
        return self._library.asarray(values, device=self._device)

    def for_kernel(self, array: Any, layout: type[Record] | None = None) -> Any:
        """Return a view of the array that a kernel can take. With a layout, it is one row of such records."""
        array = array if layout is None else array.reshape(-1)
        view = array if self._library is np else self.engine.adopt(array)
        return view if layout is None else view.view(dtype_of(layout))


def featurize(memory: Allocator, states: Any, rows: Any, *, oracle: bool = False) -> Features:
    """Return the features of unfinished games. Only the largest count of legal actions goes to the host."""
    engine, game = memory.engine, memory.engine.game
    mask, scratch = memory.zeros((len(rows), game.actions), "bool"), engine.scratch()

    def observe(as_oracle: bool) -> Any:
        views = memory.zeros((len(rows), game.observation_size), "int16")
        outputs = memory.for_kernel(views, game.view), memory.for_kernel(mask)
        engine.launch("observe_rows", states, engine.tables, rows, lane.ACTOR, as_oracle, *outputs, scratch)
        return views

    view, revealed = observe(False), observe(True) if oracle else None
    counts = mask.sum(1)
    width = int(counts.max())
    options = memory.zeros((len(rows), width, game.option_size), "int16")
    records = memory.for_kernel(options, game.option)
    engine.launch("describe_rows", states, engine.tables, rows, width, records, scratch)
    return Features(view, revealed, mask, options, counts)
