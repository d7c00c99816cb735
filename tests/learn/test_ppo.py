"""PPO, against exact answers in small games."""

import json
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import valuebench
from support import leduc_exact
from support.towers import QUIET, random_net, random_tower
from valuebench import RunError, ValuebenchError
from valuebench.api.names import load_simulator
from valuebench.cli.main import app
from valuebench.engine.contract import ORACLE
from valuebench.envs.policies import RULES
from valuebench.learn.ppo import keeping, learner
from valuebench.learn.ppo.advantages import lambda_returns, leave_one_out, over_the_mean
from valuebench.learn.ppo.genes import CRITIC_MODES, Genes
from valuebench.learn.ppo.rollouts import Rollout
from valuebench.learn.ppo.towers import first_towers
from valuebench.learn.ppo.variance import gradient_variances
from valuebench.learn.presets import Pace
from valuebench.learn.threads import crew_of
from valuebench.learn.trainee import Trainee
from valuebench.nets.shape import Shape
from valuebench.nets.stored import load_net, save_net

SMALL = {"clone_games": 0, "round_games": 512, "test_games": 64, "rollout_games": 128, **QUIET}


def rollout(engine, games=64, copies=1, opponent=None, key=0, policy=None):
    policy = policy or random_tower(engine.game, is_policy=True)
    return Rollout(engine, engine.game.blank_states(), policy, opponent, games, copies, key, ORACLE).play()


def test_the_best_response_to_uniform_play_is_leducs_known_exploitability():
    assert leduc_exact.best_response_value(leduc_exact.uniform) == pytest.approx(2.373611, abs=1e-6)


@pytest.mark.parametrize("mode", CRITIC_MODES)
def test_each_mode_learns_the_best_response_to_leducs_expert(mode):
    tuned = {"ent_coef": 0.3 if mode == "none" else 0.2, "rollout_games": 1024}
    sizes = {"clone_games": 0, "rounds": 1, "round_games": 80_000, "test_games": 20_000}
    run = valuebench.ppo("leduc", critic_mode=mode, opponents="rules", **tuned, **sizes, **QUIET)
    best, found = leduc_exact.best_response_value(leduc_exact.expert), run.rounds[-1].strength
    assert run.rounds[0].strength.high < 0
    assert 0.92 * best < found.value < best + 2 * found.half_width
    critic = load_net(valuebench.load_game("leduc"), run.weights).critic
    assert (critic and critic.design.sight) == {"none": None, "reward_predictor": 0, "standalone": ORACLE}[
        mode
    ]


def test_moves_are_sampled_as_the_policy_says_and_paid_as_the_rules_say(leduc):
    policy = random_tower(leduc.game, is_policy=True)
    uniform = replace(
        policy, weights=policy.weights | {"logit.out.weight": 0 * policy.weights["logit.out.weight"]}
    )
    played = rollout(leduc, 20_000, policy=uniform)
    odds = [
        leduc_exact._payoff_odds(leduc_exact.uniform, (cards, None, ""))
        for cards in permutations(range(6), 2)
    ]
    for power in (1, 2):
        exact, seen = (
            np.mean([sum(pay**power * share for pay, share in each.items()) for each in odds]),
            played.returns[:, 0] ** power,
        )
        assert abs(seen.mean() - exact) < 4 * seen.std() / len(seen) ** 0.5
    sharp = replace(
        policy, weights=policy.weights | {"logit.out.weight": 8 * policy.weights["logit.out.weight"]}
    )
    played = rollout(leduc, 4000, policy=sharp)
    firsts, odds = played.counts.cumsum() - played.counts, np.exp(played.logits)
    chances = odds[firsts] / np.add.reduceat(odds, firsts)
    assert chances.std() > 0.1
    for part in (chances < np.median(chances), chances >= np.median(chances)):
        assert (played.picks == 0)[part].mean() == pytest.approx(chances[part].mean(), abs=0.025)


def test_replays_of_a_start_share_its_deal_and_the_learners_seat(mahjong):
    played = rollout(mahjong, 32, copies=4, opponent=RULES)
    seats = [set(played.actors[played.games // 4 == start]) for start in range(8)]
    assert sorted(each.pop() for each in seats if len(each) == 1) == [0, 0, 1, 1, 2, 2, 3, 3]
    firsts = played.shown[np.unique(played.games, return_index=True)[1]].reshape(8, 4, -1)
    assert (firsts == firsts[:, :1]).all()
    assert len(np.unique(firsts[:, 0], axis=0)) == 8
    assert not played.returns.sum(1).any()


@given(st.integers(2, 5), st.floats(0, 1), st.integers(0, 100))
def test_advantages_are_those_of_the_textbook(leduc, copies, trace, key):
    played, rng = rollout(leduc, 3 * copies, copies, key=key), np.random.default_rng(key)
    played, predicted = (
        replace(played, earned=rng.normal(size=played.earned.shape)),
        rng.normal(size=played.earned.shape),
    )
    estimates, free = (
        played.own(lambda_returns(played, predicted, trace) - predicted),
        leave_one_out(played, copies),
    )
    for row, (game, seat) in enumerate(zip(played.games, played.actors, strict=True)):
        others = [each for each in range(3 * copies) if each // copies == game // copies and each != game]
        assert free[row] == pytest.approx(played.returns[game, seat] - played.returns[others, seat].mean())
        chain = [
            each
            for each in range(row, len(played))
            if (played.games[each], played.actors[each]) == (game, seat)
        ]
        rewards, values = (
            np.diff([*played.earned[chain, seat], played.returns[game, seat]]),
            [*predicted[chain, seat], 0],
        )
        errors = rewards + np.diff(values)
        assert estimates[row] == pytest.approx((errors * trace ** np.arange(len(chain))).sum())


def test_the_gradients_variance_is_that_of_the_softmaxs_own_score(leduc):
    """Only the last layer is trained here, and its gradient is taken by finite differences in NumPy."""
    played, tower = rollout(leduc, 12), random_tower(leduc.game, is_policy=True)
    trainee, advantages, name = Trainee(tower, Pace(), "cpu"), over_the_mean(played), "logit.out.weight"
    trainee.trained = {name: trainee.trained[name]}
    firsts, weights = played.counts.cumsum() - played.counts, tower.weights[name].astype(np.float64)

    def gains(change):
        logits = replace(tower, weights=tower.weights | {name: weights + change}).logits(
            played.seen, played.choices.options
        )
        taken = logits[firsts + played.picks] - np.log(np.add.reduceat(np.exp(logits), firsts))
        return np.bincount(played.games % 4, taken * advantages)

    gradients = [
        (gains(step[:, None]) - gains(-step[:, None])) / 2e-4 for step in np.eye(len(weights)) * 1e-4
    ]
    found = gradient_variances(trainee, played, np.arange(12) % 4, [advantages])
    assert found[0] == pytest.approx(np.var(gradients, 1, ddof=1).sum(), rel=1e-3)


@pytest.mark.parametrize("exploring", [0.05, 0.3])
def test_any_start_explores_as_much_as_is_asked(leduc, exploring):
    simulator, genes = load_simulator("leduc"), Genes(exploring=exploring)
    policy, _ = first_towers(simulator, leduc.game.blank_states(), random_net(leduc.game), Shape(), genes, 0)
    played = rollout(leduc, 3000, opponent=RULES, policy=policy)
    firsts = played.counts.cumsum() - played.counts
    strays = played.logits[firsts + played.picks] < np.maximum.reduceat(played.logits, firsts)
    assert strays.mean() == pytest.approx(exploring, rel=0.4)


def trained(leduc, **given):
    """The learner after six updates, and their mean KL divergence."""
    genes, blanks = Genes(exploring=0.02, **given), leduc.game.blank_states()
    towers = first_towers(load_simulator("leduc"), blanks, random_net(leduc.game), Shape(), genes, 0)
    pupil, drifts = learner.Learner(genes, *towers, "cpu"), []
    with crew_of(1) as crew:
        for key in range(6):
            played = rollout(leduc, 256, key=key, policy=pupil.policy.tower())
            drifts.append(pupil.update(played, key, crew)["kl"])
    return pupil, np.mean(drifts)


def test_unless_it_is_set_the_rate_keeps_updates_small(leduc):
    # Small batches give an update as many steps as a long game's has.
    (free, drift), (fixed, fixed_drift) = trained(leduc, batch=16), trained(leduc, batch=16, rate=0.001)
    assert 0.003 < drift < 0.015 < fixed_drift
    assert free.rate < fixed.rate == trained(leduc)[0].rate == 0.001


def test_a_reward_predictor_learns_however_slowly_the_policy_does(leduc):
    pupil, drift = trained(leduc, critic_mode="reward_predictor", rate=1e-7)
    assert drift < 1e-6
    assert np.abs(pupil.policy.tower().weights["value.out.weight"]).max() > 1e-3


def files(folder):
    return [Path(folder, name).read_bytes() for name in ("best.safetensors", "result.json")]


def test_stops_damage_workers_and_extending_change_nothing(monkeypatch):
    calls, update = [], learner.Learner.update

    def counted(*arguments):
        calls.append(1)
        if len(calls) == 7:
            raise InterruptedError
        return update(*arguments)

    valuebench.ppo("leduc", rounds=3, out="whole", **SMALL | {"workers": 2})
    monkeypatch.setattr(learner.Learner, "update", counted)
    monkeypatch.setattr(keeping, "_CHECKPOINT_SECONDS", 0)
    with pytest.raises(InterruptedError):
        valuebench.ppo("leduc", rounds=2, out="broken", **SMALL)
    latest = max(Path("broken/shards").iterdir(), key=lambda path: int(np.load(path)["progress"]))
    latest.write_bytes(latest.read_bytes()[:-9])
    valuebench.ppo("leduc", rounds=2, out="broken", **SMALL)
    assert len(calls) == 8 + 2  # The update that was stopped, and the one whose checkpoint was damaged.
    valuebench.ppo("leduc", rounds=3, out="broken", **SMALL)
    for options, message in (
        ({"rounds": 2}, "come to round 3"),
        ({"rounds": 3, "critic_mode": "none"}, "genes was"),
    ):
        with pytest.raises(RunError, match=message):
            valuebench.ppo("leduc", out="broken", **SMALL | options)
    assert files("broken") == files("whole")


def test_a_collapse_does_not_replace_the_weights(monkeypatch):
    advantages = learner.Learner.advantages
    monkeypatch.setattr(learner.Learner, "advantages", lambda *arguments: -advantages(*arguments))
    run = valuebench.ppo("leduc", clone_games=500, rounds=1, round_games=8000, learning_rate=0.003, **QUIET)
    assert run.rounds[1].strength.high < run.rounds[0].strength.value
    assert run.best_round == 0
    assert "clearly weaker" in repr(run)


def test_at_ptcg_its_weights_play_and_search():
    save_net(Path("start.safetensors"), random_net(valuebench.load_game("ptcg")))
    line = "ppo ptcg --start start.safetensors --critic-mode Reward-Predictor --rounds 1 --round-games 16"
    line += " --variety 0 --test-games 32 --rollout-games 8 --opponent self --opponent plain"
    done = CliRunner().invoke(app, [*line.split(), "--out", "run", "--workers", "1", "--json"])
    assert done.exit_code == 0, done.output
    assert json.loads(done.stdout)["opponents"] == ["self", "plain"]
    assert valuebench.match("ptcg", "oneply:worlds=1,evaluator=run", "rules", games=2, **QUIET).games == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"critic_mode": "shared"}, "--critic-mode must be"),
        ({"learning_rate": float("nan")}, "--learning-rate must be a number"),
        ({"learning_rate": "fast"}, "--learning-rate must be a number"),
        ({"update_epochs": 1.5}, "whole number"),
        ({"oracle_critic": "maybe"}, "True or False"),
        ({"critic_mode": "none", "gae_lambda": 0.5}, "--gae-lambda 0.5 does nothing"),
        ({"group_size": 2}, "does nothing with --critic-mode standalone"),
    ],
)
def test_bad_hyperparameters_are_refused(options, message):
    with pytest.raises(ValuebenchError, match=message):
        valuebench.ppo("leduc", **options)
