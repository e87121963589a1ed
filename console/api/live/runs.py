"""Lists of runs, filtered, sorted and paged by the store."""

from collections.abc import Sequence
from dataclasses import dataclass

from console.api.readouts import readout_of
from console.errors import LabError
from console.results.questions import questions_for
from console.results.scores import Scorecard, scorecards
from console.results.timings import listed_timing
from console.results.usage import Timing
from console.store import activity, deletions, runs, trials
from console.store.db import Store

ORDERS = tuple(runs.ORDERS)
_LISTED_FAILURES = 30


def search_runs(store: Store, words: str, order: str, limit: int) -> tuple[list[Scorecard], int]:
    """Return the first `limit` runs that have every word somewhere, and how many there are."""
    found, total = runs.search(store, words.lower().split(), order, limit)
    return scorecards(store, found), total


def run_numbered(store: Store, word: str) -> Scorecard | None:
    """Return the run whose id this word is, if there is one."""
    try:
        return scorecards(store, [runs.get(store, int(word))])[0]
    except (ValueError, LabError):
        return None


@dataclass(frozen=True, slots=True)
class Glance:
    """What a run's scorecard does not say: what it measured, or the first cases that it failed."""

    run_id: int
    headline: str
    # Each is a question, and why its answer failed.
    failures: list[tuple[str, str]]
    more_failures: int


def glance_at(store: Store, run: Scorecard) -> Glance:
    if run.kind != runs.QUALITY:
        readout = readout_of(store, [run.id])
        return Glance(run.id, readout.headline if readout else run.headline, [], 0)
    failed = trials.first_failed(store, run.id, _LISTED_FAILURES)
    questions = questions_for(store, {trial.id: (trial.case_id, trial.prompt) for trial in failed})
    more = run.counts.scored - run.passed + run.counts.error - len(failed)
    return Glance(run.id, run.headline, [(questions[trial.id], trial.reason or "") for trial in failed], max(more, 0))


class RunTimings:
    """Keeps the timings of listed runs. Those of a run that has ended are read once."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, str | None], Timing | None] = {}

    def of(self, run: Scorecard) -> Timing | None:
        return self._known.get((run.id, run.ended_at))

    def read(self, store: Store, listed: Sequence[Scorecard]) -> None:
        for run in listed:
            if run.ended_at is None or (run.id, run.ended_at) not in self._known:
                self._known[run.id, run.ended_at] = listed_timing(store, run.id)


def deleted_among(store: Store, run_ids: list[int]) -> list[int]:
    return [run_id for run_id in run_ids if deletions.find(store, run_id)]


def has_runs(store: Store) -> bool:
    return bool(runs.latest(store, limit=1))


def runs_version(store: Store) -> object | None:
    """Return a value that stays the same while no run's scores can have changed, or None while a run is live."""
    return None if runs.live(store) else activity.scores_version(store)
