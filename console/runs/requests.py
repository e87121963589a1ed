"""Requests to make runs. They are plain data, so they can be offered to the operator or sent to another process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Choice:
    """Which of a suite's cases to run."""

    case_ids: Sequence[str] = ()
    categories: Sequence[str] = ()
    limit: int | None = None
    # The size of a random sample, and its seed.
    sample: int | None = None
    seed: int | None = None


@dataclass(frozen=True, slots=True)
class Settings:
    """How a run sends its trials. None takes the repeated run's value, else the suite's or model's, else a default."""

    repeats: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    seed: int | None = None
    concurrency: int | None = None
    stall_seconds: float | None = None
    total_seconds: float | None = None
    # The alias that decides what the rules are not sure of, or "none".
    judge: str | None = None


@dataclass(frozen=True, slots=True)
class Edits:
    """Changes to the prompts, for this run alone."""

    # An empty one removes the system prompt.
    system: str | None = None
    max_tokens: int | None = None
    # If set, `system` replaces only this system prompt, and cases with another keep theirs.
    instead_of: str | None = None

    def __bool__(self) -> bool:
        return self.system is not None or self.max_tokens is not None


@dataclass(frozen=True, slots=True)
class Run:
    """Run each suite on each model. A suite is an id, or the path of a suite or a dataset."""

    models: Sequence[str]
    suites: Sequence[str]
    choice: Choice = field(default_factory=Choice)
    settings: Settings = field(default_factory=Settings)
    # A local copy of a public benchmark.
    data: str | None = None
    # The names of the columns of a dataset that has no header.
    columns: Sequence[str] = ()
    edits: Edits = field(default_factory=Edits)
    # Whether a prompt that the same model has answered before takes that answer. Edits imply it.
    reuse: bool = False


@dataclass(frozen=True, slots=True)
class Rerun:
    """Send a run's stored prompts again, as a new run on each of `models`, or else on the run's own model."""

    run_id: int
    models: Sequence[str] = ()
    failed_only: bool = False
    choice: Choice = field(default_factory=Choice)
    settings: Settings = field(default_factory=Settings)
    edits: Edits = field(default_factory=Edits)


@dataclass(frozen=True, slots=True)
class Resume:
    """Send a run's pending and failed trials, and judge it. Of the settings, the time limits and the judge apply."""

    run_id: int
    settings: Settings = field(default_factory=Settings)


@dataclass(frozen=True, slots=True)
class Rescore:
    """Grade a run's stored replies again, with the checks of `suite`, of `like_run`, or else of its own suite."""

    run_id: int
    suite: str | None = None
    like_run: int | None = None
    judge: str | None = None


@dataclass(frozen=True, slots=True)
class Duel:
    """Ask two models on one suite, or one model on two suites, until it is known how the second compares."""

    models: Sequence[str]
    suites: Sequence[str]
    # Out of 10. A smaller difference counts as none.
    margin: float = 0.5
    # The most pairs, and the most time.
    sample: int | None = None
    minutes: float | None = None
    seed: int = 0
    categories: Sequence[str] = ()
    # Whether to send even the trials whose answers are stored.
    fresh: bool = False
    settings: Settings = field(default_factory=Settings)
    data: str | None = None
    columns: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Measure:
    """Make a run of one of the kinds in `run_kinds` on each model."""

    kind: str
    models: Sequence[str]
    # The fields of that kind's `Options`. None takes the default.
    options: Mapping[str, object] = field(default_factory=dict)
    # Only its time limits apply.
    settings: Settings = field(default_factory=Settings)


RunRequest = Run | Rerun | Resume | Rescore | Duel | Measure
