"""The console over 1 million requests and 2,000 runs, beside a small store, with 200 requests a second arriving."""

import os
import random
import socket
import time
from statistics import median

import orjson

from tests.bench.harness import LAB, Bench, cpu_share, percentile_95, row
from tests.bench.startup import FULL_FRAME, first_frame
from tests.bench.stores import fill, traffic
from tests.support.gateway import chat
from tests.support.terminal import Terminal

SMALL, LARGE = (100, 1_000), (2_000, 1_000_000)


def _key_to_paint(terminal):
    """Down and up the models, on the screen that the tail is repainting."""
    terminal.press("g", "weights-0")
    seconds = []
    for key, painted in [("j", "weights-1"), ("k", "weights-0")] * 100:
        time.sleep(random.uniform(0.03, 0.13))  # Even steps could fall in with the tail's, and never meet it.
        seconds.append(terminal.press(key, painted))
    return seconds


def _arrival_to_screen(bench, terminal):
    body = orjson.dumps(chat("!hang"))
    seconds = []
    for _ in range(60):
        name = os.urandom(3).hex()
        head = f"POST /as/{name}/v1/chat/completions HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(body)}\r\n\r\n"
        with socket.create_connection(("127.0.0.1", bench.gateway_keys["port"])) as client:
            terminal.reset()
            client.sendall(head.encode() + body)
            seconds.append(terminal.seconds_until(name))
        time.sleep(0.13)
    return seconds


def _on_the_runs(terminal):
    filters, comparisons = [], []
    terminal.press("2", " runs")
    # A filter shows in one frame or the next, so a few tries give either time.
    for _ in range(51):
        terminal.press("/", "filter:")
        filters.append(terminal.press("fake3", "with “fake3”"))
        terminal.press("\x1b", " runs ─")
    for _ in range(9):
        terminal.press("g j ", "◆")
        time.sleep(0.3)
        comparisons.append(terminal.press("c", "paired"))
        terminal.press("2", "Runs ·")
    return median(filters), median(comparisons)


def _figures(bench, size):
    fill(bench, *size)
    with Terminal(LAB, size=(160, 45)) as terminal:
        terminal.seconds_until(*FULL_FRAME)
        time.sleep(5)
        idle = cpu_share(terminal.process.pid, 30)
    traffic(bench, 200, 900)
    figures = {"start-up": first_frame(LAB), "`lab tail`": bench.cost(LAB, "tail", times=9).seconds}
    with Terminal(LAB, size=(160, 45)) as terminal:
        terminal.seconds_until(*FULL_FRAME)
        time.sleep(3)
        keys = _key_to_paint(terminal)
        figures |= {"key to paint, median": median(keys), "key to paint, 95th percentile": percentile_95(keys)}
        figures["arrival to screen, 95th percentile"] = percentile_95(_arrival_to_screen(bench, terminal))
        figures["filter"], figures["compare"] = _on_the_runs(terminal)
    return figures, idle


def measure(bench):
    with Bench(bench.folder / "small") as small_bench:
        small, _ = _figures(small_bench, SMALL)
    with Bench(bench.folder / "large") as large_bench:
        large, idle = _figures(large_bench, LARGE)
    row("what", "small store", "large store", "target", "")
    limits = {"key to paint, 95th percentile": 0.05, "arrival to screen, 95th percentile": 0.25}
    for what, seconds in large.items():
        target = f"{limits[what] * 1000:.0f} ms" if what in limits else "1.5× the small"
        row(
            what,
            f"{small[what] * 1000:.0f} ms",
            f"{seconds * 1000:.0f} ms",
            target,
            met=seconds <= limits.get(what, 1.5 * small[what]),
        )
    row("idle, share of a core", "", f"{idle:.1%}", "2%", met=idle < 0.02)
