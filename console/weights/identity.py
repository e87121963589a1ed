"""Naming weights by what they hold."""

import hashlib
from pathlib import Path

from console.digests import canonical, digest_of
from console.store.db import Store
from console.weights.locate import Weights


def signature(path: Path) -> str:
    """Changes with any write. The change time is in it because no program can set that back."""
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def file_digest(store: Store, path: Path) -> str:
    """Weights run to many gigabytes, so a file is hashed again only when it has changed."""
    current = signature(path)
    digest: str | None = store.value(
        "select digest from file_digests where path = ? and signature = ?", str(path), current
    )
    if digest is None:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        store.execute("insert or replace into file_digests values (?, ?, ?)", str(path), current, digest)
    return digest


def file_digests(store: Store, weights: Weights) -> dict[Path, str]:
    return {path: file_digest(store, path) for path in weights.files}


def combined_digest(digests: dict[Path, str]) -> str:
    """The same wherever the files lie. One file's is its own SHA-256."""
    if len(digests) == 1:
        return next(iter(digests.values()))
    return digest_of(canonical({path.name: digest for path, digest in digests.items()}))
