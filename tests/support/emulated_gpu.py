"""Runs on the CPU the LLVM code that numba-cuda makes of our kernels, through its own arrays and launcher.

That leaves untried only NVIDIA's compiler, the driver, and threads that run at the same time.
"""

import ctypes
import re
from contextlib import nullcontext
from functools import cache
from types import SimpleNamespace

import llvmlite.binding as llvm
import numpy as np
import torch

from support.absent_gpu import CAPABILITY, pretend
from support.stand_in import stand_in
from valuebench.engine.cuda import engine

_REGISTERS = ("tid", "ntid", "ctaid", "nctaid")
_DEVICE = "\n".join(
    [
        *(
            f"@{name} = global i32 0\n"
            f"define i32 @sreg.{name}.x() {{ %v = load i32, ptr @{name}\n ret i32 %v }}"
            for name in _REGISTERS
        ),
        "define double @__nv_dmul_rn(double %a, double %b) { %v = fmul double %a, %b\n ret double %v }",
        "define float @__nv_fmul_rn(float %a, float %b) { %v = fmul float %a, %b\n ret float %v }",
        "declare double @llvm.maxnum.f64(double, double)",
        "define double @__nv_fmax(double %a, double %b) {",
        "%v = call double @llvm.maxnum.f64(double %a, double %b)\n ret double %v }",
        "declare double @llvm.sqrt.f64(double)",
        "define double @__nv_sqrt(double %a) { %v = call double @llvm.sqrt.f64(double %a)\n ret double %v }",
    ]
)


@cache
def _machine_code(library):
    machine, linked = llvm.Target.from_default_triple().create_target_machine(), llvm.parse_assembly(_DEVICE)
    for text in library.llvm_strs:
        text = re.sub(r"(?m)^target .*", "", text).replace("llvm.nvvm.read.ptx.", "")
        linked.link_in(llvm.parse_assembly(text.replace("linkonce_odr", "weak_odr")))
    missing = [each.name for each in linked.functions if each.is_declaration and "llvm." not in each.name]
    assert not missing, f"The emulator lacks {missing}."
    compiled = llvm.create_mcjit_compiler(linked, machine)
    compiled.finalize_object()
    return SimpleNamespace(kernel=(compiled, library._entry_name))


def _launch(stream, config, kernel, *arguments):
    compiled, name = kernel
    tid, ntid, ctaid, nctaid = (
        ctypes.c_int32.from_address(compiled.get_global_value_address(each)) for each in _REGISTERS
    )
    function = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * len(arguments))(compiled.get_function_address(name))
    nctaid.value, ntid.value = config.grid[0], config.block[0]
    for thread in reversed(range(nctaid.value * ntid.value)):
        ctaid.value, tid.value = divmod(thread, ntid.value)
        function(*(getattr(each, "value", each) for each in arguments))


def emulate():
    from numba import cuda
    from numba.cuda import codegen, dispatcher
    from numba.cuda.cudadrv import devices, driver

    def allocate(size):
        memory = np.full(size, 0x55, np.uint8)  # A GPU's is not zeroed either.
        return driver.MemoryPointer(None, driver.binding.CUdeviceptr(memory.ctypes.data), size, owner=memory)

    def adopt(self, tensor):
        return cuda.from_cuda_array_interface(tensor.numpy().__array_interface__, owner=tensor)

    pretend(setattr)
    context = SimpleNamespace(
        device=SimpleNamespace(compute_capability=CAPABILITY, MULTIPROCESSOR_COUNT=2),
        memalloc=allocate,
        get_active_blocks_per_multiprocessor=lambda function, block, shared: 1,
    )
    dispatcher.get_context = devices.get_context = cuda.api.current_context = lambda: context
    devices._runtime.ensure_context = nullcontext
    vars(driver.driver).update(
        cuMemcpyHtoD=ctypes.memmove, cuMemcpyDtoH=ctypes.memmove, cuMemcpyDtoD=ctypes.memmove
    )
    codegen.JITCUDACodegen.magic_tuple = lambda self: ("emulated",)
    codegen.CUDACodeLibrary.get_asm_str = lambda self: ""
    codegen.CUDACodeLibrary.get_cufunc = _machine_code
    dispatcher._Kernel.bind = lambda self: None
    dispatcher.launch, dispatcher.LaunchConfig = _launch, SimpleNamespace
    cuda.config.CUDA_LOW_OCCUPANCY_WARNINGS = 0
    engine.CudaEngine.adopt = adopt
    engine.CudaEngine.as_tensor = lambda self, array: torch.from_numpy(array.copy_to_host())
    stand_in("An emulator")
