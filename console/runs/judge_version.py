"""Which code judged a run."""

from functools import cache
from pathlib import Path

import console
from console.digests import digest_of

# All that lies between a reply's bytes and its verdict.
_JUDGING_CODE = (
    "chat/*.py",
    "checks/**/*.py",
    "sandbox/*.py",
    "suites/conversation.py",
    "suites/service.py",
    "suites/turns.py",
)


@cache
def lab_version() -> str:
    """`0.1.0+3fa2c19b`. A lab that is installed from git changes between releases, and the audit must know that."""
    root = Path(console.__file__).parent
    sources = sorted(path for pattern in _JUDGING_CODE for path in root.glob(pattern))
    return f"{console.__version__}+{digest_of(b''.join(path.read_bytes() for path in sources))[:8]}"
