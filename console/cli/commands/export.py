"""Write a run, or a comparison of two, as a report."""

import io
import sys
from pathlib import Path

import click

from console.api.export import export_to, format_of, render
from console.cli.output import tell
from console.store.db import open_store


@click.command()
@click.argument("run_id", metavar="RUN", type=int)
@click.argument("other", metavar="[RUN_B]", type=int, required=False)
@click.option(
    "--format",
    "form",
    type=click.Choice(["md", "html", "csv", "jsonl"]),
    help="Default: by the file's ending, or md on stdout.",
)
@click.option("--output", "-o", metavar="FILE", type=click.Path(dir_okay=False), help="Default: stdout.")
@click.option("--force", is_flag=True, help="Overwrite FILE.")
def export(run_id: int, other: int | None, form: str | None, output: str | None, force: bool) -> None:
    store, runs = open_store(), [run_id] if other is None else [run_id, other]
    if output is None or output == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # A report is the same bytes in any locale.
        click.echo(render(store, runs, form or "md"), nl=False)
        return
    path = Path(output)
    export_to(store, runs, form or format_of(path), path, overwrite=force)
    tell(f"Wrote {path}.")
