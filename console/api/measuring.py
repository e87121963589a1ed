"""Making runs of the kinds in `run_kinds`, such as speed and fidelity."""

from functools import partial

from console.api.caller import Caller
from console.api.models import fetch
from console.api.running import carry_out_jobs
from console.api.work import Measure
from console.errors import LabError
from console.files import validate
from console.registry.load import load_registry
from console.run_kinds import measurement
from console.runs.case_set import unchecked_cases
from console.runs.jobs import queue_runs
from console.store import runs
from console.store.db import Store


def measure(store: Store, request: Measure, caller: Caller) -> list[int]:
    """Return the runs' ids once they have ended, in the order of the models."""
    kind = measurement(request.kind)
    given = {name: value for name, value in request.options.items() if value is not None}
    options = validate(kind.options, given, f"A {request.kind} run")
    if kind.has_reference and len(request.models) < 2:
        raise LabError("Name a reference, and at least one model to measure against it.")
    models = list(map(load_registry().model, request.models))
    case_set = unchecked_cases(request.kind, options.plan())
    jobs = queue_runs(store, models, [case_set], request.settings, caller.name, partial(fetch, store, caller=caller))
    for job in jobs[1:] if kind.has_reference else ():
        runs.update(store, job.run_id, reference_id=jobs[0].run_id)
    return carry_out_jobs(store, jobs, caller)
