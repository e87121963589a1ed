"""Grade a reply that marks its answer first and works it out afterwards, often to another result."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate

from console.checks.base import Sample, Verdict
from console.checks.reading.final_answer import marks
from console.checks.reading.prose import is_brief, plain, sentences

# Room for “The final answer is” before a box.
_LONGEST_LEAD = 30
_MOST_OPENING_LINES = 10
_LIST_ITEM = re.compile(r"(?m)^ ?[-*•] .*")


def opening_and_ending(answer: str) -> list[str]:
    """Return the firmly marked answer that opens a reply, and how its working ends. Any other reply is one part."""
    text = plain(answer)
    start = min(_firm_marks(text), default=len(text))
    if start > _LONGEST_LEAD or "=" in text[:start]:
        return [answer]
    # A box may take several lines, as a matrix does.
    opening = next(filter(_firm_marks, accumulate(text.splitlines(keepends=True)[:_MOST_OPENING_LINES])), text)
    working = text.removeprefix(opening)
    if is_brief(working):
        return [answer]
    if _firm_marks(working):
        return [opening, working]
    # A closing list gives grounds, not the result.
    said = [sentence for sentence in sentences(_LIST_ITEM.sub("", working)) if re.search(r"\w", sentence)]
    return [opening, *said[-1:]]


def grade_both_ends(grade: Callable[[Sample], Verdict], sample: Sample) -> Verdict:
    """Grade the opening and the ending apart. Where they differ, the verdict is unsure."""
    parts = opening_and_ending(sample.answer)
    verdicts = [grade(replace(sample, answer=part)) for part in parts]
    first, last = verdicts[0], verdicts[-1]
    if len(parts) == 1 or not (first.failed or last.failed):
        return first
    # An unmarked ending may be a mere remark: it replaces the opening only when it is right, and confirms no failure.
    if not _firm_marks(parts[-1]):
        return replace(first if last.failed else last, sure=False)
    return replace(last, sure=first.sure and last.sure and first.failed == last.failed)


def _firm_marks(text: str) -> list[int]:
    return [mark.position for mark in marks(text) if mark.firm]
