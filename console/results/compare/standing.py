"""Which runs stand for a model on a suite, and how two of them differ."""

from collections.abc import Sequence
from dataclasses import dataclass

from console.results.compare.changes import What, lack_prompts, model_changes, suite_changes
from console.results.compare.pairing import pair_runs
from console.store import duels, runs, trials
from console.store.db import Store
from console.store.runs import Run, Source

# By the two suite digests, which name the content: true in any store and for ever.
_suite_differences: dict[tuple[str | None, str | None], list[What]] = {}


@dataclass(frozen=True, slots=True)
class DatedRun:
    run: Run
    # When its model answered. A rescore dates from its replies.
    answered_at: str


def whole_runs(store: Store, model: str | None = None) -> list[DatedRun]:
    """Return the ended runs of whole suites, oldest first."""
    return [each for each in standing_runs(store, model) if is_whole(each.run)]


def standing_runs(store: Store, model: str | None = None) -> list[DatedRun]:
    """Return the ended runs of whole suites and of random samples, oldest first.

    A duel's runs are left out, and so are rescores of them: where they stopped depended on their results.
    So is a run with edited prompts, which is an experiment and not the suite.
    """
    of_duels = duels.run_ids(store)
    answered: dict[int | None, str] = {}
    found = []
    for run in reversed(runs.latest(store, model=model)):
        answered[run.id] = run.created_at
        if run.source is Source.RESCORE:
            # Its parent may have been deleted.
            answered[run.id] = answered.get(run.parent_id) or trials.first_ended_at(store, run.id) or run.created_at
            if run.parent_id in of_duels:
                of_duels.add(run.id)
        stands = run.id not in of_duels and not run.edited and (is_whole(run) or run.sample_seed is not None)
        if run.is_quality and not run.is_live and stands:
            found.append(DatedRun(run, answered[run.id]))
    return sorted(found, key=lambda each: each.answered_at)


def is_whole(run: Run) -> bool:
    """Of a generated suite, only the standard draw counts as the whole."""
    return run.suite_cases in (None, run.cases) and (not run.generator or bool(run.generator.get("is_standard")))


def by_edition(runs: list[Run]) -> list[Run]:
    """Move each rerun back to the last run that read its cases from files, so old prompts never displace an edit."""
    last_read: dict[str | None, int] = {}
    places = {}
    for place, run in enumerate(runs):
        if run.source is not Source.RERUN:
            last_read[run.suite_digest] = place
        places[run.id] = last_read.get(run.suite_digest, place)
    return sorted(runs, key=lambda run: places[run.id])


def differences(store: Store, a: Run, b: Run) -> list[What]:
    """Return a comparison's `changed` for two whole runs. Trials are read once for each pair of suite digests."""
    if lack_prompts(a, b):
        return [What.UNKNOWN]
    digests = a.suite_digest, b.suite_digest
    if digests not in _suite_differences:
        changes = [] if digests[0] == digests[1] else suite_changes(pair_runs(store, a.id, b.id))
        _suite_differences[digests] = [change.what for change in changes]
    return [change.what for change in model_changes(a, b)] + _suite_differences[digests]


def remark(changed: Sequence[str]) -> str:
    """Return what differs in a few words, such as `other prompt, checks`."""
    if What.UNKNOWN in changed:
        return "changes unknown"
    return f"other {', '.join(changed)}" if changed else ""
