"""Taking the rounds of a speed run's trials."""

import asyncio
import time

from console.clock import timestamp
from console.runs.exact_sender import ExactSender
from console.runs.session import ServerSession
from console.runs.speed.figures import FEWEST_ROUNDS, CellPlan, RoundFigures, are_steady, read_round, rounds_that_count
from console.runs.speed.machine import Machine
from console.runs.speed.prompts import Prompts
from console.servers.probe import question
from console.store import samples, speed_rounds, trials
from console.store.requests import Purpose
from console.store.speed_rounds import Round
from console.store.trials import Cause, Trial, Unscored
from console.text import gibibytes
from console.traffic.client import Exchange

_WARM_UP_TOKENS = 8
_MOST_ROUNDS = 12
# One undisturbed round shows that the other program comes and goes, so a second is sought for this many rounds.
_ROUNDS_WHEN_DISTURBED = 4


class Meter:
    """Measures trials, one at a time, on one session."""

    def __init__(self, session: ServerSession, run_id: int) -> None:
        self._session = session
        self._store = session.client.store
        self._run_id = run_id
        self._runtime = session.model_client.profile.runtime
        self._sender = ExactSender(session, self._runtime.fields_to_never_stop(), streamed=True)
        self._prompts = Prompts()
        self._machine = Machine(self._store, session.endpoint)

    async def warm_up(self) -> None:
        """A failure here is left for the first trial to meet and report."""
        for words in Prompts.WARM_UPS:
            asked = question(self._prompts.text(words), _WARM_UP_TOKENS)
            reply = (await self._sender.send(asked, label="probe: warming up", purpose=Purpose.PROBE)).reply
            if reply.error:
                return
            self._prompts.note(words, reply.prompt_tokens)

    async def measure(self, trial: Trial) -> None:
        """Take a trial's rounds, and save them together. One that is cut short starts afresh when it is resumed."""
        plan, started = CellPlan.of(self._store, trial), time.monotonic()
        rounds: list[Round] = []
        figures: list[RoundFigures] = []
        exchanges: list[Exchange] = []
        fault = self._misfit(plan)
        while not fault and _wants_more(figures, is_late=time.monotonic() - started > plan.seconds):
            taken = await self._round(trial, plan, len(rounds) + 1, exchanges)
            if isinstance(taken, Unscored):
                fault, rounds = taken, []
            else:
                rounds.append(taken)
                figures.append(read_round(self._store, taken))
        with self._store.write():
            speed_rounds.add(self._store, rounds)
            trials.save_replies(
                self._store,
                trial.id,
                fault,
                turns=[exchange.request_id for exchange in exchanges],
                contended_by={name for exchange in exchanges for name in exchange.overlapped},
            )

    def _misfit(self, plan: CellPlan) -> Unscored | None:
        tokens, context = plan.depth + plan.max_tokens, self._session.model_client.context.size
        if context and tokens > context:
            detail = f"{plan.depth:,} prompt tokens and {plan.max_tokens:,} to write, against {context:,}"
            return Unscored(Cause.CONTEXT_TOO_SMALL, detail)
        needed = self._runtime.cache_bytes_a_token() * tokens * plan.concurrency
        if needed and needed > (free := self._machine.free_bytes()):
            detail = f"its cache needs about {gibibytes(needed)}, and {gibibytes(max(free, 0))} are free"
            return Unscored(Cause.MEMORY_TOO_SMALL, detail)
        return None

    async def _round(self, trial: Trial, plan: CellPlan, number: int, exchanges: list[Exchange]) -> Round | Unscored:
        """Send one round, and add its requests to `exchanges`."""
        words = self._prompts.words_for(plan.depth)
        questions = [question(self._prompts.text(words), plan.max_tokens) for _ in range(plan.concurrency)]
        columns = {"label": f"speed/{trial.case_id} #{number}", "case_id": trial.case_id, "category": trial.category}

        async def send(place: int) -> tuple[Exchange, float]:
            await asyncio.sleep(place * self._runtime.connection_spacing_seconds)
            exchange = await self._sender.send(questions[place], purpose=Purpose.SPEED, **columns)
            return exchange, time.monotonic() - (exchange.seconds or 0)

        if self._machine.endpoint is not self._session.endpoint:  # The server has been restarted.
            self._machine = Machine(self._store, self._session.endpoint)
        self._machine.start_watching()
        since = timestamp()
        sent, clocks = zip(*await _all_of([asyncio.create_task(send(n)) for n in range(plan.concurrency)]), strict=True)
        seen = self._machine.seen([each for each in samples.of_run(self._store, self._run_id) if each.at >= since])
        exchanges += sent
        for asked, exchange in zip(questions, sent, strict=True):
            if fault := await self._sender.fault(asked, exchange, plan.depth):
                return fault
        self._prompts.note(words, sent[0].reply.prompt_tokens)
        return Round(
            trial_id=trial.id,
            number=number,
            request_ids=[exchange.request_id for exchange in sent],
            offsets=[round(clock - min(clocks), 4) for clock in clocks],
            memory_bytes=seen.memory_bytes,
            disturbed_by=sorted({*seen.disturbed_by, *(name for each in sent for name in each.overlapped)}),
        )


def _wants_more(taken: list[RoundFigures], *, is_late: bool) -> bool:
    if len(taken) < FEWEST_ROUNDS:
        return True
    if is_late or len(taken) >= _MOST_ROUNDS:
        return False
    has_one_clean = sum(not each.disturbed_by for each in taken) == 1
    return not are_steady(rounds_that_count(taken)) or (has_one_clean and len(taken) < _ROUNDS_WHEN_DISTURBED)


async def _all_of(tasks: list[asyncio.Task[tuple[Exchange, float]]]) -> list[tuple[Exchange, float]]:
    """Wait for every request. On a stop or a fault, each still records its own end before this returns."""
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
