"""The `number` check: the final number of an answer in prose."""

import re
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial

from pydantic import NonNegativeFloat, field_validator

from console.checks.answer_first import concludes, grade_both_ends, opening_and_ending, opening_claim
from console.checks.base import Check, Fault, Sample, Verdict
from console.checks.formulas import compare
from console.checks.reading.final_answer import marks
from console.checks.reading.final_number import final_numbers, foreground, stated_numbers
from console.checks.reading.latex import boxes
from console.checks.reading.numerals import NUMERAL, VARIABLES, Numeral, numerals, with_digits, with_plain_numbers
from console.checks.reading.prose import is_brief, plain
from console.text import one_line, quoted

_MOST_FACTS = 3
_NAMES_A_SCALE = re.compile(r"%|per ?cent|thousand|illion|[万亿億]", re.IGNORECASE)
_UNIT_OR_VARIABLE = re.compile(r"\d(?:[ghlms]|[A-Z]{1,3})\b")
_SYMBOL = re.compile(r"(?!\()\W*(?:[a-zα-ω]|\\[a-z]+)\W*")
# What may stand beside a box's number: “x =”, an option's letter, words, and units such as “m^2” or “km/h”.
_WORD = rf"(?!(?:{VARIABLES}|[fkpqtuvwR]\b|[α-λν-ω]))[^\W\d_]++(?:\^\d)?|\d+(?:st|nd|rd|th)|/(?=[a-z]{{2}}|[hs]\b)"
_BESIDE_A_NUMBER = re.compile(rf"(?:[A-Za-z]+ ?=|\\approx)?(?:{_WORD}|'s|(?<=[a-z])-(?=[a-z])|[\s.,:()~≈°$£€{{}}])*+")


class Number(Check):
    """The answer's final number is within `tolerance` of the final number of `value`."""

    version = 7

    value: str
    tolerance: NonNegativeFloat = 0

    @field_validator("value")
    @classmethod
    def _ends_in_a_number(cls, value: str) -> str:
        # A dataset has thousands of plain ones, and reading prose is slow.
        if not re.fullmatch("[0-9]{1,15}", value) and (len(found := _numbers_of(value)) != 1 or found[0].in_formula):
            raise ValueError(
                f"{quoted(value)} does not end in one number. Give the number alone, or after `####`. "
                "For a formula, use the `math` check"
            )
        return value

    def is_slow_on(self, sample: Sample) -> bool:
        return any(_final_formula(plain(part)) for part in opening_and_ending(sample.answer))

    def grade(self, sample: Sample) -> Verdict:
        return grade_both_ends(self._grade_part, sample)

    def _grade_part(self, sample: Sample) -> Verdict:
        expected, wanted, text = _numbers_of(self.value)[0], self.reference_answer(), plain(sample.answer)
        if formula := _final_formula(text):
            verdict = compare(str(expected.face * expected.scale), formula, shown_as=wanted)
            # No tolerance was applied, and words such as “no solutions” may mean a number.
            return replace(verdict, sure=False) if verdict.failed and (self.tolerance or "text" in formula) else verdict

        text, tolerance = with_plain_numbers(text), Fraction(str(self.tolerance))
        found, mark = final_numbers(text)
        is_right = partial(Numeral.equals, other=expected, tolerance=tolerance)
        # A reply that holds the expected number may have been misread, unless a firm mark gives another.
        passage = with_digits(mark.text if mark and mark.firm else text)
        is_absent = not any(is_right(n) or n.equals_but_for_scale(expected, tolerance) for n in numerals(passage))
        if len(found) != 1:
            both = " and ".join(quoted(number.text) for number in found[:2])
            seen = f"two final numbers, {both}" if found else f"no final number in {quoted(text)}"
            return Verdict(0.0, f"expected {wanted}, found {seen}", Fault.UNPARSEABLE, sure=is_absent)
        final, passage = found[0], with_digits(mark.text) if mark else passage
        agrees = f"the final number {quoted(final.text)} equals {wanted}"
        others = [] if mark else _other_readings(final, passage, sample.question_end)
        if is_right(final):
            is_clear = all(map(is_right, foreground(stated_numbers(passage), passage)[-1:] + others[:1]))
            return Verdict(1.0, agrees, sure=is_clear and not (mark and _UNIT_OR_VARIABLE.search(passage)))
        if any(map(is_right, others)):
            return Verdict(1.0, f"gives {wanted} beside other numbers", sure=False)
        if final.equals_but_for_scale(expected, tolerance):
            is_implied = final.scale == 1 or bool(_NAMES_A_SCALE.search(sample.question))
            # 75 is likely to mean 75%. 0.5 is not likely to mean 0.5%, nor 5 to mean 5 million.
            if is_implied or final.scale < 1 <= abs(expected.face):
                return Verdict(1.0, agrees, sure=is_implied)
        seen = f"the final number {quoted(final.text)}" + (" as a part of a formula" if final.in_formula else "")
        return Verdict(0.0, f"expected {wanted}, found {seen}", sure=is_absent and not final.in_formula)

    def reference_answer(self) -> str:
        return one_line(_numbers_of(self.value)[0].text) + (f" ± {self.tolerance:g}" if self.tolerance else "")


def _other_readings(final: Numeral, reply: str, question: str) -> list[Numeral]:
    """Return the numbers that may be the answer instead of `final`."""
    given = [number.face for number in numerals(with_digits(with_plain_numbers(plain(question))))]
    if question and is_brief(question, words=50) and len(given) < 2 and not ("=" in reply or concludes(reply)):
        return stated_numbers(reply)[:_MOST_FACTS]  # A fact comes first, and remarks follow.
    claimed = [each for each in stated_numbers(opening_claim(reply, question).split("=")[0]) if each.face not in given]
    # In “so he picks 3 boys in 210 ways”, the 3 is only the question's.
    return claimed[:1] + [last for last in stated_numbers(reply)[-1:] if final.face in given and last.face not in given]


@lru_cache(maxsize=1024)
def _numbers_of(value: str) -> list[Numeral]:
    return final_numbers(with_plain_numbers(plain(value)))[0]


def _final_formula(text: str) -> str | None:
    """Return the last box, or a closing “the answer is b”, if it is no plain number and no later mark has one."""
    symbols = [(start, said) for start, said, _ in marks(text) if _SYMBOL.fullmatch(said) and text.endswith(said)]
    position, content = max(boxes(text) + symbols, default=(len(text), ""))
    is_last = content and not any(mark.position > position and numerals(mark.text) for mark in marks(text))
    rest, count = NUMERAL.subn(" ", with_digits(with_plain_numbers(content)), count=1)
    is_number_or_option = (count or re.match(r"\(?[A-J]\b", rest)) and _BESIDE_A_NUMBER.fullmatch(rest.strip())
    return content if is_last and not is_number_or_option else None


CHECK = Number
