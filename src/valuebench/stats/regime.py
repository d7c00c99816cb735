"""Classifies a game by its uncertainty: future chance, hidden cards, both or neither, and which is more."""

from valuebench.stats.estimate import Estimate

THRESHOLD = 0.01
UNDECIDED = "undecided"
LUCK, HIDDEN_INFORMATION = "luck", "hidden_information"

# The key says whether there is future chance, and whether there is an oracle gain.
REGIMES = {
    (False, False): "deterministic",
    (False, True): "concealment",
    (True, False): "chance",
    (True, True): "mixed",
}


def is_present(share: Estimate | None) -> bool | None:
    """Say whether a share is above the threshold, or return None if its interval contains the threshold."""
    if share is None or share.low <= THRESHOLD <= share.high:
        return None
    return share.low > THRESHOLD


def candidate_regimes(chance_share: Estimate | None, oracle_gain: Estimate | None) -> tuple[str, ...]:
    return tuple(
        name
        for (chance, gain), name in REGIMES.items()
        if is_present(chance_share) in (None, chance) and is_present(oracle_gain) in (None, gain)
    )


def dominant_uncertainty(hidden_share: Estimate | None) -> str | None:
    """Name the larger part of what a player cannot foresee. None if there is no such share."""
    if hidden_share is None:
        return None
    return LUCK if hidden_share.high < 0.5 else HIDDEN_INFORMATION if hidden_share.low > 0.5 else UNDECIDED
