"""Scoring sample answers as a run would score a model's, each only once."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import repeat
from typing import TypeVar

from console.checks.base import Answer, CannotJudge, Check
from console.checks.catalog import encode_checks
from console.checks.grading import Grade, grade
from console.digests import digest_of
from console.suites.case import Case, SampleAnswer
from console.suites.conversation import Conversation
from console.text import counted

Result = TypeVar("Result")
# Each slow check is a process of its own, and sandboxed code has a time limit that a crowded machine would miss.
_WORKERS = 2


class Rehearsal:
    """Suites share cases, so one of these serves them all. A future raises `CannotJudge` where its work did."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(_WORKERS)
        self._grades: dict[str, Future[Grade]] = {}
        self._fixtures: dict[str, Future[list[str]]] = {}

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def grade(self, case: Case, sample: SampleAnswer) -> Future[Grade]:
        try:
            answer = _play(case, sample)
        except CannotJudge as error:
            return _failed(error)
        key = digest_of(case.checks_json + repr(answer).encode())
        if key not in self._grades:
            checks = case.checks
            self._grades[key] = self._start(lambda: grade(checks, answer), slow=any(check.slow for check in checks))
        return self._grades[key]

    def fixture_faults(self, check: Check) -> Future[list[str]]:
        key = digest_of(encode_checks([check]))
        if key not in self._fixtures:
            self._fixtures[key] = self._start(check.fixture_faults, slow=check.slow)
        return self._fixtures[key]

    def _start(self, work: Callable[[], Result], *, slow: bool) -> Future[Result]:
        if slow:
            return self._pool.submit(work)
        done: Future[Result] = Future()
        try:
            done.set_result(work())
        except CannotJudge as error:
            done.set_exception(error)
        return done


def _failed(error: CannotJudge) -> Future[Grade]:
    failed: Future[Grade] = Future()
    failed.set_exception(error)
    return failed


def _play(case: Case, sample: SampleAnswer) -> Answer:
    """A list is a model's turns. One text is what it says at every turn, until the case runs out of them."""
    prompt = case.prompt
    if isinstance(sample, list) and prompt.service is None and len(sample) > 1:
        raise CannotJudge(f"it has {len(sample)} turns, and the case has one. Remove the inner brackets.")
    conversation = Conversation(prompt, native_tools=False)
    for turn in repeat(sample) if isinstance(sample, str) else sample:
        if (answer := conversation.advance(turn)) is not None:
            return answer
    raise CannotJudge(f"it has no final answer after {counted(len(sample), 'turn')}. Add one.")
