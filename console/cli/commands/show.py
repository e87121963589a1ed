"""Show a run's scores, provenance and trials. With no RUN, the latest."""

import click

from console.api.readouts import readout_of
from console.cli.options import json_option
from console.cli.output import print_json
from console.cli.report import outcome_of, print_evidence, print_readouts, print_summary
from console.errors import LabError, did_you_mean
from console.results.evidence import read_evidence
from console.results.summary import summarise
from console.store import runs
from console.store.db import open_store
from console.text import joined, out_of_ten


@click.command()
@click.argument("run_id", metavar="[RUN]", type=int, required=False)
@click.option("--case", metavar="ID", help="Show this case's prompts, replies and evidence.")
@json_option
def show(run_id: int | None, case: str | None, as_json: bool) -> None:
    store = open_store()
    run_id = runs.latest_id(store) if run_id is None else run_id
    if case is None and (readout := readout_of(store, [run_id])):
        print_readouts([readout], in_full=True, as_json=as_json)
        return
    summary = summarise(store, run_id)
    if case is None:
        if as_json:
            print_json(summary)
        else:
            print_summary(summary, in_full=True)
        return
    trials = [read_evidence(store, trial.id) for trial in summary.trials if trial.case == case]
    if not trials:
        raise LabError(f"Run {run_id} has no case {case!r}.{did_you_mean(case, (t.case for t in summary.trials))}")
    if as_json:
        print_json(trials)
        return
    for trial in trials:
        heading = joined(f"{trial.case} #{trial.repeat}", outcome_of(trial), out_of_ten(trial.score), trial.reason)
        print_evidence(heading, trial)
