"""The work that differs between kinds of run. Queueing, the device, the server, resume and cancel are shared."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from console.runs.session import ServerSession
from console.store.db import Store
from console.store.runs import Run
from console.store.trials import Trial


class RunKind(ABC):
    """The work of one run. Its plan is its trials, and it is complete once none is left to send or to grade."""

    def __init__(self, store: Store, run: Run) -> None:
        self.store = store
        self.run = run

    @abstractmethod
    async def generate(self, session: ServerSession, trials: Iterator[Trial]) -> None:
        """Send the trials, and save each one's result before taking the next. The run holds the device meanwhile.

        Return early once `session.given_up` is set. A stop cancels this, and a resume passes what was not saved.
        """

    async def grade(self) -> None:  # noqa: B027 (most kinds have nothing to grade)
        """Finish what needs no device. A resume calls this even when it has nothing to send."""

    async def close(self) -> None:  # noqa: B027 (most kinds have nothing to wait for)
        """Wait for work in the background. This is called last, however the run ends."""
