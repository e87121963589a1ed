"""What a kind of run that gives figures must provide. It gets its command, its pages, its exports and its audit."""

from abc import ABC, abstractmethod
from typing import ClassVar

from console.files import Strict
from console.results.measured.readout import Readout
from console.runs.kind import RunKind
from console.store.db import Store
from console.store.runs import Run
from console.store.trials import Trial


class Options(Strict, ABC):
    """Each field is an option of the command: its `title` stands for the value, and its `description` is the help."""

    @abstractmethod
    def plan(self) -> dict[str, bytes]:
        """Return each trial's prompt, by the id of its case."""


class Measurement(RunKind):
    """A run that gives figures, read from its stored requests, and no score. The module's docstring is its help."""

    options: ClassVar[type[Options]]
    # Whether the first model's run is the one that the others are measured against.
    has_reference: ClassVar[bool] = False

    @staticmethod
    @abstractmethod
    def readout(store: Store, a: Run, b: Run | None) -> Readout:
        """Return the figures of one run, or of `b` against `a`."""

    @staticmethod
    def trial_fault(store: Store, trial: Trial) -> str | None:
        """Tell the audit why a measured trial does not have the requests that it should."""
        return None if trial.turns == [trial.request_id] else "is measured, and does not have its one request"
