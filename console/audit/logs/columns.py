"""JSON objects as columns: a field is then looked at once a block, and not once a record."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

# A field's values, one for each of a set of objects that have the same keys.
Columns = dict[str, Sequence[Any]]


def tables_of(objects: Sequence[dict[str, Any]]) -> Iterator[Columns]:
    by_keys: defaultdict[tuple[str, ...], list[dict[str, Any]]] = defaultdict(list)
    for keys, member in zip(map(tuple, objects), objects, strict=True):
        by_keys[keys].append(member)
    for keys, members in by_keys.items():
        cells = list(chain.from_iterable(map(dict.values, members)))
        yield {key: cells[place :: len(keys)] for place, key in enumerate(keys)}


def of_type(wanted: type, values: Sequence[Any]) -> Sequence[Any]:
    """The values of that type, those inside lists included."""
    found: list[Any] = []
    while True:
        types = set(map(type, values))
        if wanted in types:
            found += values if len(types) == 1 else [value for value in values if type(value) is wanted]
        if list not in types:
            return found
        lists = values if len(types) == 1 else [value for value in values if type(value) is list]
        values = list(chain.from_iterable(lists))


def count_names(values: Sequence[Any]) -> dict[str, int]:
    """How often each value occurs, as text. Null is the empty text."""
    try:
        counts = Counter(values)
    except TypeError:
        counts = Counter(map(_name_in, values))
    return {"" if value is None else str(value): count for value, count in counts.items()}


def _name_in(value: object) -> object:
    """Of `["127.0.0.1", 52114]` or `{"name": "ada", "port": 52114}`, the part that stays the same."""
    if isinstance(value, dict):
        value = next((value[key] for key in ("id", "name", "host", "ip", "address") if key in value), None)
    elif isinstance(value, list):
        value = value[0] if value else None
    return None if isinstance(value, dict | list) else value
