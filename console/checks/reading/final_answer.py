"""Find what a step-by-step reply marks as its answer: a box, “####” or “the answer is”."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from console.checks.reading.latex import boxes
from console.checks.reading.prose import SUPPOSITION, caseless, follows, is_brief, sentences, without_emphasis

Value = TypeVar("Value")

_TAGGED = re.compile(r"<answer>([^<]{1,200})</answer>")
# `#### 2. Add them` is a Markdown heading, not GSM8K's mark.
_HASHES = re.compile(r"(?<!#)#### ?(?!\d{1,2}[.):] \S)((?:[-$€£(.]{0,3}\d|\(?[A-Z]\)?\.?$).{0,60})$", re.MULTILINE)
_ANSWER = caseless(
    r"(?<!wrong )(?<!common )\b(?:(?P<final>final (?:answer|result))|answer|(?:correct|right|best) (?:option|choice))"
    r"(?: to th\w+ \w+)?[*\"]{0,2}(?: (?:is|\w+ be)\b|(?P<heading> ?[:=]|(?=\n)))[:*\s]*|(?:答案[是为:]|答えは)[:* ]*"
)
CORRECTION = caseless(
    r"(?m)(?:^|(?<=[.!?,…—] ))\W{0,3}(?:(?:but )?wait(?=[,.!:…—])|actually|correction|oops|sorry|on second thought"
    r"|let me (?:reconsider|redo|recalculate|correct)|i (?:made a mistake|was wrong|mean)|that(?:'s| is) wrong)\W{0,4}"
)


class Mark(NamedTuple):
    """The words that follow a mark. A firm one, such as a box, outranks an earlier “the answer is”."""

    position: int
    text: str
    firm: bool


def final_answers(
    text: str, read_mark: Callable[[Mark], list[Value]], read_unmarked: Callable[[str], list[Value]]
) -> tuple[list[Value], Mark | None]:
    """Return every answer that the reply stands by, after any correction, and their last mark, if any."""
    read = {mark: values for mark in marks(text) if (values := read_mark(mark))}
    if corrections := list(CORRECTION.finditer(text)):
        later = {mark: values for mark, values in read.items() if mark.position >= corrections[-1].start()}
        read, rest = later or read, text[corrections[-1].end() :]
        # A long or worked passage after “wait” more often checks the answer than changes it.
        if not later and is_brief(rest) and "=" not in rest and (values := read_unmarked(rest)):
            return values, None
    since = min((mark.position for mark in read if mark.firm), default=0)
    standing = [value for mark, values in read.items() if mark.position >= since for value in values]
    return standing or read_unmarked(text), max(read, default=None)


def marks(text: str) -> Iterator[Mark]:
    yield from (Mark(position, content, firm=True) for position, content in boxes(text))
    for found in (*_TAGGED.finditer(text), *_HASHES.finditer(text)):
        yield Mark(found.start(), found[1], firm=True)
    for found in _ANSWER.finditer(text):
        first, *rest = sentences(text[found.end() : found.end() + 300]) or [""]
        heads_the_working = found.start() < 5 and found["heading"] is not None and rest and not is_brief(first)
        if first and (found["final"] or not (heads_the_working or follows(SUPPOSITION, text, found.start()))):
            yield Mark(found.start(), without_emphasis(first), firm=bool(found["final"]))
