"""The `lab` group, with every command in `commands`."""

import pkgutil
from importlib import import_module

import click

from console import __version__
from console.cli import commands
from console.cli.options import registry_option


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="lab")
@registry_option
@click.pass_context
def lab(context: click.Context) -> None:
    """Benchmark local language models on one shared GPU. With no command, open the console."""
    if not context.invoked_subcommand:
        context.obj()  # What `main` does without a command.


for _module in pkgutil.iter_modules(commands.__path__):
    for _command in vars(import_module(f"{commands.__name__}.{_module.name}")).values():
        if isinstance(_command, click.Command):
            lab.add_command(registry_option(_command))
