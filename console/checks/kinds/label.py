"""The `label` check: one of a few fixed words, such as yes or no."""

import re

from pydantic import Field

from console.checks.base import Check, Sample, Verdict
from console.checks.reading.decision import decision
from console.checks.reading.echoes import own_words
from console.checks.reading.phrases import Phrase, phrase_pattern

# The “no” of “no doubt” answers nothing.
_NO = re.compile(r"\bno\b(?! (?!because|since|or|it|they)\w)", re.IGNORECASE)


class Label(Check):
    """The answer decides on `value`, and on none of `others`."""

    version = 5

    value: Phrase
    others: list[Phrase] = Field(min_length=1)

    def grade(self, sample: Sample) -> Verdict:
        names = {label: _NO if label.lower() == "no" else phrase_pattern(label) for label in (self.value, *self.others)}
        return decision(own_words(sample)[0], self.value, names)

    def reference_answer(self) -> str:
        return self.value


CHECK = Label
