"""Starting `lab` commands that outlive the console. They are the very commands that an operator would type."""

import os
import subprocess
from collections.abc import Sequence

from console.errors import LabError
from console.host.processes import lab_command, spawn_detached
from console.paths import registry_path
from console.servers.logs import log_tail
from console.store.db import Store


def start_runs(store: Store, arguments: Sequence[str]) -> list[int]:
    """`arguments` is a `run`, `rerun` or `resume` command. Blocks until its plans are stored, and returns their ids."""
    return [int(word) for word in _first_line(store, [arguments[0], "--detached", *arguments[1:]], wait=False).split()]


def run_command(store: Store, arguments: Sequence[str]) -> str:
    """Blocks until a command such as `start` or `download` has ended, and returns its first line."""
    return _first_line(store, arguments, wait=True)


def _first_line(store: Store, arguments: Sequence[str], *, wait: bool) -> str:
    log = store.home / "logs" / f"{arguments[0]}-{os.urandom(4).hex()}.log"
    environment = os.environ | {"LAB_REGISTRY": str(registry_path())}
    process = spawn_detached(lab_command(*arguments), log, stdout=subprocess.PIPE, env=environment)
    assert process.stdout is not None
    with process.stdout:
        said = process.stdout.read() if wait else process.stdout.readline()
    if (wait or not said) and process.wait() != 0:
        last = (log_tail(log).strip().splitlines() or [f"`lab {arguments[0]}` ended without a word."])[-1]
        raise LabError(last.removeprefix("lab: "))
    if wait:
        log.unlink()
    return said.decode(errors="replace").partition("\n")[0]
