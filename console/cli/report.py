"""Runs, as the CLI prints them."""

import os
import shutil
import sys
from collections.abc import Sequence

import click

from console.api.readouts import readout_of
from console.cli.output import print_json, print_table, say
from console.results.evidence import Evidence
from console.results.facts import Facts, provenance_facts, result_facts
from console.results.measured.readout import Readout
from console.results.reports.plots import Palette, curves_caption, curves_plot
from console.results.summary import Summary, Trial, summarise
from console.store.db import Store
from console.text import bar, one_line, out_of_ten, span_of_ten

_LISTED_TRIALS = 20
_PLOT_HEIGHT = 10


def print_runs(store: Store, run_ids: Sequence[int], *, as_json: bool) -> list[Summary]:
    """Print runs, and return their summaries. In JSON, one run is an object and several are a list."""
    summaries = [summarise(store, run_id) for run_id in run_ids]
    if readouts := [readout for run_id in run_ids if (readout := readout_of(store, [run_id]))]:
        print_readouts(readouts, in_full=False, as_json=as_json)
    elif as_json:
        print_json(summaries[0] if len(summaries) == 1 else summaries)
    else:
        for number, summary in enumerate(summaries):
            if number:
                say()
            print_summary(summary, in_full=False)
    return summaries


def print_readouts(readouts: Sequence[Readout], *, in_full: bool, as_json: bool) -> None:
    """Print the figures of speed or fidelity runs. In full, each has its plots and its provenance."""
    if as_json:
        print_json(readouts[0].data if len(readouts) == 1 else [readout.data for readout in readouts])
        return
    # A fidelity run is shown with the others of its reference, so the last one shows them all.
    last_of_each = {readout.runs[0].id: readout for readout in readouts}
    for number, readout in enumerate(last_of_each.values()):
        if number:
            say()
        _print_readout(readout, in_full=in_full)


def _print_readout(readout: Readout, *, in_full: bool) -> None:
    say(readout.title)
    say(readout.headline)
    if readout.rows:
        say()
        print_table(readout.header, (row.cells for row in readout.rows))
    print_facts(readout.facts + (readout.provenance if in_full else []))
    for curves in readout.curves if in_full else ():
        say(f"\n{curves_caption(curves)}")
        # Not through `say`, which would spell out the colours. The plot holds no foreign text.
        click.echo(curves_plot(curves, min(shutil.get_terminal_size().columns, 80), _PLOT_HEIGHT, plot_palette()))


def plot_palette() -> Palette | None:
    return Palette() if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else None


def print_summary(summary: Summary, *, in_full: bool) -> None:
    say(f"Run {summary.id} · {summary.model} · {summary.suite} · {summary.status}")
    say(summary.headline)
    say()
    print_table(
        ("category", "score", "", "95%", "trials"),
        (
            (
                name,
                out_of_ten(each.score).rjust(5),
                bar(each.score, 10),
                span_of_ten(each.interval),
                each.passes,
            )
            for name, each in summary.categories.items()
        ),
    )
    print_facts(result_facts(summary) + (provenance_facts(summary) if in_full else []))
    listed = (
        summary.trials if in_full else [trial for trial in summary.trials if trial.outcome == "error"][:_LISTED_TRIALS]
    )
    if listed:
        say()
        print_table(
            ("case", "repeat", "outcome", "score", "reason"),
            (
                (
                    trial.case,
                    trial.repeat,
                    outcome_of(trial),
                    out_of_ten(trial.score).rjust(5),
                    one_line(trial.reason or "", 300),
                )
                for trial in listed
            ),
        )


def print_evidence(heading: str, trial: Evidence) -> None:
    say(heading)
    for title, text in trial.messages + trial.findings:
        say(f"\n── {title}\n{text}")
    say()


def print_facts(facts: Facts) -> None:
    if facts:
        say()
        width = max(len(label) for label, _ in facts)
        say("\n".join(f"{label:{width}}  {one_line(text, 400)}" for label, text in facts))


def outcome_of(trial: Trial | Evidence) -> str:
    """Return the outcome in words, which say so where the score is only a rule's best reading."""
    return f"{trial.outcome}, unsure" if trial.sure is False and trial.score is not None else trial.outcome
