"""The GPU's results against the CPU's. `test_without_a_gpu.py` runs this file again, on stand-ins."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import torch

import valuebench
from support.dice import dice
from support.leduc_policy import tight_policy
from support.networks import random_sparse
from support.positions import keys, started
from valuebench.api import devices
from valuebench.api.searches import build_search
from valuebench.api.weights import load_weights
from valuebench.benchmarks import selfplay
from valuebench.engine import lane
from valuebench.engine.compiler import engine_for
from valuebench.engine.cuda import driver
from valuebench.engine.cuda.engine import CudaEngine, tunings
from valuebench.envs.compiled.env import CompiledEnv, play_out
from valuebench.envs.compiled.playouts import Playouts
from valuebench.envs.policies import RANDOM
from valuebench.errors import PlayError
from valuebench.measure import devices as certify
from valuebench.nets.cuda import launching
from valuebench.nets.net import Net
from valuebench.nets.policy import NetworkPolicy
from valuebench.training.collector import Collector, start_games
from valuebench.training.hyperparameters import PPOConfig
from valuebench.training.resident import Resident

pytestmark = pytest.mark.gpu
STAND_IN = os.environ.get("STAND_IN_GPU")
GAMES = ["leduc", dice()] + ["mahjong", "ptcg"] * (STAND_IN != "simulate")
every_game = pytest.mark.parametrize("game", GAMES, ids=lambda game: getattr(game, "name", game))
with_networks = pytest.mark.parametrize("game", [each for each in GAMES if isinstance(each, str)])
QUIET = {"progress": False}


@pytest.fixture(scope="module", autouse=True)
def _gpu():
    if STAND_IN:
        getattr(import_module(f"support.{STAND_IN}d_gpu"), STAND_IN)()
    try:
        driver.find_gpu()
    except valuebench.DeviceError as error:
        pytest.skip(f"needs an NVIDIA GPU: {error}")


@pytest.fixture
def untrusted():
    def forget():
        devices._trusted.cache_clear()
        devices._trusted_with_networks.cache_clear()

    forget()
    yield
    forget()


@pytest.fixture
def network_launches(monkeypatch):
    """How many games each launch of a network has played."""
    sizes, honest = [], launching.play

    def play(network, games, rows, *rest):
        sizes.append(len(rows))
        return honest(network, games, rows, *rest)

    monkeypatch.setattr(launching, "play", play)
    return sizes


@every_game
def test_every_state_agrees_under_every_tuning(game):
    games = 24 if STAND_IN == "simulate" else 300
    result = valuebench.parity(game, games=games, pool=game == "ptcg", device="cuda", **QUIET)
    assert (result.differences, result.passed, result.games) == ([], True, games)
    assert result.decisions > 2 * games
    assert result.playouts > games


@every_game
def test_a_search_decides_the_same_on_both_devices(game):
    host = engine_for(valuebench.load_game(game))
    name = "gumbel:sims=9" if host.game.defines("resample") else "gumbel:sims=9,sees=all"
    search, states = build_search(valuebench.agent(name), host), started(host, 6).states
    on_gpu = search.on(CompiledEnv(CudaEngine(host)))
    ours, theirs = (each.decide(states, keys(1, 6)) for each in (search, on_gpu))
    assert ours.visits.sum() > 0
    for one, other in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(one, other, atol=1e-5)


def recorded(engine, network, rate):
    """Sample some games. The collector has room for far fewer decisions than they make."""
    games = start_games(engine, engine.game.blank_states(), keys(4, 9))
    collector = Collector(games, network.compiled, rate=0.001)
    collector.rate = rate
    collector.play([NetworkPolicy(network.compiled, samples=True)] * engine.game.seats, np.arange(5))
    collector.play([RANDOM, *[NetworkPolicy(network.compiled)] * (engine.game.seats - 1)], np.arange(5, 9))
    return collector.trajectories(network.unit)


@pytest.mark.parametrize("rate", [1, 0.7])
@with_networks
def test_a_network_records_the_same_decisions_and_leaves_them_on_the_gpu(game, rate):
    host = engine_for(valuebench.load_game(game))
    ours, theirs = (recorded(engine, random_sparse(host.game), rate) for engine in (host, CudaEngine(host)))
    assert len(ours) > 9
    assert [type(theirs.blind), type(theirs.moves)] == [Resident] * 2
    theirs = replace(theirs, blind=theirs.blind.tensor.cpu().numpy(), moves=theirs.moves.tensor.cpu().numpy())
    np.testing.assert_equal(theirs.to_shard(), ours.to_shard())


@with_networks
def test_a_search_on_a_network_never_brings_a_world_to_the_host(game, launches):
    host = engine_for(valuebench.load_game(game))
    network = random_sparse(host.game)
    described = valuebench.agent("gumbel:sims=9,horizon=1", evaluator=Net(host.game.name, network, network))
    search, states = build_search(described, host), started(host, 4).states
    on_gpu = search.on(CompiledEnv(CudaEngine(host)))
    ours, theirs = (each.decide(states, keys(1, 4)) for each in (search, on_gpu))
    assert ours.visits.sum() > 0
    assert launches.count("branch") >= 2
    assert "gather" not in launches
    np.testing.assert_equal(tuple(theirs), tuple(ours))


def test_ppo_learns_the_same_weights_from_games_on_the_gpu(monkeypatch, network_launches):
    monkeypatch.setattr("valuebench.training.ppo_loop._LEAST_ON_A_GPU", 1)
    size = {"rounds": 1, "round_games": 32, "rollout_games": 16, "test_games": 32, "clone_games": 0}
    weights, game = [], valuebench.load_game("leduc")
    for device in ("cpu", "auto"):
        assert network_launches == []
        run = valuebench.ppo(game, device=device, out=device, workers=1, **size, **QUIET)
        weights.append(load_weights(game, run.weights).policy.weights["heads.weight"])
    assert network_launches.count(16) >= 2
    np.testing.assert_allclose(*weights, atol=0 if STAND_IN else 0.02)


def test_a_networks_playouts_give_the_same_ceiling_and_match(network_launches):
    network = random_sparse(valuebench.load_game("leduc"))
    policy = valuebench.agent("sample", evaluator=Net("leduc", network, network))
    size = {"games": 12, "snapshots": 1, "replays": 2, "metropolis_steps": 2, "discount": 0.9}
    for device in ("cpu", "auto", "cuda"):
        assert network_launches == []
        valuebench.ceiling("leduc", policy=policy, device=device, out=device, **size, **QUIET)
    assert sum(network_launches) >= 24
    assert Path("cpu/replays.parquet").read_bytes() == Path("cuda/replays.parquet").read_bytes()
    network_launches.clear()
    ours, theirs = (
        valuebench.match("leduc", policy, "random", games=41, device=device, out=f"m-{device}", **QUIET)
        for device in ("cpu", "cuda")
    )
    assert (ours.mean_return, sum(network_launches)) == (theirs.mean_return, 41)


def test_threads_share_a_networks_launches(leduc):
    gpu, policy = CudaEngine(leduc), NetworkPolicy(random_sparse(leduc.game).compiled, samples=True)

    def totals(engine, index):
        origins = started(leduc, 3, index).states
        games = Playouts(origins, 1 + np.arange(4 + index) % 2, lane.REDRAW, *[keys(index, 4 + index)] * 2)
        return play_out(engine, games, [policy, RANDOM]).tobytes()

    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(totals, [gpu] * 6, range(6))) == [totals(leduc, index) for index in range(6)]


def test_a_gpu_whose_network_differs_is_refused(monkeypatch, untrusted):
    def last_place(_, kernel, threads, *arguments):
        if getattr(arguments[-1], "dtype", None) == np.float32:
            arguments[-1][-1] = np.nextafter(arguments[-1][-1], 9)

    flip_after(monkeypatch, "run", last_place)
    policy = valuebench.agent("argmax", evaluator=Net("leduc", random_sparse(valuebench.load_game("leduc"))))
    with pytest.raises(valuebench.DeviceError, match="A network plays leduc otherwise"):
        valuebench.match("leduc", policy, "random", device="cuda")


def flip_after(monkeypatch, method, spoil):
    honest = getattr(CudaEngine, method)

    def faulty(self, *arguments):
        found = honest(self, *arguments)
        spoil(found, *arguments)
        return found

    monkeypatch.setattr(CudaEngine, method, faulty)


def wrong_card(fetched, *_):
    fetched["rolls"][-1:] ^= 1


def last_bit(_, *arguments):
    totals = arguments[-2]["total"]
    totals[:] = np.nextafter(totals, 9)


def wrong_mask(_, kernel, *arguments):
    if kernel == "observe_rows":
        arguments[-2][0, 0] ^= True


@pytest.mark.parametrize(
    ("method", "spoil", "field"),
    [
        ("fetch", wrong_card, "state.rolls"),
        ("play_out", last_bit, "lane.total"),
        ("launch", wrong_mask, "mask[0]"),
    ],
)
def test_a_planted_fault_is_named(monkeypatch, method, spoil, field):
    flip_after(monkeypatch, method, spoil)
    result = valuebench.parity("leduc", games=12, device="cuda", **QUIET)
    assert not result.passed
    assert field in result.differences[0]
    assert "FAILED" in result.report.read_text()


def test_comparing_nothing_is_no_pass(monkeypatch):
    monkeypatch.setattr(certify._Lockstep, "run", lambda self, with_features: certify.Comparison(games=5))
    assert not valuebench.parity("leduc", games=5, device="cuda", **QUIET).passed


def test_a_gpu_that_differs_is_left_by_auto_and_refused_by_cuda(monkeypatch, untrusted, capsys):
    flip_after(monkeypatch, "play_out", last_bit)
    honest = valuebench.match("leduc", "random", "random", games=20, device="cpu", out="cpu")
    chosen = valuebench.match("leduc", "random", "random", games=20, out="auto")
    assert chosen.mean_return == honest.mean_return
    assert "Using the CPU" in capsys.readouterr().err
    with pytest.raises(valuebench.DeviceError, match="otherwise than the CPU"):
        valuebench.match("leduc", "random", "random", games=20, device="cuda")


@pytest.fixture
def launches(monkeypatch):
    """The names of the kernels that have run."""
    names = []
    flip_after(monkeypatch, "_launch", lambda _, name, *rest: names.append(name))
    return names


@pytest.mark.parametrize(("game", "policy"), [(each, None) for each in GAMES] + [("leduc", tight_policy)])
def test_ceiling_writes_the_same_table(game, policy, launches):
    size = {
        "games": 12,
        "snapshots": 1,
        "replays": 2,
        "metropolis_steps": 2,
        "discount": 0.9,
        "policy": policy,
    }
    for device in ("cpu", "cuda"):
        assert launches == []
        valuebench.ceiling(game, device=device, out=device, **size, **QUIET)
    assert "play" in launches
    for name in ("replays.parquet", "result.json"):
        assert Path("cpu", name).read_bytes() == Path("cuda", name).read_bytes()


@pytest.mark.parametrize("agent", ["random", tight_policy])
def test_match_gives_the_same_result(agent, launches):
    for device in ("cpu", "cuda"):
        valuebench.match("leduc", agent, "random", games=41, device=device, out=device, **QUIET)
    assert "play" in launches
    assert Path("cpu/result.json").read_bytes() == Path("cuda/result.json").read_bytes()


@pytest.mark.parametrize("layout", [0, 1])
def test_threads_share_launches_that_are_cut_to_the_free_memory(leduc, monkeypatch, layout):
    gpu = CudaEngine(leduc).tuned(tunings()[layout])
    monkeypatch.setattr(CudaEngine, "capacity", lambda self: 7)

    def totals(engine, index):
        origins = leduc.game.blank_states()[[0, 0]]
        origins["rolls"] = index, index + 50  # So that it shows whose origin was taken.
        games = Playouts(origins, np.arange(9) % 2, lane.START, keys(index, 9), keys(index + 9, 9))
        return play_out(engine, games, [RANDOM] * 2, seat=index % 2).tobytes()

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(totals, [gpu] * 8, range(8))) == [totals(leduc, index) for index in range(8)]


def test_a_launch_has_no_more_blocks_than_its_kernel_lets_run_at_once(leduc, monkeypatch):
    gpu, grids = CudaEngine(leduc), []
    kernel = gpu.kernel("play")

    class Watched:
        def __getitem__(self, grid):
            grids.append(grid)
            return kernel[grid]

    monkeypatch.setattr(gpu, "kernel", lambda name: Watched())
    monkeypatch.setattr(driver, "resident_blocks", lambda kernel, block: 1)
    games = Playouts(leduc.game.blank_states(), np.zeros(20, np.int64), lane.START, keys(0, 20), keys(1, 20))
    assert play_out(gpu, games, [RANDOM] * 2).tobytes() == play_out(leduc, games, [RANDOM] * 2).tobytes()
    assert grids == [(1, gpu.tuning.block)]


def test_a_fault_on_the_gpu_is_raised():
    host = engine_for(dice())
    blanks = host.game.blank_states()
    blanks["error"] = 3
    games = Playouts(blanks, np.zeros(4, np.int64), lane.START, keys(0, 4), keys(1, 4))
    with pytest.raises(PlayError, match="error code 3"):
        play_out(CudaEngine(host), games, [RANDOM])


@every_game
def test_the_environment_gives_the_same_steps_as_on_numpy(game):
    cpu, gpu = (
        valuebench.vector_env(game, 5, oracle=True, device=device, **QUIET) for device in ("cpu", "cuda")
    )
    rng, ended, ours, theirs = np.random.default_rng(0), 0, cpu.reset(3), gpu.reset(3)
    saved = [env.snapshot([2]) for env in (cpu, gpu)]
    while ended < 5:
        for one, other in zip(ours, theirs, strict=True):
            assert other.device.type == CudaEngine.torch_device
            assert np.array_equal(one, other.cpu().numpy())
        actions = ours.options[np.arange(5), rng.integers(ours.counts), 0]
        ours, theirs = cpu.step(actions), gpu.step(torch.as_tensor(actions, device=CudaEngine.torch_device))
        ended += ours.terminated.sum()
    assert np.array_equal(cpu.restore(saved[0]).oracle, gpu.restore(saved[1]).oracle.cpu().numpy())
    with pytest.raises(valuebench.ValuebenchError, match="illegal in lane 0"):
        gpu.step([-1] * 5)


@pytest.mark.skipif(
    STAND_IN != "emulate", reason="the simulator is too slow, and `make gpu` runs them itself"
)
def test_the_benchmarks_name_the_gpu_and_measure_every_stream_and_tuning():
    figures = valuebench.bench(["cuda", "tunings"], **QUIET).to_dict()
    assert driver.find_gpu().name in figures.pop("machine")
    assert len(figures) == 2 * 2 * (3 + 24)
    assert min(figures.values()) > 0


@pytest.mark.skipif(STAND_IN != "emulate", reason="as above")
def test_the_learners_benchmark_plays_and_trains_with_the_networks_kernel(monkeypatch, network_launches):
    monkeypatch.setattr(selfplay, "_GPU_PLAYOUTS", 48)
    monkeypatch.setattr(selfplay, "_ON_A_GPU", PPOConfig(rollout_games=8))
    monkeypatch.setattr("valuebench.training.ppo_loop._LEAST_ON_A_GPU", 8)
    figures = valuebench.bench(["cuda-learner"], **QUIET).to_dict()
    assert figures["cuda_network_games_per_second"] > 0 < figures["cuda_ppo_games_per_second"]
    assert {8, 48} <= set(network_launches)
