from console.checks.base import Answer, Check, Verdict
from console.text import quoted


class Exact(Check):
    """The answer equals `value`, surrounding white space aside."""

    value: str

    def judge(self, answer: Answer) -> Verdict:
        if answer.text.strip() == self.value.strip():
            return Verdict(1.0, f"equals {quoted(self.value)}")
        return Verdict(0.0, f"expected exactly {quoted(self.value)}, found {quoted(answer.text)}")


CHECK = Exact
