"""The GPU's load, memory and users, as far as they can be seen without sudo."""

from dataclasses import dataclass
from functools import cache
from types import ModuleType

from console.host.system import IS_MAC, output_of


@dataclass(frozen=True, slots=True)
class Gpu:
    """None is unknown."""

    load: float | None = None
    used_bytes: int | None = None
    # Set only for a GPU with memory of its own.
    total_bytes: int | None = None
    bytes_by_pid: dict[int, int | None] | None = None


def read_gpu() -> Gpu:
    if IS_MAC:
        return parse_ioreg(output_of("/usr/sbin/ioreg", "-a", "-r", "-d", "1", "-c", "IOAccelerator"))
    nvml = _nvml()
    return _read_nvidia(nvml) if nvml else Gpu()


def parse_ioreg(plist: bytes) -> Gpu:
    """On Apple Silicon this is the only view of Metal's memory: a process's RSS leaves it out."""
    import plistlib
    from xml.parsers.expat import ExpatError

    try:
        statistics = plistlib.loads(plist)[0]["PerformanceStatistics"]
    except (ValueError, LookupError, ExpatError):
        return Gpu()
    percent = statistics.get("Device Utilization %")
    return Gpu(load=None if percent is None else percent / 100, used_bytes=statistics.get("In use system memory"))


@cache
def _nvml() -> ModuleType | None:
    import pynvml

    try:
        pynvml.nvmlInit()
    except pynvml.NVMLError:
        return None
    module: ModuleType = pynvml
    return module


def _read_nvidia(nvml: ModuleType) -> Gpu:
    """All the cards together, since the lab queues for them as one device."""
    try:
        cards = [nvml.nvmlDeviceGetHandleByIndex(index) for index in range(nvml.nvmlDeviceGetCount())]
        memories = [nvml.nvmlDeviceGetMemoryInfo(card) for card in cards]
        users: dict[int, int | None] = {}
        for card in cards:
            for process in nvml.nvmlDeviceGetComputeRunningProcesses(card):
                users[process.pid] = (users.get(process.pid) or 0) + (process.usedGpuMemory or 0) or None
    except nvml.NVMLError:
        return Gpu()
    try:
        load = max((nvml.nvmlDeviceGetUtilizationRates(card).gpu / 100 for card in cards), default=None)
    except nvml.NVMLError:
        load = None  # A partitioned card has no such figure.
    return Gpu(load, sum(memory.used for memory in memories), sum(memory.total for memory in memories), users)
