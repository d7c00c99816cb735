"""Dense networks, and the summaries that they read."""

import numpy as np
import pytest
import torch

import valuebench
from support.networks import midgame, random_dense
from support.ptcg_play import every_state
from valuebench.engine import lane
from valuebench.engine.contract import BLIND, ORACLE, ORDER
from valuebench.engine.layout import dtype_of, take
from valuebench.envs.compiled.checks import summaries_do_not_peek
from valuebench.envs.compiled.games import CompiledGames
from valuebench.nets.dense.layers import weight_sizes
from valuebench.nets.dense.reading import Options, reading_of
from valuebench.nets.shape import Shape
from valuebench.search.moves import list_moves, options_of
from valuebench.training.dense_model import DenseModel
from valuebench.training.embedding import Inputs
from valuebench.training.presets import CROSS_VALIDATION


@pytest.mark.parametrize("name", ["leduc", "mahjong", "ptcg"])
@pytest.mark.parametrize("layers", [0, 2])
def test_numpy_computes_what_pytorch_does(request, name, layers):
    engine = request.getfixturevalue(name)
    batch, rows = midgame(engine)
    critic = random_dense(engine.game, is_policy=False, shape=Shape(32, 24, 2, layers, 4))
    summaries, none = torch.from_numpy(batch.summarize(rows, ORACLE)), torch.zeros(0)
    outputs = np.tanh(DenseModel(critic)(Inputs(summaries, none, none))[1].detach().numpy() / 2)
    values, actors = critic.values(batch, rows), batch.current_player(rows)
    assert outputs.std() > 1e-3
    for offset in range(engine.game.seats):
        own = values[np.arange(len(rows)), (actors + offset) % engine.game.seats]
        assert own == pytest.approx(outputs[:, offset], abs=1e-4)


def test_a_ptcg_policy_reads_neither_the_order_of_the_bench_nor_an_actions_number(ptcg):
    (batch, rows), policy = midgame(ptcg), random_dense(ptcg.game, is_policy=True)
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
