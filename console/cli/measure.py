"""The command of each kind of run in `run_kinds`."""

from typing import Any

import click

from console.api import measuring
from console.api.work import Measure, Settings
from console.cli.options import complete_model
from console.cli.run_options import from_options, make_runs, sending_options, split_commas
from console.run_kinds import measurement


def command_for(name: str) -> click.Command:
    kind = measurement(name)
    own = kind.options.model_fields

    def measure(models: tuple[str, ...], **options: Any) -> None:
        given = {key: options.pop(key) for key in own}
        aliases = [alias for listed in models for alias in split_commas(listed)]
        request = Measure(name, aliases, given, from_options(Settings, options))
        make_runs(measuring.measure, request, options)

    metavar = "REFERENCE MODEL..." if kind.has_reference else "MODEL"
    models = click.Argument(["models"], metavar=metavar, nargs=-1, required=True, shell_complete=complete_model)
    options = [
        click.Option([f"--{key.replace('_', '-')}"], metavar=field.title, help=field.description)
        for key, field in own.items()
    ]
    return click.command(name, params=[models, *options])(sending_options(measure))
