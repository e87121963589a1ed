"""The command of each kind of run in `run_kinds`."""

from functools import partial
from typing import Any

import click
from pydantic import ValidationError

from console.api import measuring
from console.api.work import Measure, Settings
from console.cli.options import complete_model
from console.cli.run_options import from_options, make_runs, sending_options, split_commas
from console.run_kinds import measurement


def command_for(name: str) -> click.Command:
    kind = measurement(name)
    own = kind.options.model_fields

    def measure(model: str, others: tuple[str, ...] = (), **options: Any) -> None:
        given = {key: value for key in own if (value := options.pop(key)) is not None}
        try:
            kind.options.model_validate(given)
        except ValidationError as error:
            fault = error.errors()[0]
            flag = _flag(str(fault["loc"][0])) if fault["loc"] else None
            raise click.BadParameter(f"{fault['input']}. {fault['msg']}.", param_hint=flag) from None
        aliases = [model, *split_commas(",".join(others))] if kind.has_reference else split_commas(model)
        make_runs(measuring.measure, Measure(name, aliases, given, from_options(Settings, options)), options)

    argument = partial(click.Argument, required=True, shell_complete=complete_model)
    models = [argument(["model"], metavar="MODEL")]
    if kind.has_reference:
        models = [argument(["model"], metavar="REFERENCE"), argument(["others"], metavar="MODEL...", nargs=-1)]
    options = [click.Option([_flag(key)], metavar=field.title, help=field.description) for key, field in own.items()]
    return click.command(name, params=[*models, *options])(sending_options(measure))


def _flag(field: str) -> str:
    return f"--{field.replace('_', '-')}"
