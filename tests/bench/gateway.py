"""The gateway, which stores every request, beside LiteLLM's proxy, which has no database."""

import asyncio
import os
import time
from statistics import median

import uvloop

from tests.bench import peers
from tests.bench.harness import QUIET, await_port, resident_mebibytes, row
from tests.bench.load import ask, session_for
from tests.support.lab import free_port

_KEY = f"sk-{os.urandom(16).hex()}"
_SECONDS = 8


async def _latency(session, url):
    async def once():
        began = time.perf_counter()
        await ask(session, url)
        return time.perf_counter() - began

    return median([await once() for _ in range(1500)][500:])


async def _rate(clients, work):
    async def client():
        done = 0
        while time.perf_counter() < began + _SECONDS:
            done += await work() or 1
        return done

    began = time.perf_counter()
    return sum(await asyncio.gather(*(client() for _ in range(clients)))) / (time.perf_counter() - began)


async def _figures(url, direct, pid):
    async with session_for(_KEY) as session:
        added = await _latency(session, url) - await _latency(session, direct)
        requests = await _rate(16, lambda: ask(session, url))
        chunks = await _rate(4, lambda: ask(session, url, "!chunks 500", stream=True))
    return added * 1000, requests, chunks, resident_mebibytes(pid)


def measure(bench):
    ours = uvloop.run(_figures(bench.url, bench.server.url, bench.gateway().pid))
    port = free_port()
    proxy = bench.start(
        peers.litellm_command(bench, port), env=os.environ | peers.OFFLINE | {"LITELLM_MASTER_KEY": _KEY}, **QUIET
    )
    await_port(port)
    theirs = uvloop.run(_figures(f"http://127.0.0.1:{port}/v1", bench.server.url, proxy.pid))
    row("what", "lab", "LiteLLM", "ratio", "target", "")
    targets = [
        ("ms added, median", 1 / 10),
        ("requests a second, 16 at a time", 10),
        ("chunks a second", 10),
        ("MiB", 1 / 3),
    ]
    for (what, target), own, other in zip(targets, ours, theirs, strict=True):
        ratio, places = own / other, 2 if own < 20 else 0
        row(
            what,
            f"{own:,.{places}f}",
            f"{other:,.{places}f}",
            f"{ratio:.3g}",
            f"{target:.2g}",
            met=ratio >= target if target > 1 else ratio <= target,
        )
