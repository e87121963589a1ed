"""Importing a library without the heavy ones that it would use if they were there."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without(*modules: str) -> Iterator[None]:
    hidden = [name for name in modules if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None makes the import fail.
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
