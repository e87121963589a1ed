"""The commands that list what the lab can run."""

import click

from console.cli.options import complete_model, json_option, yes_option


@click.command()
@json_option
def models(as_json: bool) -> None:
    """List the registry's models."""
    from console.cli.output import print_json, print_table, say
    from console.registry.load import load_registry
    from console.servers.inventory import model_state, on_disk
    from console.store.db import open_store
    from console.text import UNKNOWN, file_size

    registry, store = load_registry(), open_store()
    found = [(model, disk := on_disk(model), model_state(store, model, disk)) for model in registry.models.values()]
    if as_json:
        keys = {"alias", "runtime", "weights", "url", "multimodal", "responses_api", "tools", "enforces_schema"}
        print_json(
            [
                model.model_dump(include=keys)
                | {"device": model.device, "state": state.word, "detail": state.detail}
                | {"cached": disk.cached, "size_bytes": disk.size_bytes, "context": disk.context}
                for model, disk, state in found
            ]
        )
    elif found:
        print_table(
            ("model", "runtime", "capabilities", "context", "size", "state", "weights"),
            (
                (
                    model.alias,
                    model.runtime,
                    " ".join(model.capabilities),
                    disk.context or UNKNOWN,
                    file_size(disk.size_bytes),
                    state.word,
                    model.weights,
                )
                for model, disk, state in found
            ),
        )
    else:
        say(f"{registry.path} has no models. `lab add` registers one.")


@click.command()
@json_option
def suites(as_json: bool) -> None:
    """List the suites. Exit 2 if one of them is faulty."""
    import sys

    from console.cli.output import print_json, print_table, tell
    from console.suites.listing import list_suites
    from console.text import UNKNOWN

    listed = list_suites()
    if as_json:
        print_json(listed)
    else:
        print_table(
            ("suite", "version", "cases", "holds"),
            (
                (each.id, each.version or "unversioned", each.cases or UNKNOWN, each.needs or each.description)
                for each in listed
                if not each.fault
            ),
        )
    faults = dict.fromkeys(each.fault for each in listed if each.fault)
    for fault in faults:
        tell(f"lab: {fault}")
    sys.exit(2 if faults else 0)


@click.command()
@click.argument("alias", metavar="MODEL", shell_complete=complete_model)
@yes_option
@json_option
def download(alias: str, yes: bool, as_json: bool) -> None:
    """Download a model's weights. Asking for it is the yes."""
    from console.cli.fetching import fetch
    from console.cli.output import print_json, say
    from console.errors import LabError
    from console.registry.load import load_registry
    from console.text import file_size
    from console.weights.locate import locate_all

    model = load_registry().model(alias)
    if not model.managed:
        raise LabError(f"{alias} is an external server, which keeps its own weights. There is nothing to download.")
    fetch(model, agreed=True)
    weights = locate_all(model)["weights"]
    if as_json:
        print_json({"model": alias, "path": weights.path, "revision": weights.revision, "size_bytes": weights.size})
    else:
        say(f"{alias} is on this machine: {file_size(weights.size)} in {weights.path}")
