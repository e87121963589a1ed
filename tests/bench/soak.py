"""Ten minutes of 200 requests a second, under a console on the large store."""

import time

from tests.bench.console import LARGE
from tests.bench.harness import LAB, resident_mebibytes, row
from tests.bench.startup import FULL_FRAME
from tests.bench.stores import fill, traffic
from tests.support.terminal import Terminal


def measure(bench):
    gateway = fill(bench, *LARGE)
    before = bench.store.value("select max(id) from requests")
    traffic(bench, 200, 620)
    with Terminal(LAB, size=(160, 45)) as terminal:
        terminal.seconds_until(*FULL_FRAME)
        samples = []
        for minute in range(10):
            terminal.press(*(("1", "Scores") if minute % 2 else ("4", "following")))
            time.sleep(60)
            samples.append([resident_mebibytes(pid) for pid in (terminal.process.pid, gateway.pid)])
    row("process", "MiB at each minute", "target", "")
    for name, sizes in zip(("console", "gateway"), zip(*samples, strict=True), strict=True):
        row(
            name,
            " ".join(f"{size:.0f}" for size in sizes),
            "within 5% from minute 3",
            met=max(sizes[2:]) <= 1.05 * sizes[2],
        )
    print(f"\n{bench.store.value('select max(id) from requests') - before:,} requests arrived.")
