"""Seeing queued runs through from the command line."""

import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from console.cli.output import tell
from console.cli.progress import Progress
from console.cli.report import print_runs
from console.runs.batch import carry_out
from console.runs.execute import Execution
from console.runs.jobs import Job
from console.runs.scores import Scorecard
from console.store.db import Store
from console.text import out_of_ten


def see_through(
    store: Store, jobs: list[Job], *, as_json: bool, detached: bool, min_score: float | None = None
) -> None:
    """A detached run belongs to a console: it names its runs, prints nothing more, and leaves its server loaded."""
    executions = [Execution(store, job, jobs, keep_server=detached) for job in jobs]
    if detached:
        announce([job.run_id for job in jobs])
        carry_out(store, executions)
        return
    with Progress() as progress:
        ended = threading.Event()
        for execution in executions:
            execution.on_phase = partial(_show, progress, execution)
        painter = threading.Thread(target=_paint, args=(progress, executions, ended), daemon=True)
        painter.start()
        try:
            carry_out(store, executions)
        finally:
            ended.set()
            painter.join()
    exit_for(print_runs(store, [job.run_id for job in jobs], as_json=as_json), min_score)


def announce(run_ids: list[int]) -> None:
    """The one line that a console waits for. It may have gone meanwhile, during a download say."""
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), f"{' '.join(map(str, run_ids))}\n".encode())
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def exit_for(cards: Sequence[Scorecard], min_score: float | None = None) -> None:
    faults = [fault for card in cards if (fault := _fault(card, min_score))]
    for fault in faults:
        tell(f"lab: {fault}")
    if faults:
        sys.exit(1)


def _fault(card: Scorecard, min_score: float | None) -> str | None:
    if card.status != "complete":
        cause = f": {card.error.rstrip('.')}" if card.error else ""
        run_id = card.parent if card.source == "rescore" else card.id
        return f"Run {card.id} is {card.status}{cause}. `lab resume {run_id}` sends what is missing."
    if min_score is not None and (card.score is None or round(card.score * 10, 9) < min_score):
        scored = "has no score" if card.score is None else f"scored {out_of_ten(card.score)}"
        return f"Run {card.id} {scored}, and --min-score asks for {min_score:.2f} of 10."
    return None


def _paint(progress: Progress, executions: list[Execution], ended: threading.Event) -> None:
    while not ended.wait(0.25):
        for execution in executions:
            _show(progress, execution)


def _show(progress: Progress, execution: Execution, _phase: str = "") -> None:
    run = execution.run
    if execution.phase != "queued":
        progress.show(
            f"run {run['id']} {run['model']} {run['suite']}", execution.finished, run["planned"], execution.phase
        )
