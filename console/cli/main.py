"""The entry point: the one place where errors become messages and exit statuses."""

import gc
import io
import os
import pkgutil
import sqlite3
import sys
from importlib import import_module

import click

from console import __version__
from console.cli import commands
from console.cli.options import registry_option
from console.errors import LabError
from console.text import printable


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="lab")
@registry_option
@click.pass_context
def lab(context: click.Context) -> None:
    """Benchmark local language models on one shared GPU. With no command, open the console."""
    if context.invoked_subcommand:
        return
    if sys.stdin.isatty() and sys.stdout.isatty():
        import_module("screens.app").run()
    else:
        context.invoke(lab.commands["status"])


for _module in pkgutil.iter_modules(commands.__path__):
    for _command in vars(import_module(f"{commands.__name__}.{_module.name}")).values():
        if isinstance(_command, click.Command):
            lab.add_command(registry_option(_command))


def main(arguments: list[str] | None = None) -> None:
    _mend_streams()
    # Starting is mostly importing, which makes many objects and no garbage.
    gc.set_threshold(50_000, 10, 10)
    try:
        lab(arguments, prog_name="lab")
    except LabError as error:
        _fail(error)
    except (sqlite3.Error, OSError) as error:
        _fail(import_module("console.store.faults").explain(error))
    except (UnicodeEncodeError, TypeError) as error:
        # How SQLite and orjson refuse the bytes that Python let in from an argument, a path or a variable.
        if "surrogates not allowed" not in str(error):
            raise
        _fail(LabError("An argument or a path is not UTF-8 text, so it cannot be recorded. Retype or rename it."))


def _mend_streams() -> None:
    """Neither a closed stream nor a terminal that lacks a character may end a command."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115 - for the life of the process
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


def _fail(error: LabError) -> None:
    click.echo(f"lab: {printable(str(error))}", err=True)
    sys.exit(error.exit_status)
