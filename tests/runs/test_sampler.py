import json

from console.runs import sampler
from tests.support.lab import case
from tests.support.memory import GIB, machine
from tests.support.scripted import Hang, obey


def test_critical_pressure_stops_a_run_so_that_it_can_be_resumed(lab, monkeypatch):
    monkeypatch.setattr(sampler, "SAMPLE_SECONDS", 0.02)
    monkeypatch.setattr(sampler, "read_memory", lambda _: machine(23, critical=len(lab.server.bodies) > 1)())
    lab.server.script = lambda body: Hang() if len(lab.server.bodies) > 1 else obey(body)
    stopped = lab("run", "fake", lab.suite("s", [case("a"), case("b"), case("c")]), "--json")
    run = json.loads(stopped.out)
    assert (stopped.status, run["status"], run["counts"]["pending"]) == (1, "interrupted", 2)
    assert "critical memory pressure" in lab.rows("select error from runs")[0]["error"]
    sample = lab.rows("select server_bytes, swap_bytes, gpu_bytes, gpu_load from samples")[0]
    assert list(sample.values()) == [5 * GIB, GIB, 6 * GIB, 0.5]
    monkeypatch.setattr(sampler, "read_memory", machine(used=4))
    lab.server.script = obey
    assert lab.json("resume", 1)["counts"]["scored"] == 3
