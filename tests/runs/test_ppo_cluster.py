"""PPO with its actors on a Ray cluster."""

from pathlib import Path

import pytest

import valuebench
from support.clusters import two_nodes


@pytest.mark.slow
def test_actors_on_two_nodes_give_the_weights_of_a_local_run():
    sizes = {"clone_games": 0, "rounds": 2, "round_games": 256, "test_games": 64}
    line = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in sizes.items())
    with two_nodes("--gpus", "0") as cluster:
        cluster.run(f"ppo leduc {line} --critic-mode standalone --out spread")
        assert not cluster.strays.exists()
    valuebench.ppo("leduc", critic_mode="standalone", out="here", workers=1, progress=False, **sizes)
    for file in ("result.json", "best.safetensors"):
        assert Path("spread", file).read_bytes() == Path("here", file).read_bytes()
