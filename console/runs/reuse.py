"""Answers that the store has already, which need not be asked for again."""

from console.registry.secrets import holds_settings
from console.runs.jobs import Job
from console.runs.provenance import Provenance, changes_since, take_provenance
from console.store import runs, trials
from console.store.db import Store
from console.store.runs import Run, Source
from console.store.trials import Trial
from console.suites.case import Prompt


class StoredAnswers:
    """The answered trials of earlier runs whose model and sampling were those of `run`, by prompt."""

    def __init__(self, store: Store, run: Run, model_now: Provenance) -> None:
        self._store = store
        self._by_prompt: dict[str, int] = {}
        for earlier in reversed(runs.latest(store)):
            if earlier.id != run.id and _is_alike(earlier, run) and not changes_since(earlier, model_now):
                self._by_prompt |= trials.reusable(store, earlier.id, run.seed)

    def find(self, trial: Trial) -> int | None:
        """Return the id of a stored trial that was sent the same request."""
        if (found := self._by_prompt.get(trial.prompt or "")) is None:
            return None
        prompt = Prompt.model_validate_json(self._store.get(trial.prompt or ""))
        # How tools are offered is found out by each run, so these may have been sent in another form.
        return None if prompt.service or prompt.tools else found


def take_stored_answers(store: Store, job: Job) -> None:
    """Give a queued run's trials the answers that are stored for them. With none left to send, it loads no model."""
    run = runs.own(store, job.run_id)
    # Repeats ask whether the answer changes, so each has to be sent.
    if job.model is None or run.repeats > 1:
        return
    stored = StoredAnswers(store, run, take_provenance(store, job.model))
    found = [(trial.id, earlier) for trial in trials.unsent(store, run.id) if (earlier := stored.find(trial))]
    with store.write():
        for trial_id, earlier in found:
            trials.reuse(store, trial_id, earlier)
    if not trials.count_unsent(store, run.id):
        job.leave_queue(store)


def _is_alike(earlier: Run, run: Run) -> bool:
    is_own = earlier.is_quality and earlier.source in {Source.RUN, Source.RERUN}
    # The values of `env` are not stored, and one such as LLAMA_ARG_CACHE_TYPE_K changes the answers.
    if any(holds_settings((each.entry or {}).get("env", ())) for each in (earlier, run)):
        return False
    # Requests that share a batch get other answers than they do alone.
    return is_own and earlier.sampling == run.sampling and earlier.concurrency == run.concurrency
