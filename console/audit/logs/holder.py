"""Does the log say who asked?"""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from console.audit.findings import Finding, Verdict
from console.audit.logs.tally import MAX_VALUE_LENGTH, Tally
from console.text import quoted

_WITH_PORT = re.compile(r"^(?:\[([\w:.%]+)\]|((?:::ffff:)?\d+(?:\.\d+){3}|::1|localhost|[\w-]+(?:\.[\w-]+)+)):\d{1,5}$")
_LOOPBACK = {"::1", "localhost", "::ffff:127.0.0.1"}
_NOBODY = {"", "-", "unknown", "anonymous", "none", "null"}


def identities(values: Mapping[str, int]) -> Counter[str]:
    named: Counter[str] = Counter()
    for value, count in values.items():
        if name := _identity(value[:MAX_VALUE_LENGTH]):
            named[name] += count
    return named


@lru_cache(maxsize=4096)
def _identity(value: str) -> str | None:
    """A port changes with each connection, and loopback is one machine however it is spelled."""
    if address := _WITH_PORT.match(value):
        value = address[1] or address[2]
    return None if value.strip().lower() in _NOBODY else "127.0.0.1" if value in _LOOPBACK else value


def holder_finding(fields: Mapping[str, Tally], expected: int, unit: str) -> Finding:
    """`expected` is how many entries should carry a name. The field that tells most of them apart decides."""
    if not fields:
        return Finding(Verdict.ABSENT, "no field names a client", figures={"distinct": 0})
    field, names = max(fields.items(), key=lambda item: (len(item[1].counts) > 1, item[1].total))
    distinct = len(names.counts)
    if distinct == 0:
        verdict, summary = Verdict.USELESS, f"{field} never names anyone"
    elif distinct == 1:
        verdict, summary = Verdict.USELESS, f"{field} is {quoted(next(iter(names.counts)))} for everyone"
    else:
        verdict = Verdict.HOLDS if names.total >= expected else Verdict.PARTIAL
        summary = f"{field} tells {'over ' * names.overflowed}{distinct:,} clients apart"
        if verdict is Verdict.PARTIAL:
            summary += f", but names only {names.total:,} of {expected:,} {unit}"
    return Finding(verdict, summary, names.commonest(), {"distinct": distinct, "named": names.total})
