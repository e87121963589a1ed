import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from console.audit.logs import stream
from console.audit.logs.subject import audit_logs
from tests.support.records import gin

MLX = '127.0.0.1 - - [04/Mar/2026 10:15:02] "POST /v1/chat/completions HTTP/1.1" 200 -'


def uvicorn(client="127.0.0.1:52114", status="200 OK"):
    return f'INFO:     {client} - "POST /v1/chat/completions HTTP/1.1" {status}'


def audit(folder, *lines):
    (folder / "server.log").write_text("".join(line + "\n" for line in lines))
    return audit_logs(folder / "server.log")


def verdicts(subject):
    return [finding.verdict for finding in subject.checks.values()]


def notes(subject):
    return {note.key: note for note in subject.notes}


def test_an_ollama_log(tmp_path):
    blob = f"level=INFO msg=load model=/models/blobs/sha256-{'ab' * 32}"
    subject = audit(tmp_path, blob, gin(), gin(499, "1m45s", path="/api/chat?key=hunter2"), gin(500), gin(client="::1"))
    assert (subject.name, subject.unit, subject.size) == ("server.log", "requests", 4)
    assert verdicts(subject) == ["partial", "useless", "absent", "holds"]
    assert (subject.lines.read, subject.lines.understood, subject.lines.not_understood) == (5, 4, 1)
    assert subject.checks["falsifiable"].figures == {"failures": 2, "verdicts": 4, "client_closed": 1}
    assert subject.checks["witness"].figures["in_prose"] == 1
    assert "only completions" in subject.checks["denominator"].summary
    (closed,) = notes(subject)["client_closed"].examples
    assert closed.seconds == 105
    assert "/api/chat" in closed.text
    assert "hunter2" not in str(subject)


def test_go_durations_rank_the_slowest(tmp_path):
    subject = audit(tmp_path, *(gin(took=took) for took in ("84.5µs", "1m45s", "12ns", "837.3ms", "5h31m9s", "2.7s")))
    assert [slow.seconds for slow in notes(subject)["slowest"].examples] == [19869, 105, 2.7, 0.8373, 0.0000845]


def test_mlx_lm_writes_only_arrivals_and_never_says_no(tmp_path):
    subject = audit(tmp_path, "2026-03-04 10:15:01 - INFO - Starting httpd", MLX, MLX)
    assert verdicts(subject) == ["partial", "useless", "absent", "useless"]
    assert "only arrivals" in subject.checks["denominator"].summary


def test_a_port_is_no_identity_but_an_address_is(tmp_path):
    local = [uvicorn("127.0.0.1:52114"), uvicorn("127.0.0.1:52115"), uvicorn("::1:52116")]
    assert audit(tmp_path, *local).checks["holder"].verdict == "useless"
    holder = audit(tmp_path, *local, uvicorn("10.0.0.7:52114")).checks["holder"]
    assert (holder.verdict, holder.figures["distinct"]) == ("holds", 2)


def test_prefixes_and_colours(tmp_path):
    journal = "Mar 04 10:15:02 studio server[812]: "
    coloured = gin(404).replace(" 404 ", "\x1b[90;43m 404 \x1b[0m").replace(" POST    ", "\x1b[97;46m POST    \x1b[0m")
    vllm = "(APIServer pid=7) " + uvicorn().replace("INFO", "\x1b[32mINFO\x1b[0m")
    subject = audit(tmp_path, journal + coloured, journal + MLX + "\r", vllm)
    assert (subject.size, subject.checks["falsifiable"].figures["failures"]) == (3, 1)
    assert subject.checks["holder"].verdict == "useless"


def test_a_line_quoted_in_a_prompt_is_no_request(tmp_path):
    assert audit(tmp_path, gin(), f'level=DEBUG prompt="why {gin(500)}"').size == 1


def test_a_giant_line_is_counted_and_passed_over(tmp_path, monkeypatch):
    monkeypatch.setattr(stream, "BLOCK_BYTES", 256)
    monkeypatch.setattr(stream, "MAX_LINE_BYTES", 1024)
    subject = audit(tmp_path, gin(), "x" * 10_000, gin(500))
    assert (subject.lines.read, subject.size) == (3, 2)
    assert "over the limit" in notes(subject)["faults"].examples[0].text


def test_a_folder_of_rotated_logs_with_one_cut_short(tmp_path):
    audit(tmp_path, gin())
    (tmp_path / "latest.log").symlink_to("server.log")
    (tmp_path / "server.log.1.gz").write_bytes(gzip.compress(f"{gin(500)}\n{gin()}\n".encode()))
    (tmp_path / "server.log.2.gz").write_bytes(gzip.compress(f"{gin()}\n".encode() * 4)[:-8])
    (tmp_path / "README").write_text("Logs.\n")
    subject = audit_logs(tmp_path)
    assert (subject.size, subject.lines.read) == (7, 8)
    assert notes(subject)["faults"].examples[0].text.startswith("server.log.2.gz: could not be read to its end")
    assert notes(subject)["unknown_files"].examples[0].text == "README: 1 line"


def test_units_in_one_folder_are_never_summed(tmp_path):
    audit(tmp_path, gin(), gin(), gin())
    (tmp_path / "agent.jsonl").write_text('{"success": false}\n{"success": true}\n')
    subject = audit_logs(tmp_path)
    (apart,) = subject.apart
    assert [(part.unit, part.size, part.lines.read) for part in (subject, apart)] == [
        ("requests", 3, 3),
        ("records", 2, 2),
    ]
    assert [part.checks["falsifiable"].figures["failures"] for part in (subject, apart)] == [0, 1]


@pytest.mark.parametrize("text", ["", "Dear diary\n", 'import x\n\nCASES = [\n{"a": 1}\n]\nprint(CASES)\n', "1\n2\n"])
def test_what_is_no_log_has_no_verdicts(tmp_path, text):
    (tmp_path / "notes").write_text(text)
    subject = audit_logs(tmp_path / "notes")
    assert subject.checks == {}
    assert "JSON Lines" in subject.problem


@given(
    st.lists(st.sampled_from([200, 204, 404, 499, 500]) | st.binary(max_size=40), min_size=1, max_size=30),
    st.integers(1, 400),
    st.integers(1, 40),
)
def test_counts_hold_among_stray_bytes_at_any_block_size(tmp_path_factory, entries, block_bytes, cut):
    statuses = [200] + [entry for entry in entries if isinstance(entry, int)]
    lines = [gin(entry).encode() if isinstance(entry, int) else entry for entry in [200, *entries]]
    content = b"\n".join([*lines, gin().encode()[:cut]])
    path = tmp_path_factory.mktemp("logs") / "server.log"
    path.write_bytes(content)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stream, "BLOCK_BYTES", block_bytes)
        subject = audit_logs(path)
    assert (subject.size, subject.lines.read) == (len(statuses), content.count(b"\n") + 1)
    assert subject.checks["falsifiable"].figures["failures"] == sum(status >= 400 for status in statuses)
