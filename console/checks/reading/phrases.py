"""Find an expected phrase in a reply as whole words, however it is spaced, hyphenated or capitalised."""

import re
from functools import lru_cache
from typing import Annotated

from pydantic import StringConstraints

from console.checks.reading.prose import UNSPACED, plain, without_emphasis

Phrase = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"\w")]
# A comma or a space, in plain text or in LaTeX.
_THOUSANDS = r"(?:[,\s]|\{,\}|\\,)?"
_START_OF_NUMBER = r"(?<!\w)(?<!\d[.,:])(?<![\s(]-)(?<!^-)"
_END_OF_NUMBER = r"(?:\.0+)?(?!\d|[.,:]\d)"
_LETTER = re.compile(rf"[^\W{UNSPACED}]")
_PIECE = re.compile(r"(?P<digits>\d+)|(?P<gap>(?<=\w)(?:[\s,;\-–]|\.(?!\d))+(?=\w))|.", re.DOTALL)


@lru_cache(maxsize=1024)
def phrase_pattern(phrase: str) -> re.Pattern[str]:
    """Compile a phrase: “45 days” finds “45-days”, and “1200” finds “1,200.00”. “4” does not find “4.2” or “B4”."""
    phrase = re.sub(r"(?<=\d),(?=\d{3}\b)", "", without_emphasis(plain(phrase)))
    source = ""
    for piece in _PIECE.finditer(phrase):
        if piece["digits"]:
            source += re.sub(r"(?<=\d)(?=(?:\d{3})+$)", lambda _: _THOUSANDS, piece[0])
        elif piece["gap"]:
            # “J. K.” and “5 km” may close up, but two words or two numbers may not.
            before, after = phrase[piece.start() - 1], phrase[piece.end()]
            needed = before.isdigit() == after.isdigit() and (piece[0].isspace() or before.isdigit())
            source += r"(?:[\s,;\-–]|\.(?!\d))" + ("{1,3}" if needed else "{0,3}")
        else:
            source += r"\s?" if piece[0].isspace() else re.escape(piece[0])
    start = _START_OF_NUMBER if phrase[:1].isdigit() else r"(?<!\w)" if _LETTER.match(phrase) else ""
    end = _END_OF_NUMBER if phrase[-1:].isdigit() else r"(?![\w+#])" if _LETTER.match(phrase[-1:]) else ""
    return re.compile(start + source + end, re.IGNORECASE)


def kept_whole(phrases: list[str], text: str) -> str:
    """Put no-break spaces inside each phrase, so that no sentence or clause ends in the middle of one."""
    text = without_emphasis(text)
    for phrase in phrases:
        text = phrase_pattern(phrase).sub(lambda found: re.sub(r"\s", "\u00a0", found[0]), text)
    return text
