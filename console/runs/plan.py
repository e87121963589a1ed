"""The plan phase: store a run and all its trials, before its first request."""

import secrets
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import orjson

from console import __version__
from console.clock import timestamp
from console.digests import canonical
from console.errors import LabError
from console.host.system import describe_host
from console.limits import MAX_TRIALS, STALL_SECONDS, TOTAL_SECONDS
from console.registry.schema import Model
from console.runs.case_set import CaseSet
from console.runs.provenance import Provenance
from console.runs.requests import Settings
from console.servers.sampling import GREEDY
from console.store import run_files, runs, trials
from console.store.db import Store
from console.store.run_files import Role, RunFile
from console.store.runs import Run, Source, Status, ToolMode
from console.store.trials import Planned, Unscored
from console.store.writers import Writer
from console.suites.case import Case
from console.suites.identity import suite_id

# About 250 tokens: a shorter shared start saves too little to be worth leaving the suite's order.
_SHARED_PREFIX_BYTES = 1024


def count_trials(case_set: CaseSet, settings: Settings) -> int:
    """Return how many trials the run would have, or refuse one that is too large or cannot be so set."""
    chosen = (settings.repeats, settings.concurrency, settings.temperature, settings.top_p)
    if case_set.kind != runs.QUALITY and any(value is not None for value in chosen):
        kind = case_set.kind
        raise LabError(f"A {kind} run sets its own repeats, concurrency and sampling. See `lab {kind} --help`.")
    planned = len(case_set.cases) * (settings.repeats or case_set.repeats)
    if planned > MAX_TRIALS:
        raise LabError(f"{planned:,} trials are over the limit of {MAX_TRIALS:,} a run. Use --sample or fewer repeats.")
    return planned


def run_columns(model: Model, case_set: CaseSet, settings: Settings, provenance: Provenance) -> dict[str, Any]:
    """Return what a new run records of its model, its settings and this machine."""
    parent = case_set.parent

    def setting(name: str, default: Any) -> Any:
        candidates = (getattr(settings, name), getattr(parent, name, None), default)
        return next(value for value in candidates if value is not None)

    sampling = provenance.columns["sampling"]
    if parent and parent.sampling:
        sampling = parent.sampling if parent.model == model.alias else sampling | _sampling_by_hand(parent)
    sampling = sampling | {key: value for key in GREEDY if (value := getattr(settings, key)) is not None}
    if case_set.kind != runs.QUALITY:
        sampling = GREEDY
    tool_mode = ToolMode.NATIVE if model.tools else ToolMode.JSON_PLAN
    return provenance.columns | {
        "kind": case_set.kind,
        "reference_id": case_set.reference_id,
        "source": Source.RERUN if parent else Source.RUN,
        "repeats": settings.repeats or case_set.repeats,
        "sampling": sampling,
        # A seed changes nothing at temperature 0, and would turn mlx-lm's batching off.
        "seed": setting("seed", secrets.randbelow(2**30)) if sampling["temperature"] else None,
        "concurrency": setting("concurrency", 1),
        "stall_seconds": setting("stall_seconds", STALL_SECONDS),
        "total_seconds": setting("total_seconds", TOTAL_SECONDS),
        "tool_mode": tool_mode if _any_has(case_set.cases, "service") or _any_has(case_set.cases, "tools") else None,
        "host": describe_host(),
    }


def _sampling_by_hand(run: Run) -> dict[str, float]:
    """Return the values that were chosen for a run. The others were its model's, and may not suit another."""
    used, own = run.sampling or {}, GREEDY | (run.entry or {})
    return {key: used[key] for key in GREEDY if key in used and used[key] != own[key]}


def store_plan(
    store: Store,
    writer: Writer,
    case_set: CaseSet,
    columns: dict[str, Any],
    skips: Sequence[Unscored | None],
    model_files: Sequence[RunFile],
) -> int:
    """Store a queued run with its trials and its files, and return its id. `skips` has an item for each case."""
    cases, repeats, seed = case_set.cases, columns["repeats"], columns["seed"]
    entries = _store_cases(store, cases)
    planned = (
        Planned(
            position=index * repeats + repeat + 1,
            repeat=repeat + 1,
            seed=None if seed is None else seed + repeat,
            skip=skips[index],
            case=entries[index],
        )
        for index in sending_order(cases)
        for repeat in range(repeats)
    )
    with store.write():
        run_id = runs.add(
            store,
            suite=suite_id(case_set.name, case_set.version),
            status=Status.QUEUED,
            parent_id=case_set.parent.id if case_set.parent else None,
            started_by=writer.name,
            created_at=timestamp(),
            planned=len(cases) * repeats,
            cases=len(cases),
            suite_cases=case_set.suite_cases,
            suite_name=case_set.name,
            suite_version=case_set.version,
            suite_digest=case_set.digest,
            suite_path=case_set.path,
            suite_options=case_set.suite_options,
            average=case_set.average,
            credit=case_set.credit,
            sample_seed=case_set.sample_seed,
            edited=case_set.edited,
            generator=case_set.generated and asdict(case_set.generated),
            # The plan is kept apart from the trials, so that the audit can name one that has gone.
            plan=store.put(canonical({"repeats": repeats, "columns": trials.CASE_COLUMNS, "cases": entries})),
            lab_version=__version__,
            writer_id=writer.id,
            **columns,
        )
        trials.add(store, run_id, planned)
        run_files.add(store, run_id, [*_suite_files(store, case_set), *model_files])
    return run_id


def sending_order(cases: Sequence[Case]) -> list[int]:
    """Return the cases' indexes in the suite's order, but with those that start alike together, to share a cache."""
    groups: dict[bytes | int, list[int]] = {}
    for index, case in enumerate(cases):
        is_long = len(case.prompt_json) > _SHARED_PREFIX_BYTES
        groups.setdefault(case.prompt_json[:_SHARED_PREFIX_BYTES] if is_long else index, []).append(index)
    return [index for group in groups.values() for index in sorted(group, key=lambda index: cases[index].prompt_json)]


def _store_cases(store: Store, cases: list[Case]) -> list[tuple[Any, ...]]:
    """Store the prompts and checks, and return each case's values of `trials.CASE_COLUMNS`."""
    digests = store.put_all([content for case in cases for content in (case.prompt_json, case.checks_json)])
    return [
        (case.origin, case.id, case.suite, case.category, case.difficulty, case.quality, prompt, checks)
        for case, prompt, checks in zip(cases, digests[::2], digests[1::2], strict=True)
    ]


def _suite_files(store: Store, case_set: CaseSet) -> list[RunFile]:
    """Store the suite's files, and return them with those of the run that is repeated."""
    files = [RunFile(Role.SUITE, str(path), store.put(content)) for path, content in case_set.files.items()]
    if case_set.parent:
        files += [file for file in run_files.of_run(store, case_set.parent.id) if file.role is Role.SUITE]
    return files


def _any_has(cases: list[Case], key: str) -> bool:
    marker = f'"{key}":'.encode()
    return any(marker in case.prompt_json and key in orjson.loads(case.prompt_json) for case in cases)
