"""The process that `background` starts. It carries out one request, and reports to its parent while that listens."""

import os
import pickle
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from console.api import duel, judging, measuring, models, running, serving, work
from console.api.background import Remark, Returned, RunsQueued
from console.api.caller import Caller
from console.errors import InUse, LabError, LabFailure
from console.store.db import Store, open_store
from console.store.faults import EXPECTED, explain

USE_CASES: dict[type, Callable[[Store, Any, Caller], object]] = {
    work.Run: running.run,
    work.Rerun: running.rerun,
    work.Resume: running.resume,
    work.Rescore: running.rescore,
    work.Duel: duel.duel,
    work.JudgePairs: judging.judge_pairs,
    work.Measure: measuring.measure,
    work.Download: models.download,
    work.Start: serving.start,
    work.Stop: serving.stop,
    work.DescribeHealth: serving.describe_health,
}


@dataclass
class Parent(Caller):
    """The caller, at the other end of a pipe."""

    pipe: BinaryIO = field(kw_only=True)

    def tell(self, text: str) -> None:
        self.send(Remark(text))

    def runs_queued(self, run_ids: Sequence[int]) -> None:
        self.send(RunsQueued(run_ids))

    def send(self, message: Remark | RunsQueued | Returned | LabError) -> None:
        with suppress(BrokenPipeError):  # The work goes on without a listener.
            pickle.dump(message, self.pipe)


def main(log: Path) -> None:
    request, caller_fields = pickle.load(sys.stdin.buffer)
    # Whatever a library prints goes to the log, where it cannot garble a message.
    parent = Parent(**caller_fields, pipe=os.fdopen(os.dup(sys.stdout.fileno()), "wb", buffering=0))
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    try:
        result = USE_CASES[type(request)](open_store(), request, parent)
    except EXPECTED as error:
        explained = explain(error)
        print(explained, file=sys.stderr)
        # Only these cross the pipe: a subclass with arguments of its own could not be unpickled.
        kind = next(kind for kind in (InUse, LabFailure, LabError) if isinstance(explained, kind))
        parent.send(kind(str(explained)))
        sys.exit(1)
    log.unlink(missing_ok=True)
    parent.send(Returned(result))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
