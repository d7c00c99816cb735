"""The genetic search, and the comparison of critics."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import valuebench
from support import leduc_exact
from support.networks import QUIET, random_sparse
from support.running import assert_close
from valuebench.envs.policies import RULES
from valuebench.envs.simulator import CompiledSimulator
from valuebench.experiments import evolution, sweep
from valuebench.experiments.sweep import Outcome
from valuebench.experiments.variance import gradient_variances
from valuebench.nets.policy import NetworkPolicy
from valuebench.training import checkpoint
from valuebench.training.advantages import over_the_mean
from valuebench.training.collector import Collector, start_games
from valuebench.training.hyperparameters import PPOConfig, from_genes
from valuebench.training.ppo import PPO
from valuebench.training.presets import EVOLUTION
from valuebench.training.trainer import model_of

SMALL = {
    "clone_games": 0,
    "rounds": 2,
    "round_games": 128,
    "test_games": 64,
    "population": 2,
    "seeds": 2,
    **QUIET,
}


def outcome(*strengths, has_diverged=False):
    return Outcome(strengths, has_diverged, 0, 0.0, (), None)


def test_breeding_finds_a_planted_best_and_shuns_an_edge_that_collapses():
    def planted(genes):
        good = (
            (genes.critic_mode == "standalone")
            + (genes.clip_coef == 0.1)
            + (genes.update_epochs == 2)
            + (genes.minibatch_size == 1024)
        )
        if genes.learning_rate == 4e-3:  # The highest mean, and the highest last evaluation.
            return outcome(0, 9, -1, 9)
        return outcome(0, good, good, good, has_diverged=genes.ent_coef == 0)

    size = EVOLUTION["quick"]._replace(population=16, generations=12, tail=2)
    found = evolution.breed(size, {"initial_exploration": 0.33}, 0, lambda _, brood: [*map(planted, brood)])
    scored = [each for each in found if each.fitness is not None]
    assert max(each.fitness for each in scored) == 4
    assert {each.fitness for each in scored if each.genes["rate"] == 4e-3} == {-1}
    assert {each.genes["exploring"] for each in found} == {0.33}
    first, last = (
        np.mean([each.fitness for each in scored if each.generation == number]) for number in (1, 12)
    )
    assert last > first + 1.5


def test_the_winner_is_scored_on_fresh_seeds_and_a_search_carries_on(monkeypatch):
    entries, run = [], sweep._run

    def noted(task, some, home, index):
        entries.append(some[index])
        return run(task, some, home, index)

    monkeypatch.setattr(sweep, "_run", noted)
    found = valuebench.evolve("leduc", generations=2, out="whole", **SMALL)
    searched, fresh = entries[:4], entries[4:6]
    assert not {each.key for each in searched} & {each.key for each in fresh}
    assert not {each.test_key for each in searched} & {each.test_key for each in fresh}
    assert fresh[0].config == PPOConfig(**from_genes(found.genes))
    assert found.individuals[found.winner].fitness == max(min(each.strengths) for each in found.individuals)
    shards = sorted(Path("whole/shards").glob("winner*"))
    assert found.fitness.value == pytest.approx(
        np.mean([np.load(each)["strengths"][1:].min() for each in shards])
    )
    assert "Which hyperparameters won" in found.report.read_text()
    assert (
        f"--clip-coef {found.genes['clip']} --ent-coef {found.genes['entropy']}" in found.report.read_text()
    )

    valuebench.evolve("leduc", generations=1, out="broken", **SMALL)
    Path("broken/shards/generation001-000001.npz").write_bytes(b"damaged")
    entries.clear()
    valuebench.evolve("leduc", generations=2, out="broken", **SMALL)
    assert entries[:3] == searched[1:]
    for name in ("result.json", "best.safetensors"):
        assert Path("broken", name).read_bytes() == Path("whole", name).read_bytes()


def test_a_run_that_was_under_way_goes_on_from_its_checkpoint(monkeypatch):
    calls, update = [], PPO.update

    def counted(*arguments):
        calls.append(1)
        if len(calls) == stop:
            raise InterruptedError
        return update(*arguments)

    monkeypatch.setattr(PPO, "update", counted)
    monkeypatch.setattr(checkpoint, "_SECONDS_APART", 0)
    stop = None
    valuebench.evolve("leduc", generations=1, out="whole", **SMALL)
    unbroken, stop = len(calls), 2 * len(calls)  # The very last update.
    with pytest.raises(InterruptedError):
        valuebench.evolve("leduc", generations=1, out="broken", **SMALL)
    valuebench.evolve("leduc", generations=1, out="broken", **SMALL)
    assert len(calls) == 2 * unbroken + 1
    assert Path("broken/result.json").read_bytes() == Path("whole/result.json").read_bytes()
    assert not [*Path("broken").glob("under-way*")]


def test_a_run_that_diverges_is_refused_with_its_cause(monkeypatch):
    monkeypatch.setattr("valuebench.training.ppo.clipped_objective", lambda ratios, *_: ratios * np.nan)
    with pytest.raises(valuebench.ValuebenchError, match="Every run has diverged"):
        valuebench.evolve("leduc", generations=1, **SMALL)


def test_critics_are_compared_at_equal_cost_beside_the_exact_ceiling():
    sizes = {"clone_games": 0, "round_games": 4096, "test_games": 200, "seeds": 2}
    found = valuebench.compare_critics("leduc", opponents="rules", **sizes, **QUIET)
    free, shared, standalone = found.arms
    assert free.games == shared.games > standalone.games
    exact = leduc_exact.exact_values(leduc_exact.expert)
    assert_close(standalone.predicted_variance, 1 - exact["ceiling"])
    assert_close(shared.predicted_variance, 1 - exact["player_ceiling"])
    assert standalone.gradient_variance.value < standalone.baseline_variance.value < 1
    assert standalone.lead.value == pytest.approx(standalone.strength.value - free.strength.value)
    assert "training_seconds" not in json.loads((found.out / "result.json").read_text())


def test_the_gradients_variance_is_that_of_the_softmaxs_own_score(leduc):
    """Only the heads' bias is trained here, and its gradient is taken by finite differences in the kernel."""
    network, simulator = random_sparse(leduc.game), CompiledSimulator(leduc, RULES)
    games = start_games(leduc, simulator.env.blanks, np.arange(12))
    collector = Collector(games, network.compiled, keeps_states=True)
    collector.play([NetworkPolicy(network.compiled, samples=True)] * 2, np.arange(12))
    played, model = collector.trajectories(), model_of(network, "cpu").requires_grad_(False)
    advantages, bias = over_the_mean(played), network.weights["heads.bias"]
    model.heads.bias.requires_grad_()

    def gains(change):
        changed = replace(network, weights=network.weights | {"heads.bias": bias + change})
        logits = changed.compiled.evaluate(leduc, played.states_of(leduc.game), np.arange(len(played))).logits
        taken = logits[played.firsts + played.chosen] - np.log(np.add.reduceat(np.exp(logits), played.firsts))
        return np.bincount(played.games % 4, taken * advantages)

    gradients = [(gains(step) - gains(-step)) / 2e-3 for step in np.eye(len(bias), dtype=np.float32) * 1e-3]
    found = gradient_variances(model, played, np.arange(12) % 4, [advantages])
    assert found[0] == pytest.approx(np.var(gradients, 1, ddof=1).sum(), rel=0.02)
