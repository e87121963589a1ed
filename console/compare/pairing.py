"""Which case of one run is which case of another."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from console.runs.material import question_in
from console.store.db import Store


@dataclass(slots=True)
class RunCase:
    """A case as one run asked it. An imported case has no `prompt` or `checks` digest."""

    origin: str
    id: str
    category: str
    suite: str
    quality: bool
    prompt: str | None
    checks: str | None
    trials: list[int] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    # The outcome of a trial that was not scored.
    unscored: str | None = None

    @property
    def score(self) -> float:
        return sum(self.scores) / len(self.scores)


Pair = tuple[RunCase, RunCase]


@dataclass(frozen=True, slots=True)
class Pairing:
    """`shared` has the cases that both runs planned, scored or not, in the second run's order."""

    shared: list[Pair]
    only_a: list[RunCase]
    only_b: list[RunCase]


def pair_runs(store: Store, a: int, b: int) -> Pairing:
    before, after = run_cases(store, a), run_cases(store, b)
    partners = {key: key for key in after if key in before}
    strangers = _by_id(case for key, case in before.items() if key not in after)
    for case in _by_id(case for key, case in after.items() if key not in before).values():
        if (other := strangers.get(case.id)) and _ask_the_same(store, other, case):
            partners[case.origin, case.id] = other.origin, other.id
    taken = set(partners.values())
    return Pairing(
        shared=[(before[partners[key]], case) for key, case in after.items() if key in partners],
        only_a=[case for key, case in before.items() if key not in taken],
        only_b=[case for key, case in after.items() if key not in partners],
    )


def run_cases(store: Store, run_id: int) -> dict[tuple[str, str], RunCase]:
    cases: dict[tuple[str, str], RunCase] = {}
    for trial_id, outcome, score, origin, case_id, *rest in store.execute(
        "select id, outcome, score, origin, case_id, category, suite, quality, prompt, checks"
        " from trials where run_id = ? order by position",
        run_id,
    ):
        case = cases.get((origin, case_id))
        if case is None:
            case = cases[origin, case_id] = RunCase(origin, case_id, *rest)
        case.trials.append(trial_id)
        if outcome == "scored":
            case.scores.append(score)
        else:
            case.unscored = outcome
    return cases


def _by_id(cases: Iterable[RunCase]) -> dict[str, RunCase]:
    """An id that two origins use could be either's, and is left out."""
    listed = list(cases)
    uses = Counter(case.id for case in listed)
    return {case.id: case for case in listed if uses[case.id] == 1}


def _ask_the_same(store: Store, a: RunCase, b: RunCase) -> bool:
    """True of a renamed copy of a suite, and never of an imported case, whose question is not known."""
    if a.prompt is None or b.prompt is None:
        return False
    if a.prompt == b.prompt:
        return True
    before, after = store.find(a.prompt), store.find(b.prompt)
    return before is not None and after is not None and question_in(before) == question_in(after)
