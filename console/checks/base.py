"""What a check is given, and what it gives back."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, ClassVar

from pydantic import StringConstraints

from console.files import Strict


@dataclass(frozen=True, slots=True)
class Call:
    """One request that the model made to a case's fixture API."""

    method: str
    path: str
    body: object
    status: int


@dataclass(frozen=True, slots=True)
class Answer:
    """The model's final answer. Its reasoning is never shown to a check."""

    text: str
    calls: tuple[Call, ...] = ()


@dataclass(frozen=True, slots=True)
class Unfinished(Answer):
    """A conversation that broke off. Its text is a note of ours, so nothing that the model wrote can earn marks."""

    reason: str = ""
    unparseable: bool = False


class Fault(StrEnum):
    """Why a scored trial did not earn full marks."""

    WRONG = "wrong"
    EMPTY = "empty"
    UNPARSEABLE = "unparseable"
    OUT_OF_BUDGET = "out_of_budget"


@dataclass(frozen=True, slots=True)
class Verdict:
    """The same answer always gets the same verdict, word for word: the audit scores stored replies again."""

    score: float
    reason: str
    unparseable: bool = False
    # Figures that a run reports beside its score, each with its count. A bool is a rate, a number a mean.
    metrics: dict[str, bool | float] = field(default_factory=dict)
    # Longer evidence by title, such as a patch or test output. It may vary between scorings.
    details: dict[str, str] = field(default_factory=dict)


class CannotJudge(Exception):
    """The lab, not the model, failed. The trial is an `error`, never a zero."""


class Check(Strict):
    kind: str
    required: bool = False
    # The name under which a run reports how often this check passed.
    metric: Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,39}$")] | None = None
    # A slow check runs in a thread, beside the next generation.
    slow: ClassVar[bool] = False

    def judge(self, answer: Answer) -> Verdict:
        raise NotImplementedError

    def remainder(self, answer: Answer) -> Answer:
        """What the case's other checks see: the answer without any part that is this check's alone."""
        return answer

    def unanswered_metrics(self) -> dict[str, bool | float]:
        """The metrics of an empty or cut-off reply, which `judge` never sees, so that no rate loses its denominator."""
        return {}

    def fixture_faults(self) -> list[str]:
        """What is wrong with the check's own fixture, for `lab check`."""
        return []
