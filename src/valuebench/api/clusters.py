"""The `ray` option, and the command that starts a cluster."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from valuebench.agents.search import Search
from valuebench.api.decks import as_sources
from valuebench.api.devices import GPU_WORKERS, check_cpu_only, place
from valuebench.api.options import whole_number, worker_count
from valuebench.engine.compiled import CompiledSimulator
from valuebench.engine.policy import CompiledPolicy
from valuebench.engine.simulator import Simulator
from valuebench.errors import ValuebenchError, need_extra
from valuebench.runs.cluster import Cluster, has_lent_gpu, reach
from valuebench.runs.node import serve
from valuebench.runs.progress import Progress

USUAL_PORT = 6379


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
    if has_lent_gpu():
        place(simulator, device, Progress(shown=False))
    return simulator


def place_on_nodes(simulator: Simulator, device: str) -> int:
    """As `place`, on each worker that has a GPU. Returns how many shards one takes at once, or 0."""
    policy = simulator.policy if isinstance(simulator, CompiledSimulator) else None
    if policy is None or (isinstance(policy, Search) and not policy.method.runs_on_gpu):
        check_cpu_only(device, f"{simulator.policy_name} at {simulator.traits.name}")
        return 0
    simulator.recipe = partial(_placed, simulator.recipe, device)
    if isinstance(policy, CompiledPolicy):
        return GPU_WORKERS * (device != "cpu")
    return int(device == "cuda" or (device == "auto" and isinstance(policy, Search)))


def cluster(
    *,
    join: str | None = None,
    host: str | None = None,
    port: int | None = None,
    workers: int | None = None,
    gpus: int | None = None,
) -> None:
    """Runs a Ray node until Ctrl-C: the head, at `host` and `port`, or one that joins the head's address."""
    if join is not None and (host, port) != (None, None):
        raise ValuebenchError("--host and --port are the head's. With --join, leave them out.")
    port = whole_number("port", USUAL_PORT if port is None else port, 1, 2**16 - 1)
    need_extra("ray", "ray")
    serve(
        join, host or "127.0.0.1", port, worker_count(workers), gpus and whole_number("gpus", gpus, 0, 1024)
    )
