"""The distributions that a policy may return, read as arrays so that we sample them with our own keys."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Normal:
    """Independent Gaussians over a `Box` of actions, which a policy returns for valuebench to sample.

    `mean` is [n, *shape], and `std` is broadcast to that. Both may be arrays or tensors. A sample is clipped
    to the box. With `squash` it goes through tanh instead, and is scaled to the box, as in SAC.
    """

    mean: Any
    std: Any
    squash: bool = False


def _is_torch(answer: Any, *names: str) -> bool:
    """Say whether it is a PyTorch distribution of one of those classes."""
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(answer, tuple(getattr(torch.distributions, n) for n in names))


def _unwrapped(answer: Any) -> Any:
    return _unwrapped(answer.base_dist) if _is_torch(answer, "Independent") else answer


def as_floats(answer: Any) -> Floats:
    """Return an array's or a tensor's numbers, or the probabilities of a discrete PyTorch distribution."""
    if _is_torch(answer := _unwrapped(answer), "Categorical", "OneHotCategorical", "Bernoulli"):
        answer = answer.probs
    return np.asarray(answer.detach().cpu().double() if hasattr(answer, "detach") else answer, np.float64)


def standard_normal(levels: Floats) -> Floats:
    from scipy.special import ndtri  # A bundle carries this file, and no SciPy.

    normal: Floats = ndtri(levels)
    return normal


def quantiles(answer: Any, levels: Floats) -> Floats:
    """Map uniform numbers, [n, *shape], to samples by inverse transform. An array is its own sample."""
    answer = _unwrapped(answer)
    if _is_torch(answer, "Normal"):
        answer = Normal(answer.loc, answer.scale)
    if isinstance(answer, Normal):
        mean, std = _shaped(answer.mean, levels), as_floats(answer.std)
        if not (std >= 0).all():
            raise ValueError("its `std` is negative or NaN. Give the deviation, not its logarithm")
        std = std.reshape(mean.shape) if std.size == mean.size else np.broadcast_to(std, mean.shape)
        return mean + std * standard_normal(levels)
    if _is_torch(answer, "MultivariateNormal"):
        noise = as_floats(answer.scale_tril) @ standard_normal(levels).reshape(len(levels), -1, 1)
        return _shaped(answer.loc, levels) + noise.reshape(levels.shape)
    if _is_torch(answer, "Beta"):
        from scipy.special import betaincinv

        shares = betaincinv(
            _shaped(answer.concentration1, levels), _shaped(answer.concentration0, levels), levels
        )
        return as_floats(shares)
    if _is_torch(answer, "TransformedDistribution"):
        sample = sys.modules["torch"].from_numpy(quantiles(answer.base_dist, levels))
        sample = sample.reshape(answer.base_dist.batch_shape + answer.base_dist.event_shape)
        for transform in answer.transforms:
            sample = transform(sample)
        return _shaped(sample, levels)
    if _is_torch(answer, "Distribution"):
        _shaped(np.empty(shape := answer.batch_shape + answer.event_shape), levels)
        try:
            return _shaped(answer.icdf(sys.modules["torch"].from_numpy(levels).reshape(shape)), levels)
        except NotImplementedError:
            raise ValueError(f"a {type(answer).__name__} has no `icdf`") from None
    if isinstance(answer, tuple):
        raise ValueError("it is a tuple. For a Gaussian, return valuebench.Normal(mean, std)")
    return _shaped(answer, levels)


def _shaped(given: Any, levels: Floats) -> Floats:
    numbers = as_floats(given)
    if numbers.shape[:1] != levels.shape[:1] or numbers.size != levels.size:
        raise ValueError(f"it has shape {numbers.shape}, not {levels.shape}")
    return numbers.reshape(levels.shape)
