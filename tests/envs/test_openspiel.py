from pathlib import Path

import numpy as np
import pandas as pd
import pyspiel
import pytest
from open_spiel.python import policy as policies
from open_spiel.python.bots.uniform_random import UniformRandomBot

import valuebench
from support import leduc_exact, spiel_exact
from support.positions import keys
from support.running import assert_close, ceiling
from valuebench import Bracket, ValuebenchError
from valuebench.api.names import load_simulator
from valuebench.envs import openspiel
from valuebench.envs.interface import Env, Forks


def assert_exact(result, exact):
    assert not isinstance(result.player_ceiling, Bracket)
    for name, truth in exact.items():
        assert_close(getattr(result, name), truth)


@pytest.mark.parametrize(("name", "regime"), [("kuhn_poker", "concealment"), ("leduc_poker", "mixed")])
def test_poker_matches_enumeration(name, regime):
    result = ceiling(f"openspiel:{name}", games=3000, workers=1)
    assert_exact(result, spiel_exact.exact_values(name))
    assert (result.regime, result.origin.policy) == (regime, "random")


def test_our_leduc_is_openspiels():
    theirs = spiel_exact.exact_values("leduc_poker")
    assert theirs == pytest.approx({name: leduc_exact.exact_values()[name] for name in theirs})


@pytest.mark.slow
def test_the_posterior_is_exact_under_a_policy_whose_bets_give_its_card_away():
    solved = openspiel.solve(openspiel.SpielEnv("leduc_poker"))
    result = ceiling("openspiel:leduc_poker", policy=solved, seat=1, games=2500, replays=8, workers=1)
    assert_exact(result, spiel_exact.exact_values("leduc_poker", solved, seat=1))


@pytest.mark.parametrize(
    "policy",
    [
        policies.UniformRandomPolicy,
        policies.TabularPolicy(pyspiel.load_game("kuhn_poker")),
        lambda observations, masks: masks,
        lambda game, seat, seed: pyspiel.make_uniform_random_bot(seat, seed),
        lambda game, seat, seed: UniformRandomBot(seat, np.random.default_rng(seed)),
    ],
    ids=["policy maker", "policy", "batched", "native bot", "python bot"],
)
def test_every_form_of_policy(policy):
    result = ceiling(pyspiel.load_game("kuhn_poker"), policy=policy, games=500, replays=4, workers=1)
    assert result.chance_share.high == 0
    for name, truth in spiel_exact.exact_values("kuhn_poker").items():
        assert_close(getattr(result, name), truth)


def test_a_bot_with_memory_is_refused():
    def make(game, seat, seed):
        return pyspiel.make_simple_gin_rummy_bot(game.get_parameters(), seat)

    with pytest.raises(ValuebenchError, match="hidden memory"):
        ceiling("openspiel:gin_rummy", policy=make)
    with pytest.raises(ValuebenchError, match="makes a bot"):
        ceiling("openspiel:kuhn_poker", policy=pyspiel.make_uniform_random_bot(0, 1))


def test_a_random_bot_with_memory_is_refused():
    class Tilts(UniformRandomBot):
        has_played = False

        def step(self, state):
            action = state.legal_actions()[-1] if self.has_played else super().step(state)
            self.has_played = True
            return action

    with pytest.raises(ValuebenchError, match="hidden memory"):
        ceiling(
            "openspiel:tic_tac_toe", policy=lambda game, seat, seed: Tilts(seat, np.random.default_rng(seed))
        )


def test_a_fault_in_the_fast_loop_is_not_hidden(monkeypatch):
    monkeypatch.setattr("valuebench.envs.openspiel.env.KEY_MASK", None)
    with pytest.raises(TypeError):
        ceiling("openspiel:kuhn_poker", games=20, workers=1)


def test_simultaneous_moves_are_both_still_to_come_at_a_snapshot():
    result = ceiling("openspiel:matrix_rps", games=400, seat=1, workers=1)
    assert_close(result.ceiling, 0)
    assert_close(result.total_variance, 2 / 3)


@pytest.mark.parametrize(
    ("name", "regime"),
    [("connect_four", "deterministic"), ("backgammon", "chance"), ("goofspiel(num_cards=4)", "chance")],
)
def test_regimes(name, regime):
    assert ceiling(f"openspiel:{name}", games=40, replays=2, workers=1).regime == regime


def test_2048_counts_only_the_points_still_to_come_and_has_no_classes():
    result = ceiling("openspiel:2048", games=30, replays=4, snapshots=8, workers=1)
    table = pd.read_parquet(result.table)
    assert table["snapshot"].corr(table["return"]) < -0.2
    assert result.flip_rate is None


@pytest.mark.parametrize(("name", "least"), [("pig", 0.0), ("2048", 2000), ("hanabi", 5), ("gin_rummy", -40)])
def test_the_simple_experts_finish_their_games_sensibly(name, least):
    simulator = load_simulator(f"openspiel:{name}", "rules")
    simulator.policy.play(games := simulator.env.reset(keys(0, 200), keys(1, 200)))
    assert games.standing().total.mean() > least
    assert (games.standing().total != 0).mean() > 0.9


@pytest.mark.parametrize("name", ["leduc_poker", "hearts", "backgammon"])
def test_the_quick_loop_plays_the_very_games_of_the_general_one(name):
    simulator = load_simulator(f"openspiel:{name}")
    env, policy = simulator.env, simulator.policy
    policy.play(games := env.reset(keys(0, 30), keys(1, 30)), pause=True)
    snapshots = games.snapshots(games.running())
    seeds, rows = (keys(2, len(snapshots)), keys(3, len(snapshots))), np.arange(len(snapshots))
    forks = Forks(snapshots, rows, *seeds, resample=env.can_resample)
    quick, general = env.replay_at_random(forks), Env.replay(env, policy, forks)
    assert all(np.array_equal(one, other) for one, other in zip(quick, general, strict=True))


@pytest.mark.parametrize("name", ["negotiation", "tarok"])
def test_a_generator_in_the_game_object_does_not_make_workers_repeat_each_others_games(name):
    simulator = load_simulator(f"openspiel:{name}")
    other_worker = load_simulator(f"openspiel:{name}")

    def deals(simulator, seed):
        return simulator.env.reset(keys(seed, 20), keys(9, 20), seat=0).views(np.arange(20), oracle=True)

    assert deals(simulator, 0) == deals(other_worker, 0)
    assert len({*deals(simulator, 1), *deals(other_worker, 2)}) == 40


def test_a_generator_in_the_state_is_refused():
    with pytest.raises(ValuebenchError, match="generator that is copied with the state"):
        ceiling("openspiel:bridge_uncontested_bidding")


def test_gin_rummys_resampled_worlds_survive_on_worker_processes():
    """Pickling one would bring back the true world, and player replays would be oracle ones."""
    simulator = load_simulator("openspiel:gin_rummy")
    games = simulator.env.reset(keys(0, 5), keys(1, 5), seat=0)
    rows = np.arange(5)
    resampled = simulator.env.fork(
        Forks(games.snapshots(rows), rows, keys(2, 5), keys(3, 5), seat=0, resample=True)
    )
    assert set(resampled.clone().views(rows, oracle=True)).isdisjoint(games.views(rows, oracle=True))
    here, there = (
        ceiling("openspiel:gin_rummy", games=8, replays=3, workers=n, out=f"on-{n}") for n in (1, 2)
    )
    assert len(list(Path("on-2/shards").iterdir())) > 1
    assert here.table.read_bytes() == there.table.read_bytes()


def test_without_a_resampler_the_players_figures_come_from_observations():
    result = ceiling("openspiel:hanabi", games=20, replays=2, workers=1)
    assert result.player_ceiling_from == "observations"
    assert isinstance(result.player_ceiling, Bracket)


@pytest.mark.parametrize(
    "name",
    ["hearts", "liars_dice", "python_kuhn_poker", "oh_hell(players=4)", "blackjack", "lewis_signaling"],
)
def test_other_games_pass_the_thorough_check(name):
    assert valuebench.check(f"openspiel:{name}").passed
