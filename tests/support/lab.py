"""A lab of a test's own: its home, its registry, its suites and its processes."""

import io
import json
import os
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path

from console.cli.main import main
from console.host.processes import lab_command, signal_group, signal_process
from console.store.db import open_store

SCRIPTED_COMMAND = [sys.executable, "-S", str(Path(__file__).with_name("scripted.py")), "{port}"]
_HANDLED_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def countdown(seconds=40):
    """The seconds that are left, again and again. With none left, the test fails."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        yield left
    raise AssertionError("the deadline passed")


def eventually(find, seconds=40):
    """The first truthy result of `find`."""
    clock = countdown(seconds)
    while not (found := find()):
        next(clock)
        time.sleep(0.02)
    return found


def lines_of(pipe, seconds=60):
    """A byte at a time, so that no buffer hides the rest from a later reader."""
    line = b""
    for left in countdown(seconds):
        if select.select([pipe], [], [], left)[0]:
            if not (byte := os.read(pipe.fileno(), 1)):
                return
            line += byte
            if byte == b"\n":
                yield line.decode()
                line = b""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def toml_value(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{json.dumps(key)} = {toml_value(each)}" for key, each in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(str(value) if isinstance(value, Path) else value, ensure_ascii=False)


def toml_keys(table):
    return "".join(f"{key} = {toml_value(value)}\n" for key, value in table.items() if value is not None)


def case(case_id, said=None, wanted=None, **keys):
    """A case to which the scripted model answers `said`, and which passes if that is `wanted`."""
    said = case_id if said is None else said
    prompt = said if said.startswith("!") else f"Repeat exactly: {said}"
    return {"id": case_id, "prompt": prompt, "checks": [{"kind": "exact", "value": wanted or said}]} | keys


def outcomes(run):
    return [trial["outcome"] for trial in run["trials"]]


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Lab:
    """Has the model `fake`: the scripted server, as an external one."""

    def __init__(self, folder, server):
        self.folder = folder
        self.home = folder / "home"
        self.registry = folder / "registry.toml"
        self.server = server
        self.models = {}
        self.gateway_keys = {"port": free_port()}
        self.processes = []
        self.model("fake")

    def model(self, alias, **keys):
        """External unless `runtime` says otherwise. A `command` model is a scripted server that the lab starts."""
        runtime = keys.get("runtime", "external")
        usual = {"external": {"url": self.server.url}, "command": {"command": SCRIPTED_COMMAND}}.get(runtime, {})
        self.models[alias] = keys if "extends" in keys else {"runtime": runtime, "weights": alias} | usual | keys
        self.write_registry()

    def write_registry(self):
        tables = [f"[models.{alias}]\n{toml_keys(keys)}" for alias, keys in self.models.items()]
        self.registry.write_text("\n".join([f"[gateway]\n{toml_keys(self.gateway_keys)}", *tables]))

    def suite(self, name, cases=(), **keys):
        """Returns the suite's id."""
        suite_id = f"{name}-{keys['version']}" if keys.get("version") else name
        folder = self.folder / "suites" / suite_id
        folder.mkdir(parents=True, exist_ok=True)
        tables = [f"[[cases]]\n{toml_keys(each)}" for each in cases]
        (folder / "suite.toml").write_text("\n".join([toml_keys({"name": name} | keys), *tables]))
        return suite_id

    def __call__(self, *arguments):
        """Runs a command in this process, which is much quicker than starting one."""
        out, err = io.StringIO(), io.StringIO()
        handlers = {which: signal.getsignal(which) for which in _HANDLED_SIGNALS}
        try:
            with redirect_stdout(out), redirect_stderr(err):
                main([str(argument) for argument in arguments])
        except SystemExit as ended:
            return Outcome(ended.code or 0, out.getvalue(), err.getvalue())
        finally:
            for which, handler in handlers.items():
                signal.signal(which, handler)
        raise AssertionError("the command ended without a status")

    def json(self, *arguments, status=0):
        outcome = self(*arguments, "--json")
        assert outcome.status == status, outcome.err
        return outcome.json

    def spawn(self, *arguments, **options):
        """Starts a command as a process of its own, which ends with the test."""
        return self.start(lab_command(*map(str, arguments)), **options)

    def start(self, command, **options):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.processes.append(subprocess.Popen(command, start_new_session=True, **streams | options))
        return self.processes[-1]

    def gateway(self):
        """Starts the gateway, and returns its process. Its address is `url`."""
        process = self.spawn("gateway")
        eventually(lambda: self.rows("select 1 from writers where kind = 'gateway' and pid = ?", process.pid))
        return process

    @property
    def url(self):
        return f"http://127.0.0.1:{self.gateway_keys['port']}/v1"

    @property
    def store(self):
        return open_store()

    def rows(self, sql, *values):
        return [dict(row) for row in self.store.all(sql, *values)]

    def tail(self, *arguments):
        return [json.loads(line) for line in self("tail", "--limit", 1000, *arguments, "--json").out.splitlines()]

    def close(self):
        for process in self.processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            for stream in filter(None, (process.stdin, process.stdout, process.stderr)):
                stream.close()
        # Servers last, or a run that is still there would start another.
        with suppress(Exception):
            for writer in self.rows("select * from writers where ended_at is null order by kind = 'server'"):
                if writer["pid"] != os.getpid():
                    kill = signal_group if writer["kind"] == "server" else signal_process
                    kill(writer["pid"], writer["pid_started"], signal.SIGKILL)
