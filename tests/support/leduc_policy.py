import numpy as np

import valuebench
from support import leduc_exact


def tight_policy(observations, masks):
    """The enumeration's `expert`, written over observations as a user would."""
    seen = valuebench.load_game("leduc").unpack(observations)
    strong = (seen.card[:, 2] == 1) | (seen.card * seen.public).any(axis=1)
    bold = np.eye(3)[np.where(masks[:, 2], 2, 1)]
    usual = np.eye(3)[np.where((seen.card[:, 0] == 1) & masks[:, 0], 0, 1)]
    return np.where(strong[:, None], bold, 0.2 * bold + 0.8 * usual)


def loose_policy(observations, masks):
    """The enumeration's `loose`."""
    return tight_policy(observations, masks) + masks / masks.sum(axis=1, keepdims=True)


def exact_critic(sees_opponent, policy=leduc_exact.uniform):
    """Seat 0's value under that policy, as a function of observations."""
    values = leduc_exact.value_function(policy, sees_opponent)

    def value(row):
        ranks = [
            int(part.argmax()) if part.any() else None for part in (row.card, row.opponent_card, row.public)
        ]
        first, second = (
            "".join(" fcr"[bet] for bet in part if bet) for part in (row.history[:4], row.history[4:])
        )
        return values[*ranks, first if ranks[2] is None else f"{first}/{second}"]

    def critic(observations):
        codes = np.asarray(observations, np.int64) @ np.random.default_rng(0).integers(2**48, size=20)
        _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
        distinct = valuebench.load_game("leduc").unpack(observations[first])
        return np.array([value(row) for row in distinct])[inverse]

    return critic
