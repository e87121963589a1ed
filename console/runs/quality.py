"""A quality run: put each case to the model, and grade the answer with the case's checks."""

import asyncio
from collections.abc import Iterator

from console.runs.generation import TrialRunner
from console.runs.grading import GradingQueue
from console.runs.kind import RunKind
from console.runs.session import ServerSession
from console.store.db import Store
from console.store.runs import Run
from console.store.trials import Trial


class Quality(RunKind):
    """Each reply is saved, and then graded at once, so that scores appear while the run goes on."""

    def __init__(self, store: Store, run: Run) -> None:
        super().__init__(store, run)
        self._grading = GradingQueue(store, run)

    async def generate(self, session: ServerSession, trials: Iterator[Trial]) -> None:
        runner = TrialRunner(session, self.run)
        spacing = session.model_client.profile.runtime.connection_spacing_seconds

        async def work(delay: float) -> None:
            await asyncio.sleep(delay)
            while not session.given_up and (trial := next(trials, None)):
                if answer := await runner.ask(trial):
                    await self._grading.submit_together(trial, answer, session.client.commits)

        workers = [asyncio.create_task(work(number * spacing)) for number in range(self.run.concurrency or 1)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.wait(workers)
        runner.abilities.verify_thinking()

    async def grade(self) -> None:
        await self._grading.finish()

    async def close(self) -> None:
        await self._grading.close()
