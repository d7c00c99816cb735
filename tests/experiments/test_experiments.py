from dataclasses import replace

import numpy as np
import pytest

import valuebench
from support.networks import QUIET, context_for, random_net
from support.running import assert_agree, ceiling
from valuebench.engine.random import derive_keys
from valuebench.envs.compiled.games import CompiledGames
from valuebench.experiments.eval_set import EvalSet, score_arm
from valuebench.experiments.lookahead import FUTURES
from valuebench.files import sha256_of
from valuebench.nets.stored import save_net
from valuebench.stats.audit import Critic, audit_critic


@pytest.mark.slow
def test_at_leduc_trained_critics_confirm_the_ceiling_and_the_oracle_gain():
    found = valuebench.ablate("leduc", games=3840, exam_games=1000, **QUIET)
    arms = {arm.name: arm for arm in found.arms}
    control, blind = arms["control"], arms["blind"]
    assert 0.9 < control.share_of_ceiling.value < 1.02
    assert not any(arm.is_above_ceiling or arm.leaks for arm in found.arms)
    assert_agree(blind.r2, found.player_ceiling)
    assert -blind.r2_gain.value == pytest.approx(found.oracle_gain.value, abs=0.03)
    assert arms["1/48"].games * 48 == control.games
    assert arms["1/48"].r2_gain.high < 0
    assert arms["narrow"].parameters < control.parameters < arms["wide"].parameters
    assert arms["replayed"].actions == pytest.approx(control.actions, rel=0.15)
    assert arms["2 turns"].share_of_ceiling.value == pytest.approx(1, abs=0.05)
    assert "<svg" in found.report.read_text() or "image/svg" in found.report.read_text()
    assert valuebench.ablate("leduc", games=3840, exam_games=1000, epochs=3, **QUIET).out == found.out


def test_ablating_again_with_other_weights_looks_ahead_with_those(leduc, tmp_path):
    def lookahead(seed):
        save_net(tmp_path / "net.safetensors", random_net(leduc.game, seed))
        options = {"games": 480, "epochs": 1, "exam_games": 96, "out": "run"}
        arms = valuebench.ablate("leduc", weights="net.safetensors", **options, **QUIET).arms
        return {arm.name: arm.r2.value for arm in arms if arm.name.endswith("1 turn")}

    first, second = lookahead(0), lookahead(2)
    assert [name for name in first if first[name] != second[name]] == ["net, 1 turn"]
    assert lookahead(0) == first


def test_cross_validation_trains_transformers_on_the_same_games():
    oracle, blind = valuebench.crossvalidate("leduc", games=5000, epochs=2, exam_games=300, **QUIET).arms
    assert oracle.games == blind.games
    assert oracle.epochs == blind.epochs == 2
    assert oracle.r2.value > blind.r2.value > 0.1
    assert blind.r2_gain.high < 0


def test_with_its_wall_fixed_mahjong_has_no_luck_and_a_critic_that_knows_it_is_caught():
    measured = ceiling(
        "mahjong", games=150, replays=8, player_replays=0, metropolis_steps=0, save_snapshots=True
    )
    with context_for("mahjong") as context:
        exam = EvalSet(context, measured.table)
        fixed, limit = exam.with_order_fixed()
    assert limit.ceiling.value == 1
    outcomes = exam.answers(random_net(context.game).critic).source_return
    assert (fixed.oracle.mean == outcomes).all()

    about = dict.fromkeys(("lever", "name", "games", "actions", "parameters", "epochs"))
    seer = Critic(outcomes, None, outcomes, True)
    assert score_arm(exam.snapshots, seer, None, **about).leaks
    assert score_arm(
        exam.snapshots, replace(seer, value=exam.snapshots.oracle.mean), None, **about
    ).is_above_ceiling
    assert not score_arm(
        exam.snapshots, replace(seer, value=np.zeros(len(outcomes))), None, **about
    ).is_above_ceiling


class OneReplay:
    """A critic with no bias: it plays each game to its end once."""

    def __init__(self, policy, sign):
        self.policy, self.sign = policy, sign

    def values(self, games, rows):
        keys = derive_keys(7, games.decision_keys(rows), rows)
        again = CompiledGames.reopen(games.engine, games.snapshots(rows), keys, derive_keys(keys, 1))
        earned = again.returns()
        self.policy.play(again)
        return self.sign * (again.returns() - earned)


def test_looking_ahead_with_a_fair_critic_is_as_good_as_so_many_replays():
    measured = ceiling("leduc", games=3000, replays=64, save_snapshots=True)
    with context_for("leduc") as context:
        exam, policy = EvalSet(context, measured.table), context.simulator.policy
        fair, wrong = exam.answers_ahead("ahead", [OneReplay(policy, 1), OneReplay(policy, -1)])
        stored, _ = exam.answers_ahead("ahead", [None, None])
    assert np.array_equal(stored["1 turn"].value, fair["1 turn"].value)

    def r2(critic):
        return audit_critic(exam.snapshots, critic).r2.value

    expected = pytest.approx(measured.ceiling.value - (1 - measured.ceiling.value) / FUTURES, abs=0.008)
    assert r2(fair["1 turn"]) == expected
    assert r2(wrong["1 turn"]) < measured.ceiling.value - 0.1
    assert r2(wrong["2 turns"]) == expected  # The game is over by then, so no critic is asked.


def test_looking_ahead_leaves_out_the_futures_that_are_capped(monkeypatch):
    measured, standing = ceiling("leduc", games=100, save_snapshots=True), CompiledGames.standing

    def every_other_capped(games):
        return standing(games)._replace(capped=np.arange(len(games.lanes)) % 2 == 1)

    class KnowsTheCapped:
        def values(self, games, rows):
            return np.repeat(np.where(rows % 2, 100.0, 0)[:, None], 2, 1)

    monkeypatch.setattr(CompiledGames, "standing", every_other_capped)
    with context_for("leduc") as context:
        (answers,) = EvalSet(context, measured.table).answers_ahead("ahead", [KnowsTheCapped()])
    assert 0 < np.abs(answers["1 turn"].value).max() <= 13  # The most that a hand can win.


def test_the_ladder_clones_twice_and_holds_each_file_fixed():
    found = valuebench.search_ladder("leduc", games=16, clone_games=320, sims=4, mixes=[1], **QUIET)
    rungs = [("argmax", None), ("oneply:worlds=4", 0), ("puct:sims=4", 0), ("oneply:worlds=4", 1)]
    assert [(rung.agent, rung.mix) for rung in found.rungs] == rungs + rungs[:3]
    assert [rung.weights for rung in found.rungs] == ["clone"] * 4 + ["weaker clone"] * 3
    assert {rung.sha256 for rung in found.rungs} == {
        sha256_of(found.out / name / "best.safetensors") for name in ("clone", "weaker_clone")
    }
    alone = valuebench.match(
        "leduc", f"oneply:worlds=4,mix=1,evaluator={found.out / 'clone'}", "rules", games=16, **QUIET
    )
    assert alone.mean_return == found.rungs[3].score


def test_the_ladder_notices_weights_that_change(monkeypatch, leduc, tmp_path):
    def meddling(game, search, *others, **options):
        save_net(search.options["evaluator"], random_net(leduc.game, 1))
        return valuebench.match(game, search, *others, **options)

    save_net(tmp_path / "net.safetensors", random_net(leduc.game))
    monkeypatch.setattr("valuebench.experiments.search_ladder.match", meddling)
    with pytest.raises(valuebench.RunError, match="changed"):
        valuebench.search_ladder("leduc", weights="net.safetensors", games=4, **QUIET)
