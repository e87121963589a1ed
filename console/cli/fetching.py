"""Asking for a yes before a download, and showing its progress."""

import signal
import sys
from functools import partial

import click

from console.cli.output import tell
from console.cli.progress import Progress
from console.errors import LabError
from console.registry.schema import Model
from console.store.db import open_store
from console.text import file_size
from console.weights.download import download
from console.weights.locate import locate, wanted_by


def fetch(model: Model, *, agreed: bool) -> None:
    for role, wanted in wanted_by(model).items():
        if not wanted.on_hub or locate(wanted):
            continue
        size = f" (about {file_size(model.size_gb * 1e9)})" if model.size_gb and role == "weights" else ""
        needs = f"{model.alias} needs {wanted.name}{size}, which is not downloaded."
        if not agreed and not (sys.stdin.isatty() and click.confirm(f"{needs} Download it?", err=True)):
            raise LabError(f"{needs} Add --yes, or run `lab download {model.alias}`.")
        tell(f"downloading {wanted.name}{size}")
        # The hub's threads cannot be interrupted. Dying at once is safe: its cache keeps only whole files.
        before = signal.signal(signal.SIGINT, signal.SIG_DFL)
        try:
            with Progress(file_size) as progress:
                download(open_store(), model.alias, wanted, partial(progress.show, model.alias))
        finally:
            signal.signal(signal.SIGINT, before)
