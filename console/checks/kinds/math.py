"""The `math` check: a final answer that is mathematically equal to the expected one."""

import re
from dataclasses import replace

from pydantic import Field

from console.checks.answer_first import grade_both_ends, opening_claim
from console.checks.base import Check, Fault, Sample, Verdict
from console.checks.formulas import compare
from console.checks.reading.final_answer import marks
from console.checks.reading.latex import boxes
from console.checks.reading.prose import DENIAL, follows, plain, sentences
from console.text import quoted

# A word of prose, as opposed to a LaTeX command, a function's name or a product such as mc.
_WORD = re.compile(
    r"(?<![\\\w{])(?!(?:sqrt|sin|cos|tan|cot|sec|csc|log|exp)\b)"
    r"(?:[^\W\d_²³]{3,}|[Ii][fnst]|[Ss]o|[Ww]e|to|of|be|a[st])\b:? ?"
)
_MATH_MODE = re.compile(r"(?s)\$\$(.+?)\$\$|(?<!\\)\$(.+?)(?<!\\)\$|\\\((.+?)\\\)|\\\[(.+?)\\\]")
_FORMULA_ON_A_LINE = re.compile(r"(?m)^(?=.*\w)(.+)")
_EXPLANATION = re.compile(r"(?<=\S),? (?:since|because|where|which)\b.*")
# What joins the formulas of a list that ends in “and”, with the marks of math mode on either side.
_NEXT_IN_A_LIST = re.compile(r"(?:\$|\\\))(?:,? and|,(?=.* and )) (?:\$|\\\()|,? and ")


class Math(Check):
    """The answer's final formula equals `value`, which may be a whole solution that ends in a box."""

    version = 6
    slow = True

    value: str = Field(pattern=r"\S")

    def grade(self, sample: Sample) -> Verdict:
        return grade_both_ends(self._grade_part, sample)

    def _grade_part(self, sample: Sample) -> Verdict:
        expected = self.reference_answer()
        found, is_clear = _final_formula(plain(sample.answer))
        if not found:
            reason = f"expected {quoted(expected)}, found no formula in {quoted(sample.answer)}"
            return Verdict(0.0, reason, Fault.UNPARSEABLE, sure=False)
        verdict = compare(expected, found)
        if verdict.failed and not is_clear and (claimed := _claimed_formula(sample)):
            opening = compare(expected, claimed)
            verdict = verdict if opening.failed else opening
        return replace(verdict, sure=verdict.sure and is_clear)

    def reference_answer(self) -> str:
        value = plain(self.value)
        return boxed[-1][1] if (boxed := boxes(value)) else value


def _final_formula(text: str) -> tuple[str, bool]:
    """Return the reply's final formula, and whether the reply leaves no doubt that it is the answer."""
    if boxed := boxes(text):
        # Several boxes on the last such line are likely to be one answer, such as two roots.
        line_start = text.rfind("\n", 0, boxed[-1][0])
        last = dict.fromkeys(content for position, content in boxed if position > line_start)
        return ", ".join(last), len({content for _, content in boxed}) == 1
    if "\n" not in text and not _WORD.search(text):
        return ", ".join(_stated_formulas(text)) or text, True
    for passage in reversed([mark.text for mark in marks(text)] or sentences(text)):
        if stated := _formulas_in_prose(passage):
            return stated[-1], False
    return "", False


def _claimed_formula(sample: Sample) -> str:
    """Return the first formula of the reply's opening claim that the question did not give."""
    stated = _formulas_in_prose(opening_claim(plain(sample.answer), sample.question_end))
    given = sample.question.replace(" ", "")
    return next((formula for formula in stated if formula.replace(" ", "") not in given), "")


def _formulas_in_prose(passage: str) -> list[str]:
    stated = _stated_formulas(_NEXT_IN_A_LIST.sub(", ", _EXPLANATION.sub("", passage)))
    return [formula.strip(" *,") for formula in stated]


def _stated_formulas(text: str) -> list[str]:
    """Return what stands in LaTeX's math mode, or else between words, unless it is denied."""
    wordless = _WORD.sub(lambda word: "\n" * len(word[0]), text)
    spans = list(_MATH_MODE.finditer(text)) or _FORMULA_ON_A_LINE.finditer(wordless)
    return ["".join(span.groups("")).strip() for span in spans if not follows(DENIAL, text, span.start())]


CHECK = Math
