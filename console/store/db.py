"""Opening the store, and the few ways in which it is read and written."""

import fcntl
import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from console.digests import digest_of
from console.errors import LabError, LabFailure
from console.paths import lab_home
from console.store.schema import MIGRATIONS, migrate

Row = sqlite3.Row
_per_thread = threading.local()
_PUT = (
    "insert into blobs values (?, ?, ?)"
    " on conflict (digest) do update set content = excluded.content where content is null"
)
# So that no other writer waits for long.
_PUTS_A_WRITE = 10_000


class Store:
    """One connection, for one thread."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.path = home / "lab.db"
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Prompts and replies are private even where the operator made the folder. Opening a store that
        # is already there would drop the POSIX locks of this process's other connections.
        if not self.path.exists():
            with self._creation_lock():
                if not self.path.exists():
                    self.path.touch(mode=0o600)
        self.connection = sqlite3.connect(self.path, timeout=120, isolation_level=None, cached_statements=256)
        self.connection.row_factory = Row
        if self._is_behind():
            with self._creation_lock():
                if self._is_behind():
                    migrate(self.path)
        # NORMAL survives kill -9. Fewer checkpoints mean fewer waits for the disk.
        for pragma in ("synchronous = normal", "wal_autocheckpoint = 8000", "journal_size_limit = 67108864"):
            self.connection.execute(f"pragma {pragma}")

    @contextmanager
    def _creation_lock(self) -> Iterator[None]:
        with (self.home / "migrate.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _is_behind(self) -> bool:
        version: int = self.value("pragma user_version")
        if version:
            version = max(version, self.value("select count(*) from _sqlite_migrations where migration_set = 'lab'"))
        if version > len(MIGRATIONS):
            raise LabError(
                f"{self.path} was written by a newer release (store format {version}; this one reads up to "
                f"{len(MIGRATIONS)}). It was left untouched. Upgrade the lab, or set LAB_HOME to another folder."
            )
        return version < len(MIGRATIONS)

    def execute(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self.connection.execute(sql, values)

    def all(self, sql: str, *values: object) -> list[Row]:
        return self.connection.execute(sql, values).fetchall()

    def one(self, sql: str, *values: object) -> Row | None:
        rows = self.all(sql, *values)
        return rows[0] if rows else None

    def value(self, sql: str, *values: object) -> Any:
        rows = self.all(sql, *values)
        return rows[0][0] if rows else None

    def insert(self, table: str, **columns: object) -> int:
        cursor = self.connection.execute(insert_sql(table, tuple(columns)), tuple(columns.values()))
        return cursor.lastrowid or 0

    def update(self, table: str, row_id: int, **columns: object) -> None:
        self.connection.execute(_update_sql(table, tuple(columns)), (*columns.values(), row_id))

    @contextmanager
    def write(self) -> Iterator[None]:
        """A transaction that takes the write lock at once. Never `await` inside one."""
        if self.connection.in_transaction:
            yield
            return
        self.connection.execute("begin immediate")
        try:
            yield
            self.connection.commit()
        except BaseException:
            self.connection.rollback()
            raise

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Several reads of one moment."""
        if self.connection.in_transaction:
            yield
            return
        self.connection.execute("begin")
        try:
            yield
        finally:
            self.connection.rollback()

    @contextmanager
    def durable_write(self) -> Iterator[None]:
        """Syncs the log, and so all that came before: it survives a power cut. macOS needs `fullfsync` for that."""
        self.connection.executescript("pragma synchronous = full; pragma fullfsync = on")
        try:
            with self.write():
                yield
        finally:
            self.connection.executescript("pragma synchronous = normal; pragma fullfsync = off")

    def put(self, content: bytes) -> str:
        digest = digest_of(content)
        self.connection.execute(_PUT, (digest, len(content), content))
        return digest

    def put_all(self, contents: Sequence[bytes]) -> list[str]:
        """In the order of their digests, so that each page of that index is written once, however many there are."""
        digests = list(map(digest_of, contents))
        by_digest = dict(zip(digests, contents, strict=True))
        ordered = sorted(by_digest)
        for start in range(0, len(ordered), _PUTS_A_WRITE):
            with self.write():
                batch = ordered[start : start + _PUTS_A_WRITE]
                self.connection.executemany(_PUT, ((each, len(by_digest[each]), by_digest[each]) for each in batch))
        return digests

    def find(self, digest: str | None) -> bytes | None:
        content: bytes | None = self.value("select cast(content as blob) from blobs where digest = ?", digest)
        return content

    def get(self, digest: str) -> bytes:
        content = self.find(digest)
        if content is None:
            raise LabFailure(f"The content {digest[:12]} is missing from {self.path}. `lab audit` lists what is.")
        return content

    def get_by_prefix(self, prefix: str) -> bytes:
        prefix = prefix.lower()
        found = self.all("select digest from blobs where digest >= ?1 and digest < ?1 || 'g' limit 2", prefix)
        if len(found) != 1:
            raise LabError(f"{'Several digests start' if found else 'No stored digest starts'} with {prefix!r}.")
        content = self.get(found[0]["digest"])
        if digest_of(content) != found[0]["digest"]:
            raise LabFailure(f"The stored bytes of {prefix} have been altered. `lab audit` says what rests on them.")
        return content

    def changes_by_others(self) -> int:
        """Differs whenever another connection has written."""
        version: int = self.value("pragma data_version")
        return version


def open_store() -> Store:
    """This thread's connection to the store in $LAB_HOME."""
    store: Store | None = getattr(_per_thread, "store", None)
    if store is None or _per_thread.chosen != os.environ.get("LAB_HOME"):
        store = _per_thread.store = Store(lab_home())
        _per_thread.chosen = os.environ.get("LAB_HOME")
    return store


@cache
def insert_sql(table: str, columns: tuple[str, ...]) -> str:
    return f"insert into {table} ({', '.join(columns)}) values ({', '.join('?' * len(columns))})"


@cache
def _update_sql(table: str, columns: tuple[str, ...]) -> str:
    return f"update {table} set {', '.join(f'{column} = ?' for column in columns)} where id = ?"
