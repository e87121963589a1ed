"""Starting `lab` commands that outlive the console. They are the very commands that an operator would type."""

import os
import subprocess
from collections.abc import Sequence

from console.errors import LabError
from console.host.processes import spawn_lab
from console.servers.logs import last_message
from console.store.db import Store


def start_runs(store: Store, arguments: Sequence[str]) -> list[int]:
    """`arguments` is a `run`, `rerun` or `resume` command. Blocks until its plans are stored, and returns their ids."""
    return [int(word) for word in _first_line(store, [arguments[0], "--detached", *arguments[1:]], wait=False).split()]


def run_command(store: Store, arguments: Sequence[str]) -> str:
    """Blocks until a command such as `start` or `download` has ended, and returns its first line."""
    return _first_line(store, arguments, wait=True)


def _first_line(store: Store, arguments: Sequence[str], *, wait: bool) -> str:
    log = store.home / "logs" / f"{arguments[0]}-{os.urandom(4).hex()}.log"
    process = spawn_lab(arguments, log, stdout=subprocess.PIPE)
    assert process.stdout is not None
    with process.stdout:
        said = process.stdout.read() if wait else process.stdout.readline()
    if (wait or not said) and process.wait() != 0:
        raise LabError(last_message(log))
    if wait:
        log.unlink()
    return said.decode(errors="replace").partition("\n")[0]
