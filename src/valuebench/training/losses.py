"""The terms that the methods' losses share. Each returns a value for every decision."""

import torch
from torch import Tensor
from torch.nn import functional


def sum_by_decision(by_move: Tensor, owners: Tensor, decisions: int) -> Tensor:
    return by_move.new_zeros(decisions).index_add(0, owners, by_move)


def log_softmax(logits: Tensor, owners: Tensor, decisions: int) -> Tensor:
    """Return each move's log-probability among the moves of its decision."""
    highest = logits.new_zeros(decisions).scatter_reduce(
        0, owners, logits.detach(), "amax", include_self=False
    )
    shifted = logits - highest.index_select(0, owners)
    return shifted - sum_by_decision(shifted.exp(), owners, decisions).index_select(0, owners).log()


def value_loss(outputs: Tensor, targets: Tensor, unit: float) -> Tensor:
    """Return the squared error in that unit or, with a unit of 0, the cross-entropy of the chance to win."""
    if unit:
        return (outputs - targets / unit).square().mean(1)
    chances = torch.clamp((targets + 1) / 2, 0, 1)
    return functional.binary_cross_entropy_with_logits(outputs, chances, reduction="none").mean(1)
