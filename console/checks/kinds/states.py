"""The `states` check: a short answer in words."""

import re
from dataclasses import replace
from itertools import product
from typing import NamedTuple, Self

from pydantic import Field, PositiveInt, model_validator

from console.checks.base import Check, Fault, Metrics, Sample, Verdict
from console.checks.reading.abstention import MISSING, TOKEN, Clause, read_clauses, topic
from console.checks.reading.echoes import own_words
from console.checks.reading.final_answer import CORRECTION, marks
from console.checks.reading.latex import without_latex
from console.checks.reading.paraphrases import paraphrase_in
from console.checks.reading.phrases import Phrase, kept_whole, phrase_pattern
from console.checks.reading.prose import CONCLUSION, DENIAL, POSSIBILITY, RESERVATION, caseless, follows, is_brief
from console.text import quoted

_NO_ABSTENTION: Metrics = {"needless_abstention": False}
_LONGEST_QUESTION_CHARS = 500
# So long a list of right wordings is likely to hold the synonyms.
_MANY_WORDINGS = 6
_TURNS = caseless(r"\W{0,3}(?:but|however|though|although|yet|so)\b(?!.*\bonly\b)")
_DENIED_AFTER = re.compile(r" (?:is|was|are|were)(?:(?: not|n't) (?:the|it|correct|right)| wrong| incorrect)\b")
_SUPERSEDED = caseless(
    r"\b(?:previous\w*|former\w*|original\w*|initial\w*|earlier|old\w*|outdated|used to|supersed\w+|replac\w+"
    r"|(?:up|down|\w+ed) from|than|compared|versus|vs|followed by|ahead of|normally|usually|ordinarily|by default"
    r"|overrid\w+|otherwise|without the|believes|thinks|mistaken|whereas|while|not|never)\b|n't\b"
)
_HEDGE_BEFORE = caseless(rf"\bor \W?$|{POSSIBILITY.pattern}")
_HEDGE_AFTER = re.compile(r"(?: \w+)?,? or (?!about|roughly|approx|so\b|more|less|\w+er\b)")
# The capitalised words on either side of a NUL, which stands for the name.
_NEXT_TO_A_NAME = re.compile(r"\b(?!(?:The|In|On|At|By)\b)[A-Z]\w+(?=[ -]\0)|(?<=\0[ -])[A-Z]\w+")
_LIST_OR_TURN = caseless(rf"(?:, \w+){{8}}|{RESERVATION.pattern}")


class _Mention(NamedTuple):
    # The index of its clause, and its span there.
    place: tuple[int, int, int]
    phrase: str
    text: str
    before: str
    after: str
    clause: Clause


class States(Check):
    """A short answer commits to one of `any_of` and to all of `all_of`, as whole words."""

    version = 7

    any_of: list[Phrase] = Field(default_factory=list)
    all_of: list[Phrase] = Field(default_factory=list)
    # Wrong answers. They may only be denied, put in brackets or called superseded.
    none_of: list[Phrase] = Field(default_factory=list)
    # True facts of the source that do not answer the question. They may be mentioned, but not as the answer.
    rivals: list[Phrase] = Field(default_factory=list)
    # Steps on the way to the answer. They are wrong only where the reply opens with one alone, or concludes with it.
    steps: list[Phrase] = Field(default_factory=list)
    max_words: PositiveInt = 250
    # The phrases are references, not a list of every right wording: other words may pass too, at any length.
    paraphrases: bool = False

    @model_validator(mode="after")
    def _expects_something(self) -> Self:
        if not self.any_of and not self.all_of:
            raise ValueError("give `any_of` or `all_of`")
        return self

    def grade(self, sample: Sample) -> Verdict:
        text, problem = own_words(sample)
        if not problem and not self.paraphrases and len(text.split()) > self.max_words:
            problem = f"over {self.max_words} words, too long for a short answer"
        if problem:
            return Verdict(0.0, f"{problem}: {quoted(sample.answer)}", Fault.UNPARSEABLE, _NO_ABSTENTION, sure=not text)
        # Paragraphs before the last are likely to be a source, which is meant to hold the answer.
        question = sample.question.rstrip().rpartition("\n\n")[2][-_LONGEST_QUESTION_CHARS:]
        if self.paraphrases and (final := [mark.text for mark in marks(text) if mark.firm or is_brief(mark.text)]):
            text = without_latex(final[-1])
        verdict, phrases = self._by_phrases(text, question), self.any_of + self.all_of
        if not verdict.failed:
            return replace(verdict, sure=verdict.sure and not CORRECTION.search(sample.text))
        if not self.paraphrases:
            return verdict
        if not any(map(is_brief, phrases)):
            return Verdict(None, f"does not repeat {quoted(self.reference_answer())}, but may mean the same")
        if verdict.sure or any(phrase_pattern(phrase).search(text) for phrase in phrases + self.none_of):
            return verdict
        if sentence := paraphrase_in(read_clauses(text), self._groups(), question):
            reason = f"{quoted(sentence)} has the key words of {quoted(self.reference_answer())}"
            return Verdict(1.0, reason, metrics=_NO_ABSTENTION, sure=False)
        return replace(verdict, sure=len(self.any_of) >= _MANY_WORDINGS)

    def reference_answer(self) -> str:
        return " and ".join(filter(None, [" or ".join(self.any_of[:10]), *self.all_of]))

    def unanswered_metrics(self) -> Metrics:
        return _NO_ABSTENTION

    def overruled_metrics(self, *, passed: bool) -> Metrics:
        return _NO_ABSTENTION

    def _groups(self) -> list[list[str]]:
        """Return the lists of phrases. A right answer has one from each."""
        return [group for group in (self.any_of, *([phrase] for phrase in self.all_of)) if group]

    def _by_phrases(self, text: str, question: str) -> Verdict:
        read = read_clauses(kept_whole(self.any_of + self.all_of, text))
        stated = _mentions(self.any_of + self.all_of, read)
        if abstention := _abstention(read, stated, _put_forward(self.rivals + self.none_of, read[-1:], stated)):
            reason = f"abstains, though the evidence is there: {quoted(abstention.text)}"
            # A reply that abstains and still gives the answer has said two things.
            sure = not stated and (bool(TOKEN.search(text)) or not self.paraphrases or not topic(text))
            return Verdict(0.0, reason, metrics={"needless_abstention": True}, sure=sure)
        for group in self._groups():
            if not any(mention.phrase in group for mention in stated):
                reason = f"does not state {' or '.join(map(quoted, group[:3]))}: {quoted(text)}"
                return Verdict(0.0, reason, metrics=_NO_ABSTENTION, sure=not self.paraphrases)
        if all(_HEDGE_BEFORE.search(each.before) or _HEDGE_AFTER.match(each.after) for each in stated):
            return Verdict(0.0, f"hedges: {quoted(stated[0].clause.text)}", metrics=_NO_ABSTENTION, sure=False)
        if wrong := self._wrong_answers(read, stated):
            reason = f"gives the wrong {quoted(wrong[0].text)}: {quoted(wrong[0].clause.text)}"
            return Verdict(0.0, reason, metrics=_NO_ABSTENTION, sure=False)
        found = ", ".join(dict.fromkeys(quoted(mention.text) for mention in stated))
        sure = any(self._is_plain(each, question) for each in stated) and not read[0].abstains
        return Verdict(1.0, f"states {found}", metrics=_NO_ABSTENTION, sure=sure)

    def _is_plain(self, mention: _Mention, question: str) -> bool:
        """Rule out a part of a longer name; with `paraphrases`, also a word of the question, a list and a turn."""
        known = " ".join([question, *self.any_of, *self.all_of]).lower()
        neighbours = _NEXT_TO_A_NAME.findall(f"{mention.before}\0{mention.after}") if mention.text[0].isupper() else []
        others = mention.clause.sentence.replace(mention.text, "x")
        is_doubtful = phrase_pattern(mention.phrase).search(question) or _LIST_OR_TURN.search(others)
        return all(word.lower() in known for word in neighbours) and not (self.paraphrases and is_doubtful)

    def _wrong_answers(self, read: list[Clause], stated: list[_Mention]) -> list[_Mention]:
        """Return each of `none_of` that is put forward, and a rival or a step that stands as the reply's answer."""
        wrong, rivals, steps = (_put_forward(each, read, stated) for each in (self.none_of, self.rivals, self.steps))
        steps = [step for step in steps if CONCLUSION.match(step.clause.text) or is_brief(step.clause.sentence, 3)]
        named = sorted(stated + rivals + steps)
        # Before the last word on the matter, “so Corbel is out” is only working.
        last = [each for each in named if each in stated or each.clause.sentence == named[-1].clause.sentence]
        concluding = [each for each in last if CONCLUSION.match(each.clause.text) and not each.after.startswith("'s")]
        answer = max(concluding, key=lambda mention: mention.place[0], default=named[0])
        return wrong if answer in stated else [*wrong, answer]


def _mentions(phrases: list[str], read: list[Clause]) -> list[_Mention]:
    """Return the mentions that are neither denied nor doubted, as in “it does not say whether it is 45 days”."""
    named = []
    for (index, clause), phrase in product(enumerate(read), phrases):
        for found in phrase_pattern(phrase).finditer(clause.text):
            before, after = clause.text[: found.start()], clause.text[found.end() :]
            # In “The one who is not listed is Greta”, the gap only describes her.
            lead_up = re.split(r"[,:]|^The (?:only|one)\b.* is $", before)[-1]
            is_doubted = clause.abstains and MISSING.search(lead_up)
            if not (is_doubted or follows(DENIAL, before, len(before)) or _DENIED_AFTER.match(after)):
                named.append(_Mention((index, *found.span()), phrase, found[0], before[-60:], after[:60], clause))
    return named


def _put_forward(phrases: list[str], read: list[Clause], stated: list[_Mention]) -> list[_Mention]:
    """Return the mentions of other answers that are not bracketed, called superseded, or a part of a stated one."""
    standing = []
    for mention in _mentions(phrases, read):
        beside = [other.place for other in stated if other.clause is mention.clause]
        is_inside = any(start <= mention.place[1] < end for _, start, end in beside)
        is_aside = mention.clause.abstains or _SUPERSEDED.search(mention.before if beside else mention.clause.text)
        if not is_inside and (mention.before.endswith("or ") or not (is_aside or mention.clause.text[0] == "(")):
            standing.append(mention)
    return standing


def _abstention(read: list[Clause], stated: list[_Mention], wrong_at_end: list[_Mention]) -> Clause | None:
    """Return an abstention that replaces the answer. Beside an answer, “it does not say why” is only a remark."""
    concludes_wrongly = not stated and any(CONCLUSION.match(each.clause.text) for each in wrong_at_end)
    commits = concludes_wrongly or any(_TURNS.match(each.clause.text) for each in stated)
    only_mentions = not stated or re.search(r"\b(?:only|just)\b", stated[0].clause.text)
    for clause in read:
        is_heeded = clause.abstains and not commits and all(mention.clause is not clause for mention in stated)
        if TOKEN.search(clause.text) or (is_heeded and (only_mentions or not topic(clause.text))):
            return clause
    return None


CHECK = States
