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
_CORRECTION = caseless(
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
    *earlier, corrected = _CORRECTION.split(text)
    for part in (corrected, text) if earlier else (text,):
        if read := [(mark, values) for mark in marks(part) if (values := read_mark(mark))]:
            since = min((mark.position for mark, _ in read if mark.firm), default=0)
            last = max((mark for mark, _ in read), key=lambda mark: mark.position)
            return [value for mark, values in read if mark.position >= since for value in values], last
        # A long or worked passage after “wait” more often checks the answer than changes it.
        if earlier and is_brief(part) and "=" not in part and (values := read_unmarked(part)):
            return values, None
    return read_unmarked(text), None


def is_taken_back(text: str, name: re.Pattern[str]) -> bool:
    """Tell whether a correction, such as “wait” or “actually”, follows the last mention of an answer."""
    return any(_CORRECTION.search(text, found.end()) for found in list(name.finditer(text))[-1:])


def marks(text: str) -> Iterator[Mark]:
    yield from (Mark(position, content, firm=True) for position, content in boxes(text))
    for found in (*_TAGGED.finditer(text), *_HASHES.finditer(text)):
        yield Mark(found.start(), found[1], firm=True)
    for found in _ANSWER.finditer(text):
        first, *rest = sentences(text[found.end() : found.end() + 300]) or [""]
        heads_the_working = found.start() < 5 and found["heading"] is not None and rest and not is_brief(first)
        if first and (found["final"] or not (heads_the_working or follows(SUPPOSITION, text, found.start()))):
            yield Mark(found.start(), without_emphasis(first), firm=bool(found["final"]))
