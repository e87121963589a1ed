"""Content is named by its SHA-256."""

from hashlib import sha256

import orjson


def digest_of(content: bytes) -> str:
    return sha256(content).hexdigest()


def canonical(value: object) -> bytes:
    """JSON in which equal values are equal bytes."""
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
