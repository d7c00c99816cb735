"""Lets numba-cuda compile, down to machine code for an H100, where there is no GPU to load that on."""

from types import SimpleNamespace

from valuebench.engine.cuda import driver

CAPABILITY = (9, 0)


def pretend(patch):
    """`patch` is `setattr`, or pytest's."""
    driver.cuda()
    from numba.cuda import codegen, dispatcher

    device = SimpleNamespace(compute_capability=CAPABILITY)
    patch(dispatcher, "get_current_device", lambda: device)
    patch(codegen.devices, "get_context", lambda: SimpleNamespace(device=device))
    patch(codegen.JITCUDACodegen, "magic_tuple", lambda self: ("absent", CAPABILITY))
    patch(dispatcher._Kernel, "bind", lambda self: self.library.get_cubin())
