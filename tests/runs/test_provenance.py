"""What a run records of its model, and what it never does."""

import hashlib

from console import __version__
from tests.support.holding import job_in_queue
from tests.support.lab import case, eventually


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
