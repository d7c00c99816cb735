from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import valuebench
from support import leduc_exact
from support.high_card import HighCard
from support.kaggle_agents import agent_folder
from valuebench.arena import luck
from valuebench.arena.summary import MatchAccumulator
from valuebench.stats.control_variates import cross_fitted


def play(*arguments, **options):
    usual = {"luck_adjusted": True, "progress": False, "workers": 1}
    return valuebench.match(*arguments, **usual | options)


def column(result, name):
    return np.concatenate([np.load(path)[name] for path in sorted(result.out.glob("shards/*.npz"))])


def uniform(observations, masks):
    return masks


def bad_critic(observations, masks):
    """Its values are large, arbitrary, and mostly of one sign."""
    return masks, 3 + 6 * np.sin(observations @ np.arange(observations.shape[1]) ** 2)


def exact_return(own, rival):
    """Returns the mean return of `own` at Leduc over both seats, by enumeration."""

    def value(state, policies):
        if (payoff := leduc_exact._payoff(*state)) is not None:
            return payoff
        mover = policies[len(leduc_exact._betting(state[2])) % 2]
        return sum(chance * value(each, policies) for each, chance in leduc_exact._successors(mover, *state))

    deals = [(cards, None, "") for cards in permutations(range(6), 2)]
    return np.mean([value(deal, (own, rival)) - value(deal, (rival, own)) for deal in deals]) / 2


def errors_at_leduc(games):
    """Returns a match, the truth, and its error in standard errors with each kind of luck taken out."""
    result = play("leduc", uniform, "rules", games=games, critic=bad_critic, luck_playouts=4)
    rounds, truth = column(result, "round"), exact_return(leduc_exact.uniform, leduc_exact.expert)
    left = [np.bincount(rounds, column(result, "return") - each) / 2 for each in column(result, "luck").T]
    return result, truth, [abs(each.mean() - truth) / (each.std() + 1e-9) * len(each) ** 0.5 for each in left]


def test_a_bad_critic_and_a_wrong_stand_in_leave_the_return_unbiased():
    result, truth, errors = errors_at_leduc(6000)
    assert column(result, "luck")[:, 0].std() > 3
    assert max(errors) < 3
    assert abs(result.adjusted_return.value - truth) < 1.5 * result.adjusted_return.half_width
    assert result.adjusted_return.half_width < result.t_interval.half_width
    assert result.adjusted_score is None


def test_that_check_finds_events_chosen_by_their_outcome_and_moves_left_out(monkeypatch):
    monkeypatch.setattr(luck._Measurement, "_find_chance", lambda self, steps: steps.worth > 2)
    monkeypatch.setattr(luck._Measurement, "_advantages", lambda *_: 0)
    assert min(errors_at_leduc(3000)[2]) > 4


def test_a_perfect_critic_of_a_plain_class_leaves_only_the_noise_of_its_draws():
    class Lottery(HighCard):
        def __init__(self, rng):
            super().__init__(rng)
            self.deck, self.hands = rng.sample(range(6), 6), [0, 0]

        def returns(self, seat):  # Both seats win or lose together, so pairing removes nothing.
            return self.drawn or 0

    def critic(observations, masks):
        return masks, np.full(len(masks), 2.5)

    result = play(Lottery, "random", "random", games=400, critic=critic)
    assert result.adjusted_return.low < 2.5 < result.adjusted_return.high
    assert 12 < 1 + result.games_saved / result.games < 24  # The noise of 16 draws leaves a 17th.
    assert result.playouts == 0


def test_it_changes_no_game_and_any_workers_give_the_same_bytes():
    plain = play("leduc", uniform, "rules", games=1100, luck_adjusted=False)
    one, two = (
        play("leduc", uniform, "rules", games=1100, luck_playouts=4, workers=n, out=str(n)) for n in (1, 2)
    )
    assert (one.mean_return, one.decisions) == (plain.mean_return, plain.decisions)
    assert Path("1/result.json").read_bytes() == Path("2/result.json").read_bytes()
    assert (plain.adjusted_return, plain.games_saved, plain.playouts) == (None, None, None)
    assert f"saved {two.games_saved:,} games" in repr(two)


@pytest.mark.slow
def test_at_ptcg_the_adjusted_score_is_that_of_a_far_longer_match():
    decks = ["excadrill", "trevenant"]  # Metang puts cards in known places of the deck.
    truth = play("ptcg", "rules", "rules", games=600, decks=decks, luck_adjusted=False).score
    found = play("ptcg", "rules", "rules", games=24, decks=decks, luck_playouts=16, seed=1)
    assert abs(found.adjusted_score.value - truth.value) < found.adjusted_score.half_width + truth.half_width
    assert found.games_saved > found.games


def test_a_forfeit_has_only_the_luck_of_the_game_so_far():
    folder = agent_folder("faulty", "return [99]")
    result = play("ptcg", folder, "rules", games=2, decks="lucario", luck_playouts=32)
    assert result.losses == 2
    assert 0 < np.abs(column(result, "luck")[:, 1]).max() < 0.9


def test_a_gauntlet_narrows_its_ratings_and_its_table_gives_them_again(monkeypatch):
    monkeypatch.setattr("valuebench.stats.ratings._DRAWS", 4)
    plain, adjusted = (
        valuebench.gauntlet("ptcg", ["rules@lucario", "rules@starmie"], games=24, progress=False, **options)
        for options in ({}, {"luck_adjusted": True, "luck_playouts": 16})
    )
    assert "luck" not in (plain.out / "results.csv").read_text()
    assert adjusted.elo["rules@lucario"].half_width < 0.7 * plain.elo["rules@lucario"].half_width
    again = valuebench.nash(adjusted.out / "results.csv")
    assert (again.elo, again.notes) == (adjusted.elo, [])


@given(st.integers(0, 10**6), st.integers(1, 12))
def test_a_groups_coefficients_do_not_depend_on_that_group(seed, groups):
    rng, usual = np.random.default_rng(seed), np.array([0.2, 0.8])
    results, controls = rng.normal(size=groups), rng.normal(size=(groups, 2))
    before = cross_fitted(results, controls, usual)[0]
    results[0], controls[0] = 9, rng.normal(size=2)
    assert cross_fitted(results, controls, usual)[0] == pytest.approx(before, rel=1e-6)


@pytest.mark.parametrize(("rounds", "chance"), [(10, 0.5), (40, 0.9), (100, 0.6)])
def test_the_adjusted_interval_covers_the_true_score(rounds, chance):
    rng, covered = np.random.default_rng(rounds), 0
    for _ in range(150):
        returns = np.where(rng.random(2 * rounds) < chance, 1.0, -1.0)
        noise = rng.normal(size=(2 * rounds, 2))
        shard = {"round": np.tile(np.arange(rounds), 2), "return": returns, "capped": returns > 1}
        accumulator = MatchAccumulator(by_score=True)
        accumulator.add(shard | {"luck": noise * (1, 0.4) + np.outer(returns + 1 - 2 * chance, (0, 1))})
        estimate = accumulator.summary().adjusted_score
        covered += estimate.low <= chance <= estimate.high
    assert covered / 150 > 0.9


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("leduc", {"sequential": True}, "Leave out --sequential"),
        ("leduc", {"luck_adjusted": False, "luck_playouts": 8}, "are for --luck-adjusted"),
        ("leduc", {"luck_playouts": 0}, "no critic for leduc"),
        ("leduc", {"critic": "uniform"}, "gives no values"),
        ("leduc", {"critic": "absent.safetensors"}, "absent"),
        (HighCard, {}, "Give one with --critic"),
        (HighCard, {"luck_playouts": 8}, "for compiled games"),
    ],
)
def test_a_mistake_is_named(game, options, message):
    with pytest.raises(valuebench.ValuebenchError, match=message):
        play(game, "random", "random", **options)
