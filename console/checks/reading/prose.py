"""Split a free-form answer into sentences and clauses."""

import re
from functools import partial

from console.checks.normalise import normalised

caseless = partial(re.compile, flags=re.IGNORECASE)

# Far more than any answer needs, and little enough that no reply makes a check slow.
MAX_PROSE_CHARS = 20_000

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_TYPOGRAPHY = _FULL_WIDTH | str.maketrans({"“": '"', "”": '"', "−": "-", "\t": " ", "`": "", "。": ". ", "，": ", "})
# Thai, Lao, Chinese, Japanese and Korean put no space around a number or a Latin word.
UNSPACED = "\u0e00-\u0eff\u3040-\ud7af"
_SCRIPT_CHANGE = re.compile(f"(?<=[{UNSPACED}])(?=[A-Za-z0-9])|(?<=[A-Za-z0-9])(?=[{UNSPACED}])")
SENTENCE_END = re.compile(
    r"\n+|(?<=[.!?])(?<!\b[A-Za-z]\.[A-Za-z]\.)(?<!\b(?:Mr|Ms|Dr|St|vs)\.)(?<!Mrs\.)(?<!approx\.) |(?<=[.!?][*\")]) "
    r"|(?<=[.!?]\*\*) "
)
# Dashes, and the words on which a sentence turns, outside brackets.
_CLAUSE_END = caseless(
    r"(?:; |—|(?<!\d) [-–] | [-–] (?!\d)|,? (?=(?:but|however|(?:al)?though|because|and (?:no|there|it|probably))\b)"
    r"|, (?=(?:so|and(?! \w+(?:[,.]|$))|which|while|whereas|yet|since|only|just|as|probably|likely|it|i|no|there)\b))"
    r"(?![^()]{0,300}\))|,? (?=therefore\b|so (?:it|i|the|that|there)\b)"
)
_LIST_NUMBER = re.compile(r"^[#* ]{0,8}(\d{1,2})[.)] (?=\S)", re.MULTILINE)
_BRACKETS = re.compile(r"(?:^| )\([^()]{0,300}\)")
_FRONTED = caseless(r"^((?:although|though|while|since|because|even though|as)\b[^,]{1,200}), ")
# Matches the end of the text before a value that is denied: “not”, “rather than the”, “non-”, “不”.
DENIAL = caseless(
    r"(?:(?:\b(?:not|never|no|no longer|neither|nor|rather than|instead of|unlike|without|wrong answer is)|n't"
    r"|\b(?:rul\w+ out|eliminate|exclude|nothing like))(?: (?:be|the|an?|in|on|at|by|for|to|of|any|actually|really|due"
    r"|caused|equal|option|choose|pick|signs?|evidence)){0,3} \W{0,2}|\bnon-|[不非没]是? ?)$"
)
# Matches the start of a clause that asserts nothing, such as “whether it is valid”.
SUPPOSITION = caseless(r"\b(?:whether|if|while|(?:al)?though|suppose|might think)\b[^.,:\n]*$")
POSSIBILITY = caseless(r"\b(?:maybe|perhaps|possibly|(?:could|might|may) (?:well )?(?:be|have))\b")
# Words beside which a reply may not mean what it names: “…, though”, “hardly”, “I don't think”.
RESERVATION = caseless(
    r", but\b|\b(?:(?:al)?though|doubt|hardly|far from|somewhat|none of)\b|(?:not|n't) (?:think|say)"
)
CONCLUSION = caseless(r"\W{0,6}(?:so|therefore|thus|hence|in (?:total|all|conclusion)|(?:the )?(?:final )?answer)\b")


def plain(text: str) -> str:
    """Return text with ASCII punctuation, single spaces and no list numbers. Of a huge one, only the start and end."""
    text = text.strip()
    if len(text) > MAX_PROSE_CHARS:
        text = f"{text[: MAX_PROSE_CHARS // 10]}…\n…{text[-MAX_PROSE_CHARS * 9 // 10 :]}"
    text = re.sub(" {2,}", " ", _SCRIPT_CHANGE.sub(" ", normalised(text).translate(_TYPOGRAPHY))).strip()
    return _LIST_NUMBER.sub("", text) if _LIST_NUMBER.findall(text)[:2] == ["1", "2"] else text


def without_emphasis(text: str) -> str:
    return re.sub(r"\*\*|(?<![\w*\\])[*_]{1,2}(?=\w)|(?<=[\w.])[*_]{1,2}(?![\w*{])", "", text)


def is_brief(text: str, words: int = 8) -> bool:
    return len(re.findall(rf"[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]+", text)) <= words


def follows(words: re.Pattern[str], text: str, position: int) -> bool:
    """Tell whether the text just before `position` ends in these words."""
    return bool(words.search(text, max(position - 80, 0), position))


def sentences(text: str) -> list[str]:
    return [piece for piece in map(str.strip, SENTENCE_END.split(text)) if piece]


def clauses(sentence: str) -> list[str]:
    """Split a sentence. What stands in brackets is a clause of its own, after the one that it interrupts."""
    parts = _CLAUSE_END.split(_FRONTED.sub(r"\1; ", sentence))
    pieces = (piece for part in parts for piece in (_BRACKETS.sub("", part), *_BRACKETS.findall(part)))
    return [piece.strip(" ,") for piece in pieces if re.search(r"\w", piece)]
