"""Handles the `device` option, which chooses between the CPU and a GPU."""

import shutil
from functools import cache
from importlib.util import find_spec
from typing import Final

from valuebench.api.options import one_of
from valuebench.engine.compiler import Engine
from valuebench.engine.cuda import driver
from valuebench.engine.cuda.engine import CudaEngine
from valuebench.envs.compiled.env import CompiledEnv
from valuebench.envs.compiled.games import KernelPolicy
from valuebench.envs.interface import Policy
from valuebench.envs.lineup import sides_of, with_sides
from valuebench.envs.policies import CompiledPolicy
from valuebench.envs.simulator import CompiledSimulator, Simulator
from valuebench.errors import DeviceError, describe
from valuebench.measure.devices import quick_check
from valuebench.runs.cluster import Cluster
from valuebench.runs.progress import Progress
from valuebench.search.policy import Search

_DEVICES: Final = ("auto", "cpu", "cuda")
GPU_WORKERS: Final = 128  # Each of these threads has a shard under way, and together they fill a launch.


def check_device(device: str, cluster: Cluster | None = None) -> None:
    """Raise at once, before any compiling, if a GPU is asked for and there is none."""
    one_of("device", device, _DEVICES)
    if device == "cuda" and not cluster:
        driver.find_gpu()


def check_cpu_only(device: str, job: str) -> None:
    one_of("device", device, _DEVICES)
    if device == "cuda":
        raise DeviceError(f"{job} runs on the CPU only. Leave out --device cuda.")


def may_have_gpu() -> bool:
    """Guess whether there is a GPU, without the second that importing numba-cuda takes."""
    return bool(find_spec("numba_cuda") and shutil.which("nvidia-smi"))


@cache
def _trusted(host: Engine) -> CudaEngine:
    gpu = CudaEngine(host)
    if (found := quick_check(gpu)).divergences:
        raise DeviceError(
            f"{gpu.gpu.name} plays {host.game.name} otherwise than the CPU. {found.divergences[0]}"
        )
    return gpu


@cache
def _trusted_with_networks(host: Engine) -> CudaEngine:
    from valuebench.nets.cuda.checking import plays_as_the_cpu_does

    if not plays_as_the_cpu_does(gpu := _trusted(host)):
        raise DeviceError(f"A network plays {host.game.name} otherwise on {gpu.gpu.name} than on the CPU.")
    return gpu


def engine_on(device: str, host: Engine, shown: Progress, *, networks: bool = False) -> Engine:
    """Return the engine for a device. A GPU is used only once some games on it have agreed with the CPU's.

    `networks` says that sparse networks are to run on it too.
    """
    if device == "cpu" or (device == "auto" and not may_have_gpu()):
        return host
    try:
        name = driver.find_gpu().name
        shown.say(f"Checking {name} against the CPU. The first time, compiling for it takes minutes.")
        with shown.waiting("Checking"):
            return _trusted_with_networks(host) if networks else _trusted(host)
    except Exception as error:
        if device == "cuda":
            raise
        shown.say(f"Using the CPU. {error if isinstance(error, DeviceError) else describe(error)}")
        return host


def place(simulator: Simulator, device: str, shown: Progress) -> int | None:
    """Move the simulator's playouts to the device, and return the number of workers it wants, if any."""
    if not isinstance(simulator, CompiledSimulator):
        check_cpu_only(device, f"{simulator.traits.name} is no compiled game, and")
        return None
    env, sides = simulator.env, sides_of(simulator.policy)
    if any(map(is_searching, sides)):
        placed = [
            _placed(each, simulator.engine, device, shown)
            if isinstance(each, Search) and is_searching(each)
            else each
            for each in sides
        ]
        simulator.policy = with_sides(simulator.policy, placed)
        return None
    # A batched policy's observations would only travel there and back. A network's gain there is unmeasured.
    if device == "cuda" or all(isinstance(each, CompiledPolicy) for each in sides):
        networks = any(isinstance(each, KernelPolicy) for each in sides)
        env.device = engine_on(device, simulator.engine, shown, networks=networks)
    return GPU_WORKERS if env.is_on_gpu and all(map(is_in_a_kernel, sides)) else None


def is_in_a_kernel(policy: Policy) -> bool:
    return isinstance(policy, CompiledPolicy | KernelPolicy)


def is_searching(policy: Policy) -> bool:
    """`argmax` and `sample` of a sparse network are searches only by name."""
    return isinstance(policy, Search) and not is_in_a_kernel(policy)


def _placed(search: Search, host: Engine, device: str, shown: Progress) -> Policy:
    if not search.method.runs_on_gpu:
        check_cpu_only(device, search.name)
        return search
    if device == "auto" and not isinstance(search.simulations.rollout, CompiledPolicy):
        return search
    gpu = engine_on(device, host, shown, networks=search.simulations.has_a_network)
    return search if gpu is host else search.on(CompiledEnv(gpu))
