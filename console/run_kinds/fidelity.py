"""Say what a quantisation costs: how far each MODEL's answers are from those of REFERENCE.

REFERENCE is the same model at its highest precision. Every model answers the same short prompts greedily.
`lab rerun RUN --model OTHER` measures one more against the stored reference.
"""

from collections.abc import Iterator

import orjson
from pydantic import Field, PositiveInt

from console.digests import canonical
from console.errors import LabError
from console.paths import ASSETS
from console.results.measured.fidelity import fidelity_group, fidelity_readout
from console.results.measured.readout import Readout
from console.results.measured.tokens import TIMED_CASE, TOP_TOKENS
from console.run_kinds.base import Measurement, Options
from console.runs.exact_sender import ExactSender
from console.runs.session import ServerSession
from console.runs.speed.prompts import TASK
from console.servers.probe import question
from console.store import runs
from console.store.db import Store
from console.store.runs import Run
from console.store.trials import Trial, save_replies

# One a line. No two start with the same word, so what a server has cached cannot change its arithmetic.
_PROMPTS = ASSETS / "fidelity_prompts.txt"


class FidelityOptions(Options):
    prompts: PositiveInt | None = Field(None, title="N", description="Ask only the first N of the 48 prompts.")
    tokens: int = Field(32, ge=1, le=4096, title="N", description="The most tokens of each answer (default 32).")

    def plan(self) -> dict[str, bytes]:
        texts = _PROMPTS.read_text(encoding="utf-8").splitlines()
        if self.prompts and self.prompts > len(texts):
            raise LabError(f"There are {len(texts)} prompts, not {self.prompts:,}. For closer figures, raise --tokens.")
        numbered = {f"prompt-{number}": text for number, text in enumerate(texts[: self.prompts], 1)}
        # The timed one comes last, when the server is warm.
        numbered[TIMED_CASE] = TASK
        return {case: canonical(question(text, self.tokens)) for case, text in numbered.items()}


class Fidelity(Measurement):
    """Answers fixed prompts greedily, with log-probabilities, to be set beside a reference's answers."""

    options = FidelityOptions
    has_reference = True

    async def generate(self, session: ServerSession, trials: Iterator[Trial]) -> None:
        runtime = session.model_client.profile.runtime
        if weights := runtime.weights():
            runs.update(self.store, self.run.id, weights_bytes=weights.size)
        # Whole replies, because mlx-lm leaves log-probabilities out of a stream.
        fields = {"logprobs": True, "top_logprobs": TOP_TOKENS} | runtime.fields_for_no_cache
        answering = ExactSender(session, fields, streamed=False)
        timing = ExactSender(session, runtime.fields_to_never_stop(), streamed=True)
        while not session.given_up and (trial := next(trials, None)):
            sender = timing if trial.case_id == TIMED_CASE else answering
            asked = orjson.loads(self.store.get(trial.prompt or ""))
            exchange = await sender.send(
                asked,
                trial_id=trial.id,
                label=f"fidelity/{trial.case_id}",
                case_id=trial.case_id,
                category=trial.category,
            )
            fault = await sender.fault(asked, exchange)
            save_replies(self.store, trial.id, fault, turns=[exchange.request_id], contended_by=exchange.overlapped)

    @staticmethod
    def readout(store: Store, a: Run, b: Run | None) -> Readout:
        return fidelity_readout(store, a, [b], about=b) if b else fidelity_group(store, a)


KIND = Fidelity
