"""Find the numbers in a text, however they are written."""

import re
from fractions import Fraction
from typing import NamedTuple

from text_to_num import alpha2digit

from console.checks.reading.latex import without_latex
from console.checks.reading.prose import caseless, follows

_POWERS_OF_TEN = {"thousand": 3, "k": 3, "million": 6, "billion": 9, "trillion": 12, "万": 4, "亿": 8, "億": 8}
NUMERAL = re.compile(
    r"""(?<![\w.^/])(?<!\d[:,])(?<!\^\{)
    (?P<minus>(?<![)%])[-–](?=\S)|negative[ ]|(?<!\d[ ])minus[ ])?(?:[$€£¥₹][ ]?|USD|EUR|GBP)?(?P<inner_minus>-)?
    (?:(?:(?P<whole>\d{1,9})[ ])?(?P<above>\d{1,15})/(?P<below>0{0,9}[1-9]\d{0,14})(?![.,/]\d)
      |(?P<grouped>\d{1,3}(?:(?:,\d{2,3}){0,9},\d{3}|(?:[ ]\d{3}){1,9}(?!-))(?:\.\d{1,40})?)
      |(?P<decimal>(?:\d{1,200}(?:\.\d{1,40}|,\d{1,2}(?!,\d))?|\.\d{1,40}))
       (?:(?:e|[ ]?(?:[x×*]|\\times)[ ]?10\^\{?)(?P<exponent>[-+]?\d{1,3})\}?)?
    )(?!\d|[.:]\d)
    (?:[ ]?(?P<percent>%|per[ ]?cent\b)
      |(?P<scale>(?-i:k)\b|[ ](?:thousand|million|billion|trillion)\b|[ ][万亿億]))?""",
    re.VERBOSE | re.IGNORECASE,
)
VARIABLES = r"(?:[a-eijnrxyz]|a[bcx]|a?bc|x[yz]|x?yz|pq|uv)\b"  # Other letters, as in “2m”, may be a unit.
_FUNCTION = r"(?:[√∛∜⌊⌈]|\b(?:sqrt|[dt]?frac|binom|log|ln|sin|cos|tan|exp|lfloor|lceil))"
_GREEK = r"[α-λν-ω]|\\(?:alpha|beta|gamma|delta|theta|lambda|p[hs]?i|rho|sigma|tau|omega)"  # μ and Ω are units.
_FORMULA_BEFORE = re.compile(rf"(?:±|\\pm|{_FUNCTION}|\}}(?=\{{)|(?:{_GREEK}) ?[-+*/]) ?[{{(\[]?$|\b[A-Za-z]\($")
_FORMULA_AFTER = re.compile(rf" ?[-+*/·]? ?(?:[√∛∜]|{_GREEK}|\\{_FUNCTION}|pi\b|sqrt)|[\^²³]|!\$|{VARIABLES}|[a-z] ?\+")
# GSM8K's calculator notes, the labels of steps, and footnotes.
_CLUTTER = re.compile(r"<<[^<>]{0,200}>>|\b[Ss]tep \d{1,2}\b|(?<=[\w.] )\[\d{1,2}\]")
_LATEX_FRACTION = re.compile(r"\\[dt]?frac ?(?:\{(-?\d{1,15})\}|(\d)) ?(?:\{(\d{1,15})\}|(\d))")
_VULGAR = str.maketrans({"½": " 1/2", "⅓": " 1/3", "⅔": " 2/3", "¼": " 1/4", "¾": " 3/4", "⅛": " 1/8"})
# What is not turned into digits: a scale, which `NUMERAL` reads, the pronoun “one”, and all but plain letters.
_NOT_SPELLED = caseless(
    r"(\d ?\w*|t?[mbr]illion|hundreds|\b(?:the|this|that|which) one|\bone (?:of|can|[cw]ould|must|might)|[^ -~]+)"
)


class Numeral(NamedTuple):
    """`face` is the figure as written, and `scale` what a “%” or a “million” multiplies it by."""

    text: str
    face: Fraction
    scale: Fraction
    start: int
    end: int
    # It is only a part of a value, as the 4 of 4π is.
    in_formula: bool = False

    def equals(self, other: "Numeral", tolerance: Fraction = Fraction()) -> bool:
        difference = abs(self.face * self.scale - other.face * other.scale)
        return difference <= tolerance * other.scale and not (self.in_formula or other.in_formula)

    def equals_but_for_scale(self, other: "Numeral", tolerance: Fraction = Fraction()) -> bool:
        """Tell whether the figures agree where one side has no “%” or “million”, as 75 and 75% do."""
        return 1 in (self.scale, other.scale) and abs(self.face - other.face) <= tolerance and not self.in_formula


def with_plain_numbers(text: str) -> str:
    text = _CLUTTER.sub("", without_latex(text))
    return re.sub(r"(?<= ) |(?<=-) (?=\d{1,15}/)", "", _LATEX_FRACTION.sub(r" \1\2/\3\4", text).translate(_VULGAR))


def with_digits(text: str) -> str:
    """Write spelled numbers in digits: “Seventy-two clips” becomes “72 clips”."""
    pieces = _NOT_SPELLED.split(re.sub(r"(?<=thousand),(?= \w+ hundred)", "", text))
    pieces[::2] = [alpha2digit(piece, "en", threshold=0) for piece in pieces[::2]]
    return "".join(pieces)


def numerals(text: str) -> list[Numeral]:
    return [_numeral(found, text) for found in NUMERAL.finditer(text)]


def _numeral(found: re.Match[str], text: str) -> Numeral:
    if found["above"]:
        face = int(found["whole"] or 0) + Fraction(int(found["above"]), int(found["below"]))
    else:
        digits = re.sub("[, ]", "", found["grouped"] or found["decimal"].replace(",", "."))
        face = Fraction(f"{digits}e{found['exponent'] or 0}")
    sign = -1 if found["minus"] or found["inner_minus"] else 1
    power = -2 if found["percent"] else _POWERS_OF_TEN.get((found["scale"] or "").strip().lower(), 0)
    in_formula = follows(_FORMULA_BEFORE, text, found.start()) or bool(_FORMULA_AFTER.match(text, found.end()))
    return Numeral(found[0], sign * face, Fraction(10) ** power, *found.span(), in_formula)
