"""A check, a runtime, a wire format and a kind of run are each one new module, as docs/architecture.md says."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support.gateway import Gateway
from tests.support.lab import SCRIPTED_COMMAND, eventually
from tests.support.paths import ROOT
from tests.support.scripted import question_of

MODULES = {
    "checks/kinds/shouts.py": """
from console.checks.base import Check, Verdict

class Shouts(Check):
    def grade(self, sample):
        return Verdict(float(sample.answer.isupper()), "by its capitals")

CHECK = Shouts
""",
    "servers/runtimes/toy.py": f"""
from console.servers.runtimes.base import Runtime

class Toy(Runtime):
    name = "toy"
    is_any_server = True

    def command(self, files):
        return {SCRIPTED_COMMAND!r}
""",
    "chat/dialects/rerank.py": """
from console.chat.dialects.base import Dialect, WholeWriter
from console.chat.events import Finish, Usage

class Rerank(Dialect):
    path = "rerank"
    writer = WholeWriter

    def recognises(self, payload):
        return "ranking" in payload

    def read(self, payload, transcript):
        yield Usage(prompt=payload["tokens"])
        yield Finish("stop")

DIALECTS = (Rerank(),)
""",
    "run_kinds/length.py": '''"""Count the tokens of a reply."""

import json

from pydantic import Field

from console.digests import canonical
from console.results.measured.readout import Readout, Row
from console.results.summary import summarise
from console.run_kinds.base import Measurement, Options
from console.runs.exact_sender import ExactSender
from console.servers.probe import question
from console.store import requests, trials

class LengthOptions(Options):
    to_say: str = Field("hello", title="TEXT", description="What the model repeats.")

    def plan(self):
        return {"only": canonical(question(f"Repeat exactly: {self.to_say}", 50))}

class Length(Measurement):
    options = LengthOptions

    async def generate(self, session, unsent):
        sender = ExactSender(session, {}, streamed=True)
        for trial in unsent:
            asked = json.loads(self.store.get(trial.prompt))
            sent = await sender.send(asked, trial_id=trial.id, label="length", case_id=trial.case_id)
            fault = await sender.fault(asked, sent)
            trials.save_replies(self.store, trial.id, fault, turns=[sent.request_id], contended_by=())

    @staticmethod
    def readout(store, a, b):
        [trial] = trials.first_of_each_case(store, a.id)
        figures = {"tokens": requests.get(store, trial.request_id).completion_tokens}
        rows = [Row((str(figures["tokens"]),))]
        return Readout("Length", "", [summarise(store, a.id)], ("tokens",), rows, [], [], {}, figures, [figures])

KIND = Length
''',
}


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    """A copy of the lab with the four modules, and no other change."""
    folder = tmp_path_factory.mktemp("additions")
    shutil.copytree(ROOT / "console", folder / "console")
    for shipped in ("assets", "suites", "registry.toml"):
        (folder / shipped).symlink_to(ROOT / shipped)
    for path, source in MODULES.items():
        (folder / "console" / path).write_text(source)
    return folder


@pytest.fixture
def extended(lab, copy, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(copy))

    def command(*arguments):
        done = subprocess.run([sys.executable, "-m", "console", *arguments], capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return command


def test_a_new_check_grades_the_replies_of_a_new_runtime(lab, extended):
    lab.model("plaything", runtime="toy")
    cases = [{"id": word, "prompt": f"Repeat exactly: {word}", "checks": [{"kind": "shouts"}]} for word in ("A", "b")]
    run = json.loads(extended("run", "plaything", lab.suite("loud", cases), "--json"))
    assert [trial["score"] for trial in run["trials"]] == [1, 0]


def test_the_gateway_relays_and_reads_a_new_wire_format(lab, extended):
    lab.server.pages["/v1/rerank"] = {"ranking": [1, 0], "tokens": 7}
    lab.gateway()
    with Gateway(lab) as gateway:
        gateway.found_running()
        call = gateway({"model": "fake", "input": ["a", "b"]}, "/v1/rerank")
        assert call.json.get("ranking") == [1, 0], call.reply
    assert eventually(lambda: lab.rows("select 1 from requests where endpoint = 'rerank' and prompt_tokens = 7"))


def test_a_new_kind_of_run_has_its_command_its_export_and_its_audit(lab, extended):
    assert "Count the tokens of a reply." in extended("--help")
    assert json.loads(extended("length", "fake", "--to-say", "hi", "--json")) == {"tokens": 1}
    assert question_of(lab.server.bodies[-1]) == "Repeat exactly: hi"
    assert json.loads(extended("export", "1", "--format", "jsonl")) == {"tokens": 1}
    extended("audit")
    assert "no runs of the kind 'length'" in lab("show", 1).err
