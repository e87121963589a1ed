"""The `choice` check: the option chosen in a multiple-choice question."""

import re
from string import ascii_uppercase
from typing import Self

from pydantic import Field, field_validator, model_validator

from console.checks.base import Check, Sample, Verdict
from console.checks.reading.decision import decision
from console.checks.reading.latex import without_latex
from console.checks.reading.phrases import phrase_pattern
from console.checks.reading.prose import plain
from console.text import quoted

# Without `options`, a lone “X” or “N” is a variable, not a label.
_USUAL_LAST_LETTER = "J"
# Not the C of “°C”, “D.C.” or “vitamin C”, nor the F of “F = ma”. A small letter counts only where it is set apart.
_LETTER = (
    r"(?<![\w°'&+#-])(?<!\w\.)(?<!\d )(?:{big}|(?<=\(){small}(?=\))|(?:^|(?<=ption )){small}(?=[).,]|$))"
    r"(?![\w'&+#]|-\w|\.\w| ?[=^])(?<!itamin .)(?<!patitis .)(?<![Tt]ype .)(?<![Pp]lan .)"
)
# “A” and “I” are words too, unless a verb or a conjunction follows.
_NOT_A_WORD = r"(?! (?!(?:is|and|or|because|but|fits|seems|would|cannot)\b)\w\w)"
_CAPITALS = {"A": rf"(?<=[a-z,] )A|A{_NOT_A_WORD}", "I": r"(?<=ption )I|I(?! (?!is |and |or )\w)"}


class Choice(Check):
    """The option that the answer chooses is `value`. With `options`, naming it in words counts too."""

    version = 6

    value: str
    options: list[str] = Field(default_factory=list, max_length=len(ascii_uppercase))

    @field_validator("value")
    @classmethod
    def _letter(cls, value: str) -> str:
        if found := re.fullmatch(r"\(?([A-Za-z])[).]?", value.strip()):
            return found[1].upper()
        raise ValueError(f"{quoted(value)} is not an option's letter. Write it like B or (B)")

    @model_validator(mode="after")
    def _is_an_option(self) -> Self:
        if self.value not in self._by_letter():
            raise ValueError(f"there is no option {self.value} among {len(self.options)} `options`. Correct `value`")
        return self

    def _by_letter(self) -> dict[str, str]:
        unnamed = {letter: "" for letter in ascii_uppercase if letter <= max(self.value, _USUAL_LAST_LETTER)}
        return dict(zip(ascii_uppercase, self.options, strict=False)) or unnamed

    def grade(self, sample: Sample) -> Verdict:
        options = self._by_letter()
        letters = {key: re.compile(_LETTER.format(big=_CAPITALS.get(key, key), small=key.lower())) for key in options}
        words = {letter: phrase_pattern(text) for letter, text in options.items() if text.strip()}
        return decision(without_latex(plain(sample.answer)), self.value, letters, words)

    def reference_answer(self) -> str:
        return f"({self.value}) {self._by_letter()[self.value]}".strip()


CHECK = Choice
