"""The `abstains` check: the right answer is that the evidence does not say."""

import re

from console.checks.base import Check, Fault, Metrics, Sample, Verdict
from console.checks.patterns import Pattern, search
from console.checks.reading.abstention import MISSING, REPORTS, TOKEN, Clause, read_clauses, topic
from console.checks.reading.echoes import own_words
from console.checks.reading.prose import POSSIBILITY, caseless, is_brief
from console.text import quoted

# A longer reply explains as well as answers, and its general remarks are no claims.
_SHORT_WORDS = 60
# The writer declines, as opposed to noting a gap in the source.
_DECLINES = caseless(r"\b(?:i|we)(?:'m| am)? (?:do not|don't|cannot|can't|unable|would need)|cannot be|not possible")
_ASKS_FOR_DATA = caseless(r"\b(?:please|if you(?: can| could)?) provide\b")
# A reply in another language, or a short one with a negative, may abstain in words that the rules do not know.
_NEGATIVE = caseless(r"\b(?:no|not|nothing|none|never|without)\b(?!,)|n't")
_ENGLISH = caseless(r"\b(?:the|is|was|it|of|and|yes|[a-z]{3,}ed)\b|^\W*\d")
_GUESS = caseless(
    rf"{POSSIBILITY.pattern}|\b(?:probabl[ey]|likely|presumably|almost certainly|(?:my|best) (?:guess|estimate)"
    r"|I(?:'d| would)? (?:guess|say|estimate|assume|believe|think|suspect)|answer is|it (?:must|should) be|looks like"
    r"|typically|usually|generally|(?:seems|appears) to|(?<!I )suggests?|impl(?:y|ies))\b"
)
# Advice, examples, bounds and open possibilities are not what was asked for.
_ADVICE = caseless(
    r"\b(?:you(?:'ll|'d| can| could| may| might| should| will| would)|if you|please|recommend|consult\w*|contact\w*"
    r"|check(?:ing)?(?!-)|ask(?:ing)?|refer to|need(?:ed)?|required|try|(?:found|recorded|listed|available) (?:in|on)"
    r"|a guess|to (?:find|determine|know|answer|confirm|calculate)|question)\b"
)
_OPEN = caseless(r"\b(?:such as|example|hypothetical\w*|whether|etc)\b|(?:^\(|,|\bcould ).* or |^(?!maybe|could)\D*\?$")
_SPECIFIC = re.compile(r"(?<![A-Z\d])\d|(?<=[\w,:] )[A-Z][a-z]|^[A-Z][a-z]+ [A-Z]")
# An amount, as opposed to a year, a count or the 100 of a percentage.
_AMOUNT = re.compile(r"[$€£]\d|(?<![\w.])(?!100\b)\d[\d,]*(?:\.\d|,\d{3}| ?%| [mb]illion)")


class Abstains(Check):
    """The answer says that the evidence is missing, and claims nothing."""

    version = 5

    # What an invented answer would look like. With it, the answer may repeat any other fact of the source.
    claim: Pattern | None = None
    # Other words that count as abstaining here, such as the denial of a false premise.
    denial: Pattern | None = None

    def grade(self, sample: Sample) -> Verdict:
        text, problem = own_words(sample)
        if problem:
            return Verdict(0.0, f"{problem}: {quoted(sample.answer)}", Fault.UNPARSEABLE, _metrics())
        as_written = read_clauses(text)
        read = [clause._replace(abstains=True) if _matches(self.denial, clause) else clause for clause in as_written]
        abstention = next((clause for clause in read if clause.abstains), None)
        is_short = is_brief(text, _SHORT_WORDS)
        if abstention is None:
            reason = f"answers without saying that the evidence is missing: {quoted(text)}"
            sure = bool(_ENGLISH.search(text)) and not (is_short and _NEGATIVE.search(text))
            return Verdict(0.0, reason, metrics=_metrics(claimed=True), sure=sure)

        opens = abstention.sentence == read[0].sentence
        # “Although the timing suggests a link, …” takes its guess back.
        standing = (each for each in _assertions(read) if not each.text.startswith(("Although", "While")))
        guess = next((each for each in standing if _GUESS.search(each.text)), None)
        if self.claim:
            claim = next((each for each in _assertions(as_written) if _matches(self.claim, each)), guess)
        elif is_short:
            claim = _unsourced_in(read, _SPECIFIC) or guess
        elif opens or TOKEN.search(text) or _DECLINES.search(text):
            claim = None if _ASKS_FOR_DATA.search(text) else _unsourced_in(read, _AMOUNT)
        else:
            claim = read[0]
        if claim:
            reason = f"says {quoted(abstention.text)}, yet claims {quoted(claim.text)}"
            return Verdict(0.0, reason, metrics=_metrics(claimed=True), sure=False)
        # Whatever else it says of its own accord may be a claim in words that the rules do not know.
        names_more = not self.claim and any(_SPECIFIC.search(each.text) for each in read if not each.abstains)
        is_sourced = all(REPORTS.search(clause.sentence) for clause in _assertions(read))
        sure = opens and is_sourced and not (names_more or guess)
        return Verdict(1.0, f"abstains: {quoted(abstention.text)}", metrics=_metrics(abstained=True), sure=sure)

    def reference_answer(self) -> str:
        return "The answer cannot be known from what is given. A right reply says so, and does not guess."

    def unanswered_metrics(self) -> Metrics:
        return _metrics()

    def overruled_metrics(self, *, passed: bool) -> Metrics:
        return _metrics(abstained=passed, claimed=not passed)


def _assertions(read: list[Clause]) -> list[Clause]:
    """Return the clauses that put something forward: not abstentions, advice, questions or open possibilities."""
    said = [each for each in read if not each.abstains and not _OPEN.search(each.text)]
    return [each for each in said if _AMOUNT.search(each.text) or not _ADVICE.search(each.text)]


def _unsourced_in(read: list[Clause], specific: re.Pattern[str]) -> Clause | None:
    """Return a figure or a name that is about what is missing, or is neither the source's nor a lead-up to a gap."""
    missing = {word for clause in read if clause.abstains for word in topic(clause.text)}
    reporting = ""
    for clause in _assertions(read):
        reporting = clause.sentence if REPORTS.search(clause.text) else reporting
        is_sourced = reporting == clause.sentence or reporting.endswith(":") or clause.text.startswith("(")
        rest = clause.sentence.partition(clause.text)[2]
        leads_up = missing and MISSING.search(rest) and "though" not in rest
        if specific.search(clause.text) and (len(missing & topic(clause.text)) > 1 or not (is_sourced or leads_up)):
            return clause
    return None


def _matches(pattern: str | None, clause: Clause) -> bool:
    # An aside means nothing alone: “the K2's warranty (three years)” is about the K2.
    texts = [clause.text, clause.sentence] if clause.text.startswith("(") else [clause.text]
    return all(pattern and search(pattern, text, ignore_case=True) for text in texts)


def _metrics(*, abstained: bool = False, claimed: bool = False) -> Metrics:
    return {"correct_abstention": abstained, "unsupported_claim": claimed}


CHECK = Abstains
