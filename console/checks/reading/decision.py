"""Find which of a few alternatives a reply decides on: an option's letter, its words, or a label such as “yes”."""

import re
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from console.checks.base import Fault, Verdict
from console.checks.reading.final_answer import CORRECTION, Mark, final_answers
from console.checks.reading.prose import CONCLUSION, DENIAL, RESERVATION, SENTENCE_END, SUPPOSITION, caseless, follows
from console.text import quoted

# Each alternative, and the pattern that names it.
Names = dict[str, re.Pattern[str]]

_REJECTED = caseless(
    r"\b(?:wrong|incorrect|false|ruled out|eliminated|tempting|distractor|fail\w*|unlikely|cannot)\b|[✗❌]|不对|错误"
    r"|^\W*(?:is|are|does)(?: not|n't)|\?$"
)
# The grounds for a choice say nothing against it: “No, penguins cannot fly”, “B because the others fail”.
_GROUNDS = caseless(r"(?:^\W*[,;—](?! (?:which|however|though))|\b(?:because|since)\b).*")
_ENDORSED = caseless(r"^\)?\.?\*\*(?!:)|\b(?:correct|right|best|better|more accurate|fits|matches)\b|[✓✔✅]")
_PICKED = caseless(r"\b(?:choose|pick|select|go with|say|leaves|it's|it is)(?: option)? \W{0,3}$")
# What stands between the members of a list: “A or B”, “A, B, C”, or one option a line with no judgement of it.
_LISTS = caseless(r"[)\]*]{0,3}(?:,| ?[/&]|,? or| and)?\s?(?:option )?[(\[*]{0,3}|[).:] .*(?<!correct)(?<![✓✗])\n+\W*")


class _Mention(NamedTuple):
    start: int
    end: int
    # More than one where alternatives are listed together.
    values: list[str]


def decision(text: str, wanted: str, *ways: Names) -> Verdict:
    """Grade a reply that should decide on `wanted`. A passage is read in the first way that fits it."""
    values, mark = final_answers(text, partial(_read_mark, ways), partial(_read_unmarked, ways))
    found = sorted(set(values))
    if len(found) != 1:
        seen = f"{', '.join(found[:-1])} and {found[-1]} without a decision" if found else "no decision"
        reason = f"expected {wanted}, found {seen} in {quoted(text)}"
        return Verdict(0.0, reason, Fault.UNPARSEABLE, sure=bool(found) and wanted not in found)
    # After a mark, only an alternative that is favoured raises a doubt. Without one, any other does, however named.
    named = (mention.values[-1] for names in ways for mention in _mentions((names,), text))
    passage = text[mark.position :] if mark else text
    favoured = set(_read_unmarked(ways, passage) if mark else named)
    own = [names[found[0]] for names in ways if found[0] in names][-1]
    wavers = CORRECTION.search(passage) or (not mark and RESERVATION.search(own.sub("", text)))
    reason = f"chooses {wanted}" if found == [wanted] else f"expected {wanted}, chooses {found[0]}"
    return Verdict(float(found == [wanted]), reason, sure=favoured <= set(found) and not wavers)


def _read_mark(ways: tuple[Names, ...], mark: Mark) -> list[str]:
    named = _mentions(ways, mark.text)
    return named[0].values if len(named) == 1 or (named and not re.search(r"\w", mark.text[: named[0].start])) else []


def _read_unmarked(ways: tuple[Names, ...], text: str) -> list[str]:
    """Take the last mention that is concluded, picked or endorsed, else one in the first sentence, else all."""
    named = _mentions(ways, text)
    chosen: list[str] = []
    others: list[str] = []
    for mention, following in zip_longest(named, named[1:]):
        *earlier, before = SENTENCE_END.split(text[max(mention.start - 300, 0) : mention.start])
        after = SENTENCE_END.split(text[mention.end : following and following.start])[0]
        # An option's own words can sound like a rejection: “B) Both are wrong”.
        if not _REJECTED.search(_GROUNDS.sub("", after)) or (len(named) == 1 and after.startswith((")", "."))):
            others += mention.values
            if CONCLUSION.match(before) or _PICKED.search(before) or _ENDORSED.search(after) or not (earlier or chosen):
                chosen = mention.values
    return chosen or others


def _mentions(ways: tuple[Names, ...], text: str) -> list[_Mention]:
    """Return the mentions that are neither denied nor supposed. Of two alternatives, denying one names the other."""
    named: list[_Mention] = []
    for names in ways:
        found = [(match, value) for value, pattern in names.items() for match in pattern.finditer(text)]
        reach = 0
        # Longest first, because “dark red” also holds the option “red”.
        for match, value in sorted(found, key=lambda each: (each[0].start(), -each[0].end())):
            is_inside, reach = match.end() <= reach, max(reach, match.end())
            values = [other for other in names if other != value] if follows(DENIAL, text, match.start()) else [value]
            if is_inside or len(values) != 1 or follows(SUPPOSITION, text, match.start()):
                continue
            if named and _LISTS.fullmatch(text, named[-1].end, match.start()):
                named[-1] = _Mention(named[-1].start, match.end(), named[-1].values + values)
            else:
                named.append(_Mention(*match.span(), values))
        if named:
            break
    return named
