"""One job in one confined process, in a folder that is thrown away. Safe to call from several threads."""

import json
import os
import re
import secrets
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from console.errors import LabFailure
from console.sandbox.watch import Limits, watch
from console.text import one_line

# Without `site` or the current folder on its path, the process can import only the standard library and its own code.
_PYTHON = (sys.executable, "-S", "-P", "-u", "-X", "utf8")
_START = "import sys; sys.path.append(sys.argv.pop()); from console.sandbox.child import main; main()"
_OUTPUT_KEPT = 20_000
_RANDOM_PART = re.compile(r"(?<= at 0x)[0-9a-f]+|(?<=\./tmp)\w{8}")


class NoSandbox(LabFailure):
    """The sandbox did not start, so none of the code ran."""


@dataclass(frozen=True, slots=True)
class Outcome:
    # What the job returned. Empty when it was stopped.
    result: dict[str, Any]
    # Why the job did not reach its end, as a phrase that follows "the code".
    stopped: str | None
    output: str


def run_job(job: str, arguments: Mapping[str, object], files: Mapping[str, str], limits: Limits) -> Outcome:
    """Do one of `jobs.JOBS` beside `files`, whose paths are relative and lead nowhere else."""
    nono = find_spec("nono_py")
    if nono is None or nono.origin is None:
        raise NoSandbox("no sandbox: the package nono-py is missing. Install labconsole again.")
    order = {
        "job": job,
        "arguments": arguments,
        # Only a report that bears this counts, so that no exit status and nothing printed passes for one.
        "token": secrets.token_hex(16),
        "nono_folder": str(Path(nono.origin).parent),
        "cpu_seconds": limits.seconds,
        "file_bytes": limits.files_mib * 2**20,
    }
    try:
        with _disposable_folder() as folder:
            for name, text in files.items():
                path = Path(folder, name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(text.encode())
            return _run(order, folder, limits)
    except OSError as error:
        raise NoSandbox(f"no sandbox: {error}") from None


@contextmanager
def _disposable_folder() -> Iterator[str]:
    folder = TemporaryDirectory(prefix="lab-sandbox-", ignore_cleanup_errors=True)
    try:
        yield os.path.realpath(folder.name)
    finally:
        try:
            folder.cleanup()
        except RecursionError:  # Folders nested deeper than Python can follow.
            subprocess.run(["rm", "-rf", folder.name], check=False, capture_output=True)


def _run(order: dict[str, Any], folder: str, limits: Limits) -> Outcome:
    output, report = bytearray(), bytearray()
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb"), os.fdopen(writing, "wb") as childs_end, _start(folder, writing) as process:
        assert process.stdin and process.stdout
        try:
            childs_end.close()
            unsent = json.dumps(order | {"report_descriptor": writing}).encode() + b"\n"
            # A process that died at its start has said why on its output.
            with suppress(BrokenPipeError):
                while unsent:
                    unsent = unsent[process.stdin.write(unsent) :]
            broken_limit = watch(process, {process.stdout.fileno(): output, reading: report}, folder, limits)
        finally:
            process.kill()

    printed, lines = _repeatable(output, folder), _repeatable(report, folder).split("\n")
    if lines[0] != order["token"]:
        cause = printed.strip().rpartition("\n")[2] or f"it {broken_limit or _how_it_ended(process.returncode)}"
        raise NoSandbox(f"no sandbox: {one_line(cause, 200)}. It needs macOS, or Linux 5.13 or later with Landlock.")
    if len(printed) > _OUTPUT_KEPT:
        printed = f"{printed[: _OUTPUT_KEPT // 2]}\n…\n{printed[-_OUTPUT_KEPT // 2 :]}"
    token, _, result = "".join(lines[1:2]).partition(" ")
    if token == order["token"] and not broken_limit:
        with suppress(ValueError):
            return Outcome(json.loads(result), None, printed)
    return Outcome({}, broken_limit or _how_it_ended(process.returncode), printed)


def _start(folder: str, report_descriptor: int) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [*_PYTHON, "-c", _START, str(Path(__file__).parents[2])],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        pass_fds=[report_descriptor],
        cwd=folder,
        env={"HOME": folder, "TMPDIR": folder, "TZ": "UTC", "PYTHONHASHSEED": "0"},
        # Out of reach of the terminal, and of its Ctrl+C, which would pass for a wrong answer.
        start_new_session=True,
    )


def _repeatable(written: bytearray, folder: str) -> str:
    """The text without what differs from one run or machine to the next: paths, addresses and temporary names."""
    text = written.decode(errors="replace").replace(folder, ".").replace(str(Path(os.__file__).parent), "<python>")
    return _RANDOM_PART.sub("…", text)


def _how_it_ended(status: int) -> str:
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited early with status {status}"
