"""From a case's checks and one answer to the trial's score."""

from collections.abc import Sequence
from dataclasses import dataclass

from console.checks.base import Answer, Check, Fault, Unfinished, Verdict


@dataclass(frozen=True, slots=True)
class Grade:
    score: float
    reason: str
    fault: Fault | None
    verdicts: tuple[tuple[str, Verdict], ...]
    metrics: dict[str, bool | float]


def grade(checks: Sequence[Check], answer: Answer, *, cut_off: bool = False) -> Grade:
    """The mean of the checks, or 0 when a required one fails. Raises `CannotJudge`."""
    if cut_off:
        # What a cut-off reply holds is a draft: its last number or option is not the model's answer.
        where = "in the middle of its answer" if answer.text.strip() else "before any answer"
        return _unanswered(checks, Fault.OUT_OF_BUDGET, f"out of budget: the token limit was reached {where}")
    if not answer.text.strip():
        return _unanswered(checks, Fault.EMPTY, "empty: the reply holds no answer")

    verdicts = [check.judge(_seen_by(check, checks, answer)) for check in checks]
    failed = [(check, verdict) for check, verdict in zip(checks, verdicts, strict=True) if verdict.score < 1]
    vetoes = [verdict for check, verdict in failed if check.required]
    if isinstance(answer, Unfinished):
        vetoes = [Verdict(0.0, answer.reason, answer.unparseable)]
    telling = vetoes or [verdict for _, verdict in failed] or verdicts
    reason = "; ".join(dict.fromkeys(verdict.reason for verdict in telling))
    fault = None
    if failed or vetoes:
        fault = Fault.UNPARSEABLE if any(verdict.unparseable for verdict in telling) else Fault.WRONG
    return Grade(
        score=0.0 if vetoes else sum(verdict.score for verdict in verdicts) / len(verdicts),
        reason=f"unparseable: {reason}" if fault is Fault.UNPARSEABLE else reason,
        fault=fault,
        verdicts=tuple((check.kind, verdict) for check, verdict in zip(checks, verdicts, strict=True)),
        metrics={name: value for verdict in verdicts for name, value in verdict.metrics.items()}
        | _named_metrics(checks, [check for check, _ in failed]),
    )


def _seen_by(check: Check, checks: Sequence[Check], answer: Answer) -> Answer:
    for other in checks:
        if other.kind != check.kind:
            answer = other.remainder(answer)
    return answer


def _named_metrics(checks: Sequence[Check], failed: Sequence[Check]) -> dict[str, bool | float]:
    """A name that several checks share is true when all of them passed."""
    missed = {check.metric for check in failed}
    return {check.metric: check.metric not in missed for check in checks if check.metric}


def _unanswered(checks: Sequence[Check], fault: Fault, reason: str) -> Grade:
    metrics = {name: value for check in checks for name, value in check.unanswered_metrics().items()}
    return Grade(0.0, reason, fault, (), metrics | _named_metrics(checks, failed=checks))
