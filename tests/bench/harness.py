"""A lab to measure in, and the clock."""

import json
import os
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from types import SimpleNamespace

import psutil

from console.host.system import IS_MAC
from tests.support.lab import Lab, eventually, free_port

LAB = str(Path(sys.executable).with_name("lab"))
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
# A child's peak memory starts at its parent's, so a small parent stands between.
_WAITER = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
open(sys.argv[1], "w").write(f"{time.perf_counter() - began} {usage.ru_maxrss} {os.waitstatus_to_exitcode(status)}")
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


class Bench(Lab):
    """Its model `fake` is the instant server, in a process of its own."""

    def __init__(self, folder):
        folder.mkdir()
        self.port = free_port()
        super().__init__(folder, SimpleNamespace(url=f"http://127.0.0.1:{self.port}/v1"))
        os.environ.update(LAB_HOME=str(self.home), LAB_REGISTRY=str(self.registry))

    def __enter__(self):
        self.start([sys.executable, str(Path(__file__).with_name("instant.py")), str(self.port)], **QUIET)
        await_port(self.port)
        return self

    def __exit__(self, *_):
        self.close()

    def cost(self, *command, env=None, times=1):
        """The median of `times` runs of a command."""
        costs, figures, log = [], self.folder / "cost", self.folder / "output"
        for _ in range(times):
            with log.open("wb") as output:
                subprocess.run(
                    [sys.executable, "-S", "-c", _WAITER, figures, *map(str, command)],
                    cwd=self.folder,
                    env=os.environ | (env or {}),
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    check=True,
                    timeout=3000,
                )
            seconds, peak, status = map(float, figures.read_text().split())
            assert status == 0, self.last_output[-3000:]
            costs.append(Cost(seconds, peak / (2**20 if IS_MAC else 2**10)))
        return Cost(median(each.seconds for each in costs), median(each.mebibytes for each in costs))

    @property
    def last_output(self):
        return (self.folder / "output").read_text()

    def cases(self, rows, max_tokens=256):
        """Writes cases.jsonl, which the peers read too, and the suite `job` over it."""
        (self.folder / "cases.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        checks = [{"kind": "exact", "value": "{{ target }}"}]
        dataset = {"path": "../../cases.jsonl", "prompt": "{{ input }}", "checks": checks}
        return self.suite("job", dataset=dataset, max_tokens=max_tokens)


def echo_rows(count):
    """Fresh each time, so that nothing is stored already."""
    salt = os.urandom(3).hex()
    return [{"input": f"Repeat exactly: ans-{salt}-{n}", "target": f"ans-{salt}-{n}"} for n in range(count)]


def await_port(port):
    def is_open():
        with socket.socket() as knock:
            return knock.connect_ex(("127.0.0.1", port)) == 0

    eventually(is_open, 180)


def resident_mebibytes(pid):
    process = psutil.Process(pid)
    return sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / 2**20


def cpu_share(pid, seconds):
    process = psutil.Process(pid)
    process.cpu_percent()
    time.sleep(seconds)
    return process.cpu_percent() / 100


def percentile_95(values):
    return sorted(values)[round(0.95 * (len(values) - 1))]


def row(*cells, met=None):
    print(
        "| " + " | ".join([*map(str, cells), *([] if met is None else ["met" if met else "not met"])]) + " |",
        flush=True,
    )
