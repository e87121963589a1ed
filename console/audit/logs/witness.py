"""Does the log name bytes by their digest?"""

import re
import string
from collections.abc import Sequence
from itertools import filterfalse

from console.audit.findings import Finding, Verdict
from console.audit.logs.fields import says_digest, says_id
from console.audit.logs.tally import Tally
from console.text import counted

_LABELLED = r"(?:md5|sha-?(?:1|224|256|384|512)|blake[23][bs]?)[:=-][0-9a-fA-F]{32,128}"
_ANY_LENGTH = r"[0-9a-fA-F]{32}(?:[0-9a-fA-F]{8}){0,12}"
_ONLY_LABELLED = re.compile(_LABELLED)
_SHA256 = re.compile(rf"[0-9a-fA-F]{{64}}|{_LABELLED}")
_ANY_DIGEST = re.compile(rf"{_ANY_LENGTH}|{_LABELLED}")

# A regular expression over every byte would cost more than parsing does. In this mask, a search is for a fixed string.
_MASK = bytes(
    ord("x" if character in string.hexdigits else "w" if character in string.ascii_letters + "_" else " ")
    for character in map(chr, range(256))
)


def has_hex_run(text: bytes) -> bool:
    return b"x" * 32 in text.translate(_MASK)


class Digests:
    def __init__(self) -> None:
        self.fields = Tally()
        self.in_prose = 0
        self.lookalikes = 0

    def read_prose(self, text: bytes) -> None:
        """Counts words that have the length of a SHA-1 or a SHA-256."""
        mask = text.translate(_MASK)
        if b"x" * 40 in mask:
            words = b" %b " % mask.replace(b" ", b"  ")
            self.in_prose += sum(words.count(b" %b " % (b"x" * length)) for length in (40, 64))

    def read_field(self, key: str, values: Sequence[str]) -> None:
        if not has_hex_run(_joined(values)):
            return
        # Bare hex is as often a random id, so the field's name decides how much is believed.
        digest = _ANY_DIGEST if says_digest(key) else _ONLY_LABELLED if says_id(key) else _SHA256
        others = list(filterfalse(digest.fullmatch, values))
        if len(others) < len(values):
            self.fields.add({key: len(values) - len(others)})
        prose = [] if says_id(key) else list(filterfalse(_ANY_DIGEST.fullmatch, others))
        self.lookalikes += sum(map(bool, map(_ANY_DIGEST.fullmatch, others)))
        self.read_prose(_joined(prose))

    def finding(self) -> Finding:
        figures = {"digests": self.fields.total, "in_prose": self.in_prose, "lookalikes": self.lookalikes}
        evidence = self.fields.commonest()
        if self.in_prose:
            evidence += (f"{counted(self.in_prose, 'digest')} inside prose, not counted",)
        if self.lookalikes:
            evidence += (f"{counted(self.lookalikes, 'id')} in the shape of a digest, not counted",)
        if not self.fields.total:
            return Finding(Verdict.ABSENT, "no field's value is a digest", evidence, figures)
        return Finding(Verdict.HOLDS, f"{counted(self.fields.total, 'digest')} as a whole value", evidence, figures)


def _joined(values: Sequence[str]) -> bytes:
    return " ".join(values).encode(errors="replace")
