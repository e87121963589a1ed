"""Run B against run A: what changed, by how much, and whether that is more than noise."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from console.errors import LabError
from console.results.compare.changes import Change, What, blind_spots, find_changes, is_confounded, other_changes
from console.results.compare.effect import (
    Effect,
    Estimator,
    any_time_p_value_of,
    difference,
    estimate,
    estimate_any_time,
    p_value_of,
)
from console.results.compare.metrics import MetricPair, compare_metrics
from console.results.compare.offers import Offer, make_offers
from console.results.compare.paired_test import paired_test
from console.results.compare.pairing import Pair, Pairing, RunCase, pair_cases, run_cases
from console.results.compare.preferences import Preferences
from console.results.compare.sentence import sentence_for
from console.results.intervals import Span, wilson
from console.results.scores import Scorecard, mean_score, scorecards
from console.results.usage import PeakMemory, Reasoning, Speed, measure_reasoning, measure_speed, peak_memory
from console.runs.duels.standing import Standing, Verdict, replay
from console.store import duels, runs
from console.store.db import Store
from console.store.runs import Average, Run, Source
from console.store.trials import Outcome


@dataclass(frozen=True, slots=True)
class Side:
    """`run` and `memory` are of the whole run. The rest is over the paired cases alone."""

    run: Scorecard
    score: float | None
    # Replies that failed for want of tokens.
    cut_off: int
    reasoning: Reasoning | None
    speed: Speed
    memory: PeakMemory | None


@dataclass(frozen=True, slots=True)
class CategoryPair:
    """`interval` and `p_value` are those of `delta`, and allow for the number of categories."""

    paired: int
    score_a: float
    interval_a: Span
    score_b: float
    interval_b: Span
    delta: float
    interval: Span
    p_value: float
    verdict: Verdict
    # The paired cases with full marks.
    passed_a: int
    passed_b: int


# Not frozen: that would slow the comparison of large runs.
@dataclass(slots=True)
class CasePair:
    """Repeats are averaged. `flipped` is from a pass to a fail, or back."""

    case: str
    category: str
    score_a: float
    score_b: float
    delta: float
    change: Verdict
    flipped: bool
    trials_a: list[int]
    trials_b: list[int]


@dataclass(frozen=True, slots=True)
class Comparison:
    changed: list[What]
    paired: int
    delta: float | None
    interval: Span | None
    p_value: float | None
    verdict: Verdict
    sentence: str
    changes: list[Change]
    # What else on record differs, such as the seed. It confounds nothing.
    also_changed: dict[str, str]
    # Whether the lower run's cut-off replies could account for the difference.
    cut_off_could_account: bool
    # What the comparison cannot know, or does not cover.
    caveats: list[str]
    # Why cases were not paired, with how many each time.
    left_out: dict[str, int]
    offers: list[Offer]
    a: Side
    b: Side
    categories: dict[str, CategoryPair]
    metrics: dict[str, MetricPair]
    cases: list[CasePair]

    @property
    def moved(self) -> list[CasePair]:
        """The cases whose score differs, from the greatest loss to the greatest gain."""
        return sorted((case for case in self.cases if case.delta), key=lambda case: case.delta)

    @property
    def gate_fault(self) -> str | None:
        """Why `--fail-if-worse` fails, or None. It also fails where the runs cannot be compared."""
        if self.verdict is Verdict.WORSE:
            return f"Run {self.b.run.id} is worse than run {self.a.run.id}."
        if self.verdict in {Verdict.CONFOUNDED, Verdict.NO_SHARED_CASES}:
            return f"The gate cannot judge: the verdict is {self.verdict}."
        for run in (self.a.run, self.b.run):
            if run.unfinished:
                return f"The gate cannot judge: run {run.id} {run.unfinished}, and a loss may lie in what it lacks."
        return None


def compare(store: Store, a: int, b: int, *, preferences: Preferences | None = None) -> Comparison:
    """Compare run `b` against run `a`, on the cases that both scored, or that a judge has `preferences` on."""
    return compare_each(store, a, [b], preferences=preferences)[0]


def compare_each(
    store: Store, a: int, others: Sequence[int], *, preferences: Preferences | None = None
) -> list[Comparison]:
    """Compare each of the other runs against run `a`."""
    runs.get(store, a)  # Closes runs whose process has died, which a snapshot cannot.
    with store.snapshot():
        first, *rest = listed = [runs.get(store, run_id) for run_id in (a, *others)]
        if other := next((run for run in listed if not run.is_quality), None):
            raise LabError(f"Run {other.id} measures {other.kind}, and has no scores to compare.")
        cases = run_cases(store, a)
        return [_compare(store, first, b, pair_cases(store, cases, run_cases(store, b.id)), preferences) for b in rest]


def _compare(store: Store, a: Run, b: Run, pairing: Pairing, preferences: Preferences | None) -> Comparison:
    if preferences:
        pairing = preferences.applied_to(pairing)
    # With preferences one judge has seen both sides, so the runs' own judges no longer count.
    changes = find_changes(replace(a, judge=b.judge) if preferences else a, b, pairing)
    confounded = is_confounded(a, b, pairing, changes)
    pairs, left_out = _scored_by_both(pairing)
    # Where a duel chose when to stop, a test for a fixed number of cases would find too many winners.
    was_stopped = any(duels.of_run(store, run.parent_id if run.source is Source.RESCORE else run.id) for run in (a, b))
    test = estimate_any_time if was_stopped else estimate
    standing, counted = (None, set()) if preferences else _standing(store, a, b)
    if standing and (late := len(pairs) - standing.pairs):
        pairs = [pair for pair in pairs if pair[0].trials[0].id in counted]
        left_out["after the duel's end"] = late
    cases = [_case_pair(*pair) for pair in pairs]
    groups = defaultdict(list)
    for pair, case in zip(pairs, cases, strict=True):
        groups[case.category].append(pair)
    average = a.average if a.average is b.average else Average.CATEGORIES
    effect, verdict, cut_off = None, Verdict.NO_SHARED_CASES, False
    if cases:
        by_question = a.shares_questions and b.shares_questions
        effect, cut_off = paired_test(list(groups.values()), average, test=test, by_question=by_question)
        verdict = _verdict(effect.verdict, confounded=confounded, cut_off=cut_off)
        if standing and not confounded:
            # It has allowed for cut-off replies already.
            effect, verdict = _duels_finding(standing, effect, is_swapped=a.id > b.id)
            cut_off = cut_off and verdict is Verdict.UNCLEAR
    side_a = _side(store, a, [[one for one, _ in group] for group in groups.values()], average)
    side_b = _side(store, b, [[other for _, other in group] for group in groups.values()], average)
    unfinished = [run for run in (side_a.run, side_b.run) if run.unfinished]
    comparison = Comparison(
        changed=[change.what for change in changes],
        paired=len(cases),
        delta=effect.delta if effect else None,
        interval=effect.interval if effect else None,
        p_value=effect.p_value if effect and not was_stopped else None,
        verdict=verdict,
        sentence="",
        changes=changes,
        also_changed=other_changes(a, b),
        cut_off_could_account=cut_off,
        caveats=(preferences.notes if preferences else _without_judge(a, b, pairing))
        + blind_spots(store, a, b, changes)
        + [f"Run {run.id} {run.unfinished}: {run.counts.describe()}." for run in unfinished],
        left_out=left_out,
        offers=make_offers(store, a, b, pairing, changes, is_unclear=verdict is Verdict.UNCLEAR) if cases else [],
        a=side_a,
        b=side_b,
        categories={name: _category(group, len(groups), test, confounded=confounded) for name, group in groups.items()},
        metrics=compare_metrics(pairs, any_time_p_value_of if was_stopped else p_value_of),
        cases=cases,
    )
    return replace(comparison, sentence=sentence_for(comparison, changed_together=confounded))


def _without_judge(a: Run, b: Run, pairing: Pairing) -> list[str]:
    if any(case.outcome is Outcome.UNGRADED for pair in pairing.shared for case in pair):
        return [f"`lab compare {a.id} {b.id} --judge ALIAS` has a model pick the better of two ungraded answers."]
    return []


def _standing(store: Store, a: Run, b: Run) -> tuple[Standing | None, set[int]]:
    """If the two runs are a duel's, return how it stands, and the ids of the trials that count in that."""
    duel = duels.of_run(store, a.id)
    if duel is None or {duel.run_a, duel.run_b} != {a.id, b.id}:
        return None, set()
    standing = Standing(duel.weights, (b if duel.run_b == b.id else a).average, duel.margin)
    return standing, {trial.id for pair in replay(store, duel, standing) for trial in pair}


def _duels_finding(standing: Standing, effect: Effect, *, is_swapped: bool) -> tuple[Effect, Verdict]:
    (low, high), verdict = standing.interval, standing.verdict
    if is_swapped:
        opposite = {Verdict.BETTER: Verdict.WORSE, Verdict.WORSE: Verdict.BETTER}
        return replace(effect, interval=(-high, -low)), opposite.get(verdict, verdict)
    return replace(effect, interval=(low, high)), verdict


def _verdict(of_test: Verdict, *, confounded: bool, cut_off: bool) -> Verdict:
    return Verdict.CONFOUNDED if confounded or (cut_off and of_test is not Verdict.UNCLEAR) else of_test


def _scored_by_both(pairing: Pairing) -> tuple[list[Pair], dict[str, int]]:
    """Return the pairs that count, and why the other cases do not."""
    left_out = Counter({"only in A": len(pairing.only_a), "only in B": len(pairing.only_b)})
    pairs = []
    for one, other in pairing.shared:
        if one.scores and other.scores:
            pairs.append((one, other))
        elif one.outcome is other.outcome:
            left_out[f"{one.outcome} in both"] += 1
        else:
            sides = (f"{case.outcome} in {side}" for side, case in (("A", one), ("B", other)) if not case.scores)
            left_out[" and ".join(sides)] += 1
    # Cases that are no part of a run's score are compared only where there are no others.
    if counting := [(one, other) for one, other in pairs if one.quality and other.quality]:
        left_out["not part of a quality score"] = len(pairs) - len(counting)
    return counting or pairs, dict(+left_out)


def _case_pair(one: RunCase, other: RunCase) -> CasePair:
    before, after = one.score, other.score
    delta = difference(before, after)
    return CasePair(
        case=other.id,
        category=one.category if one.category == other.category else f"{one.category} → {other.category}",
        score_a=before,
        score_b=after,
        delta=delta,
        change=Verdict.BETTER if delta > 0 else Verdict.WORSE if delta < 0 else Verdict.SAME,
        flipped=bool(delta) and max(before, after) == 1,
        trials_a=[trial.id for trial in one.trials],
        trials_b=[trial.id for trial in other.trials],
    )


def _category(pairs: list[Pair], one_of: int, test: Estimator, *, confounded: bool) -> CategoryPair:
    before, after = fmean([one.score for one, _ in pairs]), fmean([other.score for _, other in pairs])
    effect, cut_off = paired_test([pairs], Average.CATEGORIES, one_of=one_of, test=test)
    return CategoryPair(
        paired=len(pairs),
        score_a=before,
        interval_a=wilson(before, len(pairs)),
        score_b=after,
        interval_b=wilson(after, len(pairs)),
        delta=effect.delta,
        interval=effect.interval,
        p_value=effect.p_value,
        verdict=_verdict(effect.verdict, confounded=confounded, cut_off=cut_off),
        passed_a=sum(one.score == 1 for one, _ in pairs),
        passed_b=sum(other.score == 1 for _, other in pairs),
    )


def _side(store: Store, run: Run, categories: list[list[RunCase]], average: Average) -> Side:
    scores = [fmean([case.score for case in cases]) for cases in categories]
    trials = [trial for cases in categories for case in cases for trial in case.trials]
    return Side(
        run=scorecards(store, [run])[0],
        score=mean_score(scores, [len(cases) for cases in categories], average) if scores else None,
        cut_off=sum(case.cut_off for cases in categories for case in cases),
        reasoning=measure_reasoning(trials),
        speed=measure_speed(trials, run.concurrency),
        memory=peak_memory(store, run.id),
    )
