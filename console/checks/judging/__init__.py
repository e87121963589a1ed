"""What a judge is asked, and how its replies are read. Nothing here does I/O: `runs/judging` sends and records."""

from collections.abc import Mapping
from typing import Any

# Raise it whenever a prompt, the exam, or the reading of a reply changes.
PROMPT_VERSION = 3


def judge_version(record: Mapping[str, Any]) -> str:
    """Name the judge that a run records, as in "smol3 1a2b3c4d, prompt 1"."""
    return f"{record['model']} {record['digest'][:8]}, prompt {record['prompt']}"
