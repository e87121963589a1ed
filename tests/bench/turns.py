"""Timing commands that take minutes so that a change in the machine's speed falls on all of them alike."""

import os
import signal
import subprocess
import time
from dataclasses import dataclass

from tests.bench.harness import QUIET

_TURN_SECONDS = 0.25
_POLL_SECONDS = 0.002


@dataclass
class Side:
    """Commands, each with its environment, to run one after another."""

    commands: list[tuple[list[str], dict[str, str]]]
    seconds: float = 0.0
    process: subprocess.Popen | None = None

    def take_turn(self):
        began = time.perf_counter()
        if self.process is None:
            command, env = self.commands.pop(0)
            self.process = subprocess.Popen(command, env=os.environ | env, stdin=subprocess.DEVNULL, **QUIET)
        self.process.send_signal(signal.SIGCONT)
        while self.process.poll() is None and time.perf_counter() - began < _TURN_SECONDS:
            time.sleep(_POLL_SECONDS)
        if self.process.returncode is None:
            os.kill(self.process.pid, signal.SIGSTOP)
            # A process that is waiting for the disk stops only afterwards, and that wait is its own.
            status = os.waitpid(self.process.pid, os.WUNTRACED)[1]
            if not os.WIFSTOPPED(status):
                self.process.returncode = os.waitstatus_to_exitcode(status)
        self.seconds += time.perf_counter() - began
        if self.process.returncode is not None:
            assert self.process.returncode == 0, self.process.args
            self.process = None


def time_in_turns(*sides):
    """One side runs while the others are suspended. Returns the seconds for which each ran."""
    try:
        while going := [side for side in sides if side.process or side.commands]:
            for side in going:
                side.take_turn()
    finally:
        for side in sides:
            if side.process:
                side.process.kill()
                side.process.wait()
    return [side.seconds for side in sides]
