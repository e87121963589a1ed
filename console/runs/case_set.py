"""What a run asks: cases from a suite's files, or the stored bytes of an earlier run."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from console.errors import LabError, did_you_mean
from console.runs.requests import Choice, Edits
from console.store import runs, trials
from console.store.db import Store
from console.store.runs import Average, Run, Source
from console.store.trials import Trial
from console.suites.case import Case, Message, Prompt, Suite, cases_digest
from console.suites.generators.base import STANDARD_DRAW, Draw, Generated
from console.suites.load import choose_cases, load_suite
from console.suites.sampling import sampled


@dataclass(frozen=True, slots=True)
class CaseSet:
    """The cases of a run, and what it records of their suite."""

    name: str
    version: str | None
    digest: str | None
    path: str | None
    suite_cases: int | None
    repeats: int
    cases: list[Case]
    files: dict[Path, bytes] = field(default_factory=dict)
    # The run that these cases were taken from.
    parent: Run | None = None
    average: Average = Average.CATEGORIES
    credit: str | None = None
    generated: Generated | None = None
    kind: str = runs.QUALITY
    # The run that this one is measured against.
    reference_id: int | None = None
    # Set if the cases are a random sample of the whole suite.
    sample_seed: int | None = None
    # Whether the prompts have been changed from the suite's.
    edited: bool = False
    suite_options: dict[str, Any] | None = None


def from_suite(suite: Suite) -> CaseSet:
    return CaseSet(
        name=suite.name,
        version=suite.version,
        digest=suite.digest,
        path=str(suite.path),
        # A short copy of a public benchmark is a part of it.
        suite_cases=max(len(suite.cases), suite.published_cases or 0),
        repeats=suite.repeats,
        cases=list(suite.cases),
        files=suite.files,
        average=Average(suite.average),
        credit=suite.credit,
        generated=suite.generated,
        suite_options=suite.options,
    )


def suite_today(run: Run) -> Suite:
    """Read a run's suite as its files are now, with the options and the draw that the run had."""
    reference = run.suite_path if run.suite_path and Path(run.suite_path).is_file() else run.suite
    return load_suite(reference, draw=draw_of(run), **run.suite_options or {})


def draw_of(run: Run) -> Draw:
    """Return what has a generator make a run's cases again."""
    return Generated(**run.generator).draw if run.generator else STANDARD_DRAW


def unchecked_cases(kind: str, prompts: dict[str, bytes]) -> CaseSet:
    """Return the cases of a run that measures and gives no score, from their prompts by id."""
    cases = [
        Case(
            origin=kind,
            id=case_id,
            suite=kind,
            category=kind,
            difficulty=None,
            quality=False,
            prompt_json=prompt,
            checks_json=b"[]",
        )
        for case_id, prompt in prompts.items()
    ]
    return CaseSet(
        name=kind,
        version=None,
        digest=cases_digest(cases),
        path=None,
        suite_cases=len(cases),
        repeats=1,
        cases=cases,
        kind=kind,
    )


def from_run(store: Store, run_id: int, *, failed_only: bool = False) -> CaseSet:
    """Return a run's stored cases. A failed one has a trial that scored under 1, met an error, or never ran."""
    run = runs.get(store, run_id)
    if run.source is Source.IMPORT:
        raise LabError(f"Run {run_id} was imported, so it has no cases to send or check again. Use `lab run`.")
    failed = trials.failed_cases(store, run_id) if failed_only else None
    cases = [
        stored_case(store, trial)
        for trial in trials.first_of_each_case(store, run_id)
        if failed is None or (trial.origin, trial.case_id) in failed
    ]
    if not cases:
        raise LabError(f"No case failed in run {run_id}: there is nothing to rerun.")
    return CaseSet(
        name=run.suite_name,
        version=run.suite_version,
        digest=run.suite_digest,
        path=run.suite_path,
        suite_cases=run.suite_cases,
        repeats=run.repeats,
        cases=cases,
        parent=run,
        average=run.average,
        credit=run.credit,
        generated=Generated(**run.generator) if run.generator else None,
        kind=run.kind,
        sample_seed=None if failed_only else run.sample_seed,
        edited=run.edited,
        suite_options=run.suite_options,
    )


def with_edits(case_set: CaseSet, edits: Edits) -> CaseSet:
    """Return the cases with another system prompt or token limit."""
    if not edits:
        return case_set
    if case_set.kind != runs.QUALITY:
        raise LabError(f"A {case_set.kind} run sets its own prompts. Leave --system and --max-tokens out.")
    cases = [replace(case, prompt_json=_edited(case.prompt, edits).encoded()) for case in case_set.cases]
    if cases == case_set.cases:
        return case_set
    return replace(case_set, cases=cases, digest=cases_digest(cases), edited=True)


def _edited(prompt: Prompt, edits: Edits) -> Prompt:
    messages = prompt.messages
    if edits.system is not None and edits.instead_of in (None, prompt.system):
        opening = [Message(role="system", content=edits.system)] if edits.system else []
        messages = opening + messages[messages[0].role == "system" :]
    return prompt.model_copy(update={"messages": messages, "max_tokens": edits.max_tokens or prompt.max_tokens})


def stored_case(store: Store, trial: Trial) -> Case:
    return Case(
        origin=trial.origin,
        id=trial.case_id,
        suite=trial.suite,
        category=trial.category,
        difficulty=trial.difficulty,
        quality=trial.quality,
        prompt_json=store.get(trial.prompt or ""),
        checks_json=store.get(trial.checks or ""),
    )


def draw_for(choice: Choice) -> Draw:
    """Return what a generated suite is to make, so that `choose` finds these cases in it."""
    return Draw(choice.seed or 0, choice.sample, choice.categories)


def choose(case_set: CaseSet, choice: Choice) -> CaseSet:
    """Narrow the cases to those chosen."""
    where = f"Run {case_set.parent.id}" if case_set.parent else f"The suite {case_set.name}"
    cases = choose_cases(case_set.cases, choice.case_ids, where) if choice.case_ids else case_set.cases
    if choice.categories:
        known = {case.category for case in case_set.cases}
        if unknown := sorted(set(choice.categories) - known):
            hint = did_you_mean(unknown[0], known) or f" It has {', '.join(sorted(known)[:20])}."
            raise LabError(f"{where} has no category {unknown[0]!r}.{hint}")
        cases = [case for case in cases if case.category in choice.categories]
    if not cases:
        raise LabError(f"{where} has none of those cases in those categories. Give --case or --category alone.")
    seed = None
    if choice.sample:
        seed = (choice.seed or 0) if len(cases) == case_set.suite_cases else None
        cases = sampled(cases, choice.sample, choice.seed or 0, in_proportion=case_set.average is Average.CASES)
    chosen = cases[: choice.limit]
    if len(chosen) == len(case_set.cases):
        is_fresh_draw = case_set.generated and not case_set.parent and not choice.categories
        return replace(case_set, cases=chosen, sample_seed=choice.seed or 0 if is_fresh_draw else case_set.sample_seed)
    return replace(case_set, cases=chosen, sample_seed=seed if len(chosen) == len(cases) else None)
