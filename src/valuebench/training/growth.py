"""Widens a trained network, so that a long run can start small (after Net2Net, Chen et al. 2016)."""

from dataclasses import replace
from typing import Final

import numpy as np

from valuebench.errors import ValuebenchError
from valuebench.nets.shape import SparseShape
from valuebench.nets.sparse import SparseNetwork
from valuebench.training.models import new_network

_NEW_UNITS: Final = 0.1  # The size of a new unit of the trunk, beside an old one's. At 0 it could not learn.


def widened(network: SparseNetwork, shape: SparseShape, key: int) -> SparseNetwork:
    """Return a network of that shape with nearly the same outputs. Nothing reads its new units at first."""
    old, before, groups = network.shape, network.weights, network.features.groups
    if shape == old:
        return network
    if shape.width < old.width or shape.trunk < old.trunk:
        raise ValuebenchError(
            f"The starting network has a width of {old.width} and a trunk of {old.trunk}, and cannot shrink. "
            "For a smaller network, give --clone-games."
        )
    weights = dict(new_network(network.features, shape, key, network.unit).weights)
    weights["table"][:, : old.width] = before["table"]
    units, width = np.arange(old.trunk), np.arange(old.width)
    inputs, gain = (np.arange(groups)[:, None] * shape.width + width).ravel(), 1.0
    heads = np.concatenate([width, shape.width + width, 2 * shape.width + np.arange(network.features.seats)])
    for name, outputs in (*((f"trunk.{layer}", units) for layer in range(old.layers)), ("heads", heads)):
        matrix = weights[f"{name}.weight"]
        matrix *= _NEW_UNITS * gain * before[f"{name}.weight"].std() * np.sqrt(matrix.shape[1])
        matrix[outputs] = 0
        matrix[np.ix_(outputs, inputs)] = gain * before[f"{name}.weight"]
        weights[f"{name}.bias"][outputs] = before[f"{name}.bias"]
        # Small new units lower the root mean square by which the old ones are divided.
        inputs, gain = units, np.sqrt(old.trunk / shape.trunk)
    return replace(network, shape=shape, weights=weights)
