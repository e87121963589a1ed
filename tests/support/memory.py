"""A machine of 24 GiB, to stand in for `read_memory`."""

from console.host.gpu import Gpu
from console.host.memory import Memory

GIB = 2**30


def machine(used, critical=False):
    return lambda *_: Memory(used * GIB, 24 * GIB, GIB, critical, 5 * GIB, Gpu(0.5, 6 * GIB))
