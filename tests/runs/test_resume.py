"""However a run is stopped, no finished trial is lost or sent again."""

import hashlib
import signal
import threading

import pytest

from console import __version__
from tests.support.holding import job_in_queue
from tests.support.lab import case, eventually
from tests.support.scripted import Hang, Refuse, obey, question_of

TEN = [case(f"c{number}") for number in range(1, 11)]


def run_until_case_four(lab):
    lab.server.script = lambda body: Hang() if question_of(body).endswith("c4") else obey(body)
    process = lab.spawn("run", "fake", lab.suite("s", TEN), "--as", "ada")
    eventually(lambda: len(lab.server.bodies) == 4)
    lab.server.script = obey
    return process


@pytest.mark.parametrize(
    ("which", "status", "last_request"),
    [(signal.SIGKILL, -9, "abandoned"), (signal.SIGTERM, 1, "client_closed"), (signal.SIGINT, 1, "client_closed")],
)
def test_killed_during_case_four_of_ten(lab, which, status, last_request):
    process = run_until_case_four(lab)
    process.send_signal(which)
    assert process.wait(60) == status
    assert "Traceback" not in process.stderr.read()
    run = lab.json("show", 1)
    assert (run["status"], run["counts"]["scored"], run["counts"]["pending"]) == ("interrupted", 3, 7)
    assert run["could_be"] == pytest.approx([0.3, 1])
    assert [row["state"] for row in lab.tail()] == ["done"] * 3 + [last_request]
    assert lab.json("status")["holder"] is None

    run = lab.json("resume", 1)
    assert (run["id"], run["status"], run["score"]) == (1, "complete", 1)
    assert [question.split()[-1] for question in lab.server.questions[4:]] == [f"c{n}" for n in range(4, 11)]


def test_a_live_run_shows_its_plan_its_holder_and_its_request_and_can_be_cancelled(lab):
    process = run_until_case_four(lab)
    assert len(lab.rows("select * from trials")) == 10
    holder = lab.json("status")["holder"]
    assert (holder["kind"], holder["name"], holder["pid"]) == ("run", "ada", process.pid)
    assert [(row["client"], row["label"]) for row in lab.tail("--state", "in_flight")] == [("run 1", "s/c4")]
    assert "still running" in lab("resume", 1).err

    assert lab.json("cancel", 1)["status"] == "cancelled"
    assert process.wait(60) == 1
    assert lab("cancel", 1).status == 2
    assert lab.json("resume", 1)["status"] == "complete"


def test_a_queued_run_can_be_cancelled_without_its_turn(lab):
    run_until_case_four(lab)
    lab.spawn("run", "fake", "s")
    eventually(lambda: lab.json("status")["waiting"])
    assert lab.json("cancel", 2)["counts"]["pending"] == 10
    assert lab.json("status")["waiting"] == []
    assert lab.json("show", 1)["status"] == "running"


def test_resume_sends_only_the_errors(lab):
    lab.server.script = lambda body: Refuse(400) if question_of(body).endswith("b") else obey(body)
    lab.json("run", "fake", lab.suite("s", [case("a", wanted="x"), case("b"), case("c")]), status=1)
    lab.server.script = obey
    assert lab.json("resume", 1)["counts"]["scored"] == 3
    assert lab.json("resume", 1)["status"] == "complete"
    assert lab.json("runs")[0]["counts"]["scored"] == 3
    assert lab.server.questions[3:] == ["Repeat exactly: b"]


@pytest.mark.parametrize(
    ("keys", "named"),
    [({"weights": "other"}, "weights (fake → other)"), ({"inject_schema": True}, "profile (inject_schema)")],
)
def test_resume_is_refused_when_the_alias_has_changed(lab, keys, named):
    lab.json("run", "fake", lab.suite("s", [case("a", "!status 400")]), status=1)
    lab.model("fake", **keys)
    done = lab("resume", 1)
    assert done.status == 2
    assert named in done.err
    assert len(lab.server.bodies) == 1


def test_a_run_records_its_weights_by_digest_and_notices_an_edit_in_place(lab):
    (weights := lab.folder / "model.gguf").write_bytes(b"one")
    lab.model(
        "own", runtime="command", weights="model.gguf", args=["--api-key", "hush-hush"], env={"TOKEN": "hush-hush"}
    )
    run = lab.json("run", "own", lab.suite("s", [case("a", "!status 400")]), status=1)
    known = run["provenance"]
    assert known["weights_digest"] == hashlib.sha256(b"one").hexdigest()
    assert (known["lab_version"].partition("+")[0], known["sampling"]) == (__version__, {"temperature": 0, "top_p": 1})
    assert known["host"]["memory_bytes"] > 0
    assert "hush" not in str(run)
    assert lab.json("status")["holder"] is None, "a headless run stops the server that it started"
    weights.write_bytes(b"two")
    assert "weights (" in lab("resume", 1).err


def test_requests_go_side_by_side_only_when_asked(lab):
    together = threading.Barrier(4)
    lab.server.script = lambda body: together.wait(30) * "" or obey(body)
    assert lab.json("run", "fake", lab.suite("s", TEN[:8]), "--concurrency", 4)["score"] == 1


def test_cases_that_start_alike_are_sent_together_and_listed_in_order(lab):
    cases = [case(f"c{n}", prompt=f"{'ab'[n % 2] * 2000} Repeat exactly: c{n}") for n in range(4)]
    run = lab.json("run", "fake", lab.suite("s", cases))
    assert [question[-2:] for question in lab.server.questions] == ["c0", "c2", "c1", "c3"]
    assert [trial["case"] for trial in run["trials"]] == ["c0", "c1", "c2", "c3"]


def test_more_trials_than_the_limit_are_refused(lab):
    done = lab("run", "fake", lab.suite("s", TEN), "--repeats", 20_001)
    assert (done.status, lab.rows("select * from runs")) == (2, [])
    assert "200,000" in done.err


def test_ctrl_c_on_a_matrix_stops_every_run_and_the_server_that_they_shared(lab):
    lab.model("own", runtime="command")
    suites = [lab.suite(f"s{number}", [case("a", "!hang")]) for number in range(3)]
    process = lab.spawn("run", "own", ",".join(suites))
    eventually(lambda: lab.rows("select 1 from requests where trial_id is not null"))
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 1
    assert [run["status"] for run in lab.json("runs")] == ["interrupted"] * 3
    assert lab.json("status")["holder"] is None


def test_a_run_names_the_weights_that_the_job_before_it_left(lab):
    (weights := lab.folder / "model.gguf").write_bytes(b"one")
    lab.model("own", runtime="command", weights="model.gguf")
    with job_in_queue(lab):
        process = lab.spawn("run", "own", lab.suite("s", [case("a")]))
        eventually(lambda: lab.rows("select 1 from runs where phase like 'waiting%'"))
        weights.write_bytes(b"two")
    assert process.wait(60) == 0
    trained = hashlib.sha256(b"two").hexdigest()
    assert lab.json("show", 1)["provenance"]["weights_digest"] == trained
    assert lab.rows("select digest from run_files where role = 'weights'") == [{"digest": trained}]


def test_a_key_in_a_shell_line_is_not_stored_and_another_command_is_another_model(lab):
    line = "TOKEN=hush1 serve --api-key 'hush 2' -H 'Authorization: Bearer hush3' --port {port} -m "
    lab.model("own", runtime="command", command=["false", line + "one.gguf"])
    assert "hush" not in str(lab.json("run", "own", lab.suite("s", [case("a")]), status=1)["provenance"])
    lab.model("own", runtime="command", command=["false", line + "two.gguf"])
    assert "has changed: command" in lab("resume", 1).err
