"""What to tell the operator when the disk or the store fails."""

import errno
import sqlite3

from console.errors import LabError, LabFailure
from console.paths import lab_home

# What the lab turns into a message wherever it meets it. Anything else is a bug, and may show as one.
EXPECTED = (LabError, sqlite3.Error, OSError)


def explain(error: BaseException) -> LabError:
    if isinstance(error, LabError):
        return error
    home = lab_home()
    code = getattr(error, "sqlite_errorname", None) or errno.errorcode.get(getattr(error, "errno", 0), "")
    if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return LabFailure(
            f"Cannot write in {home} ({error}): is the disk full? What was saved is kept. "
            "Free some space; `lab resume` then finishes a run that was cut short."
        )
    if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return LabFailure(
            f"{home / 'lab.db'} is damaged ({error}). Move it aside to start a new store; "
            "`sqlite3 lab.db .recover` can rescue its rows."
        )
    if code.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
        return LabFailure(f"Cannot write in {home} ({error}). Make it writable, or set LAB_HOME to a folder that is.")
    if code.startswith("SQLITE_BUSY"):
        return LabFailure(f"Another program has kept {home / 'lab.db'} locked for two minutes. Close or resume it.")
    if isinstance(error, OSError) and code in {"ENOSPC", "EDQUOT", "EFBIG"}:
        return LabFailure(f"Cannot write {error.filename or 'a file'}: {error.strerror}. Free some disk space.")
    if isinstance(error, OSError) and error.filename:
        own = " Make it writable, or set LAB_HOME to a folder that is." if str(home) in str(error.filename) else ""
        return LabFailure(f"{error.filename}: {error.strerror}.{own}")
    return LabFailure(f"{error}.")
