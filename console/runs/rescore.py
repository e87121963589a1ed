"""A rescore: the grade phase alone, with today's checks on stored replies, as a new run that is linked to the old."""

from dataclasses import replace
from pathlib import Path

from console.errors import LabError
from console.runs.case_set import CaseSet, draw_of, from_run, from_suite, suite_today
from console.runs.jobs import Job
from console.runs.plan import store_plan
from console.store import run_files, runs, samples, trials, writers
from console.store.db import Store
from console.store.run_files import Role
from console.store.runs import Run, Source
from console.suites.case import Case, cases_digest
from console.suites.identity import question_in
from console.suites.load import load_suite
from console.suites.matching import match_cases
from console.suites.published import NotFetched

# What describes the replies, and so holds for the rescore too.
_KEPT_COLUMNS = (
    *("kind", "model", "weights", "weights_revision", "weights_digest", "adapter_digest", "profile", "sampling"),
    *("seed", "runtime", "server_version", "entry", "tool_mode", "schema_enforced", "concurrency", "device", "host"),
    "repeats",
)


def queue_rescore(store: Store, run_id: int, by: str, *, suite: str | None = None, like_run: int | None = None) -> Job:
    """Store a copy of a run, with its replies ungraded.

    The checks come from `suite`, from the stored ones of `like_run`, or else from the run's own suite as it is now.
    A case that is not there keeps the checks that it had.
    """
    parent = runs.get(store, run_id)
    if parent.is_live:
        raise LabError(f"Run {run_id} is still {parent.status}. Rescore it when it has ended.")
    for run in (parent, runs.get(store, like_run or run_id)):
        if not run.is_quality:
            raise LabError(f"Run {run.id} measures {run.kind}, and has no checks. `lab rerun {run.id}` measures anew.")
    with store.snapshot():  # One lock for all of its reads, and not one for each.
        old = from_run(store, run_id)
    if like_run:
        source = from_run(store, like_run)
    else:
        source = from_suite(load_suite(suite, draw=draw_of(parent))) if suite else _own_suite(parent, old)
    case_set = _with_checks(old, source, was_named=bool(suite or like_run))
    files = [file for file in run_files.of_run(store, run_id) if file.role is not Role.SUITE]
    columns = {key: getattr(parent, key) for key in _KEPT_COLUMNS} | {"source": Source.RESCORE}
    writer = writers.enlist(store, writers.Kind.RUN, by)
    # One transaction, so that a rescore which is killed has its replies, and can be resumed.
    with store.write():
        new_id = store_plan(store, writer, case_set, columns, [None] * len(case_set.cases), files)
        trials.copy_replies(store, run_id, new_id)
        samples.copy(store, run_id, new_id)
    return Job(new_id, None, writer)


def _own_suite(run: Run, stored: CaseSet) -> CaseSet:
    local_copy = (run.suite_options or {}).get("data")
    if local_copy and not Path(local_copy).exists():
        return stored
    try:
        today = from_suite(suite_today(run))
    except NotFetched:
        return stored
    # Another version of a generator makes other cases.
    return today if today.generated == stored.generated else stored


def _with_checks(old: CaseSet, source: CaseSet, *, was_named: bool) -> CaseSet:
    """Return the old cases, each with the checks of its partner in `source`."""
    today = {(case.origin, case.id): case for case in source.cases}
    now, then = ({(case.origin, case.id): case.prompt_json for case in each.cases} for each in (source, old))
    partners = match_cases(now, then, question_in, trust_numbers=False)
    if was_named and not partners:
        # Every row was reworded, and the operator says that this is their suite.
        partners = match_cases(now, then, question_in, trust_numbers=True)
    if not partners:
        raise LabError(f"{source.name} shares no case with that run, so it has no checks for it. Name a --suite.")
    cases = []
    for case in old.cases:
        partner = partners.get((case.origin, case.id))
        cases.append(replace(case, checks_json=today[partner].checks_json) if partner else case)
    # The digest says what was really asked and checked: the old prompts, under the new checks.
    if cases == old.cases:
        digest = old.digest
    elif source.suite_cases == old.suite_cases and set(map(_bare, cases)) <= set(map(_bare, source.cases)):
        digest = source.digest
    else:
        digest = cases_digest(cases)
    return replace(old, cases=cases, digest=digest, files=source.files)


def _bare(case: Case) -> Case:
    """Return the case without its sample answers, which a run does not store."""
    return replace(case, good=(), bad=())
