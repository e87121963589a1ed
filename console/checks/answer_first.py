"""Grade a reply that gives its answer first and works it out afterwards, often to another result."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate

from console.checks.base import Sample, Verdict
from console.checks.reading.abstention import topic
from console.checks.reading.final_answer import CORRECTION, marks
from console.checks.reading.prose import POSSIBILITY, is_brief, plain, sentences

# Room for “The final answer is” before a box.
_LONGEST_LEAD = 30
_MOST_OPENING_LINES = 10
_THEREFORE = re.compile(r"\b(?:so|therefore|thus|hence)\b", re.IGNORECASE)
# A closing list gives grounds, and a note without a figure gives no result.
_ASIDE = re.compile(r"(?m)^ ?[-*•] .*|^[(*]{0,3}Note\b[^\d\n]*$")


def opening_and_ending(answer: str) -> list[str]:
    """Return a reply's firmly marked opening, its working if marked too, and any unmarked ending; or else the whole."""
    text = plain(answer)
    start = min(_firm_marks(text), default=len(text))
    if start > _LONGEST_LEAD or "=" in text[:start]:
        return [answer]
    # A box may take several lines, as a matrix does.
    opening = next(filter(_firm_marks, accumulate(text.splitlines(keepends=True)[:_MOST_OPENING_LINES])), text)
    working = text.removeprefix(opening)
    if is_brief(working):
        return [answer]
    marked_at = _firm_marks(working)
    said = sentences(_ASIDE.sub("", working[max(marked_at, default=0) :]))
    endings = [sentence for sentence in said if re.search(r"\w", sentence) and not POSSIBILITY.search(sentence)][-1:]
    if not marked_at:
        return [opening, *endings]
    # A sentence after the mark may take it back. A short line may be the rest of its box.
    return [opening, working, *(ending for ending in endings if not (_firm_marks(ending) or is_brief(ending)))]


def grade_both_ends(grade: Callable[[Sample], Verdict], sample: Sample) -> Verdict:
    """Grade the opening and the ending apart. Where they differ, the verdict is unsure."""
    parts = opening_and_ending(sample.answer)
    first, *later = [grade(replace(sample, answer=part)) for part in parts]
    if not later or not (first.failed or later[0].failed):
        return first
    marked = later[0] if _firm_marks(parts[1]) else first
    # An unmarked ending may be a mere remark: it replaces a marked answer only if it is right, and confirms no failure.
    if marked.failed and not later[-1].failed:
        return replace(later[-1], sure=False)
    return replace(marked, sure=marked is not first and first.sure and marked.sure and first.failed == marked.failed)


def opening_claim(text: str, question: str) -> str:
    """Return the first sentence if it may hold the answer: it takes up the question's words, and nothing concludes."""
    first = "".join(sentences(text)[:1])
    return first if topic(first) & topic(question) and not concludes(text) else ""


def concludes(text: str) -> bool:
    """Tell whether a reply marks an answer, infers one or corrects itself, which outranks how it opens."""
    return any(marks(text)) or bool(_THEREFORE.search(text) or CORRECTION.search(text))


def _firm_marks(text: str) -> list[int]:
    return [mark.position for mark in marks(text) if mark.firm]
