"""Wrapping text quickly enough for a reply of megabytes."""

import re

from rich.cells import cell_len, chop_cells

from console.text import printable


def wrap(text: str, width: int) -> list[str]:
    piece = re.compile(rf".{{1,{width}}}(?: |$)|.{{{width}}}")
    lines: list[str] = []
    for line in printable(text).expandtabs(4).split("\n"):
        for part in piece.findall(line) if len(line) > width else [line]:
            part = part.rstrip(" ")
            lines += [part] if part.isascii() or cell_len(part) <= width else chop_cells(part, width)
    return lines
