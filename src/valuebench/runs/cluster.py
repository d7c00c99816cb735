"""Runs a function over shard indices on a Ray cluster. docs/guides/clusters.md has the manual."""

import ipaddress
import logging
import os
import socket
import uuid
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from pickle import PicklingError
from typing import Any, Final
from unittest.mock import patch

from valuebench.errors import RunError, ValuebenchError, describe
from valuebench.runs.packaging import PackedJob, package_digest
from valuebench.runs.workers import ONE_THREAD, Job, on_threads, unsendable

_RETRIES: Final = 5  # How often a shard is tried again after its worker or node has died.
_QUEUED: Final = 2  # Tasks for each core, so that none waits for the next.
_LOOK_SECONDS: Final = 2  # How often to look for nodes that have come or gone.
_CONNECT_SECONDS: Final = 10

_worker: dict[str, Any] = {}


def has_assigned_gpu() -> bool:
    """Say whether this process is a worker to which Ray has assigned a GPU."""
    return bool(_worker.get("has_gpu"))


def reach(address: str) -> str:
    """Check that the cluster answers, sooner than Ray would, and return our IP address on the route there."""
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and 0 < int(port) < 2**16) or "/" in host:
        raise ValuebenchError(
            f"Give the cluster's address as HOST:PORT, such as 127.0.0.1:6379, not {address!r}."
        )
    try:
        with socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS) as connection:
            return str(connection.getsockname()[0])
    except OSError as error:
        raise RunError(
            f"No cluster answers at {address}: {error}. `valuebench cluster` starts one."
        ) from None


@contextmanager
def quiet_ray(own_address: str) -> Iterator[Any]:
    """Yield Ray with its usage statistics off, and keep it from finding its address by a route to 8.8.8.8."""
    is_spread = not ipaddress.ip_address(own_address).is_loopback
    # Despite its name, the second works on any system. It keeps the processes that Ray starts on loopback.
    variables = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": str(int(is_spread))}
    import ray

    with (
        patch.dict(os.environ, variables),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", True),
        patch("ray._private.services.node_ip_address_from_perspective", return_value=own_address),
    ):
        yield ray


@dataclass(frozen=True)
class Cluster:
    """A Ray cluster to run shards on, and the user's files to send to its nodes."""

    address: str
    carried: tuple[Path, ...] = ()
    gpu_shards: int = 0  # The shards that a GPU works on at once. With 0, GPUs are not used.
    uses_cores: bool = True

    @contextmanager
    def _joined(self) -> Iterator[Any]:
        with quiet_ray(reach(self.address)) as ray:
            if ray.is_initialized():
                raise RunError("This process has already joined a Ray cluster. Call ray.shutdown() first.")
            try:
                ray.init(self.address, logging_level=logging.ERROR, log_to_driver=False)
            except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
                raise RunError(
                    f"Joining {self.address} failed. Is this machine one of its nodes? {error}"
                ) from None
            try:
                yield ray
            finally:
                ray.shutdown()  # This also ends the tasks that are under way.

    @contextmanager
    def _with_job(self, job: Any) -> Iterator[tuple[Any, Any]]:
        """Join the cluster and store the job in it. Yield Ray, and the job's reference."""
        try:
            packed_job = PackedJob.pack(job, self.carried)
        except (PicklingError, TypeError, AttributeError, ValueError) as error:
            raise unsendable(error) from error
        with self._joined() as ray:
            try:
                yield ray, ray.put(packed_job)
            except ray.exceptions.RayTaskError as error:
                if isinstance(error.cause, ValuebenchError):
                    raise error.cause from None
                raise RunError(f"A node failed. Has each the same valuebench and extras?\n{error}") from None
            except ray.exceptions.RayError as error:
                raise RunError(f"The cluster has failed. Finished work is kept. {error}") from None

    def run(self, job: Job, indices: list[int], lifetime: int | None) -> Generator[tuple[int, bytes]]:
        """Yield the job's results as they come. A worker is replaced after `lifetime` shards."""
        with self._with_job(job) as (ray, packed_job):
            if not self.uses_cores and not ray.cluster_resources().get("GPU"):
                raise RunError(f"The cluster at {self.address} has no GPU. Leave out --device cuda.")
            yield from self._dispatch(ray, packed_job, deque(indices), lifetime)

    @contextmanager
    def serving(self, job: Callable[[Any, Any], Any]) -> Iterator["Service"]:
        """Keep the job loaded on the nodes' cores, to be called again and again."""
        with self._with_job(job) as (ray, packed_job):
            yield Service(ray, ray.remote(max_retries=_RETRIES)(_serve), uuid.uuid4().hex, packed_job)

    def _dispatch(
        self, ray: Any, packed_job: Any, waiting: deque[int], lifetime: int | None
    ) -> Iterator[tuple[int, bytes]]:
        # In a list, the packed job is fetched only by a worker that has not unpacked it yet.
        job = uuid.uuid4().hex, [packed_job]
        task = ray.remote(max_retries=_RETRIES, max_calls=lifetime or 0)(_work)
        on_cores, gpus = set[Any](), _GpuWorkers(ray, job, waiting, self.gpu_shards)
        while waiting or on_cores or gpus.busy:
            has = ray.cluster_resources()
            if self.uses_cores and not has.get("GPU"):  # The last GPU may have gone.
                gpus.recall()
            gpus.fill(has.get("GPU", 0) * bool(self.gpu_shards))
            while waiting and len(on_cores) < max(1, has.get("CPU", 0)) * _QUEUED * self.uses_cores:
                on_cores.add(task.remote(*job, [waiting.popleft()], False))
            for done in ray.wait([*gpus.busy, *on_cores], timeout=_LOOK_SECONDS)[0]:
                on_cores.discard(done)
                yield from gpus.collect(done) if done in gpus.busy else ray.get(done)


class _GpuWorker:
    def work(self, name: str, packed: list[Any], shards: list[int]) -> list[tuple[int, bytes]]:
        return _work(name, packed, shards, True)


class _GpuWorkers:
    """A Ray actor for each GPU.

    A process keeps the first GPU that it used. Ray assigns one to each task anew, but to an actor for life.
    """

    def __init__(self, ray: Any, job: tuple[str, list[Any]], waiting: deque[int], at_once: int) -> None:
        self._ray, self._job, self._waiting, self._at_once = ray, job, waiting, at_once
        self._new = ray.remote(num_cpus=0, num_gpus=1)(_GpuWorker).remote
        self._deaths = Counter[int]()
        self.busy: dict[Any, tuple[Any, list[int]]] = {}  # The worker and shards of each pending result.

    def fill(self, gpus: float) -> None:
        while self._waiting and len(self.busy) < gpus:
            self._send(self._new())

    def collect(self, done: Any) -> list[tuple[int, bytes]]:
        """Return finished shards, and give their worker more. Those of a dead worker wait again."""
        worker, shards = self.busy.pop(done)
        try:
            results: list[tuple[int, bytes]] = self._ray.get(done)
        except self._ray.exceptions.RayActorError:
            self._deaths.update(shards)
            if max(self._deaths.values()) > _RETRIES:
                raise
            self._waiting.extendleft(reversed(shards))
            return []
        if self._waiting:
            self._send(worker)
        else:
            self._ray.kill(worker)  # Another worker may be waiting for its GPU.
        return results

    def recall(self) -> None:
        while self.busy:
            worker, shards = self.busy.popitem()[1]
            self._ray.kill(worker)
            self._waiting.extendleft(reversed(shards))

    def _send(self, worker: Any) -> None:
        shards = [self._waiting.popleft() for _ in range(min(len(self._waiting), self._at_once))]
        self.busy[worker.work.remote(*self._job, shards)] = worker, shards


@dataclass(frozen=True)
class Service:
    """A job that is loaded on a cluster."""

    ray: Any
    task: Any
    name: str
    packed_job: Any

    @property
    def cores(self) -> int:
        return max(1, int(self.ray.cluster_resources().get("CPU", 0)))

    def start(self, shared: Any, items: Sequence[Any]) -> Callable[[], list[Any]]:
        """Begin `job(shared, item)` for each item, and return a function that waits for the answers."""
        stored = self.ray.put(shared)
        return partial(
            self.ray.get, [self.task.remote(self.name, [self.packed_job], stored, each) for each in items]
        )


def _serve(name: str, packed: list[Any], shared: Any, item: Any) -> Any:
    # Ray's arrays are read-only, and a kernel is compiled for writable ones.
    return _loaded(name, packed, False)(deepcopy(shared), deepcopy(item))


def _work(name: str, packed: list[Any], shards: list[int], has_gpu: bool) -> list[tuple[int, bytes]]:
    from threadpoolctl import threadpool_limits

    job = _loaded(name, packed, has_gpu)
    with threadpool_limits(1):
        return list(on_threads(job, shards, len(shards)))


def _loaded(name: str, packed: list[Any], has_gpu: bool) -> Any:
    """Return the job, which this worker unpacks only once."""
    import ray

    if _worker.get("loaded") != (name, has_gpu):
        packed_job: PackedJob = ray.get(packed[0])
        if packed_job.package != package_digest():
            raise RunError(
                f"The node {socket.gethostname()} has another valuebench. Install the same on every node."
            )
        os.environ.update(ONE_THREAD)
        _worker["has_gpu"] = has_gpu
        try:
            _worker["job"] = packed_job.unpack()
        except Exception as error:
            cause = error if isinstance(error, ValuebenchError) else describe(error)
            raise RunError(
                f"The node {socket.gethostname()} cannot load the game or an agent: "
                f"{str(cause).rstrip('.')}. If your code opens a file itself, name that with --carry."
            ) from None
        _worker["loaded"] = name, has_gpu
    return _worker["job"]
