import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.numpy import save_file

import valuebench
from support.positions import started
from support.ptcg_play import every_state
from support.towers import QUIET, random_net, random_tower
from valuebench.api.searches import build_search
from valuebench.engine import lane
from valuebench.engine.contract import BLIND, ORACLE, ORDER
from valuebench.engine.layout import dtype_of, take
from valuebench.envs.compiled.checks import summaries_do_not_peek
from valuebench.envs.compiled.games import CompiledGames
from valuebench.learn.presets import CROSS_VALIDATION
from valuebench.learn.tensors import Tensors
from valuebench.nets.layers import Layers, weight_sizes
from valuebench.nets.reading import Options, reading_of
from valuebench.nets.shape import Shape
from valuebench.nets.stored import load_net, save_net, write_arrays
from valuebench.search.moves import list_moves, options_of


def midgame(engine, games=200):
    batch = started(engine, games)
    batch.advance_for(
        batch.running(),
        lane.EXPERT,
        np.arange(games) % 2 if engine.game.max_steps < 10 else np.arange(games) % 40,
    )
    return batch, batch.running()


@pytest.mark.parametrize("name", ["leduc", "mahjong", "ptcg"])
@pytest.mark.parametrize("layers", [0, 2])
def test_numpy_computes_what_pytorch_does(request, name, layers):
    engine = request.getfixturevalue(name)
    (batch, rows), shape = midgame(engine), Shape(32, 24, 2, layers, 4)
    summaries, options = (
        batch.summarize(rows, BLIND),
        options_of(batch, rows, list_moves(batch, rows, rows)),
    )
    policy, critic = (random_tower(engine.game, is_policy=each, shape=shape) for each in (True, False))

    def in_pytorch(tower):
        weights = {name: torch.from_numpy(each) for name, each in tower.weights.items()}
        return Layers(tower.reading, shape, weights, Tensors("cpu"))

    logits = policy.logits(summaries, options)
    assert logits.std() > 1e-3
    assert logits == pytest.approx(in_pytorch(policy).logits(summaries, options).numpy(), abs=1e-4)
    values = np.tanh(in_pytorch(critic).values(summaries).numpy() / 2)
    assert critic.values(summaries, 0 * rows) == pytest.approx(values, abs=1e-4)
    assert critic.values(summaries, 0 * rows + 1) == pytest.approx(np.roll(values, 1, 1), abs=1e-4)


def test_a_ptcg_policy_reads_neither_the_order_of_the_bench_nor_an_actions_number(ptcg):
    (batch, rows), policy = midgame(ptcg), random_tower(ptcg.game, is_policy=True)
    summaries, options = (
        batch.summarize(rows, BLIND),
        options_of(batch, rows, list_moves(batch, rows, rows)),
    )
    pointer = ptcg.game.option_fields.index("token")
    tokens = summaries[:, policy.reading.families[-1].ids["id"][:, 0]]
    pointing = np.flatnonzero(
        (options.features[:, pointer] > 0) & (batch.states["turn"][rows] > 0)[options.owners]
    )
    targets = options.features[pointing, ptcg.game.option_fields.index("target")]
    assert len(pointing) > 100
    assert (tokens[options.owners[pointing], options.features[pointing, pointer] - 3] == targets).all()

    options.features[:, pointer] = 0
    turned, renumbered = summaries.copy(), options.features.copy()
    named = turned.view(dtype_of(ptcg.game.summary))
    named["bench"], renumbered[:, 0] = named["bench"][..., ::-1].copy(), 7
    assert (turned != summaries).any()
    assert policy.logits(turned, Options(renumbered, options.owners)) == pytest.approx(
        policy.logits(summaries, options), abs=1e-5
    )


def test_the_papers_mahjong_critic_has_ten_million_parameters(mahjong):
    sizes = weight_sizes(reading_of(mahjong.game, False), CROSS_VALIDATION["paper"].shape, False)
    assert sum(np.prod(size) for _, size in sizes) == pytest.approx(1e7, rel=0.05)


@pytest.mark.parametrize("name", ["mahjong", "ptcg"])
def test_each_sight_shows_more_and_a_planted_peek_is_caught(request, monkeypatch, name):
    engine = request.getfixturevalue(name)
    batch, rows = midgame(engine)
    states = every_state(engine, lane.RANDOM, 30) if name == "ptcg" else take(batch.states, rows)
    assert summaries_do_not_peek(engine, states) > 150
    summarize = CompiledGames.summarize
    for sight in (BLIND, ORACLE):
        monkeypatch.setattr(
            CompiledGames,
            "summarize",
            lambda batch, rows, asked, sight=sight: summarize(
                batch, rows, min(ORDER, asked + (asked == sight))
            ),
        )
        with pytest.raises(valuebench.GameError, match="cannot see"):
            summaries_do_not_peek(engine, states)


def test_weights_come_back_as_they_were_saved(leduc):
    net = replace(random_net(leduc.game), recipe={"games": 3})
    save_net(Path("net.safetensors"), net)
    back = load_net(leduc.game, Path("net.safetensors"))
    assert back.recipe == net.recipe
    for ours, theirs in ((net.policy, back.policy), (net.critic, back.critic)):
        assert ours.design == theirs.design
        assert all((ours.weights[name] == each).all() for name, each in theirs.weights.items())


class Bomb:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


def spoilt(change):
    def write(path, game):
        description, arrays = random_net(game).serialize()
        change(about := json.loads(description), arrays)
        write_arrays(path, json.dumps(about), arrays)

    return write


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path, game: None, "no file of weights"),
        (lambda path, game: path.write_bytes(pickle.dumps(Bomb())), "no safetensors file"),
        (lambda path, game: save_file({"x": np.ones(2)}, path), "not from `valuebench train`"),
        (spoilt(lambda about, arrays: about.update(format=2)), "newer valuebench"),
        (spoilt(lambda about, arrays: about.update(game="go")), "are for go, not leduc"),
        (spoilt(lambda about, arrays: about.update(recipe=3)), "damaged"),
        (spoilt(lambda about, arrays: about["policy"].update(reads="x")), "other features"),
        (spoilt(lambda about, arrays: about["policy"]["shape"].update(layers=10**9)), "damaged"),
        (spoilt(lambda about, arrays: about["critic"]["shape"].update(trunk=5)), "damaged"),
        (spoilt(lambda about, arrays: arrays["critic.trunk.bias"].fill(np.nan)), "NaN"),
    ],
)
def test_bad_weights_are_refused_and_never_run(leduc, write, message):
    write(Path("net.safetensors"), leduc.game)
    with pytest.raises(valuebench.WeightsError, match=message):
        valuebench.match("leduc", "argmax:evaluator=net.safetensors", "rules", games=2, **QUIET)
    assert not Path("unpickled").exists()


def test_a_run_is_found_by_its_own_spelling_and_never_taken_for_the_shipped_weights(ptcg):
    for name in ("MyRun", "alphamon"):
        Path(name).mkdir()
        save_net(Path(name, "best.safetensors"), random_net(ptcg.game))

    def digest(name):
        return build_search(valuebench.agent(name), ptcg).simulations.evaluator.net.digest

    assert digest("argmax:evaluator=MyRun") == digest("argmax:evaluator=./alphamon") != digest("argmax")
    with pytest.raises(valuebench.WeightsError, match="names both"):
        digest("argmax:evaluator=alphamon")
