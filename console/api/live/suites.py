"""A suite's cases and versions, for reading."""

import shutil
from pathlib import Path

import orjson

from console.errors import LabError
from console.paths import SHIPPED_SUITES
from console.registry.edit import editable_registry
from console.results.compare.diffs import Diff
from console.results.compare.facts import diff_title
from console.results.compare.versions import known_versions, suite_diff
from console.store import runs
from console.store.db import Store
from console.suites.case import Case
from console.suites.catalog import suite_files
from console.suites.identity import version_order
from console.suites.listing import Listed, list_suites
from console.suites.load import load_suite
from console.text import counted

_RECENT_RUNS = 30


class SuiteList:
    """Lists the suites. The first reading has only their names, since loading them all takes a second."""

    def __init__(self) -> None:
        self.looks = 0

    def read(self, _store: Store) -> list[Listed]:
        self.looks += 1
        return list_suites() if self.looks > 1 else [Listed(name, path, name) for name, path in suite_files().items()]

    def next_look(self, _suites: list[Listed]) -> float | None:
        return 0.1 if self.looks == 1 else None


def files_run_lately(store: Store) -> list[Listed]:
    """List the datasets and suites that recent runs gave by their path. Those that needed options are left out."""
    known = suite_files()
    latest = reversed(runs.latest(store, kind=runs.QUALITY, limit=_RECENT_RUNS))
    by_path = {run.suite_path: run for run in latest if run.suite_path and run.suite not in known}
    return [
        Listed(path, Path(path), run.suite, description=path, cases=run.suite_cases)
        for path, run in reversed(by_path.items())
        if not run.suite_options and Path(path).is_file()
    ]


def case_sections(case: Case) -> list[tuple[str, str]]:
    """Return a case as titled texts: its messages, checks, sample answers and settings."""
    prompt = orjson.loads(case.prompt_json)
    messages = [(message["role"], message["content"]) for message in prompt.pop("messages")]
    samples = [
        (kind, each if isinstance(each, str) else "\n".join(each))
        for kind in ("good", "bad")
        for each in getattr(case, kind)
    ]
    checks = "\n\n".join(_keys(check) for check in orjson.loads(case.checks_json))
    return [
        *messages,
        ("checks", checks),
        *((f"{kind} answer", text) for kind, text in samples),
        ("sent with it", _keys(prompt)),
    ]


def _keys(table: dict[str, object], within: str = "") -> str:
    """Format a table as one `key: value` line for each key, leaving texts unquoted."""
    return "\n".join(
        _keys(value, f"{within}{key}.")
        if isinstance(value, dict) and value
        else f"{within}{key}: {value if isinstance(value, str) else orjson.dumps(value).decode()}"
        for key, value in table.items()
    )


def version_diff(suite_id: str) -> str:
    """Return a suite's diff against the version before it, or else the one after."""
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


def editable_suite(path: Path) -> Path:
    """Return the file to edit. For a shipped suite, which an upgrade would replace, that is a copy by the registry."""
    if not path.is_relative_to(SHIPPED_SUITES):
        return path
    folder = editable_registry().parent / "suites" / path.parent.name
    if not folder.exists():
        shutil.copytree(path.parent, folder)
    return folder / path.name
