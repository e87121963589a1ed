"""The figures of one run or two that are not quality runs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from console.errors import LabError
from console.run_kinds import measurement
from console.store import runs
from console.store.db import Store

if TYPE_CHECKING:
    from console.results.measured.readout import Readout


def readout_of(store: Store, run_ids: Sequence[int]) -> "Readout | None":
    """Read one run, or the second of two against the first. Return None for runs that are shown by their trials."""
    a, *rest = (runs.get(store, run_id) for run_id in run_ids)
    b = rest[0] if rest else None
    if other := next((run for run in rest if run.kind != a.kind), None):
        raise LabError(f"Run {a.id} measures {a.kind} and run {other.id} {other.kind}, so they cannot be compared.")
    if a.is_quality:
        return None
    if len(rest) > 1:
        raise LabError(f"Runs that measure {a.kind} are compared two at a time. Give two.")
    with store.snapshot():
        return measurement(a.kind).readout(store, a, b)
