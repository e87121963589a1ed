"""Carrying out a queued run: its phases, in order, and its end."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence

from console.checks.judging.exam import grading_exam
from console.errors import LabFailure
from console.registry.schema import Model
from console.runs.ending import finish_run
from console.runs.jobs import Job
from console.runs.judging.asking import JudgeSession
from console.runs.judging.grading import judge_run
from console.runs.kind import RunKind
from console.runs.model_turn import ModelTurn, despite_cancellation
from console.runs.quality import Quality
from console.store import runs, trials
from console.store.db import Store
from console.store.faults import EXPECTED, explain
from console.store.trials import Trial


class Execution:
    """A run that this process has claimed, with the progress that a display needs."""

    def __init__(
        self, store: Store, job: Job, batch: Sequence[Job], kind: type[RunKind] = Quality, *, keep_server: bool
    ) -> None:
        """`batch` is all the runs of this process. With `keep_server`, the last of them leaves its model loaded."""
        self.job = job
        self.run = runs.own(store, job.run_id)
        self.phase = "queued"
        # The trials that need no more sending.
        self.finished = self.run.planned - trials.count_unsent(store, job.run_id)
        self.on_phase: Callable[[str], None] = lambda _phase: None
        self._store = store
        self._batch = batch
        self._keep_server = keep_server
        self._kind = kind(store, self.run)
        self._is_unjudged = job.judge is not None
        self.work: asyncio.Task[None] | None = None

    async def run_phases(self) -> None:
        """Run the whole plan. What was answered is graded even when the server has failed."""
        try:
            if self.job.ticket:
                await self.generate(trials.unsent(self._store, self.job.run_id))
        except LabFailure:
            await self.grade()
            raise
        await self.grade()
        await self.judge()

    async def generate(self, to_send: Iterable[Trial]) -> None:
        """Take a turn on the device, and send these trials in it. Raise `LabFailure` if the server is beyond use."""
        assert self.job.model is not None
        async with self._turn(self.job.model, self._notify).session() as session:
            # Starting the model may have changed what the run records of it.
            self._kind.run = runs.own(self._store, self.job.run_id)
            await self._kind.generate(session, self._counted(to_send))
        self.finished = self._kind.run.planned - trials.count_unsent(self._store, self.job.run_id)
        if session.given_up:
            raise LabFailure(session.given_up)

    async def grade(self) -> None:
        """Grade whatever has been answered and has no verdict yet."""
        if trials.any_to_grade(self._store, self.job.run_id):
            runs.mark_running(self._store, self.job.run_id)
            self._notify("grading")
        await self._kind.grade()

    async def judge(self) -> None:
        """The judge's turn queues behind the batch's other runs, so it is loaded once, after all their models."""
        if judge := self.job.judge:
            self._is_unjudged = True
            turn = self._turn(judge.model, lambda phase: self._notify("judging" if phase == "running" else phase))
            async with JudgeSession(self._store, judge, grading_exam(), turn) as session:
                await judge_run(self._store, self.job.run_id, session, self._show_judging)
            self._is_unjudged = False
            self.finished = self.run.planned - trials.count_unsent(self._store, self.job.run_id)

    def _show_judging(self, left: int) -> None:
        self.finished = self.run.planned - left
        runs.mark_running(self._store, self.job.run_id)
        self._notify("judging")

    def _turn(self, model: Model, notify: Callable[[str], None]) -> ModelTurn:
        return ModelTurn(self._store, self.job, model, self._batch, notify, keep_server=self._keep_server)

    def stop(self) -> None:
        """Cancel the work, once. A second cancellation would cut its cleaning up short."""
        if self.work and not self.work.cancelling():
            self.work.cancel()

    async def end(self, error: str | None) -> None:
        """Record how the run ended, and give up its lock. `error` says why it ended early."""
        try:
            await self._kind.close()
            if judge := self.job.judge:
                # A server has been kept loaded for as long as this run might want it.
                self.job.judge = None
                self.job.leave_queue(self._store)
                await despite_cancellation(self._turn(judge.model, lambda _phase: None).stop_unwanted_server())
            run = runs.own(self._store, self.job.run_id)
            finish_run(self._store, run.id, run.stop_status, run.stop_reason or error, unjudged=self._is_unjudged)
        finally:
            self.phase = "ended"
            self.job.release(self._store)

    def _counted(self, to_send: Iterable[Trial]) -> Iterator[Trial]:
        """Count progress: once every worker has a trial, each further one is taken because another is done."""
        for taken, trial in enumerate(to_send, 1):
            if taken > (self.run.concurrency or 1):
                self.finished += 1
            yield trial

    def _notify(self, phase: str) -> None:
        if phase != self.phase:
            self.phase = phase
            runs.update(self._store, self.job.run_id, phase=phase)
            self.on_phase(phase)


async def supervise(executions: Sequence[Execution], work: Coroutine[None, None, None]) -> None:
    """Do the work that drives these runs, and then end them all, however it went. A stop of any one cancels it.

    Only a store that cannot be written, or a bug, makes this raise.
    """
    task = asyncio.create_task(work)
    for execution in executions:
        execution.work = task
    error = None
    try:
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()
    except EXPECTED as fault:
        error = str(explain(fault))
    finally:
        await asyncio.gather(*(execution.end(error) for execution in executions))
