"""What the simulator and the emulator tell our code: there is a tiny GPU, whose tensors are the CPU's."""

from valuebench.api import devices
from valuebench.engine.cuda import driver, engine

THREADS, BLOCK = 6, 3


def stand_in(name):
    driver.find_gpu = lambda: driver.Gpu(name, THREADS)
    driver.free_bytes = lambda: 2**30
    devices.may_have_gpu = lambda: True
    engine.CudaEngine.torch_device = "cpu"
    engine.Tuning.__init__.__defaults__ = ("fused", "local", BLOCK, False, 0)
    engine.tunings.__defaults__ = ((BLOCK,),)
