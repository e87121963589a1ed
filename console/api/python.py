"""The functions of `import labconsole`. They open the store themselves, and take plain arguments."""

import re
import sys
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Annotated, ParamSpec, TypeVar, cast

from pydantic import Field, ValidationError, validate_call

from console.api import background
from console.api.caller import Caller
from console.api.readouts import readout_of
from console.api.work import (
    Choice,
    Duel,
    Edits,
    JudgePairs,
    Measure,
    Rerun,
    Rescore,
    Resume,
    Run,
    RunRequest,
    Settings,
)
from console.errors import LabError
from console.results.compare import comparison
from console.results.compare.comparison import Comparison
from console.results.duel import DuelReport, report_duel
from console.results.measured.fidelity import FidelityRun
from console.results.measured.speed import SpeedRun
from console.results.measured.speed_comparison import SpeedComparison
from console.results.scores import Scorecard, recent_scorecards
from console.results.summary import Summary, summarise
from console.store.db import open_store
from console.store.faults import EXPECTED, explain
from console.text import printable

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
Count = Annotated[int, Field(ge=1, le=2**31)]
Seconds = Annotated[float, Field(gt=0, le=1e9)]
Seed = Annotated[int, Field(ge=0, le=2**30)]
Temperature = Annotated[float, Field(ge=0, le=2)]
TopP = Annotated[float, Field(gt=0, le=1)]
_OPTION = re.compile(r"(?<= )--([a-z-]+)")
_PLURALS = {"case": "cases", "category": "categories"}


class _Script(Caller):
    def tell(self, text: str) -> None:
        print(printable(text), file=sys.stderr)


def _public(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Check a function's arguments against its annotations, and raise every expected fault as a `LabError`."""
    validated = validate_call(function)
    names = function.__code__.co_varnames

    @wraps(function)
    def call(*arguments: Parameters.args, **options: Parameters.kwargs) -> Result:
        try:
            return validated(*arguments, **options)
        except ValidationError as error:
            first = error.errors()[0]
            place = first["loc"][0]
            name = names[place] if isinstance(place, int) and place < len(names) else place
            raise LabError(f"labconsole.{function.__name__}: {name}: {first['msg']}.") from None
        except EXPECTED as error:
            explained = explain(error)
            explained.args = (_with_keywords(str(explained), names),)
            raise explained from None

    return call


def _with_keywords(message: str, names: Sequence[str]) -> str:
    """Spell the options that a message advises as the function's keywords: `--max-time` becomes `max_time=`."""

    def keyword(option: re.Match[str]) -> str:
        name = _PLURALS.get(option[1], option[1].replace("-", "_"))
        if name not in names:
            return option[0]
        return "yes=True" if name == "yes" else f"{name}="

    # What stands in backquotes is a command to type, and stays so.
    parts = message.split("`")
    parts[::2] = (_OPTION.sub(keyword, part) for part in parts[::2])
    return "`".join(parts)


@_public
def run(
    model: str,
    suite: str | Path,
    *,
    cases: Sequence[str] = (),
    categories: Sequence[str] = (),
    limit: Count | None = None,
    sample: Count | None = None,
    data: str | Path | None = None,
    columns: Sequence[str] = (),
    repeats: Count | None = None,
    temperature: Temperature | None = None,
    top_p: TopP | None = None,
    seed: Seed | None = None,
    concurrency: Annotated[int, Field(ge=1, le=256)] | None = None,
    timeout: Seconds | None = None,
    max_time: Seconds | None = None,
    judge: str | None = None,
    system: str | None = None,
    max_tokens: Annotated[int, Field(ge=1, le=2**30)] | None = None,
    yes: bool = False,
    keep_server: bool = False,
) -> Summary:
    """Run a suite or a dataset on a model, wait for the run to end, and return its results.

    The options are those of `lab run`; `yes` agrees to a download. With `keep_server`, a server that the run starts
    stays loaded. A run that ends early is returned too: see its `status` and `error`.
    """
    settings = Settings(
        repeats=repeats,
        temperature=temperature,
        top_p=top_p,
        seed=seed,
        concurrency=concurrency,
        stall_seconds=timeout,
        total_seconds=max_time,
        judge=judge,
    )
    choice = Choice(case_ids=cases, categories=categories, limit=limit, sample=sample, seed=seed)
    request = Run(
        [model], [str(suite)], choice, settings, str(data) if data else None, columns, Edits(system, max_tokens)
    )
    [run_id] = _wait_for(request, _Script(may_download=yes, keep_server=keep_server))
    return show(run_id)


@_public
def rerun(
    run_id: int,
    *,
    model: str | None = None,
    failed: bool = False,
    judge: str | None = None,
    yes: bool = False,
    keep_server: bool = False,
) -> Summary:
    """Send a run's stored prompts again as a new run: on another `model`, or only the `failed` ones."""
    request = Rerun(run_id, [model] if model else [], failed_only=failed, settings=Settings(judge=judge))
    [new_id] = _wait_for(request, _Script(may_download=yes, keep_server=keep_server))
    return show(new_id)


@_public
def resume(run_id: int, *, judge: str | None = None, yes: bool = False, keep_server: bool = False) -> Summary:
    """Send a run's pending and failed trials, judge what is open, and return its results."""
    _wait_for(Resume(run_id, Settings(judge=judge)), _Script(may_download=yes, keep_server=keep_server))
    return show(run_id)


@_public
def rescore(run_id: int, *, suite: str | Path | None = None, judge: str | None = None) -> Summary:
    """Grade a run's stored replies with today's checks, as a new run. No model but a judge is called."""
    [new_id] = _wait_for(Rescore(run_id, suite=str(suite) if suite else None, judge=judge), _Script())
    return show(new_id)


@_public
def show(run_id: int) -> Summary:
    """Return a stored run's results. Those of a speed run are a `SpeedRun`, and of a fidelity run a `FidelityRun`."""
    store = open_store()
    return cast(Summary, readout.data) if (readout := readout_of(store, [run_id])) else summarise(store, run_id)


@_public
def runs(
    *, model: str | None = None, suite: str | None = None, tag: str | None = None, limit: Count | None = None
) -> list[Scorecard]:
    """Return the stored runs' scores, the latest first."""
    return recent_scorecards(open_store(), limit, model, suite, tag)


@_public
def compare(a: int, b: int, *, judge: str | None = None) -> Comparison:
    """Say whether run `b` is better than run `a`, and what changed. A `judge` picks the better of two open answers."""
    store = open_store()
    preferences = background.call(store, JudgePairs(a, b, judge), _Script()) if judge else None
    return comparison.compare(store, a, b, preferences=preferences)


@_public
def speed(
    model: str,
    *,
    depths: Sequence[int] = (),
    concurrency: Sequence[int] = (),
    tokens: int | None = None,
    seconds: float | None = None,
    yes: bool = False,
    keep_server: bool = False,
) -> SpeedRun:
    """Measure a model's speed at each depth and concurrency. The options are those of `lab speed`."""
    request = Measure(
        "speed", [model], {"depths": depths, "concurrency": concurrency, "tokens": tokens, "seconds": seconds}
    )
    [run_id] = _wait_for(request, _Script(may_download=yes, keep_server=keep_server))
    return cast(SpeedRun, show(run_id))


@_public
def compare_speed(a: int, b: int) -> SpeedComparison:
    """Say how many times as fast speed run `b` is as speed run `a`."""
    readout = readout_of(open_store(), [a, b])
    if readout is None or not isinstance(readout.data, SpeedComparison):
        raise LabError(f"Runs {a} and {b} are not speed runs. `labconsole.speed` makes one.")
    return readout.data


@_public
def fidelity(
    reference: str,
    *models: str,
    prompts: Count | None = None,
    tokens: int | None = None,
    yes: bool = False,
) -> list[FidelityRun]:
    """Measure how far each model's answers are from the reference's. Return a run for each, the reference's first."""
    request = Measure("fidelity", [reference, *models], {"prompts": prompts, "tokens": tokens})
    run_ids = _wait_for(request, _Script(may_download=yes))
    return [cast(FidelityRun, show(run_id)) for run_id in run_ids]


@_public
def duel(
    models: str | Sequence[str],
    suites: str | Path | Sequence[str | Path],
    *,
    margin: Annotated[float, Field(gt=0, lt=10)] = 0.5,
    sample: Count | None = None,
    minutes: Seconds | None = None,
    seed: Seed = 0,
    categories: Sequence[str] = (),
    fresh: bool = False,
    temperature: Temperature | None = None,
    top_p: TopP | None = None,
    judge: str | None = None,
    data: str | Path | None = None,
    columns: Sequence[str] = (),
    timeout: Seconds | None = None,
    max_time: Seconds | None = None,
    yes: bool = False,
) -> DuelReport:
    """Duel two models on a suite, or a model on two suites, and return the verdict. The options are `lab duel`'s."""
    request = Duel(
        models=[models] if isinstance(models, str) else models,
        suites=[str(suite) for suite in ([suites] if isinstance(suites, str | Path) else suites)],
        margin=margin,
        sample=sample,
        minutes=minutes,
        seed=seed,
        categories=categories,
        fresh=fresh,
        settings=Settings(
            temperature=temperature, top_p=top_p, stall_seconds=timeout, total_seconds=max_time, judge=judge
        ),
        data=str(data) if data else None,
        columns=columns,
    )
    return report_duel(open_store(), _wait_for(request, _Script(may_download=yes))[0])


def _wait_for(request: RunRequest, caller: Caller) -> list[int]:
    """Make runs in a process of their own, which leaves the caller's event loop and signal handlers alone."""
    return background.call(open_store(), request, caller)
