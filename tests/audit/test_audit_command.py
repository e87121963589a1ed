import json

from click.testing import CliRunner

from console.cli.commands.audit import audit
from console.errors import LabError
from tests.support.records import gin

LINE = gin(499, "1m45s", path="/api/\x1b]0;chat") + "\n"


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return str(path)


def test_a_table_of_checks_against_subjects_with_evidence(tmp_path):
    logs = [write(tmp_path / "server.log", LINE), write(tmp_path / "agent.jsonl", '{"ok": true}\n' * 2)]
    result = CliRunner().invoke(audit, logs)
    rows = [line.split() for line in result.stdout.splitlines()]
    assert result.exit_code == 0
    assert rows[:2] == [["server.log", "agent.jsonl"], ["size", "1", "request", "2", "records"]]
    assert rows[5] == ["falsifiable", "holds", "useless"]
    assert "1 × status 499" in result.stdout
    assert "\x1b" not in result.stdout


def test_json_follows_the_contract_and_tells_namesakes_apart(tmp_path):
    logs = [write(tmp_path / folder / "server.log", LINE) for folder in "ab"]
    first, second = json.loads(CliRunner().invoke(audit, [*logs, "--json"]).stdout)["subjects"]
    assert [first["name"], second["name"]] == logs
    assert (first["unit"], first["size"], first["checks"]["falsifiable"]["failures"]) == ("requests", 1, 1)
    assert first["lines"] == {"read": 1, "understood": 1, "not_understood": 0}


def test_a_file_that_is_no_log_is_an_error_after_the_other_subjects(tmp_path):
    result = CliRunner().invoke(audit, [write(tmp_path / "server.log", LINE), write(tmp_path / "poem", "Roses\n")])
    assert "denominator  partial     not understood" in result.stdout
    assert isinstance(result.exception, LabError)
    assert str(result.exception).startswith("Cannot audit poem")
