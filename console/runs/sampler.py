"""Memory and GPU load while a run lasts."""

import asyncio

from console.clock import timestamp
from console.device.occupants import open_server
from console.host.memory import Memory, read_memory
from console.registry import LOCAL
from console.runs.records import ask_to_stop
from console.store.db import Store
from console.store.events import record_event
from console.text import gibibytes

SAMPLE_SECONDS = 2.0


async def sample_memory(store: Store, run_id: int) -> None:
    """Stops the run when two samples in a row show critical pressure: one alone can be a model loading."""
    was_critical = False
    while True:
        server = open_server(store, LOCAL)
        memory = await asyncio.to_thread(read_memory, server["pid"] if server else None)
        _store_sample(store, run_id, memory)
        if memory.critical and was_critical:
            used = f"{gibibytes(memory.used_bytes)} of {gibibytes(memory.total_bytes)}"
            reason = f"stopped under critical memory pressure ({used} in use). Free some memory."
            record_event(store, "memory", reason, run_id=run_id)
            ask_to_stop(store, run_id, "interrupted", reason)
            return
        was_critical = memory.critical
        await asyncio.sleep(SAMPLE_SECONDS)


def _store_sample(store: Store, run_id: int, memory: Memory) -> None:
    store.insert(
        "samples",
        run_id=run_id,
        at=timestamp(),
        server_bytes=memory.server_bytes,
        used_bytes=memory.used_bytes,
        total_bytes=memory.total_bytes,
        swap_bytes=memory.swap_bytes,
        gpu_bytes=memory.gpu.used_bytes,
        gpu_load=memory.gpu.load,
    )
