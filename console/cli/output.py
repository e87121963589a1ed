"""Printing results. Everything passes through `printable`, so foreign text stays text."""

import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import click

from console.text import printable


def say(text: str = "") -> None:
    click.echo(printable(text))


def tell(text: str) -> None:
    """Progress and remarks, kept off stdout."""
    click.echo(printable(text), err=True)


def tell_changes() -> Callable[[str], None]:
    """For a phase that is reported again on every poll."""
    return lru_cache(maxsize=1)(tell)


def print_json(value: object, *, one_line: bool = False) -> None:
    """Takes dataclasses too. ASCII only, so that no character in it can act on a terminal."""
    import json

    import orjson

    click.echo(json.dumps(orjson.loads(orjson.dumps(value, default=str)), indent=None if one_line else 2))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns, a line a row. On a terminal the last column is cut to fit."""
    from rich.cells import cell_len, set_cell_size

    table = [[printable(str(cell)).replace("\n", " ").replace("\t", " ") for cell in row] for row in (header, *rows)]
    widths = [max(cell_len(row[column]) for row in table) for column in range(len(header) - 1)]
    room = max(shutil.get_terminal_size().columns - sum(widths) - 2 * len(widths), 30) if sys.stdout.isatty() else None
    lines = []
    for *cells, last in table:
        if room and cell_len(last) > room:
            last = set_cell_size(last, room - 1) + "…"
        lines.append("  ".join([*map(set_cell_size, cells, widths), last]).rstrip())
    click.echo("\n".join([click.style(lines[0], bold=True), *lines[1:]]))
