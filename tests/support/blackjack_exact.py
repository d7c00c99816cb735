"""Gymnasium's Blackjack-v1 by dynamic programming, for a player who hits with a chance that the sum sets."""

from collections import defaultdict
from functools import cache
from itertools import product

import numpy as np

CARDS = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}


def hit_chance(total):
    return np.where(total < 17, 0.9, 0.1)


def policy(observations, masks):
    hits = hit_chance(observations[:, :32].argmax(axis=1))
    return np.stack([1 - hits, hits], axis=1)


def total(hard, ace):
    return hard + 10 * (ace and hard <= 11)


@cache
def dealer_ends(hard, ace):
    """The chances of the dealer's final score, which is 0 after a bust."""
    if total(hard, ace) >= 17:
        return np.eye(22)[total(hard, ace) * (hard <= 21)]
    return sum(chance * dealer_ends(hard + card, ace or card == 1) for card, chance in CARDS.items())


@cache
def moments(hard, ace, natural, up, hole):
    """The return's mean and mean square."""
    if hard > 21:
        return np.array([-1.0, 1.0])
    signs = np.sign(total(hard, ace) - np.arange(22))
    sticks = np.array([signs, signs**2]) @ dealer_ends(up + hole, 1 in (up, hole))
    if natural and {up, hole} != {1, 10}:
        sticks = np.ones(2)
    hits = sum(p * moments(hard + card, ace or card == 1, False, up, hole) for card, p in CARDS.items())
    return sticks + hit_chance(total(hard, ace)) * (hits - sticks)


@cache
def solved():
    """Return the exact critic's table, by (sum, dealer's card, usable ace), and the exact figures."""
    visits = defaultdict(float)
    for (one, p), (other, q) in product(CARDS.items(), repeat=2):
        visits[one + other, 1 in (one, other), {one, other} == {1, 10}] += p * q
    for hand in product(range(2, 22), (False, True), (False, True)):
        hard, ace, _ = hand
        for card, p in CARDS.items():
            if hard + card <= 21:
                visits[hard + card, ace or card == 1, False] += (
                    visits[hand] * hit_chance(total(hard, ace)) * p
                )
    mass, sums, overall = np.zeros((32, 11, 2)), np.zeros((32, 11, 2)), np.zeros(3)
    for (hand, reach), (up, p), (hole, q) in product(visits.items(), CARDS.items(), CARDS.items()):
        seen, (mean, square) = (
            (total(*hand[:2]), up, int(total(*hand[:2]) > hand[0])),
            moments(*hand, up, hole),
        )
        mass[seen] += reach * p * q
        sums[seen] += reach * p * q * mean
        overall += reach * p * q * np.array([mean, mean**2, square])
    values, (mean, squared_value, square) = sums / np.maximum(mass, 1e-300), overall / mass.sum()
    ceiling, player = (each - mean**2 for each in (squared_value, np.average(values**2, weights=mass)))
    shares = np.array([ceiling, player, ceiling - player]) / (square - mean**2)
    return values, dict(zip(("ceiling", "player_ceiling", "oracle_gain"), shares, strict=True))


def critic(observations):
    return solved()[0][tuple(part.argmax(axis=1) for part in np.split(observations, [32, 43], axis=1))]
