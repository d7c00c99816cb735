import valuebench
from valuebench import Bracket


def ceiling(game, **options):
    return valuebench.ceiling(game, **{"progress": False} | options)


def assert_close(estimate, truth):
    """Within about four standard errors, or inside a bracket."""
    slack = 0 if isinstance(estimate, Bracket) else estimate.half_width
    assert estimate.low - slack - 1e-12 <= truth <= estimate.high + slack + 1e-12


def assert_agree(one, other):
    assert abs(one.value - other.value) <= 2 * (one.half_width**2 + other.half_width**2) ** 0.5
