"""The `ray` option, and the command that starts a cluster."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from valuebench.api.config.base import command
from valuebench.api.config.machines import HEAD_HOST, HEAD_PORT, ClusterConfig
from valuebench.api.decks import as_sources
from valuebench.api.devices import GPU_WORKERS, check_cpu_only, is_in_a_kernel, is_searching, place
from valuebench.api.options import worker_count
from valuebench.envs.lineup import sides_of
from valuebench.envs.policies import CompiledPolicy
from valuebench.envs.simulator import CompiledSimulator, Simulator
from valuebench.errors import ValuebenchError, need_extra
from valuebench.runs.cluster import Cluster, has_assigned_gpu, reach
from valuebench.runs.node import serve
from valuebench.runs.progress import Progress
from valuebench.search.policy import Search


def cluster_at(address: str | None, carry: Any, device: str) -> Cluster | None:
    carried = tuple(Path(each).expanduser().resolve() for each in as_sources(carry))
    if address is None:
        if carried:
            raise ValuebenchError("--carry names files for a cluster. Give --ray too.")
        return None
    if missing := [path for path in carried if not path.exists()]:
        raise ValuebenchError(f"There is no {missing[0]} to carry.")
    need_extra("ray", "ray")
    reach(address)
    return Cluster(address, carried, gpu_shards=int(device != "cpu"), uses_cores=device != "cuda")


def _placed(recipe: Callable[[], Simulator], device: str) -> Simulator:
    simulator = recipe()
    if has_assigned_gpu():
        place(simulator, device, Progress(shown=False))
    return simulator


def place_on_nodes(simulator: Simulator, device: str) -> int:
    """As `place`, on each worker that has a GPU. Returns how many shards one takes at once, or 0."""
    sides = sides_of(simulator.policy)
    searches = [each for each in sides if isinstance(each, Search) and is_searching(each)]
    if not isinstance(simulator, CompiledSimulator) or not all(each.method.runs_on_gpu for each in searches):
        check_cpu_only(device, f"{simulator.policy_name} at {simulator.traits.name}")
        return 0
    simulator.recipe = partial(_placed, simulator.recipe, device)
    if all(isinstance(each, CompiledPolicy) for each in sides):
        return GPU_WORKERS * (device != "cpu")
    if all(map(is_in_a_kernel, sides)):
        return GPU_WORKERS * (device == "cuda")
    return int(device == "cuda" or (device == "auto" and bool(searches)))


@command(ClusterConfig)
def cluster(config: ClusterConfig) -> None:
    """Run a Ray node until Ctrl-C. It is the head, unless it is given a head's address to `join`."""
    need_extra("ray", "ray")
    serve(
        config.join,
        config.host or HEAD_HOST,
        config.port or HEAD_PORT,
        worker_count(config.workers),
        config.gpus,
    )
