"""Making runs: run, rerun, resume and rescore. Each returns the ids of its runs once they have ended."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from console.api.caller import Caller, Progress
from console.api.duel import resume_duel
from console.api.models import fetch
from console.api.suites import load_or_fetch, sample_note
from console.api.work import Rerun, Rescore, Resume, Run
from console.errors import LabError
from console.registry.load import load_registry
from console.results.duel import report_duel
from console.run_kinds import measurement
from console.runs.batch import carry_out
from console.runs.case_set import CaseSet, choose, draw_for, from_run, from_suite, with_edits
from console.runs.execute import Execution
from console.runs.jobs import Job, queue_resume, queue_runs
from console.runs.judging.choosing import assign_judge, judge_for_new_run, judge_for_resume
from console.runs.kind import RunKind
from console.runs.quality import Quality
from console.runs.rescore import queue_rescore
from console.runs.reuse import take_stored_answers
from console.store import duels, runs, trials
from console.store.db import Store
from console.store.runs import Status

_PROGRESS_SECONDS = 0.25


def run(store: Store, request: Run, caller: Caller) -> list[int]:
    load = partial(load_or_fetch, caller=caller, columns=request.columns, data=request.data)
    case_sets = (from_suite(load(suite, draw=draw_for(request.choice))) for suite in request.suites)
    return carry_out_jobs(store, _queue(store, request.models, case_sets, request, caller), caller)


def rerun(store: Store, request: Rerun, caller: Caller) -> list[int]:
    earlier = runs.get(store, request.run_id)
    case_set = from_run(store, earlier.id, failed_only=request.failed_only)
    if not earlier.is_quality and measurement(earlier.kind).has_reference:
        case_set = replace(case_set, reference_id=earlier.reference_id or earlier.id)
    jobs = _queue(store, request.models or [earlier.model], [case_set], request, caller)
    return carry_out_jobs(store, jobs, caller)


def resume(store: Store, request: Resume, caller: Caller) -> list[int]:
    """Return no id if the run has nothing left to send. A run of an open duel goes on together with its rival."""
    if (duel := duels.of_run(store, request.run_id)) and duel.ending is None:
        resume_duel(store, duel, request.settings, caller)
        caller.tell(report_duel(store, request.run_id).sentence)
        return [request.run_id]
    get_weights = partial(fetch, store, caller=caller)
    registry, stored, judge = load_registry(), runs.get(store, request.run_id), None
    is_open = stored.status is not Status.COMPLETE or trials.any_to_judge(store, stored.id)
    if is_open and stored.is_quality:
        judge = judge_for_resume(store, registry, request.settings.judge, get_weights, stored)
    job = queue_resume(
        store, registry, stored.id, request.settings, caller.name, get_weights, even_if_complete=judge is not None
    )
    if job is None:
        return []
    assign_judge(store, [job], judge)
    return carry_out_jobs(store, [job], caller)


def rescore(store: Store, request: Rescore, caller: Caller) -> list[int]:
    if request.suite and request.like_run:
        raise LabError("Give --suite or --like, not both.")
    like = runs.get(store, request.like_run or request.run_id)
    judge = judge_for_new_run(store, load_registry(), request.judge, partial(fetch, store, caller=caller), like)
    job = queue_rescore(store, request.run_id, caller.name, suite=request.suite, like_run=request.like_run)
    assign_judge(store, [job], judge)
    return carry_out_jobs(store, [job], caller)


def carry_out_jobs(store: Store, jobs: list[Job], caller: Caller) -> list[int]:
    """Carry queued runs out to their end, showing the caller their progress."""
    run_ids = [job.run_id for job in jobs]
    executions = [
        Execution(store, job, jobs, _kind_of(runs.get(store, job.run_id)), keep_server=caller.keep_server)
        for job in jobs
    ]
    caller.runs_queued(run_ids)
    with caller.run_progress() as progress, _reporting(store, executions, progress):
        carry_out(store, executions)
    return run_ids


def _kind_of(run: runs.Run) -> type[RunKind]:
    return Quality if run.is_quality else measurement(run.kind)


def _queue(
    store: Store, aliases: Sequence[str], case_sets: Iterable[CaseSet], request: Run | Rerun, caller: Caller
) -> list[Job]:
    """Store the plans. The cases are freed on return, which matters for a large dataset."""
    registry, get_weights = load_registry(), partial(fetch, store, caller=caller)
    models = list(map(registry.model, aliases))
    chosen = [choose(with_edits(case_set, request.edits), request.choice) for case_set in case_sets]
    for case_set in chosen if request.choice.sample else ():
        caller.tell(sample_note(case_set, request.choice))
    like = runs.get(store, request.run_id) if isinstance(request, Rerun) else None
    has_checks = like is None or like.is_quality
    judge = judge_for_new_run(store, registry, request.settings.judge, get_weights, like) if has_checks else None
    jobs = queue_runs(store, models, chosen, request.settings, caller.name, get_weights)
    assign_judge(store, jobs, judge)
    if request.edits or (isinstance(request, Run) and request.reuse):
        for job in jobs:
            take_stored_answers(store, job)
    return jobs


@contextmanager
def _reporting(store: Store, executions: Sequence[Execution], progress: Progress) -> Iterator[None]:
    """Report each change of phase at once, and the count of finished trials a few times a second."""
    records = {execution: runs.get(store, execution.job.run_id) for execution in executions}
    ended = threading.Event()

    def show(execution: Execution, _phase: str = "") -> None:
        if execution.phase != "queued":
            run = records[execution]
            progress.show(f"run {run.id} {run.model} {run.suite}", execution.finished, run.planned, execution.phase)

    def keep_showing() -> None:
        while not ended.wait(_PROGRESS_SECONDS):
            for execution in executions:
                show(execution)

    for execution in executions:
        execution.on_phase = partial(show, execution)
    reporter = threading.Thread(target=keep_showing, daemon=True)
    reporter.start()
    try:
        yield
    finally:
        ended.set()
        reporter.join()
