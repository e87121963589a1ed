"""Eight writers under two consoles; then 200 kills at random moments, of runs, gateway, console and server."""

import os
import random
import signal
import time
from collections import Counter
from contextlib import ExitStack

import psutil

from console.audit.own.subject import audit_store
from console.device.status import device_status
from console.host.processes import signal_group
from tests.bench.harness import LAB, QUIET, echo_rows, row
from tests.bench.stores import traffic
from tests.support.lab import case
from tests.support.terminal import Terminal

_KILLS = 200


class Chaos:
    """A run on the lab's own server, gateway traffic for that server, and a console: each restarted as it dies."""

    def __init__(self, bench):
        self.bench, self.scored, self.faults = bench, {}, []
        self.processes, self.console = {}, None
        bench.model("fake", runtime="command")
        bench.suite("s", [case(f"c{number}", "!slow 1" if number % 10 == 0 else None) for number in range(60)])

    def revive(self):
        bench = self.bench
        unfinished = bench.store.value("select max(id) from runs where status != 'complete'")
        commands = {"run": ["resume", unfinished] if unfinished else ["run", "fake", "s"], "gateway": ["gateway"]}
        for name, command in commands.items():
            if name not in self.processes or self.processes[name].poll() is not None:
                self.processes[name] = bench.spawn(*command, **QUIET)
        if "traffic" not in self.processes or self.processes["traffic"].poll() is not None:
            self.processes["traffic"] = traffic(bench, 10, 600)
        self.console = self.console or Terminal(LAB)

    def kill(self, victim):
        """False when it was not there to be killed."""
        if victim == "console":
            self.console.__exit__()
            self.console = None
        elif victim == "server":
            server = self.bench.store.one("select * from writers where kind = 'server' and ended_at is null")
            if server is None or server["pid"] == self.processes["run"].pid:
                return False
            signal_group(server["pid"], server["pid_started"], signal.SIGKILL)
        elif self.processes[victim].poll() is None:
            os.kill(self.processes[victim].pid, signal.SIGKILL)
            self.processes[victim].wait()
            holder = device_status(self.bench.store).holder
            if holder and holder.pid == self.processes[victim].pid and not psutil.pid_exists(holder.pid):
                self.faults.append(f"a dead {victim} is the holder")
        else:
            return False
        return True

    def check(self):
        now = {
            each["id"]: each["turns"]
            for each in self.bench.rows("select id, turns from trials where outcome = 'scored'")
        }
        self.faults += [
            f"trial {trial} was lost or done again" for trial, turns in self.scored.items() if now.get(trial) != turns
        ]
        self.scored = now
        subject = audit_store(self.bench.store)
        self.faults += [
            line for finding in subject.checks.values() if finding.verdict == "broken" for line in finding.evidence
        ]


def _kills(bench):
    chance, chaos, killed = random.Random(3), Chaos(bench), Counter()
    while killed.total() < _KILLS:
        chaos.revive()
        time.sleep(chance.uniform(0, 1.6))
        victim = chance.choice(["run", "gateway", "console", "server"])
        killed[victim] += chaos.kill(victim)
        chaos.check()
    if chaos.console:
        chaos.console.__exit__()
    bench.close()
    left = Counter(each["state"] for each in bench.rows("select state from requests"))
    requests = f"{left.total():,} requests ({left['abandoned']} abandoned)"
    figure = f"{len(chaos.faults)} faults over {len(chaos.scored):,} trials and {requests}"
    row(", ".join(f"{count} of the {victim}" for victim, count in sorted(killed.items())), figure, met=not chaos.faults)
    print(*dict.fromkeys(chaos.faults), sep="\n", end="")


def _crowd(bench):
    suite = bench.cases(echo_rows(2_000))
    for number in range(8):
        bench.model(f"m{number}", device=f"box{number}")
    os.environ["LAB_HOME"] = str(bench.folder / "crowded")
    with ExitStack() as stack:
        consoles = [stack.enter_context(Terminal(LAB)) for _ in range(2)]
        writers = [
            bench.spawn("run", f"m{number}", suite, "--concurrency", 8, "--min-score", 10) for number in range(8)
        ]
        said = "".join(writer.communicate(timeout=900)[1] for writer in writers)
        for console in consoles:
            console.press("4", "16,000 arrived = 16,000 done")
    sound = "locked" not in said and not any(writer.returncode for writer in writers)
    row("8 runs of 2,000 cases and 2 consoles, creating one store", "no error" if sound else said[-300:], met=sound)


def measure(bench):
    row("what", "figure", "")
    _crowd(bench)
    os.environ["LAB_HOME"] = str(bench.home)
    _kills(bench)
