"""Leduc poker's exact values by enumeration. It shares no code with the package."""

from collections import defaultdict
from functools import cache
from itertools import permutations

import numpy as np

# A state is (cards, public card or None, bets), where bets is a string such as "rc/r".


def _betting(bets):
    return bets.split("/")[-1]


def _round_is_over(bets):
    return len(_betting(bets)) >= 2 and bets.endswith("c")


def _options(bets):
    return {0: "cr", 1: "fcr", 2: "fc"}[_betting(bets).count("r")]


def _payoff(cards, public, bets):
    """To seat 0, or None while the game goes on."""
    raises = [size for size, text in zip((2, 4), bets.split("/"), strict=False) for bet in text if bet == "r"]
    if bets.endswith("f"):
        return (1 + sum(raises[:-1])) * (1 if len(_betting(bets)) % 2 == 0 else -1)
    if public is None or not _round_is_over(bets):
        return None
    first, second = ((card // 2 == public // 2, card // 2) for card in cards)
    return (1 + sum(raises)) * ((first > second) - (first < second))


def uniform(rank, paired, options):
    return {option: 1 / len(options) for option in options}


def expert(rank, paired, options):
    """The package's `rules`, from its description."""
    bold = "r" if "r" in options else "c"
    usual = bold if paired or rank == 2 else "f" if rank == 0 and "f" in options else "c"
    return {bold: 1.0} if usual == bold else {bold: 0.2, usual: 0.8}


def loose(rank, paired, options):
    """The expert half of the time, so that no bet rules a card out."""
    return {
        option: (expert(rank, paired, options).get(option, 0) + 1 / len(options)) / 2 for option in options
    }


def _successors(policy, cards, public, bets):
    if _round_is_over(bets):
        return [((cards, card, bets + "/"), 1 / 4) for card in range(6) if card not in cards]
    rank = cards[len(_betting(bets)) % 2] // 2
    odds = policy(rank, public is not None and rank == public // 2, _options(bets))
    return [((cards, public, bets + bet), chance) for bet, chance in odds.items()]


@cache
def _payoff_odds(policy, state):
    if (payoff := _payoff(*state)) is not None:
        return {payoff: 1.0}
    odds = defaultdict(float)
    for successor, chance in _successors(policy, *state):
        for payoff, share in _payoff_odds(policy, successor).items():
            odds[payoff] += chance * share
    return odds


def _decisions(policy, state, reach, seat):
    if _payoff(*state) is None:
        if not _round_is_over(state[2]) and len(_betting(state[2])) % 2 == seat:
            yield state, reach
        for successor, chance in _successors(policy, *state):
            yield from _decisions(policy, successor, reach * chance, seat)


def _variance_over_public_card(cards, public, bets):
    """Under uniform play the bets ignore the cards, so a fixed policy seed fixes them."""
    if bets.endswith("f") or public is not None:
        return 0.0
    if not _round_is_over(bets):
        return np.mean([_variance_over_public_card(cards, None, bets + bet) for bet in _options(bets)])

    def finish(bets):
        payoffs = [_payoff(cards, card, bets) for card in range(6) if card not in cards]
        return np.mean([finish(bets + bet) for bet in _options(bets)]) if None in payoffs else np.var(payoffs)

    return finish(bets + "/")


@cache
def exact_values(policy=uniform, seat=0, betting_round=None, first_only=False):
    found = [
        (state, reach)
        for cards in permutations(range(6), 2)
        for state, reach in _decisions(policy, (cards, None, ""), 1 / 30, seat)
        if betting_round in (None, 1 + state[2].count("/")) and (not first_only or len(state[2]) == seat)
    ]
    weight = np.array([reach for _, reach in found])
    weight /= weight.sum()
    payoffs = np.arange(-13, 14)
    sign = 1 - 2 * seat
    odds = np.array(
        [[_payoff_odds(policy, state).get(sign * payoff, 0) for payoff in payoffs] for state, _ in found]
    )
    value = odds @ payoffs
    classes = np.stack([odds[:, np.sign(payoffs) == kind].sum(axis=1) for kind in (-1, 0, 1)], axis=1)
    mean, noise = weight @ value, weight @ (odds @ payoffs**2 - value**2)
    explainable = weight @ (value - mean) ** 2
    total = noise + explainable

    views = defaultdict(list)
    for row, ((cards, public, bets), _) in enumerate(found):
        views[cards[seat], public, bets].append(row)
    seen = sum(
        weight[rows].sum() * (np.average(value[rows], weights=weight[rows]) - mean) ** 2
        for rows in views.values()
    )
    accuracy = weight @ classes.max(axis=1)
    values = {
        "mean_return": mean,
        "total_variance": total,
        "noise_variance": noise,
        "explainable_variance": explainable,
        "ceiling": explainable / total,
        "rmse_floor": noise**0.5,
        "player_ceiling": seen / total,
        "oracle_gain": (explainable - seen) / total,
        "hidden_share": (explainable - seen) / (total - seen),
        "flip_rate": weight @ (1 - (classes**2).sum(axis=1)),
        "majority_accuracy": (weight @ classes).max(),
        "accuracy_ceiling": accuracy,
        "accuracy_gain": accuracy - sum((weight[rows] @ classes[rows]).max() for rows in views.values()),
    }
    if policy is uniform:
        values["chance_share"] = weight @ [_variance_over_public_card(*state) for state, _ in found] / total
    return values


def value_function(policy=uniform, sees_opponent=True):
    """Seat 0's exact value, by (own rank, opponent's rank or None, public rank or None, bets)."""
    sums = defaultdict(lambda: np.zeros(2))
    for deal in permutations(range(6), 2):
        for (cards, public, bets), reach in _decisions(policy, (deal, None, ""), 1.0, 0):
            value = sum(
                payoff * share for payoff, share in _payoff_odds(policy, (cards, public, bets)).items()
            )
            view = (
                cards[0] // 2,
                cards[1] // 2 if sees_opponent else None,
                None if public is None else public // 2,
                bets,
            )
            sums[view] += reach * np.array([value, 1])
    return {view: total / reach for view, (total, reach) in sums.items()}


def _best_reply(policy, seat, worlds):
    """`worlds` are the states that the seat cannot tell apart, each with its chance."""
    state = worlds[0][0]
    if _payoff(*state) is not None:
        return sum(_payoff(*each) * reach for each, reach in worlds) * (1 - 2 * seat)
    if not _round_is_over(bets := state[2]) and len(_betting(bets)) % 2 == seat:
        return max(
            _best_reply(policy, seat, [((*each[:2], bets + bet), reach) for each, reach in worlds])
            for bet in _options(bets)
        )
    seen = defaultdict(list)
    for each, reach in worlds:
        for successor, chance in _successors(policy, *each):
            seen[successor[1:]].append((successor, reach * chance))
    return sum(_best_reply(policy, seat, alike) for alike in seen.values())


def best_response_value(policy):
    """The most that a player can win from it, over both seats."""
    deals = [*permutations(range(6), 2)]
    return sum(
        _best_reply(policy, seat, [((cards, None, ""), 1 / 60) for cards in deals if cards[seat] == card])
        for seat in range(2)
        for card in range(6)
    )
