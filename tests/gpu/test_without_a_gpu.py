"""What can be shown of the CUDA path on any machine."""

import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from valuebench.engine.cuda.building import KERNELS
from valuebench.engine.pooling import RequestBatcher
from valuebench.nets.cuda import building as networks

TESTS = Path(__file__).parents[1]
COMPILE = """
import sys, valuebench
from pathlib import Path
from support.absent_gpu import pretend
from valuebench.engine.cuda.building import kernel_for
from valuebench.nets.cuda import building as networks
pretend(setattr)
for name in sys.argv[2:]:
    function, _, limit = name.partition(":")
    game, own = valuebench.load_game(sys.argv[1]), function.partition("network-")[2]
    found = networks.kernel_for(game, False, own) if own else kernel_for(game, function, int(limit or 0))
    (kernel,) = found.overloads.values()
    Path(f"{name}.ptx").write_text(kernel.library.get_asm_str())
    Path(f"{name}.cubin").write_bytes(kernel.library.get_cubin().code)
"""


def python(*arguments, **variables):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(TESTS), *sys.path])} | variables
    return subprocess.run(
        [sys.executable, *map(str, arguments)], env=environment, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("game", "kernels"),
    [
        ("mahjong", ["play"]),
        ("leduc", KERNELS),
        pytest.param("mahjong", KERNELS, marks=pytest.mark.slow),
        pytest.param("ptcg", KERNELS, marks=pytest.mark.slow),
    ],
)
def test_kernels_compile_to_machine_code_for_an_h100(game, kernels):
    done = python("-c", COMPILE, game, *kernels)
    assert done.returncode == 0, done.stderr[-2000:]
    assert "stock pipeline" not in done.stderr
    for name in kernels:
        assert Path(f"{name}.cubin").read_bytes().startswith(b"\x7fELF")
        assert ".target sm_90" in Path(f"{name}.ptx").read_text()
    # A fused multiply-add would round otherwise than the CPU does.
    assert "mul.rn.f64" in (play := Path("play.ptx").read_text())
    assert "fma." not in play


@pytest.mark.parametrize(
    "game", ["leduc", *(pytest.param(each, marks=pytest.mark.slow) for each in ("mahjong", "ptcg"))]
)
def test_a_networks_kernels_compile_for_an_h100_and_round_as_the_cpu_does(game):
    done = python("-c", COMPILE, game, *(f"network-{name}" for name in networks.KERNELS))
    assert done.returncode == 0, done.stderr[-2000:]
    for name in networks.KERNELS:
        code = Path(f"network-{name}.ptx").read_text()
        assert Path(f"network-{name}.cubin").read_bytes().startswith(b"\x7fELF")
        assert "mul.rn.f32" in code
        assert re.search(r"ld[.\w]*\.v4\.[fb]32", code)
        assert "fma.rn.f32" not in code


def test_a_register_limit_reaches_the_machine_code():
    def registers(name):
        # In a cubin, the attribute EIATTR_REGCOUNT holds a function's symbol, and then its count.
        return re.search(rb"\x04\x2f\x08\x00....(.)", Path(f"{name}.cubin").read_bytes(), re.DOTALL)[1][0]

    done = python("-c", COMPILE, "leduc", "play", "play:24")
    assert done.returncode == 0, done.stderr[-2000:]
    assert registers("play:24") <= 24 < registers("play")


@pytest.mark.parametrize(
    ("stand_in", "variables"),
    [("simulate", {"NUMBA_ENABLE_CUDASIM": "1"}), pytest.param("emulate", {}, marks=pytest.mark.slow)],
)
def test_the_launches_pass_on_a_stand_in(stand_in, variables):
    done = python("-m", "pytest", "-q", TESTS / "gpu/test_launches.py", STAND_IN_GPU=stand_in, **variables)
    assert done.returncode == 0, done.stdout[-4000:]
    assert "needs an NVIDIA GPU" not in done.stdout


@pytest.mark.parametrize(
    ("command", "variables", "message"),
    [
        ("parity ptcg", {}, "finds no NVIDIA GPU"),
        ("ceiling leduc", {}, "finds no NVIDIA GPU"),
        ("match leduc random random", {"NUMBA_ENABLE_CUDASIM": "1"}, "the simulator is no GPU"),
    ],
)
def test_with_no_gpu_cuda_fails_and_leaves_nothing(command, variables, message):
    arguments = ("-m", "valuebench", *command.split(), "--device", "cuda", "--json")
    done = python(*arguments, CUDA_VISIBLE_DEVICES="", **variables)
    assert (done.returncode, done.stdout, list(Path().iterdir())) == (1, "", [])
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_kernels_compile_where_numpy_and_numba_cuda_have_changed():
    changes = """
import numpy, numba.cuda.codegen
vars(numpy).pop("row_stack", None)  # As in NumPy 2.5.
numpy.__all__ = [name for name in numpy.__all__ if name != "row_stack"]
library = numba.cuda.codegen.CUDACodeLibrary
library.llvm_strs = property(lambda self, texts=library.llvm_strs.fget: texts(self))
"""
    done = python("-c", changes + COMPILE, "leduc", "give_rows", VALUEBENCH_CACHE="cache")
    assert done.returncode == 0, done.stderr[-2000:]
    assert "CUDACodeLibrary.llvm_strs differs" in done.stderr
    assert Path("give_rows.cubin").read_bytes().startswith(b"\x7fELF")


def test_a_damaged_kernel_is_compiled_again():
    compile_once = partial(python, "-c", COMPILE, "leduc", "gather", VALUEBENCH_CACHE="cache")
    compile_once()
    (stored,) = Path("cache").rglob("*.nbc")
    stored.write_bytes(stored.read_bytes()[:100])
    done = compile_once()
    assert done.returncode == 0, done.stderr[-2000:]
    assert stored.stat().st_size > 100


def test_a_pool_joins_what_waits_and_a_failure_strands_nobody():
    calls, served, all_wait = [], [], threading.Event()

    def serve_all(kind, requests):
        all_wait.wait()
        calls.append(len(requests))
        if len(calls) == 1:
            raise MemoryError
        served.extend(request[0] for request in requests)

    pool = RequestBatcher(serve_all)
    with ThreadPoolExecutor(6) as threads:
        futures = [threads.submit(pool.serve, "kind", [number]) for number in range(6)]
        while len(pool._waiting["kind"]) < 6:
            pass
        all_wait.set()
    assert calls[1:] == [5]
    assert sorted(served) == [number for number, future in enumerate(futures) if not future.exception()]
