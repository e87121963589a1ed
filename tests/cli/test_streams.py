"""What the commands write, and to what kind of stream."""

import os

from tests.support.lab import case


def test_a_run_needs_neither_stderr_nor_a_terminal_with_its_characters(lab):
    environment = os.environ | {"PYTHONIOENCODING": "latin-1"}
    process = lab.spawn(
        "run", "fake", lab.suite("s", [case("a")]), env=environment, errors="replace", preexec_fn=lambda: os.close(2)
    )
    assert "10.00  1 of 1" in process.communicate(timeout=60)[0]
    assert process.returncode == 0


def test_the_cli_prints_foreign_text_as_text(hostile):
    for command in (["show", 1], ["show", 1, "--case", "[red]id"], ["tail"], ["runs"], ["show", 1, "--json"]):
        done = hostile(*command)
        assert done.status == 0
        assert not set(done.out + done.err) & set("\x1b\x07\u202e")
    assert "\\x1b[2J" in hostile("show", 1, "--case", "[red]id").out
