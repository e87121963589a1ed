"""A plotext chart, drawn off the interface's thread in the theme's colours."""

from collections.abc import Callable
from dataclasses import dataclass

from rich.text import Text
from textual.color import Color
from textual.content import Content
from textual.widgets import Static

from console.text import one_line

Rgb = tuple[int, int, int]


@dataclass(frozen=True, slots=True)
class Canvas:
    width: int
    height: int
    colours: tuple[Rgb, ...]


Drawing = Callable[[Canvas], str]


class Plot(Static):
    def __init__(self, title: str, *, id: str) -> None:
        super().__init__(id=id, classes="pane", markup=False)
        self.set_title(title)

    @property
    def canvas(self) -> Canvas | None:
        """None while there is no room to draw in."""
        variables = self.app.theme_variables
        colours = tuple(Color.parse(variables[name]).rgb for name in ("primary", "accent", "success", "error"))
        return (
            Canvas(self.size.width, self.size.height, colours)
            if self.size.width > 20 and self.size.height > 2
            else None
        )

    def set_title(self, title: str) -> None:
        self.border_title = Content(one_line(title))

    def show(self, drawn: str) -> None:
        self.update(Text.from_ansi(drawn, no_wrap=True, overflow="crop"), layout=False)
