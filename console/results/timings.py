"""The few speed figures that stand in a list, beside a run or a model."""

from dataclasses import dataclass

from console.results.measured.cells import read_cells
from console.results.usage import Speed, Timing, measure_speed, peak_memory
from console.store import runs, trial_figures
from console.store.db import Store
from console.store.runs import Run, Source
from console.store.trials import Outcome

_RECENT_RUNS = 10
_ENOUGH_TRIALS = 200
_MOST_TRIALS_IN_A_LIST = 500
# The wait for the first token grows with the prompt, so models are set side by side on short ones.
_SHORT_PROMPT_TOKENS = 512
_ABOUT_8K = range(6000, 10_001)
# Up to this depth, a model decodes about as fast as it ever does.
_SHALLOW = 2048


@dataclass(frozen=True, slots=True)
class ModelSpeed:
    tokens_per_second: float | None
    tokens_per_second_at_8k: float | None
    first_token_seconds: float | None
    peak_memory_bytes: int | None
    # The run of `lab speed` that measured them. None if they are medians of the model's ordinary runs.
    speed_run: int | None
    # Whether another program, or the model's own other requests, shared the device.
    disturbed: bool


def model_speed(store: Store, model: str) -> ModelSpeed | None:
    """Return the figures of the model's latest speed run, or else those of its latest ordinary runs."""
    for run in runs.latest(store, model=model, kind=runs.SPEED):
        if measured := _measured_by(store, run.id):
            return measured
    recent = runs.latest(store, model=model, kind=runs.QUALITY, limit=_RECENT_RUNS)
    sent = [run for run in recent if run.source in {Source.RUN, Source.RERUN} and run.started_at]
    alike = [run for run in sent if _setup(run) == _setup(sent[0])]
    at_once = min((run.concurrency or 1 for run in alike), default=1)
    alike = [run for run in alike if (run.concurrency or 1) == at_once]
    trials = [trial for run in alike for trial in trial_figures.timings(store, run.id, _ENOUGH_TRIALS)]
    short = [trial for trial in trials if (trial.prompt_tokens or 0) <= _SHORT_PROMPT_TOKENS]
    timing = measure_speed(short, at_once).overall or measure_speed(trials, at_once).overall
    if timing is None:
        return None
    peaks = (peak.server_bytes for run in alike if (peak := peak_memory(store, run.id)))
    return ModelSpeed(
        tokens_per_second=timing.tokens_per_second,
        tokens_per_second_at_8k=None,
        first_token_seconds=timing.first_token_seconds,
        peak_memory_bytes=next(filter(None, peaks), None),
        speed_run=None,
        disturbed=at_once > 1,
    )


def listed_timing(store: Store, run_id: int) -> Timing | None:
    """Return a run's timing for a list of many runs. That of a very large run is from its first trials."""
    return run_speed(store, run_id, _MOST_TRIALS_IN_A_LIST).overall


def run_speed(store: Store, run_id: int, most_trials: int | None = None) -> Speed:
    """Return a run's timings, overall and by category."""
    run = runs.own(store, run_id)
    if run.kind == runs.SPEED and (measured := _measured_by(store, run_id)):
        return Speed(1, {}, 0, Timing(1, measured.first_token_seconds, None, measured.tokens_per_second), {})
    return measure_speed(trial_figures.timings(store, run_id, most_trials), run.concurrency)


def _measured_by(store: Store, run_id: int) -> ModelSpeed | None:
    """Return a speed run's figures for one request at a time, or None unless it measured a short prompt so."""
    cells = read_cells(store, run_id)
    alone = {cell.depth: cell for cell in cells if cell.concurrency == 1 and cell.outcome is Outcome.MEASURED}
    if not alone or min(alone) > _SHALLOW:
        return None
    shallow = alone[min(alone)]
    deep = next((cell for depth, cell in alone.items() if depth in _ABOUT_8K), None)
    return ModelSpeed(
        tokens_per_second=shallow.tokens_per_second,
        tokens_per_second_at_8k=deep.tokens_per_second if deep else None,
        first_token_seconds=shallow.first_token_seconds,
        peak_memory_bytes=(deep or shallow).peak_memory_bytes,
        speed_run=run_id,
        disturbed=bool(shallow.disturbed_by or (deep and deep.disturbed_by)),
    )


def _setup(run: Run) -> object:
    return run.weights_digest or run.weights, run.runtime, run.device
