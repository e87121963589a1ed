"""Improving a prompt: what to edit, trying an edit, keeping it as a suite's next version, and starting a suite."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import tomlkit

from console.api.runs import on_another_suite
from console.api.work import Edits, Rerun, Run
from console.digests import digest_of
from console.errors import LabError
from console.paths import lab_home
from console.registry.edit import editable_registry
from console.registry.load import load_registry
from console.results.compare.versions import known_versions
from console.runs.case_set import CaseSet, from_run, suite_today, with_edits
from console.runs.judging.choosing import judge_alias
from console.store import runs
from console.store.db import Store
from console.suites.case import Case
from console.suites.catalog import SUITE_FILE, suite_files
from console.suites.generators.base import Generated
from console.suites.identity import suite_id
from console.suites.load import read_suite_table

_NEW_SUITE = """\
name = "{name}"
description = "What these cases show."
system = "Answer briefly."

# One table for each case. docs/suites.md has every key, and docs/checks.md every kind of check.
[[cases]]
id = "capital"
prompt = "What is the capital of Australia?"
checks = [{{ kind = "contains", value = "Canberra" }}]
"""


@dataclass(frozen=True, slots=True)
class SystemPrompt:
    """A system prompt of a run."""

    run_id: int
    text: str
    # How many of the run's cases have it.
    cases: int
    # The version that an edit can be kept as. None if the suite's `system` key is not where the prompt comes from.
    next_version: str | None
    suite_name: str

    @property
    def next_suite(self) -> str:
        return suite_id(self.suite_name, self.next_version)


def system_prompt_of(store: Store, run_id: int, case_id: str | None = None) -> SystemPrompt:
    """Return the system prompt of a run's case, or else the one that most of its cases have."""
    run = runs.get(store, run_id)
    if not run.is_quality:
        raise LabError(f"Run {run_id} is a {run.kind} run, which has no prompt to edit.")
    asked = from_run(store, run_id)
    prompts = [(case.id, case.prompt.system) for case in asked.cases]
    counts = Counter(text for _, text in prompts)
    text = dict(prompts).get(case_id or "", counts.most_common(1)[0][0])
    version = _next_version(run.suite_name) if _is_suites_own(run, asked, text) else None
    return SystemPrompt(run_id, text, counts[text], version, run.suite_name)


def _is_suites_own(run: runs.Run, asked: CaseSet, text: str) -> bool:
    """Return whether a suite that extends the run's, with another `system`, would differ from the run in that alone."""
    if run.suite_path is None:
        return False
    try:
        table = read_suite_table(Path(run.suite_path))
        suite = suite_today(run)
    except LabError:
        return False
    own = table.system or ""
    # A first `system` would also go before the system turns that some conversations have.
    if table.include or (not own and any(case.prompt.system for case in suite.cases)):
        return False
    if run.edited:
        # The prompt is an earlier try, which stood in for the suite's. A token limit that was tried would be lost.
        restored = with_edits(asked, Edits(system=own, instead_of=text)).cases
        return _contents(restored) <= _contents(suite.cases)
    return suite.digest == run.suite_digest and text == own


def _contents(cases: Iterable[Case]) -> set[tuple[str, bytes, bytes]]:
    return {(case.id, case.prompt_json, case.checks_json) for case in cases}


def _next_version(name: str) -> str:
    numbers = [int(found[1]) for each in known_versions(name).values() if (found := re.match(r"v(\d+)", each or ""))]
    return f"v{max(numbers, default=1) + 1}"


def draft_of(prompt: SystemPrompt) -> Path:
    """Return the file in which a prompt is edited. An earlier edit is still there, unless it was run or discarded."""
    path = lab_home() / "drafts" / f"run-{prompt.run_id}-{digest_of(prompt.text.encode())[:8]}.md"
    if not path.exists():
        path.parent.mkdir(mode=0o700, exist_ok=True)
        path.write_text(prompt.text, encoding="utf-8")
    return path


def try_once(prompt: SystemPrompt, edited: str) -> Rerun:
    """Return the request that asks the run's cases again with the edited prompt, and changes no file."""
    return Rerun(prompt.run_id, edits=Edits(system=edited, instead_of=prompt.text))


def keep_as_next_version(store: Store, prompt: SystemPrompt, edited: str) -> Run:
    """Write a suite that extends the run's with the edited prompt, and return the request that asks it the same."""
    run = runs.get(store, prompt.run_id)
    is_listed = suite_files().get(run.suite) == Path(run.suite_path or "")
    keys = {
        "name": run.suite_name,
        "version": prompt.next_version,
        "description": f"{run.suite} with another system prompt.",
        "extends": run.suite if is_listed else run.suite_path,
        "system": tomlkit.string(edited, multiline=True) if "\n" in edited else edited,
    }
    request = on_another_suite(store, run.id, str(_write_suite(prompt.next_suite, tomlkit.dumps(keys))))
    # A generated suite makes a duel's cases again from their number alone.
    if run.cases != run.suite_cases and not (run.generator and Generated(**run.generator).for_duel):
        case_ids = [case.id for case in from_run(store, run.id).cases]
        request = replace(request, choice=replace(request.choice, case_ids=case_ids))
    settings = replace(
        request.settings,
        seed=run.seed,
        concurrency=run.concurrency,
        stall_seconds=run.stall_seconds,
        total_seconds=run.total_seconds,
        judge=judge_alias(load_registry(), None, run),
    )
    return replace(request, settings=settings, reuse=True)


def new_suite(name: str) -> Path:
    """Write a suite of one sample case beside the registry, and return its file."""
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise LabError(f"{name!r} cannot name a suite. Use letters, digits, dots and dashes.")
    if name in suite_files():
        raise LabError(f"There is a suite {name} already. Choose another name.")
    return _write_suite(name, _NEW_SUITE.format(name=name))


def _write_suite(folder: str, text: str) -> Path:
    path = editable_registry().parent / "suites" / folder / SUITE_FILE
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as file:
        file.write(text)
    return path
