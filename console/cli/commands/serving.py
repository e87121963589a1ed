"""The commands that start, check and stop servers."""

import click

from console.cli.options import complete_model, json_option, name_option, seconds, yes_option


@click.command()
@click.argument("alias", metavar="MODEL", shell_complete=complete_model)
@name_option
@yes_option
@json_option
def start(alias: str, name: str | None, yes: bool, as_json: bool) -> None:
    """Load a model, and start the gateway in the background."""
    import asyncio
    from functools import partial

    from console.cli.fetching import fetch
    from console.cli.output import print_json, say, tell_changes
    from console.gateway.control import start_gateway
    from console.host.system import user_name
    from console.registry.load import load_registry
    from console.runs.jobs import make_ready
    from console.servers.start import start_in_turn
    from console.store.db import open_store

    store, model = open_store(), load_registry().model(alias)
    make_ready(store, model, partial(fetch, agreed=yes))
    endpoint = asyncio.run(start_in_turn(store, model, name or user_name(), tell_changes()))
    gateway = start_gateway(store)
    if as_json:
        print_json({"model": alias, "state": "ready", "url": endpoint.url, "gateway": gateway})
    else:
        say(f"{alias} is ready. Give each client the URL {gateway.url_for('NAME')} and the model {alias!r}.")


@click.command()
@click.option("--force", is_flag=True, help="Even while others have work on it.")
@click.option("--all", "everything", is_flag=True, help="End the gateway too.")
@name_option
@json_option
def stop(force: bool, everything: bool, name: str | None, as_json: bool) -> None:
    """Unload the lab's model server."""
    import asyncio

    from console.cli.output import print_json, say
    from console.device.status import busy_devices
    from console.device.unload import stop_server
    from console.gateway.control import require_idle_gateways, stop_gateways
    from console.host.system import user_name
    from console.store.db import open_store

    store, by = open_store(), name or user_name()
    if everything and not force:
        require_idle_gateways(store)
    # When forced, the gateway goes first, or its waiting clients would have a model loaded again.
    gateways = stop_gateways(store, force=True) if everything and force else 0
    servers = [asyncio.run(stop_server(store, device, by, force=force)) for device in busy_devices(store)]
    gateways += stop_gateways(store, force=force) if everything else 0
    stopped = [server["model"] for server in servers if server]
    if as_json:
        print_json({"stopped": stopped, "gateway_stopped": gateways > 0})
    else:
        said = [f"Stopped {model}." for model in stopped] or ["No server of the lab's is running."]
        say(" ".join([*said, *["Stopped the gateway."] * (gateways > 0)]))


@click.command()
@click.argument("aliases", metavar="[MODEL]...", nargs=-1, shell_complete=complete_model)
@click.option("--timeout", type=seconds, default=60, metavar="SECONDS", help="The longest time without progress.")
@name_option
@json_option
def health(aliases: tuple[str, ...], timeout: float, name: str | None, as_json: bool) -> None:
    """Check servers by generating, and test the registry's claims.

    With no MODEL: the loaded one, and every external one.
    """
    import asyncio
    import sys

    from console.cli.output import print_json, say, tell
    from console.host.system import user_name
    from console.registry.load import load_registry
    from console.servers.health import check_health, models_to_check
    from console.store.db import open_store

    store, registry = open_store(), load_registry()
    chosen = list(map(registry.model, aliases)) or models_to_check(store, registry)
    reports = [asyncio.run(check_health(store, model, timeout, name or user_name())) for model in chosen]
    if as_json:
        print_json(reports)
    else:
        for report in reports:
            say("\n".join(report.lines))
    if not reports:
        tell("lab: No model is loaded. `lab start MODEL` loads one.")
    sys.exit(0 if reports and all(report.sound for report in reports) else 1)


@click.command()
def gateway() -> None:
    """Serve the recording gateway in the foreground."""
    import uvloop

    from console.cli.output import tell
    from console.gateway.serve import serve
    from console.registry.load import load_registry
    from console.store.db import open_store

    registry = load_registry()
    base = f"http://127.0.0.1:{registry.gateway.port}"
    uvloop.run(
        serve(open_store(), registry, lambda: tell(f"Serving {base}/v1. A client names itself with {base}/as/NAME/v1."))
    )
