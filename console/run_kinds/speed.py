"""Measure how fast a model is, by the depth of its prompt and by concurrency.

MODEL can be a list: `lab speed a,b`. With neither --depths nor --concurrency, it measures depths 0, 2048 and 8192 with
one request at a time, and depth 0 with 2 and 4. `lab compare` says how many times as fast one such run is as another.
"""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from itertools import product
from typing import Annotated

from pydantic import Field, field_validator

from console.digests import canonical
from console.results.measured.readout import Readout
from console.results.measured.speed import speed_readout
from console.results.measured.speed_comparison import speed_comparison
from console.run_kinds.base import Measurement, Options
from console.runs.session import ServerSession
from console.runs.speed.figures import FEWEST_ROUNDS, CellPlan
from console.runs.speed.meter import Meter
from console.runs.speed.prompts import TASK
from console.servers.probe import question
from console.store import runs, servers, speed_rounds
from console.store.db import Store
from console.store.runs import Run
from console.store.trials import Trial

_DEPTHS = (0, 2048, 8192)
# As (depth, concurrency). Several deep prompts at once would take longer than all the rest together.
_USUAL_CELLS = (*product(_DEPTHS, [1]), (0, 2), (0, 4))
Depth = Annotated[int, Field(ge=0, le=2**21)]
AtOnce = Annotated[int, Field(ge=1, le=256)]


class SpeedOptions(Options):
    depths: list[Depth] = Field([], title="N,N", description="Prompt lengths in tokens. 0 is the shortest.")
    concurrency: list[AtOnce] = Field([], title="N,N", description="Requests at a time.")
    tokens: int = Field(64, ge=8, le=2**16, title="N", description="Tokens to write (default 64).")
    seconds: float = Field(
        30.0, gt=0, le=1e9, title="SECONDS", description="Stop repeating an unsteady figure after this (default 30)."
    )

    @field_validator("depths", "concurrency", mode="before")
    @classmethod
    def _from_text(cls, given: object) -> object:
        """Read numbers with commas between them. `8k` is 8192."""
        if not isinstance(given, str):
            return given
        words = [word.strip().lower() for word in given.split(",") if word.strip()] or [given]
        return [int(word[:-1]) * 1024 if word.endswith("k") and word[:-1].isdecimal() else word for word in words]

    def plan(self) -> dict[str, bytes]:
        cells = _USUAL_CELLS
        if self.depths or self.concurrency:
            cells = tuple(product(set(self.depths or _DEPTHS), set(self.concurrency or [1])))
        return {
            f"{depth}x{concurrency}": canonical(
                question(TASK, self.tokens) | asdict(CellPlan(depth, concurrency, self.tokens, self.seconds))
            )
            # The lightest first: the peak of memory only rises, and a run that is stopped has the most to show.
            for depth, concurrency in sorted(cells)
        }


class Speed(Measurement):
    """Sends rounds of fresh prompts at each depth and concurrency, until the figures are steady."""

    options = SpeedOptions

    async def generate(self, session: ServerSession, trials: Iterator[Trial]) -> None:
        self._note_load_time(session)
        meter = Meter(session, self.run.id)
        await meter.warm_up()
        while not session.given_up and (trial := next(trials, None)):
            await meter.measure(trial)

    def _note_load_time(self, session: ServerSession) -> None:
        """A server that was running already took its time to load then."""
        if server_id := session.endpoint.server_id:
            server = servers.get(self.store, server_id)
            if server.ready_at and self.run.load_seconds is None:
                took = datetime.fromisoformat(server.ready_at) - datetime.fromisoformat(server.started_at)
                runs.update(self.store, self.run.id, load_seconds=took.total_seconds())

    @staticmethod
    def readout(store: Store, a: Run, b: Run | None) -> Readout:
        return speed_comparison(store, a, b) if b else speed_readout(store, a.id)

    @staticmethod
    def trial_fault(store: Store, trial: Trial) -> str | None:
        plan, rounds = CellPlan.of(store, trial), speed_rounds.of_trial(store, trial.id)
        is_whole = len(rounds) >= FEWEST_ROUNDS and all(len(each.request_ids) == plan.concurrency for each in rounds)
        if not is_whole or [request_id for each in rounds for request_id in each.request_ids] != trial.turns:
            return "does not have the rounds that its requests were sent in"
        return None


KIND = Speed
