"""The `lab` command group. It imports a command's module only when that command is used."""

import ast
import os
import pkgutil
import sys
from importlib import import_module
from pathlib import Path

import click

from console import __version__, run_kinds
from console.cli import commands
from console.cli.options import registry_option

# The module of each command. Its docstring is the command's help.
_MODULES = {kind: f"{run_kinds.__name__}.{kind}" for kind in run_kinds.kind_names()} | {
    module.name.removesuffix("_"): f"{commands.__name__}.{module.name}"
    for module in pkgutil.iter_modules(commands.__path__)
}


class LazyGroup(click.Group):
    """Finds its commands in `commands`, and makes one for each module of `run_kinds`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands and cmd_name in _MODULES:
            module = import_module(_MODULES[cmd_name])
            if module.__package__ == commands.__name__:
                [command] = (value for value in vars(module).values() if isinstance(value, click.Command))
            else:
                command = import_module("console.cli.measure").command_for(cmd_name)
            command.help = module.__doc__
            self.add_command(registry_option(command), cmd_name)
        return self.commands.get(cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        # Click suggests a close name from the commands that it holds, so a misspelt one is resolved against all names.
        if args[0] not in _MODULES:
            return click.Group(commands=list(map(click.Command, _MODULES))).resolve_command(ctx, args)
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(130)  # As a shell expects. Click would exit 1, which means a failed run or gate.

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, _summary(name)) for name in self.list_commands(ctx)])


def _summary(name: str) -> str:
    """Return the first line of a command's help, without importing its module."""
    source = Path(__file__).parents[2].joinpath(*_MODULES[name].split(".")).with_suffix(".py").read_bytes()
    return (ast.get_docstring(ast.parse(source)) or "").partition("\n")[0]


@click.group(cls=LazyGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="lab")
@registry_option
@click.pass_context
def lab(context: click.Context) -> None:
    """Benchmark local language models on one shared GPU. With no command, open the console."""
    if context.invoked_subcommand:
        return
    if sys.stdin.isatty() and sys.stdout.isatty():
        # Textual reads this when it is imported. At its default of 60, a key waits visibly for the next frame.
        os.environ.setdefault("TEXTUAL_FPS", "240")
        import_module("screens.app").run()
    else:
        context.invoke(import_module("console.cli.commands.status").status)
