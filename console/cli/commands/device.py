"""The commands about the device and its traffic."""

import click

from console.cli.options import complete_model, json_option
from console.registry import LOCAL
from console.store.states import STATES


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show who holds the GPU, and who waits."""
    from console.cli.status import print_status

    print_status(as_json=as_json)


@click.command(context_settings={"allow_interspersed_args": False})
@click.option("--as", "name", metavar="NAME", help="The job's name (default: the command's).")
@click.option("--device", default=LOCAL, metavar="DEVICE", help="The device to wait for (default: local).")
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def hold(name: str | None, device: str, command: tuple[str, ...]) -> None:
    """Run a command in its turn on the GPU.

    For example: lab hold --as trainer -- python train.py
    """
    import asyncio
    import sys
    from pathlib import Path

    from console.cli.output import tell_changes
    from console.device import hold as engine
    from console.store.db import open_store

    if device != LOCAL:
        from console.registry.load import load_registry

        # A misspelt one would be granted at once, and keep nobody out.
        if device not in (known := {LOCAL, *(model.device for model in load_registry().models.values())}):
            raise click.BadParameter(f"the registry's devices are {', '.join(sorted(known))}.", param_hint="--device")
    sys.exit(asyncio.run(engine.hold(open_store(), name or Path(command[0]).name, device, command, tell_changes())))


@click.command()
@click.option("--follow", "-f", is_flag=True, help="Go on printing each arrival and each change of state.")
@click.option(
    "--limit", type=click.IntRange(0, 2**31), default=20, metavar="N", help="Ended requests to show (default 20)."
)
@click.option("--client", metavar="NAME", help="Only this client's.")
@click.option("--model", metavar="MODEL", shell_complete=complete_model, help="Only this model's.")
@click.option(
    "--state",
    type=click.Choice(STATES),
    metavar="STATE",
    help="Only those in this state.",
)
@json_option
def tail(follow: bool, limit: int, client: str | None, model: str | None, state: str | None, as_json: bool) -> None:
    """Show the latest requests, and all that are open."""
    from console.cli.tail import print_tail
    from console.traffic.tail import Filter

    print_tail(limit, Filter(client, model, state), follow=follow, as_json=as_json)
