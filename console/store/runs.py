"""The `runs` table: one row for each run of a suite on a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from console.clock import local_time, timestamp
from console.digests import canonical
from console.errors import LabError
from console.store import deletions
from console.store.db import Store
from console.store.states import IS_LIVE
from console.store.table import Table
from console.store.writers import close_dead_writers


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    COMPLETE = "complete"
    INCOMPLETE = "incomplete"
    INTERRUPTED = "interrupted"
    CANCELLED = "cancelled"


# The kind of run that has cases, checks and a score. The others are the modules of `run_kinds`.
QUALITY = "quality"
# The kind whose figures stand beside the scores.
SPEED = "speed"


class Source(StrEnum):
    """The command that made a run."""

    RUN = "run"
    RERUN = "rerun"
    RESCORE = "rescore"
    IMPORT = "import"


class Average(StrEnum):
    """What weighs alike in a run's score."""

    CATEGORIES = "categories"
    CASES = "cases"

    def category_weights(self, sizes: Sequence[int]) -> list[int]:
        """Return how much categories of so many cases weigh, relative to each other."""
        return list(sizes) if self is Average.CASES else [1] * len(sizes)

    def case_weights(self, sizes: Mapping[str, int]) -> dict[str, float]:
        """Return the factor for each category's cases that makes their plain mean this average."""
        weights = self.category_weights(list(sizes.values()))
        scale = sum(sizes.values()) / sum(weights)
        return {name: scale * weight / size for (name, size), weight in zip(sizes.items(), weights, strict=True)}


class ToolMode(StrEnum):
    """How the model called a case's fixture API."""

    NATIVE = "native"
    JSON_PLAN = "json_plan"


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    kind: str
    model: str
    suite: str
    status: Status
    phase: str | None
    error: str | None
    source: Source
    parent_id: int | None
    started_by: str | None
    created_at: str
    started_at: str | None
    ended_at: str | None
    planned: int
    cases: int
    suite_cases: int | None
    repeats: int
    suite_name: str
    suite_version: str | None
    suite_digest: str | None
    suite_path: str | None
    # The `columns` and the `data` that its suite was read with, if any.
    suite_options: dict[str, Any] | None
    average: Average
    # Whose benchmark it is.
    credit: str | None
    # What made the cases of a generated suite.
    generator: dict[str, Any] | None
    # Set if its cases are a random sample of the whole suite.
    sample_seed: int | None
    # Whether its prompts were changed from its suite's.
    edited: bool
    # The tool that scored an imported run.
    scored_by: str | None
    # The judge's `model`, `weights`, `prompt` version and `digest`, and whether it `is_own_model`.
    judge: dict[str, Any] | None
    plan: str | None
    weights: str | None
    weights_revision: str | None
    weights_digest: str | None
    adapter_digest: str | None
    profile: dict[str, Any] | None
    sampling: dict[str, Any] | None
    seed: int | None
    runtime: str | None
    server_version: str | None
    entry: dict[str, Any] | None
    tool_mode: ToolMode | None
    schema_enforced: bool | None
    concurrency: int | None
    stall_seconds: float | None
    total_seconds: float | None
    device: str | None
    host: dict[str, Any] | None
    lab_version: str
    writer_id: int | None
    stop_status: Status | None
    stop_reason: str | None
    note: str | None
    # Of a speed run: from the launch of its server to the first token.
    load_seconds: float | None
    # Of a fidelity run: the run that it is measured against, and the size of its weights.
    reference_id: int | None
    weights_bytes: int | None

    @property
    def shares_questions(self) -> bool:
        """Whether its categories ask the same questions, so that their cases are not independent."""
        return bool(self.generator and self.generator.get("shares_questions"))

    @property
    def is_quality(self) -> bool:
        return self.kind == QUALITY

    @property
    def is_live(self) -> bool:
        return self.status in {Status.QUEUED, Status.RUNNING}


_RUNS = Table("runs", Run)
ORDERS = {
    "newest": "id desc",
    "score": "(select sum(score * weight) / sum(weight) from final_scores where run_id = runs.id) desc nulls last,"
    " id desc",
    "model": "model, id desc",
    "suite": "suite, id desc",
}
_SEARCHED = (
    "lower(id || ' ' || model || ' ' || suite || ' ' || status || ' ' || source || ' ' || coalesce(started_by, '')"
    " || coalesce(' ' || note, '')"
    " || coalesce((select group_concat(' #' || tag, '') from tags where run_id = runs.id), ''))"
)


def get(store: Store, run_id: int) -> Run:
    close_dead_writers(store)
    run = _RUNS.first(store, "where id = ?", run_id) if 0 < run_id < 2**62 else None
    if run is None:
        if 0 < run_id < 2**62 and (deletion := deletions.find(store, run_id)):
            when = local_time(deletion.deleted_at, "%Y-%m-%d %H:%M")
            raise LabError(f"Run {run_id} was deleted on {when} by {deletion.deleted_by}. `lab runs` lists the others.")
        raise LabError(f"There is no run {run_id}. `lab runs` lists them.")
    return run


def own(store: Store, run_id: int) -> Run:
    """Return a run of this process. Unlike `get`, this looks for no dead writers, so its cost is constant."""
    (run,) = _RUNS.all(store, "where id = ?", run_id)
    return run


def live(store: Store) -> list[Run]:
    """Return the queued and running runs, oldest first."""
    close_dead_writers(store)
    return _RUNS.all(store, f"indexed by runs_open where {IS_LIVE} order by id")


def latest(
    store: Store,
    *,
    model: str | None = None,
    suite: str | None = None,
    tag: str | None = None,
    kind: str | None = None,
    limit: int | None = None,
) -> list[Run]:
    """Return the runs, or those of one model, suite, tag or kind, the latest first."""
    close_dead_writers(store)
    clause = (
        "where coalesce(model = ?1, 1) and coalesce(suite = ?2, 1) and coalesce(kind = ?5, 1)"
        " and (?3 is null or id in (select run_id from tags where tag = ?3)) order by id desc limit ?4"
    )
    return _RUNS.all(store, clause, model, suite, tag, limit or -1, kind)


def latest_id(store: Store) -> int:
    if run := _RUNS.first(store, "order by id desc"):
        return run.id
    raise LabError("There is no run yet. `lab run MODEL SUITE` makes one.")


def search(store: Store, words: list[str], order: str, limit: int) -> tuple[list[Run], int]:
    """Return the first runs, in one of ORDERS, that have all these lower-case words, and how many there are."""
    close_dead_writers(store)
    where = " and ".join([f"instr({_SEARCHED}, ?)"] * len(words)) or "1"
    found = _RUNS.all(store, f"where {where} order by {ORDERS[order]} limit ?", *words, limit)
    return found, len(found) if len(found) < limit else store.value(f"select count(*) from runs where {where}", *words)


def update(store: Store, run_id: int, **columns: object) -> None:
    """Set columns of a run. A dict is stored as JSON."""
    store.update("runs", run_id, **_stored(columns))


def _stored(columns: Mapping[str, object]) -> dict[str, object]:
    return {name: canonical(value).decode() if isinstance(value, dict) else value for name, value in columns.items()}


def add(store: Store, **columns: object) -> int:
    """Store a new run, and return its id. A dict is stored as JSON."""
    return store.insert("runs", **_stored(columns))


def ask_to_stop(store: Store, run_id: int, status: Status, reason: str) -> bool:
    """Ask the run's own process to stop it. Return False when the run is not live."""
    asked = store.execute(
        f"update runs set stop_status = ?, stop_reason = ? where id = ? and {IS_LIVE}", status, reason, run_id
    )
    return asked.rowcount > 0


def asked_to_stop(store: Store) -> set[int]:
    """Return the ids of the live runs that have been asked to stop."""
    rows = store.all(f"select id from runs indexed by runs_open where {IS_LIVE} and stop_status is not null")
    return {row["id"] for row in rows}


def note_server_version(store: Store, run_id: int, version: str | None) -> None:
    """Record the version that the server gave in a reply, unless one is known already."""
    store.execute("update runs set server_version = coalesce(server_version, ?) where id = ?", version, run_id)


def mark_running(store: Store, run_id: int) -> None:
    store.execute(
        "update runs set status = 'running', started_at = coalesce(started_at, ?) where id = ?", timestamp(), run_id
    )


def reopen(store: Store, run: Run, writer_id: int, stall_seconds: float | None, total_seconds: float | None) -> bool:
    """Queue an ended run again, with new time limits where given. Return False if another process was first."""
    claimed = store.execute(
        "update runs set writer_id = ?, status = 'queued', error = null, ended_at = null, stop_status = null,"
        " stop_reason = null, stall_seconds = coalesce(?, stall_seconds), total_seconds = coalesce(?, total_seconds)"
        " where id = ? and writer_id = ?",
        writer_id,
        stall_seconds,
        total_seconds,
        run.id,
        run.writer_id,
    )
    return claimed.rowcount > 0
