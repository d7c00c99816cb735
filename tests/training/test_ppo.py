"""PPO, against values worked by hand and against exact answers in small games."""

import json
from dataclasses import replace
from itertools import permutations
from math import log
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import valuebench
from support import leduc_exact, wager
from support.networks import QUIET, dense_net, random_net, random_sparse
from support.positions import started
from valuebench import RunError, ValuebenchError
from valuebench.api.config.ppo import PpoConfig
from valuebench.api.ppo_run import PpoRun
from valuebench.cli.main import app
from valuebench.engine.compiler import engine_for
from valuebench.engine.contract import BLIND, ORACLE
from valuebench.envs.policies import RULES
from valuebench.envs.simulator import CompiledSimulator
from valuebench.games.ptcg.decks.deck import load_deck
from valuebench.nets.stored import load_net, save_net
from valuebench.training import checkpoint, ppo
from valuebench.training.advantages import gae, lambda_returns, leave_one_out
from valuebench.training.hyperparameters import CRITIC_MODES, PPOConfig
from valuebench.training.ppo_start import first_networks
from valuebench.training.rollouts import Actor, Behaviour, with_stalling_lost
from valuebench.training.trajectories import Trajectories, joined

SMALL = {"clone_games": 0, "round_games": 512, "test_games": 64, "rollout_games": 128, **QUIET}


def rollout(engine, numbers, group=1, opponent=None, policy=None, critic=None):
    policy, simulator = policy or random_sparse(engine.game), CompiledSimulator(engine, RULES)
    opponents = (opponent and CompiledSimulator(engine, opponent),)
    actor = Actor(simulator, [engine.game.blank_states()] * engine.game.seats, opponents, group, -99, 0)
    return actor(Behaviour(policy.compiled, policy.unit, critic and critic.compiled, 1.0), np.array(numbers))


def by_hand(actors, return_to_go, values, returns):
    count, returns = len(actors), np.array(returns, float)
    none, games = np.zeros(count, np.int64), np.zeros(len(returns), np.int64)
    to_go, values = np.array(return_to_go, float), np.array(values, float)
    return Trajectories(
        returns, games > 0, games, none[:0], none, np.array(actors), none, none, to_go, values=values
    )


def test_gae_is_as_worked_by_hand():
    """Seat 0 gets 1 after its first move and 2 after its last, and seat 1 moves once in between."""
    played = by_hand(
        [0, 1, 0, 0],
        [[3, -3], [2, -2], [2, -2], [2, -2]],
        [[0.5, 9], [9, -1], [1, 9], [4, 9]],
        [[3, -3]],
    )
    # Seat 0's TD errors are 1 + 1 - 0.5 = 1.5, then 0 + 4 - 1 = 3, then 2 + 0 - 4 = -2.

    def at(gae_lambda):
        return gae(played, lambda_returns(played, played.values, gae_lambda)).tolist()

    assert at(0) == [1.5, -1, 3, -2]
    assert at(0.5) == [1.5 + 0.5 * 3 + 0.25 * -2, -1, 3 + 0.5 * -2, -2]
    assert at(1) == [3 - 0.5, -1, 2 - 1, -2]


def test_the_leave_one_out_baseline_is_as_worked_by_hand():
    played = by_hand(
        [0, 1, 0], np.zeros((3, 2)), np.zeros((3, 2)), [[1, -1], [4, -4], [-2, 2], [9, -9], [0, 0], [0, 0]]
    )
    assert leave_one_out(replace(played, games=np.array([0, 1, 3])), 3).tolist() == [0, -4.5, 9]


@pytest.mark.parametrize(
    ("ratio", "advantage", "objective", "slope"),
    [
        (1.1, 2, 2.2, 2.2),  # Within the clip, the slope in the log-ratio is the ratio times the advantage.
        (1.5, 2, 2.4, 0),  # A good move is already much likelier.
        (0.5, 2, 1, 1),  # A good move has become rarer, and is not clipped.
        (0.5, -2, -1.6, 0),
        (1.5, -2, -3, -3),
    ],
)
def test_the_clipped_objective_is_as_worked_by_hand(ratio, advantage, objective, slope):
    log_ratio = torch.tensor([log(ratio)], requires_grad=True)
    found = ppo.clipped_objective(log_ratio, torch.tensor([advantage]), 0.2)
    assert found.item() == pytest.approx(objective)
    assert torch.autograd.grad(found, log_ratio)[0].item() == pytest.approx(slope)


@given(st.floats(0.01, 1), st.integers(1, 300), st.integers(0, 99))
def test_the_chances_to_train_add_up_to_the_share_and_leave_nothing_out(share, count, seed):
    rng = np.random.default_rng(seed)
    advantages = rng.standard_cauchy(count) * rng.integers(2, size=count)
    chances = ppo.chances_to_train(advantages, np.full(count, 0.5), share)
    assert chances.mean() == pytest.approx(share)
    assert 0 < chances.min() <= chances.max() <= 1
    assert (np.diff(chances[np.argsort(abs(advantages))]) >= 0).all()


def note_gradients(monkeypatch, gradients):
    """Note the heads' gradient in place of each step, so that the weights stay as they are."""

    def note(trainer, rate_share):
        gradients.append(trainer.model.heads.weight.grad.numpy().ravel())
        trainer.model.zero_grad()

    monkeypatch.setattr(ppo.Trainer, "step", note)


def test_a_minibatch_in_parts_has_the_gradient_and_the_figures_of_the_whole(leduc, monkeypatch):
    policy, gradients, figures = random_sparse(leduc.game), [], []
    played = rollout(leduc, range(512), policy=policy)
    note_gradients(monkeypatch, gradients)
    for part in (10**6, 50):
        monkeypatch.setattr(ppo, "_PART_ON_A_CPU", part)
        figures.append(ppo.PPO(PPOConfig(minibatch_size=10**6), policy, None, "cpu").update(played, 0, 0))
    whole, added_up = gradients
    assert np.linalg.norm(added_up - whole) < 0.01 * np.linalg.norm(whole)  # They may be in bfloat16.
    assert figures[1] == pytest.approx(figures[0], abs=1e-3)


def test_training_on_a_share_gives_the_whole_gradient_on_average(leduc, monkeypatch):
    policy, gradients = random_sparse(leduc.game), []
    played = rollout(leduc, range(512), policy=policy)

    note_gradients(monkeypatch, gradients)
    for share, epochs in ((1, 1), (0.3, 100)):
        config = PPOConfig(train_share=share, update_epochs=epochs, minibatch_size=10**6)
        ppo.PPO(config, policy, None, "cpu").update(played, 0, 0)
    whole, *drawn = gradients
    assert (
        np.linalg.norm(np.mean(drawn, 0) - whole)
        < 0.12 * np.linalg.norm(whole)
        < np.linalg.norm(drawn[0] - whole)
    )


def test_the_best_response_to_uniform_play_is_leducs_known_exploitability():
    assert leduc_exact.best_response_value(leduc_exact.uniform) == pytest.approx(2.373611, abs=1e-6)


@pytest.mark.parametrize("mode", CRITIC_MODES)
def test_each_mode_learns_the_best_response_to_leducs_expert(mode):
    tuned = {"ent_coef": 0.3, "rollout_games": 1024}
    sizes = {"clone_games": 0, "rounds": 1, "round_games": 100_000, "test_games": 40_000}
    run = valuebench.ppo("leduc", critic_mode=mode, opponents="rules", **tuned, **sizes, **QUIET)
    best, found = leduc_exact.best_response_value(leduc_exact.expert), run.rounds[-1].strength
    assert run.rounds[0].strength.high < 0
    assert 0.9 * best < found.value < best + 2 * found.half_width
    critic = load_net(valuebench.load_game("leduc"), run.weights).critic
    assert (critic and critic.sight) == {"none": None, "reward_predictor": BLIND, "standalone": ORACLE}[mode]


def test_a_uniform_policy_is_paid_as_the_rules_say(leduc):
    policy = random_sparse(leduc.game)
    uniform = replace(
        policy, weights={name: each * ("heads" not in name) for name, each in policy.weights.items()}
    )
    played = rollout(leduc, range(20_000), policy=uniform)
    assert played.probabilities == pytest.approx(1 / played.counts)
    odds = [
        leduc_exact._payoff_odds(leduc_exact.uniform, (cards, None, ""))
        for cards in permutations(range(6), 2)
    ]
    for power in (1, 2):
        exact = np.mean([sum(pay**power * share for pay, share in each.items()) for each in odds])
        seen = played.returns[:, 0] ** power
        assert abs(seen.mean() - exact) < 4 * seen.std() / len(seen) ** 0.5


def test_a_groups_games_share_their_deal_and_seat_and_differ_in_their_moves(mahjong):
    played = rollout(mahjong, range(32), 4, RULES, critic=random_sparse(mahjong.game, sight=ORACLE))
    seats = [set(played.actors[played.games // 4 == group]) for group in range(8)]
    assert sorted(each.pop() for each in seats if len(each) == 1) == [0, 0, 1, 1, 2, 2, 3, 3]
    firsts = np.unique(played.games, return_index=True)[1]
    shown = played.oracle[firsts].reshape(8, 4, -1)
    assert (shown == shown[:, :1]).all()
    assert len(np.unique(shown[:, 0], axis=0)) == 8
    assert played.chosen[firsts].reshape(8, 4).std(1).sum() > 1


def test_a_game_owes_nothing_to_those_played_with_it_or_to_the_buffers_size(mahjong, monkeypatch):
    whole = rollout(mahjong, range(24)).to_shard()
    monkeypatch.setattr("valuebench.training.collector._USUAL_DECISIONS", 0)
    parts = joined([rollout(mahjong, range(5)), rollout(mahjong, range(5, 24))]).to_shard()
    assert all(np.array_equal(each, parts[name]) for name, each in whole.items())


def test_the_seat_that_stalls_a_game_loses_it_and_the_other_gains_nothing():
    played = by_hand([0, 1, 1], [[0, 0], [0, 0], [5, -5]], np.zeros((3, 2)), [[2, -2], [5, -5]])
    played = replace(played, games=np.array([0, 0, 1]), capped=np.array([True, False]))
    lost = with_stalling_lost(played, np.array([[900, 7], [3, 4]]), -10)
    assert lost.returns.tolist() == [[-10, -2], [5, -5]]
    assert lost.return_to_go.tolist() == [[-12, 0], [-12, 0], [5, -5]]


def test_a_policy_that_could_stall_a_lost_game_learns_not_to():
    """A loser's only way out is to stall for ever, which would be worth 0 if the cap were a draw."""
    game, engine = wager.GAME, engine_for(wager.GAME)
    run = valuebench.ppo(
        replace(game, max_steps=4), clone_games=0, rounds=1, round_games=8192, test_games=32, **QUIET
    )
    games = started(engine, 64)
    logits = load_net(game, run.weights).policy.action_logits(games, games.running())
    assert "lost by the seat that stalled" in run.notes[0]
    assert (logits.argmax(1) != wager.rules.STALL).all()


@pytest.mark.parametrize("exploration", [0.05, 0.3])
def test_any_start_explores_as_much_as_is_asked(leduc, exploration):
    config = PPOConfig(initial_exploration=exploration)
    policy, _ = first_networks(leduc, leduc.game.blank_states(), random_net(leduc.game), config, 0)
    played = rollout(leduc, range(3000), policy=policy)
    assert (played.probabilities < 0.5).mean() == pytest.approx(exploration, rel=0.5)


def files(folder):
    return [Path(folder, name).read_bytes() for name in ("best.safetensors", "result.json")]


def test_stops_damage_and_workers_change_nothing_and_more_rounds_extend_a_run(monkeypatch):
    calls, update = [], ppo.PPO.update

    def counted(*arguments):
        calls.append(1)
        if len(calls) == 7:
            raise InterruptedError
        return update(*arguments)

    options = SMALL | {"rounds": 2, "critic_mode": "standalone"}
    whole = valuebench.ppo("leduc", out="whole", **options | {"workers": 2})
    monkeypatch.setattr(ppo.PPO, "update", counted)
    monkeypatch.setattr(checkpoint, "_SECONDS_APART", 0)
    with pytest.raises(InterruptedError):
        valuebench.ppo("leduc", out="broken", **options)
    latest = Path("broken/checkpoint.safetensors")
    latest.write_bytes(latest.read_bytes()[:-9])
    valuebench.ppo("leduc", out="broken", **options)
    assert len(calls) == 8 + 2  # The update that was stopped, and the one whose checkpoint was damaged.
    assert files("broken") == files("whole")
    longer = valuebench.ppo("leduc", out="broken", **options | {"rounds": 3})
    assert (longer.rounds[:3], longer.games, len(calls)) == (whole.rounds, 3 * 512, 10 + 4)
    for changed, message in (({}, "come to round 3"), ({"rounds": 3, "critic_mode": "none"}, "genes was")):
        with pytest.raises(RunError, match=message):
            valuebench.ppo("leduc", out="broken", **options | changed)


def test_minutes_fit_the_schedule_to_the_clock_and_more_extend_a_run(monkeypatch):
    progress, update, clock = [], ppo.PPO.update, type("Clock", (), {"monotonic": lambda: len(progress)})
    monkeypatch.setattr("valuebench.training.ppo_loop.time", clock)  # An update takes a second.
    monkeypatch.setattr(ppo.PPO, "update", lambda *given: progress.append(given[2]) or update(*given))
    options = {"clone_games": 0, "rollout_games": 16, "test_games": 32, "out": "run", **QUIET}
    run = valuebench.ppo("leduc", minutes=0.2, **options).to_dict()
    assert progress == pytest.approx(np.arange(12) / 12)
    assert (run["seconds"], run["games"]) == (12, 12 * 16)
    assert [each["games"] for each in run["rounds"]] == [0, 48, 96, 144, 192]
    assert valuebench.ppo("leduc", minutes=0.25, **options).rounds[-1].games == 15 * 16
    assert progress[12] == pytest.approx(12 / 15)


def test_a_collapse_does_not_replace_the_weights(monkeypatch):
    objective = ppo.clipped_objective
    monkeypatch.setattr(
        ppo, "clipped_objective", lambda ratios, advantages, clip: objective(ratios, -advantages, clip)
    )
    run = valuebench.ppo("leduc", clone_games=4000, rounds=1, round_games=8000, **QUIET)
    assert run.rounds[1].strength.high < run.rounds[0].strength.value
    assert run.best_round == 0
    assert "clearly weaker" in repr(run)


def test_weights_of_format_1_are_cloned_and_then_trained(leduc):
    save_net(Path("old.safetensors"), dense_net(leduc.game))
    run = valuebench.ppo("leduc", start="old.safetensors", rounds=1, round_games=16, test_games=4000, **QUIET)
    old = valuebench.match("leduc", "argmax:evaluator=old.safetensors", "rules", games=4000, **QUIET)
    assert run.rounds[0].strength.value == pytest.approx(old.mean_return.value, abs=0.15)
    assert (
        load_net(leduc.game, run.out / "distilled.safetensors").recipe["distilled"]["policy"]["held_out"]
        > 0.9
    )


def test_a_deck_is_trained_and_evaluated_against_a_field_from_both_seats():
    run = PpoRun(PpoConfig("ptcg", decks="lucario", **QUIET), against=["starmie", "dragapult"])
    mine, field = load_deck("lucario").cards, {load_deck(name).cards for name in ("starmie", "dragapult")}
    for blanks in (run._blanks, run._eval_blanks):
        for seat, states in enumerate(blanks):
            decks = states["cards"]["id"].reshape(-1, 2, 60)
            assert ({*map(tuple, decks[:, seat])}, {*map(tuple, decks[:, 1 - seat])}) == ({mine}, field)


def test_at_ptcg_it_starts_from_the_shipped_weights_and_its_own_play_and_search():
    line = (
        "ppo ptcg --deck lucario --against starmie --critic-mode Reward-Predictor --rounds 1 --round-games 16"
    )
    line += " --test-games 200 --rollout-games 8 --opponent self --opponent plain --eval-opponent random"
    done = CliRunner().invoke(app, [*line.split(), "--out", "run", "--workers", "1", "--json"])
    assert done.exit_code == 0, done.output
    found = json.loads(done.stdout)
    assert (found["start"], found["opponents"], found["games"]) == ("alphamon", ["self", "plain"], 16)
    assert found["rounds"][0]["strength"]["low"] > 0.9
    assert valuebench.match("ptcg", "oneply:worlds=1,evaluator=run", "rules", games=2, **QUIET).games == 2


def test_weights_that_ppo_has_trained_are_tuned_more_gently_unless_a_setting_is_given():
    first = valuebench.ppo("leduc", rounds=1, out="first", **SMALL)
    tuning = SMALL | {"clone_games": None, "start": "first", "rounds": 1}
    runs = first, valuebench.ppo("leduc", **tuning), valuebench.ppo("leduc", ent_coef=0.3, **tuning)
    found = [(each.genes["rate"], each.genes["entropy"]) for each in runs]
    assert found == [(0.002, 0.06), (0.001, 0.03), (0.001, 0.3)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"critic_mode": "shared"}, "--critic-mode must be"),
        ({"learning_rate": float("nan")}, "--learning-rate must be a number"),
        ({"learning_rate": "fast"}, "--learning-rate must be a number"),
        ({"update_epochs": 1.5}, "whole number"),
        ({"oracle_critic": "maybe"}, "True or False"),
        ({"critic_mode": "none", "gae_lambda": 0.5}, "--gae-lambda 0.5 does nothing"),
        ({"group_size": 2}, "does nothing with --critic-mode reward_predictor"),
        ({"minutes": 0}, "--minutes must be a number"),
        ({"out": 20}, "--out must be a path"),
        ({"minutes": 1, "round_games": 64}, "not both"),
        ({"against": "lucario"}, "needs a --deck"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValuebenchError, match=message):
        valuebench.ppo("leduc", **options)
