"""Progress on stderr: a bar on a terminal, and now and then a line anywhere else."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Self

from console.cli.output import tell
from console.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress as Bars
    from rich.progress import TaskID

_LINE_SECONDS = 10


class Progress:
    def __init__(self, amount: Callable[[int], str] = "{:,}".format) -> None:
        self._amount = amount
        self._bars = _bars() if sys.stderr.isatty() else None
        self._tasks: dict[str, TaskID] = {}
        self._last_lines: dict[str, tuple[float, int, str]] = {}

    def __enter__(self) -> Self:
        if self._bars:
            self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            if self._bars:
                self._bars.stop()

    def show(self, name: str, done: int, total: int, phase: str = "") -> None:
        figures = f"{self._amount(done)} of {self._amount(total)}"
        if self._bars:
            if name not in self._tasks:
                self._tasks[name] = self._bars.add_task(printable(name), total=total, completed=done, words="")
            self._bars.update(self._tasks[name], completed=done, total=total, words=printable(f"{figures}  {phase}"))
            return
        at, shown, shown_phase = self._last_lines.get(name, (time.monotonic(), done, ""))
        if phase != shown_phase or (done != shown and time.monotonic() - at > _LINE_SECONDS):
            at, shown = time.monotonic(), done
            with suppress(OSError):  # A reader that has gone must not end the work.
                tell(f"{name}: {figures}" + (f", {phase}" if phase else ""))
        self._last_lines[name] = at, shown, phase


def _bars() -> "Bars":
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn, TimeRemainingColumn
    from rich.progress import Progress as Bars

    name, words = (TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[words]}"))
    columns = name, BarColumn(20), TimeRemainingColumn(compact=True), words
    return Bars(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4, speed_estimate_period=300)
