"""Find the number that a free-form answer ends on."""

import re
from itertools import pairwise

from console.checks.reading.final_answer import Mark, final_answers
from console.checks.reading.numerals import Numeral, numerals, with_digits
from console.checks.reading.prose import CONCLUSION, DENIAL, caseless, follows, sentences, without_emphasis

_BOLD = re.compile(r"\*\*(?=\S)([^*\n]{1,200})(?<![:\s])\*\*(?!:)")
_ALONE = caseless(r"\W{0,6}\d[\d.,/]{0,60}%?(?: ?[a-z°/]{1,20}){0,2}[\s*$.!]{0,6}")
# A sentence that follows an answer without replacing it.
_REMARK = caseless(
    r"\(.*\)$|.*\?$|\W*(?:(?:let's |let me |to )?(?:double.)?(?:check|verif|know)|note|explanation|breakdown|confidence"
    r"|this (?:assumes|includes)|that is .* than|i(?: am|'m) \S+ (?:sure|confident)|if\b.* would|i hope)"
)
# The parts of a sentence that give its grounds: brackets, and “if …,” or “because …”.
_GROUNDS = caseless(r"(?<!= )\([^()]*\)(?! ?[-+*/×=])|\b(?:if|since|because|when|(?:al)?though)\b.*?(?:, | then |$)")
_OPERATOR = r"(?:[-–+*/×÷·^x]|\\times|\\cdot|\\div|plus|minus|times)"
_DENIAL_OR_OPERATOR = caseless(rf"{DENIAL.pattern}|[\d)%] ?{_OPERATOR} ?\(?$|\w ?[+×÷] ?$")
_BEFORE_OPERATOR = caseless(rf"\)? ?{_OPERATOR} ?[($]{{0,2}}\.?\d|(?:st|nd|rd|th)\b|-[a-z]")
_EQUALS = re.compile(r"[=≈][ $]{0,3}$")
_SOLVES = re.compile(r" ?= ?[A-Za-z]\W{0,3}$")
_CONSEQUENCE = caseless(r"\b(?:so|which|leaving|giving)\b")
# What only sets the scene, as in “in 5 days”, “in season 4” and “to read 120 pages”.
_BACKGROUND = caseless(
    r"\b(?:(?:in|on|at|for|over|after|during|within|across|from|per|each|than|out of|all|with|or|including|compared to)"
    r"(?: the)?|(?:in|to) (?!total)[a-z]{4,}|by day|the) $"
)
_ALTERNATIVE = caseless(r",? \(?or (?:[a-z]+ )?| and | to |, (?!\d{4})")


def final_numbers(text: str) -> tuple[list[Numeral], Mark | None]:
    """Return the final number of text `with_plain_numbers`, or several if it does not decide, and its mark."""
    found, mark = final_answers(text, _read_mark, _read_unmarked)
    others = [each for each in found[1:] if not (each.equals(found[0]) or each.equals_but_for_scale(found[0]))]
    return found[:1] + others, mark


def stated_numbers(text: str) -> list[Numeral]:
    """Return the numbers that are neither denied, nor operands of a sum, nor ordinals."""
    found = (number for number in numerals(text) if not _BEFORE_OPERATOR.match(text, number.end))
    return [number for number in found if not follows(_DENIAL_OR_OPERATOR, text, number.start)]


def foreground(found: list[Numeral], text: str) -> list[Numeral]:
    """Leave out the numbers that only set the scene, unless all of them do. A price never does."""
    return [each for each in found if each.text[0] in "$€£" or not follows(_BACKGROUND, text, each.start)] or found


def _read_mark(mark: Mark) -> list[Numeral]:
    text = mark.text if numerals(mark.text) else with_digits(mark.text)
    # A mere “Answer:” often opens the working instead of closing it.
    if not mark.firm and ("=" in _GROUNDS.sub("", text)[3:] or not re.match(r"(?:\S+ ){0,2}\S{0,9}\d", text)):
        return []
    return numerals(text) if _ALONE.fullmatch(text) else _read_sentence(text, prefer_first=True)


def _read_unmarked(text: str) -> list[Numeral]:
    """Take the last sentence with a number, unless an earlier one set its number apart and no conclusion follows."""
    answer: list[Numeral] = []
    is_set_apart = in_appendix = False
    for sentence in sentences(text if numerals(text) else with_digits(text)):
        concludes = CONCLUSION.match(sentence)
        spelled = with_digits(sentence) if concludes and not numerals(sentence) else sentence
        bold = [found for span in _BOLD.findall(spelled) if (found := _read_sentence(span, prefer_first=True))]
        found = bold[-1] if bold and "=" not in sentence else _read_sentence(without_emphasis(spelled))
        is_remark = bool(answer and _REMARK.match(sentence))
        in_appendix = not concludes and (in_appendix or (is_remark and bool(re.search(r":\W*$|hope", sentence))))
        if found and (concludes or not (is_remark or in_appendix or (is_set_apart and not (bold or "=" in sentence)))):
            is_set_apart = bool(bold or (not answer and _ALONE.fullmatch(sentence)))
            answer = found
    return answer


def _read_sentence(sentence: str, *, prefer_first: bool = False) -> list[Numeral]:
    """Take a result, a total before its parts, or the last number that is no background. “5 or 6” gives both."""
    if numerals(claim := _GROUNDS.sub("", sentence)) and ("=" in claim or "=" not in sentence):
        sentence = claim
    found = stated_numbers(sentence)
    main = foreground(found, sentence)
    is_total = len(main) > 2 and main[0].face == sum(part.face for part in main[1:]) and not _CONSEQUENCE.search(claim)
    results = [each for each in found if follows(_EQUALS, sentence, each.start) or _SOLVES.match(sentence, each.end)]
    if results and not _CONSEQUENCE.search(sentence, results[-1].end):
        main = results
    chosen = main[:1] if not results and (is_total or prefer_first) else main[-1:]
    for left, right in pairwise(found):
        joint = _ALTERNATIVE.match(sentence, left.end)
        if (left in chosen or right in chosen) and left in main and joint and joint.end() == right.start:
            return [left, right]
    return chosen
