"""A suite's cases and versions, for reading."""

import orjson

from console.compare.diffs import Diff
from console.compare.facts import diff_title
from console.compare.versions import known_versions, suite_diff, version_order
from console.errors import LabError
from console.suites.case import Case
from console.suites.load import load_suite
from console.text import counted


def case_sections(case: Case) -> list[tuple[str, str]]:
    prompt = orjson.loads(case.prompt_json)
    messages = [(message["role"], message["content"]) for message in prompt.pop("messages")]
    samples = [
        (kind, each if isinstance(each, str) else "\n".join(each))
        for kind in ("good", "bad")
        for each in getattr(case, kind)
    ]
    checks = "\n".join(_keys(check) for check in orjson.loads(case.checks_json))
    return [
        *messages,
        ("sent with it", _keys(prompt)),
        ("checks", checks),
        *((f"{kind} answer", text) for kind, text in samples),
    ]


def _keys(table: dict[str, object]) -> str:
    return ", ".join(f"{key} = {orjson.dumps(value).decode()}" for key, value in table.items())


def version_diff(suite_id: str) -> str:
    """Against the version before it, or else the one after."""
    suite = load_suite(suite_id)
    versions = known_versions(suite.name) | {suite.id: suite.version}
    ids = sorted(versions, key=lambda each: version_order(versions[each]))
    if len(ids) < 2:
        raise LabError(f"{suite.id} has no other version. A suite that extends it and sets `version` would be one.")
    start = max(ids.index(suite.id) - 1, 0)
    before, after = ids[start : start + 2]
    diff = suite_diff(load_suite(before), load_suite(after))
    lines = [f"{before} → {after}: {', '.join(diff.changed) or 'nothing'} changed in {counted(diff.shared, 'case')}"]
    lines += [f"-case {case}" for case in diff.removed] + [f"+case {case}" for case in diff.added]
    return "\n".join([*lines, diffs_text(diff.diffs)])


def diffs_text(diffs: list[Diff]) -> str:
    return "\n".join(line for diff in diffs for line in ("", f"@ {diff_title(diff)}", *diff.lines))
