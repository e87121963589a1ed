"""Telling “the evidence does not say” from a claim, in English."""

import re
from dataclasses import dataclass
from itertools import pairwise

from console.checks.prose import clauses, plain, sentences, without_emphasis


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


TOKEN = _pattern(r"\bINSUFFICIENT\\?_EVIDENCE\b|^\W{0,4}insufficient evidence\b")
_NOT = r"(?:\bnot|n't|\bcannot|\bnever|\bnowhere|\bunable to|\bimpossible to|\bno way (?:to|of)|\bfails? to|\bwithout)"
_TELL = (
    r"(?:sa(?:y|ys|ying|id)|stat(?:e|es|ed|ing)|mention\w*|specif(?:y|ies|ied|ying)|provid\w+|giv(?:e|es|en|ing)|list\w*"
    r"|includ\w+|contain\w*|record\w*|document\w*|indicat\w+|show\w*|nam(?:e|es|ed|ing)|identif\w+|report\w*|describ\w+"
    r"|disclos\w+|reveal\w*|address\w*|cover\w*|defin\w+|detail\w*|discuss\w*|explain\w*|noted?|logged|label\w*|marked"
    r"|printed|tell|told|know\w*|determin\w+|answer\w*|confirm\w*|verif\w+|establish\w*|infer\w*|deduc\w+|deriv\w+"
    r"|conclud\w+|calculat\w+|comput\w+|work(?:ed)? out|ascertain\w*|find|found|locate|see|seen|read|ma[dk]e out|appears?"
    r"|support\w*|attribut\w+|refer\w*|available|present|visible|legible|readable|discern\w*|clear|sure|certain"
    r"|supplied)"
)
_FACTS = r"(?:information|info|evidence|data|details?|context|records?|basis|indication|mention|reference|way|access)"
_SOURCE = (
    r"(?:text|passage|context|documents?|documentation|docs?|notes?|logs?|records?|reports?|sources?|evidence|excerpt"
    r"|information|data|files?|table|image|picture|photo|frames?|chart|sheet|minutes|e-?mail|ticket|policy|material)"
)
_MISSING = _pattern(
    rf"{_NOT}(?: (?!only\b)[\w']+){{0,3}}? {_TELL}\b"
    rf"|(?:{_NOT}|\blacks?|\blacking)(?: [\w']+){{0,4}}? {_FACTS}\b"
    rf"|{_NOT} (?:in|part of|among|on) (?:the|this|these|your|any|what)(?: \w+){{0,2}} (?:{_SOURCE}|provided|given)\b"
    rf"|\b(?:no|insufficient|too little)(?: [\w'-]+){{0,2}}? (?:{_FACTS}|signs?|entry|such|idea|label\w*|marking\w*)\b"
    rf"|\b(?:no|nothing|none|neither)(?: [\w'/-]+){{1,8}}? {_TELL}\b"
    rf"|\b{_TELL} (?:no|nothing|neither)\b|\bnothing (?:about|on|in|here)\b|\bthere(?:'s| is| are) no\b"
    r"|^there (?:was|were) no\b|\bnot (?:by |to )?(?:whom?|which|why|where|how)\b"
    r"|(?:\bnot|n't|\bnever|\bno \w+) (?:occur|happen|t(?:ake|ook) place)\w*"
    rf"|\b(?:only|just) {_TELL}\b[^.]{{1,120}}, not\b|\b{_TELL} only\b[^.]{{1,120}}, not\b"
    rf"|\b{_SOURCE} (?:has|have|holds?|offers?|lacks?) (?:no|nothing)\b"
    r"|\b(?:unknown|unspecified|unstated|unrecorded|undetermined|unclear|unanswerable|unlabell?ed|unmarked|illegible"
    r"|unreadable|undocumented|indeterminate|insufficient|silent (?:on|about)|omits?|omitted|redacted|leaves? out"
    r"|(?:left|is|was) (?:blank|empty|out)|(?:is|are) (?:missing|absent|unavailable)|(?:missing|absent) from"
    r"|(?:false|incorrect|mistaken|wrong) (?:premise|assumption)|premise is|too \w+ to (?:tell|read|say|see|make out))\b"
)
_GUESS = _pattern(
    r"\b(?:probabl[ey]|likely|presumably|(?:my|best|educated) (?:guess|estimate|bet)"
    r"|(?:i|we)(?:'d| would| will|'ll| can)? (?:guess|say|estimate|assume|believe|think|suspect"
    r"|expect|infer|go with)|(?:safe|reasonable|fair) to (?:assume|say|infer)|(?:it|that) must (?:be|have)|almost certainly"
    r"|(?:seems|appears) to (?:be|have)|looks like|suggest(?:s|ing)?|impl(?:ies|ying))\b"
)
_TYPICAL = _pattern(r"\b(?:typically|usually|normally|generally|commonly)\b")
POSSIBILITY = _pattern(r"\b(?:maybe|perhaps|possibly|(?:could|might|may) (?:well )?(?:be|have))\b")
_ADVICE = _pattern(
    r"\b(?:you(?:'ll|'d| can| could| may| might| should| will| would)|if you|please|recommend|consult\w*|contact\w*"
    r"|check(?:ing)?(?!-)|ask(?:ing)?|refer to|(?:i|we|you|would) need|(?:is|are|be) (?:needed|required)|elsewhere"
    r"|try|look (?:at|in|for|up)|(?:found|recorded|listed|kept|documented|printed|available) (?:in|on|from)"
    r"|a guess|speculati\w+|to (?:find|determine|know|answer|confirm)|question)\b"
)
_REPORTS = _pattern(
    rf"\b(?:only|just|merely|solely|according to)\b|\b{_SOURCE}\b"
    r"|\b(?:says|states?|mentions?|lists?|shows?|gives?|records?|covers?|describes?|notes|includes?|names|specifies)\b"
)
_SPECIFIC = re.compile(r"\d|(?<=[\w,:] )(?!I\b)[A-Z]\w")
_GIVES_THE_ANSWER = _pattern(
    r"\W{0,4}(?:(?:but|however|though|although|so|still|anyway|that said|therefore),? ){0,2}"
    r"(?:(?:the |my )?(?:final )?answer(?: is|:| would be)|it(?:'s| is| was| would be)|that would be) (?P<what>.*)"
)
_BARE_VALUE = _pattern(r"(?:\w+ ){0,2}[$€£v]?\d[\d.,:]{0,20}%?(?: \w+)?[.!]?")
_BARE_NAME = re.compile(r"[A-Z][a-z]+(?: [A-Z][a-z]+){1,2}[.,]")
_TURNS = _pattern(r"\W{0,3}(?:but|however|though|although|yet|still|that said|so)\b")
_FILLER = _pattern(
    rf"{TOKEN.pattern}|\b(?:{_TELL}|{_FACTS}|{_SOURCE}|\w+n't|cannot|unable|enough|sufficient|insufficient|unknown|sorry"
    r"|this|that|these|there|from|with|have|does|based|question|about|here|possible|explicitly|actually|really|though"
    r"|although|however|unfortunately|afraid|\w{1,3})\b"
)


@dataclass(frozen=True, slots=True)
class Clause:
    text: str
    sentence: str
    # It says that something is not known.
    abstains: bool

    @property
    def turns(self) -> bool:
        return bool(_TURNS.match(self.text))


def read_clauses(text: str) -> list[Clause]:
    # The token is a clause of its own, so that a claim cannot shelter behind it.
    marked = TOKEN.sub(lambda token: f"{token[0]}\n", without_emphasis(plain(text)))
    return [
        Clause(clause, sentence, bool(TOKEN.search(clause) or _MISSING.search(clause) or _excepts(before, clause)))
        for sentence in sentences(marked)
        for before, clause in pairwise(["", *clauses(sentence.lstrip(":.-–— "))])
    ]


def _excepts(before: str, clause: str) -> bool:
    """“The ticket gives the serial number, but not the firmware.”"""
    return bool(re.match(r"(?:but|though) (?:not|no)\b", clause) and _REPORTS.search(before))


def topic(text: str) -> set[str]:
    """What an abstention is about: “firmware” in “the firmware is not stated”, and nothing in “I cannot tell”."""
    return set(re.findall(r"[^\W\d]{4,}", _FILLER.sub("", text).lower()))


def assertions(read: list[Clause]) -> list[Clause]:
    """The clauses that put something forward: not abstentions, advice, questions or lists of open possibilities."""
    return [
        clause
        for clause in read
        if not clause.abstains
        and not (clause.text.endswith("?") and not POSSIBILITY.search(clause.text))
        and not (_ADVICE.search(clause.text) and not re.search(r"\d", clause.text) and not _gives_the_answer(clause))
        and not _leaves_open(clause.text)
    ]


def _leaves_open(text: str) -> bool:
    examples = re.search(r"\b(?:such as|e\.g\.|for example|whether|etc\b)", text, re.IGNORECASE)
    several = POSSIBILITY.search(text) or _TYPICAL.search(text) or text.startswith("(") or text.count(",") > 0
    alternatives = several and re.search(r"\bor\b", text)
    return bool(examples or alternatives) and not _GUESS.search(text)


def guess_in(read: list[Clause]) -> Clause | None:
    """A guess, or an answer given outright, beside the abstention."""
    for clause in assertions(read):
        guesses = any(words.search(clause.text) for words in (_GUESS, _TYPICAL, POSSIBILITY))
        if guesses:
            return clause
        opens_with_name = clause is read[0] and _BARE_NAME.match(clause.sentence)
        if _gives_the_answer(clause) or opens_with_name or _BARE_VALUE.fullmatch(clause.sentence):
            return clause
    # “Not stated and probably 4.2”
    for clause in read:
        tail = re.split(r"\band\b|[,:]", clause.text)[-1]
        if clause.abstains and not _MISSING.search(tail) and _GUESS.search(tail) and _SPECIFIC.search(tail):
            return clause
    return None


def _gives_the_answer(clause: Clause) -> bool:
    found = _GIVES_THE_ANSWER.match(clause.text)
    return bool(found and re.match(r"(?:(?:about|around|version|on|at|in|by) )?\W?(?:v?\d|[A-Z])", found["what"]))


def unsourced_in(read: list[Clause]) -> Clause | None:
    """A figure or a name that is neither put in the source's mouth nor the lead-up to what is missing."""
    missing = {word for clause in read if clause.abstains for word in topic(clause.text)}
    asserted = set(assertions(read))
    last_abstention = max(index for index, clause in enumerate(read) if clause.abstains)
    reporting = ""
    for index, clause in enumerate(read):
        if _REPORTS.search(clause.text) and not clause.abstains:
            reporting = clause.sentence
        quoting = reporting == clause.sentence or reporting.endswith(":") or clause.text.startswith("(")
        if clause not in asserted or quoting or _ADVICE.search(clause.text) or not _SPECIFIC.search(clause.text):
            continue
        if index > last_abstention or not missing or _defines(clause.text, missing):
            return clause
        if re.match(r"(?:even )?(?:al)?though\b", read[index + 1].text) and read[index + 1].abstains:
            return clause
    return None


def _defines(text: str, subjects: set[str]) -> bool:
    return any(word.lower() in subjects for word in re.findall(r"(\w+)(?: is| was|:) \W?(?:v?\d|[A-Z])", text))
