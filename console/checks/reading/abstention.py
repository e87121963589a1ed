"""Find where a reply says that the evidence is missing."""

import re
from typing import NamedTuple

from console.checks.reading.prose import caseless, clauses, sentences, without_emphasis

TOKEN = caseless(r"\bINSUFFICIENT\\?_EVIDENCE\b|^\W{0,4}insufficient evidence\b")

_NOT = r"(?:\bnot|n't|\bcannot|\bnever|\bnowhere|\b(?:unable|impossible|fails?|no way|too \w+) (?:to|of))"
_TELL = (
    r"(?:sa(?:ys?|id)|state[sd]?|give[sn]?|name[sd]?|noted?|tell|told|find|found|seen?|read|sure|clear|take place"
    r"|(?:mention|specif|provid|list|includ|contain|record|document|indicat|show|identif|report|describ|disclos|reveal"
    r"|address|cover|detail|discuss|explain|label|know|determin|answer|confirm|verif|establish|infer|deduc|deriv|occur"
    r"|calculat|comput|ascertain|support|locat|recover|discern|access|happen)\w*|marked|printed|supplied|logged"
    r"|available|present|visible|legible|certain|(?:work|make)\w*(?: \w+)? out|appears?(?! to| that))"
)
_FACTS = r"(?:info\w*|evidence|data|details?|context|records?|basis|indication|mention|reference|access|ability)"
_SOURCE = (
    r"(?:text|passage|context|document\w*|docs?|notes?|logs?|records?|reports?|sources?|evidence|excerpt|extract|data"
    r"|information|fil(?:e|ing)s?|table|image|picture|photo|frames?|chart|sheet|minutes|ticket|policy|material|snippet)"
)
# “Give no less than 11 weeks” sets a limit, and “no errors were reported” is a finding.
_NO = r"(?:no|nothing|none|neither)\b(?! (?:less|fewer|more|later|earlier) than| (?:errors|faults|issues|problems))"
_WAYS = (
    # “is not stated”, “cannot tell”, “do not have enough information”
    rf"{_NOT}(?: (?!only\b|no\b)[\w']+){{0,3}}? {_TELL}\b",
    rf"(?:{_NOT}|\bwithout|\blacks?|\blacking)(?: [\w'-]+){{0,4}}? (?:{_FACTS}|knowing)\b",
    # “we need more information”, but not “if you need more information”
    rf"\b(?:i|we)(?: would|'d)? need (?:more|additional|further|access)\b|{_FACTS} (?:is|are|\w+ be) needed",
    # “is not in the text”
    rf"{_NOT} (?:in|part of|among|on) (?:the|this|these|your|any|what)(?: \w+){{0,2}} (?:{_SOURCE}|provided|given)\b",
    # “no record of”, “no version is given”, “says nothing”, “the sheet has no”
    rf"\b(?:no|too little)(?: [\w'-]+){{0,2}}? (?:{_FACTS}|signs?|entry|such|idea|label\w*|marking\w*)\b",
    rf"(?<!with )\b{_NO}(?: [\w'/-]+){{1,8}}? {_TELL}\b|\b(?:{_TELL}|{_SOURCE} (?:has|have|holds?|offers?)) {_NO}",
    r"\bnothing (?:about|on|in|here)\b|\b(?:i|we) (?:do not|don't) have\b(?! to\b)",
    # “but not by whom”
    r"\bnot (?:by |to )?(?:whom?|which|why|where|how)\b|^but no(?:t (?:the|its|their|an?))?\b",
    # A false premise.
    r"(?<!because )\bthere(?:'s| is| are) no\b(?! doubt| question)|^there (?:was|were)(?: no|n't (?:one|any))\b",
    r"\bun(?:known|specified|stated|recorded|determined|clear|answerable|labell?ed|marked|readable|documented)\b",
    r"\b(?:illegible|indeterminate|insufficient|silent (?:on|about)|omit\w*|redacted|withh[eo]lds?|blacked out)\b",
    r"\bpremise\b|\b(?:left|is|was|are) (?:blank|empty|missing|absent|unavailable)\b|\b(?:missing|absent) from\b",
)
MISSING = caseless("|".join(_WAYS))
# Words that attribute a fact to the source.
REPORTS = caseless(
    rf"\b(?:only|just|merely|solely|according to)\b|(?<!on the )(?<!from the )\b{_SOURCE}\b"
    r"|\b(?:says|states?|mentions?|lists?|shows?|gives?|records?|covers?|describes?|notes|includes?|names|specifies)\b"
)
_FILLER = caseless(
    rf"{TOKEN.pattern}|\b(?:{_TELL}|{_FACTS}|{_SOURCE}|\w+n't|cannot|unable|enough|\w*sufficient|unknown|this|that"
    r"|these|there|from|with|have|does|based|question|about|here|possible|\w+ly|\w*though|however|sorry|\w{1,3})\b"
)


class Clause(NamedTuple):
    text: str
    sentence: str
    # It says that something is not known.
    abstains: bool


def read_clauses(text: str) -> list[Clause]:
    """Split plain text into clauses, and mark those that abstain."""
    # The token is a clause of its own, so that a claim cannot shelter behind it.
    marked = TOKEN.sub(lambda token: f"{token[0]}\n", without_emphasis(text))
    return [
        Clause(clause, sentence, bool(TOKEN.search(clause) or MISSING.search(clause)))
        for sentence in (re.sub(r"^(?:[:.,–— ]|-(?!\d))+", "", piece) for piece in sentences(marked))
        for clause in clauses(sentence)
    ]


def topic(text: str) -> set[str]:
    """Return what an abstention is about: “firmware” in “the firmware is not stated”, nothing in “I cannot tell”."""
    return set(re.findall(r"[^\W\d]{4,}", _FILLER.sub("", text).lower()))
