"""Every known suite in brief. A faulty one is listed with its fault."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from console.errors import LabError
from console.suites.catalog import suite_files
from console.suites.images import MissingExtra
from console.suites.load import load_suite


@dataclass(frozen=True, slots=True)
class Listed:
    id: str
    path: Path
    name: str
    version: str | None = None
    description: str = ""
    cases: int | None = None
    categories: dict[str, int] = field(default_factory=dict)
    digest: str | None = None
    fault: str | None = None
    needs: str | None = None


def list_suites() -> list[Listed]:
    return [_listed(suite_id, path) for suite_id, path in suite_files().items()]


def _listed(suite_id: str, path: Path) -> Listed:
    try:
        suite = load_suite(str(path))
    except MissingExtra as missing:
        return Listed(suite_id, path, suite_id, needs="needs" + str(missing).partition(": needs")[2])
    except LabError as fault:
        return Listed(suite_id, path, suite_id, fault=str(fault))
    categories = dict(Counter(case.category for case in suite.cases))
    return Listed(
        suite_id, path, suite.name, suite.version, suite.description, len(suite.cases), categories, suite.digest
    )
