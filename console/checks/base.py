"""The check interface: a `Check` takes a `Sample` and gives a `Verdict`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Any, ClassVar

from pydantic import StringConstraints

from console.chat.reply import ToolCall
from console.checks.normalise import normalised
from console.files import Strict

# Figures that a run reports beside its score, each with its count. A bool makes a rate, a number a mean.
Metrics = dict[str, bool | float]


class Fault(StrEnum):
    """Why an answer did not earn full marks."""

    WRONG = "wrong"
    EMPTY = "empty"
    UNPARSEABLE = "unparseable"
    OUT_OF_BUDGET = "out_of_budget"
    LOOPED = "looped"


@dataclass(frozen=True, slots=True)
class FixtureCall:
    """One request that the model made to a case's fixture API."""

    method: str
    path: str
    body: object
    status: int


@dataclass(frozen=True, slots=True)
class Sample:
    """What the model was asked and what it did. Its reasoning is never shown to a check."""

    answer: str
    fixture_calls: tuple[FixtureCall, ...] = ()
    # The tool calls of the final reply.
    tool_calls: tuple[ToolCall, ...] = ()
    # The conversation up to the final reply, in the form of OpenAI's chat API.
    messages: tuple[Mapping[str, Any], ...] = field(default=(), compare=False, repr=False)

    @property
    def question(self) -> str:
        """The text of the last user message, or an empty string."""
        asked = (message["content"] for message in reversed(self.messages) if message["role"] == "user")
        return str(next(asked, ""))

    @property
    def question_end(self) -> str:
        """Enough of the question's end for a word problem. A long source before it is slow to read."""
        return self.question[-1000:]

    @property
    def text(self) -> str:
        """The answer, normalised. Checks of text read this; checks of code and JSON read `answer`."""
        return normalised(self.answer)


@dataclass(frozen=True, slots=True, kw_only=True)
class Unfinished(Sample):
    """A conversation that broke off. Its `answer` is a note of ours, so nothing that the model wrote earns marks."""

    reason: str
    fault: Fault = Fault.WRONG


@dataclass(frozen=True, slots=True)
class Verdict:
    """One check's result. Its score and fault identify it; `reason` is for people, and may be reworded."""

    # From 0 to 1, or None when only a judge or a person can decide.
    score: float | None
    reason: str
    # Unless it is given, this is `WRONG` for a score under 1.
    fault: Fault | None = None
    metrics: Metrics = field(default_factory=dict)
    # Longer evidence by title, such as a patch or test output. It may vary between gradings.
    details: dict[str, str] = field(default_factory=dict)
    # False when the score is only the rule's best reading, which a judge or a person should confirm.
    sure: bool = True

    def __post_init__(self) -> None:
        if self.score is None:
            object.__setattr__(self, "sure", False)
        elif self.score < 1 and self.fault is None:
            object.__setattr__(self, "fault", Fault.WRONG)

    @property
    def failed(self) -> bool:
        return self.fault is not None


class CannotGrade(Exception):
    """The lab, not the model, failed. The trial is an `error`, never a zero."""


class SandboxStopped(CannotGrade):
    """The code needed something that the sandbox denies, so it is not known to be right or wrong. It is a skip."""


class Check(Strict):
    """The base of every kind of check. A kind is a module in `kinds/` whose `CHECK` is its subclass."""

    kind: str
    required: bool = False
    # The name under which a run reports how often this check passed.
    metric: Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,39}$")] | None = None

    # Raise it whenever the same sample could get another score or fault. The audit compares only within a version.
    version: ClassVar[int] = 1
    # A slow check runs in a thread, so that it does not hold up requests.
    slow: ClassVar[bool] = False
    # Whether a reply of tool calls and no text is an answer.
    reads_tool_calls: ClassVar[bool] = False

    def grade(self, sample: Sample) -> Verdict:
        """Return the verdict, which must be the same for the same sample. May raise `CannotGrade`."""
        raise NotImplementedError

    def is_slow_on(self, sample: Sample) -> bool:
        """Return whether this sample should be graded in a thread. Override it in a check that is seldom slow."""
        return self.slow

    def reference_answer(self) -> str | None:
        """Describe a right answer, for the judge or person who decides what this check was unsure of."""
        return None

    def criteria(self) -> list[str]:
        """List what a right answer must do, for that judge or person."""
        return []

    def remainder(self, sample: Sample) -> Sample:
        """Return the sample as the case's other checks should see it, without any part that is this check's alone."""
        return sample

    def unanswered_metrics(self) -> Metrics:
        """Return the metrics of an empty or cut-off reply, which `grade` never sees, so that rates count it too."""
        return {}

    def overruled_metrics(self, *, passed: bool) -> Metrics:
        """Return the metrics that change when a judge or a person reverses this check. Counted facts do not."""
        return {}

    def fixture_faults(self) -> list[str]:
        """List what is wrong with the check's own fixture, for `lab check`."""
        return []
