"""A run's counts and scores. The CLI, the console and every export take them from here."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from operator import attrgetter
from statistics import fmean

from console.results.intervals import Span, effective_cases, wilson
from console.store import runs, scores, tags
from console.store.db import Store
from console.store.runs import Average, Run, Source, Status
from console.store.scores import CategoryScore
from console.text import counted, out_of_ten


@dataclass(frozen=True, slots=True)
class Counts:
    """Trials by outcome. The others add up to `planned`."""

    planned: int = 0
    scored: int = 0
    skipped: int = 0
    unavailable: int = 0
    error: int = 0
    pending: int = 0
    ungraded: int = 0

    @property
    def open(self) -> int:
        """The trials that have no score, and could still get one."""
        return self.error + self.pending + self.ungraded

    def describe(self) -> str:
        """Return the coverage, such as `3 of 4 scored, 1 skipped`."""
        parts = [self._done()]
        if self.error:
            parts.append(counted(self.error, "error"))
        words = ("ungraded", "skipped", "unavailable", "pending")
        return ", ".join(parts + [f"{count:,} {word}" for word in words if (count := getattr(self, word))])

    def _done(self) -> str:
        return f"{self.scored:,} of {self.planned:,} scored"


@dataclass(frozen=True, slots=True)
class MeasuredCounts(Counts):
    """The trials of a speed or a fidelity run, none of which is scored."""

    measured: int = 0

    def _done(self) -> str:
        return f"{self.measured:,} of {self.planned:,} measured"


@dataclass(frozen=True, slots=True)
class Category:
    counts: Counts
    # Trials with full marks, and scored trials of whose verdict the rules were not sure.
    passed: int
    unsure: int
    score: float | None
    interval: Span | None
    # The lowest and highest score that it could still get; None once nothing is open.
    could_be: Span | None
    cases: int
    scored_cases: int
    suite: str
    quality: bool

    @property
    def passes(self) -> str:
        """What stands beside the score: `2 of 3 passed`, and the coverage where that falls short."""
        return _tally(self.passed, self.counts)


@dataclass(frozen=True, slots=True)
class Scorecard:
    id: int
    kind: str
    model: str
    suite: str
    status: Status
    counts: Counts
    passed: int
    unsure: int
    # Trials whose score is a judge's, and those whose score a person has changed.
    judged: int
    overruled: int
    # The judge's alias, and whether it has the weights that it judged.
    judge: str | None
    judges_itself: bool
    score: float | None
    interval: Span | None
    could_be: Span | None
    average: Average
    categories: dict[str, Category]
    cases: int
    suite_cases: int | None
    repeats: int
    temperature: float | None
    suite_name: str
    suite_version: str | None
    suite_digest: str | None
    edited: bool
    credit: str | None
    source: Source
    # The tool that scored an imported run.
    scored_by: str | None
    parent: int | None
    tags: list[str]
    note: str | None
    started_by: str | None
    created_at: str
    ended_at: str | None
    phase: str | None
    error: str | None

    @property
    def is_whole(self) -> bool:
        """Whether the run has all of its suite's cases."""
        return self.suite_cases is None or self.cases == self.suite_cases

    @property
    def passes(self) -> str:
        """`6 of 7 passed · 7 of 10 scored, 2 errors, 1 skipped`"""
        return _tally(self.passed, self.counts)

    @property
    def tally(self) -> str:
        """All that stands beside the score: the number passed, the coverage where it falls short, and the remarks."""
        percentage = [f"{self.score:.1%}"] if self.credit and self.score is not None else []
        return " · ".join([*percentage, self.passes, *self.remarks])

    @property
    def headline(self) -> str:
        return f"{out_of_ten(self.score)}  {self.tally}"

    @property
    def remarks(self) -> list[str]:
        """What must be said wherever the score is."""
        said = [f"{self.unsure:,} unsure"] if self.unsure else []
        if self.judged:
            said.append(f"{self.judged:,} judged by {'itself' if self.judges_itself else self.judge}")
        if self.overruled:
            said.append(f"{self.overruled:,} overruled")
        if self.could_be:
            said.append(f"could be {out_of_ten(self.could_be[0])} to {out_of_ten(self.could_be[1])}")
        if not self.is_whole:
            said.append(f"{self.cases:,} of the suite's {self.suite_cases:,} cases")
        if self.repeats > 1 and self.temperature is not None:
            how = f"sampled at temperature {self.temperature:g}" if self.temperature else "a determinism check"
            said.append(f"{self.repeats} repeats, {how}")
        elif self.temperature:
            said.append(f"temperature {self.temperature:g}")
        if self.edited:
            said.append("edited prompts")
        if self.scored_by:
            said.append(f"scored by {self.scored_by}")
        if self.suite_cases is None:
            said.append("no witness, no known denominator")
        if self.parent:
            said.append(f"{self.source} of run {self.parent}")
        elif self.source in {Source.RERUN, Source.RESCORE}:
            said.append(f"{self.source} of a deleted run")
        if self.counts.skipped + self.counts.unavailable == self.counts.planned:
            said.append("every case was skipped")
        elif self.kind == runs.QUALITY and {each.quality for each in self.categories.values()} == {False}:
            said.append("not part of a quality score")
        return said + [f"#{tag}" for tag in self.tags]

    @property
    def unfinished(self) -> str | None:
        """Why no gate may pass this run yet, such as `is incomplete`. None once every verdict is in."""
        if self.status is not Status.COMPLETE:
            return f"is {self.status}"
        return f"has {counted(self.counts.ungraded, 'ungraded trial')}" if self.counts.ungraded else None


def scorecard(store: Store, run_id: int) -> Scorecard:
    runs.get(store, run_id)  # Closes the run if its process has died, which a snapshot cannot.
    with store.snapshot():
        return scorecards(store, [runs.get(store, run_id)])[0]


def scorecards(store: Store, listed: Sequence[Run]) -> list[Scorecard]:
    """Return the runs' scores. A run that has ended saved its own, and the audit holds those against its trials."""
    ids = [run.id for run in listed]
    saved, tagged = scores.saved(store, ids), tags.of_runs(store, ids)
    return [_scorecard(run, saved.get(run.id) or scores.compute(store, run.id), tagged[run.id]) for run in listed]


def recent_scorecards(
    store: Store, limit: int | None, model: str | None = None, suite: str | None = None, tag: str | None = None
) -> list[Scorecard]:
    """Return the latest runs' scores, the latest first."""
    return scorecards(store, runs.latest(store, model=model, suite=suite, tag=tag, limit=limit))


def mean_score(values: Sequence[float], sizes: Sequence[int], average: Average) -> float:
    """Return the score that a run would have if its categories had these scores, over so many cases each."""
    return fmean(values, average.category_weights(sizes))


def _scorecard(run: Run, rows: list[CategoryScore], its_tags: list[str]) -> Scorecard:
    counts = _counts(rows, run.kind)
    counting = [row for row in rows if row.quality]
    score = interval = could_be = None
    if weighed := [row for row in rows if row.weight]:
        score = fmean([row.score or 0 for row in weighed], [row.weight for row in weighed])
        cases = effective_cases([row.scored_cases for row in weighed], run.average)
        interval = wilson(score, cases / len(weighed) if run.shares_questions else cases)
    if counts.open and (sizes := [row.possible_cases for row in counting if row.possible_cases]):
        could_be = (
            mean_score([row.lowest for row in counting if row.lowest is not None], sizes, run.average),
            mean_score([row.highest for row in counting if row.highest is not None], sizes, run.average),
        )
    return Scorecard(
        counts=counts,
        passed=sum(row.passed for row in rows),
        unsure=sum(row.unsure for row in rows),
        judged=sum(row.judged for row in rows),
        overruled=sum(row.overruled for row in rows),
        judge=run.judge["model"] if run.judge else None,
        judges_itself=bool(run.judge and run.judge["is_own_model"]),
        score=score,
        interval=interval,
        could_be=could_be,
        categories={row.category: _category(row, run.kind) for row in rows},
        temperature=(run.sampling or {}).get("temperature"),
        parent=run.parent_id,
        tags=its_tags,
        **{name: getattr(run, name) for name in _COPIED_FROM_RUN},
    )


def _category(row: CategoryScore, kind: str) -> Category:
    counts = _counts([row], kind)
    return Category(
        counts=counts,
        passed=row.passed,
        unsure=row.unsure,
        score=row.score,
        interval=None if row.score is None else wilson(row.score, row.scored_cases),
        could_be=(row.lowest or 0.0, row.highest or 0.0) if counts.open else None,
        cases=row.cases,
        scored_cases=row.scored_cases,
        suite=row.suite,
        quality=row.quality,
    )


def _counts(rows: list[CategoryScore], kind: str) -> Counts:
    totals: list[int] = list(map(sum, zip(*map(_counts_of, rows), strict=True)))
    if kind == runs.QUALITY or not totals:
        return Counts(*totals)
    planned, *others = totals
    return replace(MeasuredCounts(*totals), measured=planned - sum(others))


def _tally(passed: int, counts: Counts) -> str:
    parts = [f"{passed:,} of {counts.scored:,} passed"] if counts.scored else []
    if counts.scored < counts.planned:
        parts.append(counts.describe())
    return " · ".join(parts)


_counts_of = attrgetter(*(field.name for field in fields(Counts)))
# A run's `judge` is a table, of which a scorecard has only the alias.
_COPIED_FROM_RUN = Scorecard.__annotations__.keys() & Run.__annotations__.keys() - {"judge"}
