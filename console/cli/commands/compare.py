"""Say whether run B is better than run A, and what changed.

With one run, or none for the latest, A is the run that it repeats, its suite's other version, or the run before.
Three or more runs make a table, in which each is compared with the first.

Of two speed runs, it says how many times as fast B is. Of two fidelity runs, it measures B against A.

--fail-if-worse also fails on a confounded comparison, on runs that share no case, and on a run that is not complete.
"""

import click

from console.api.readouts import readout_of
from console.cli import comparing
from console.cli.options import complete_model, json_option, name_option, yes_option
from console.cli.output import print_json
from console.cli.report import print_readouts
from console.errors import LabError, LabFailure
from console.results.compare import comparison as engine
from console.results.compare.diffs import run_diffs
from console.results.compare.table import compare_many
from console.results.compare.versions import counterpart
from console.results.summary import fields_of
from console.store import runs
from console.store.db import open_store


@click.command()
@click.argument("run_ids", metavar="[RUN_A] [RUN_B]...", type=int, nargs=-1)
@click.option("--diff", is_flag=True, help="Also show how the prompts and the checks differ.")
@click.option("--case", metavar="ID", help="Show both sides' answers to this case, with their evidence.")
@click.option("--fail-if-worse", is_flag=True, help="Exit 1 if B is worse, or if that cannot be judged.")
@click.option(
    "--judge",
    metavar="ALIAS",
    shell_complete=complete_model,
    help="Have this model pick the better of two open answers.",
)
@name_option
@yes_option
@json_option
def compare(
    run_ids: tuple[int, ...],
    diff: bool,
    case: str | None,
    fail_if_worse: bool,
    judge: str | None,
    name: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    store = open_store()
    if len(run_ids) < 2:
        run_ids = counterpart(store, run_ids[0] if run_ids else runs.latest_id(store))
    a, b, *others = run_ids
    if others and (diff or case or judge or fail_if_worse):
        raise LabError("--diff, --case, --judge and --fail-if-worse take two runs. Leave them out, or give two.")
    if readout := readout_of(store, run_ids):
        if diff or case or judge:
            raise LabError(f"--diff, --case and --judge are for quality runs. `lab show {b} --case ID` shows a reply.")
        print_readouts([readout], in_full=True, as_json=as_json)
        if fail_if_worse and readout.gate_fault:
            raise LabFailure(readout.gate_fault)
        return
    if others:
        if as_json:
            print_json(engine.compare_each(store, a, run_ids[1:]))
        else:
            comparing.print_run_table(run_ids, compare_many(store, run_ids))
        return
    preferences = None
    if judge:
        # These bring the whole engine, which a plain comparison spares.
        from console.api.judging import judge_pairs
        from console.api.work import JudgePairs
        from console.cli.terminal import Terminal

        preferences = judge_pairs(store, JudgePairs(a, b, judge), Terminal(name, may_download=yes))
    comparison = engine.compare(store, a, b, preferences=preferences)
    evidence = None if case is None else comparing.case_evidence(store, comparison, case)
    diffs = run_diffs(store, a, b) if diff else None
    if as_json:
        asked = {key: value for key, value in {"diffs": diffs, "evidence": evidence}.items() if value is not None}
        print_json(fields_of(comparison) | asked)
    else:
        if evidence:
            comparing.print_case(evidence)
        else:
            comparing.print_comparison(comparison)
        if diffs is not None:
            comparing.print_diffs(diffs)
    if fail_if_worse and comparison.gate_fault:
        raise LabFailure(comparison.gate_fault)
