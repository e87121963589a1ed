"""Text in tones. Whatever a span holds is made printable here, and shown as it is."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, Literal, get_args

from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.scroll_view import ScrollView
from textual.strip import Strip

from console.text import one_line, printable

Tone = Literal["plain", "dim", "strong", "good", "bad", "warn", "accent"]
Span = str | tuple[str, Tone]
Line = Span | list[Span]


def spans_of(line: Line) -> list[tuple[str, Tone]]:
    return [(span, "plain") if isinstance(span, str) else span for span in (line if isinstance(line, list) else [line])]


def plain(line: Line) -> str:
    return "".join(text for text, _ in spans_of(line))


def joined(parts: Iterable[Span | None], separator: str = " · ") -> list[Span]:
    kept: Sequence[Span] = [part for part in parts if part and plain(part)]
    return [span for part in kept for span in ((separator, "dim"), part)][1:]


class Toned(ScrollView):
    """Takes each tone's colour from the stylesheet, and so from the theme."""

    COMPONENT_CLASSES: ClassVar[set[str]] = {f"tone--{tone}" for tone in (*get_args(Tone), "cursor")}
    _titles = ("", "")

    def tone(self, name: str) -> Style:
        return self.get_component_rich_style(f"tone--{name}")

    def draw(self, line: Line, width: int, *, right: bool = False, over: Style | None = None) -> Strip:
        """Exactly `width` cells: padded, or cut with an ellipsis."""
        segments = [
            Segment(printable(text[: width * 4]).replace("\n", " ").replace("\t", " "), self.tone(tone) + over)
            for text, tone in spans_of(line)
        ]
        strip, blank = Strip(segments), self.tone("plain") + over
        if strip.cell_length > width:
            return Strip.join([strip.crop(0, max(width - 1, 0)), Strip([Segment("…", self.tone("dim") + over)])])
        padding = Strip.blank(width - strip.cell_length, blank)
        return Strip.join([padding, strip] if right else [strip, padding])

    @property
    def room(self) -> int:
        return self.scrollable_content_region.width

    def set_title(self, title: str, note: str = "") -> None:
        if (title, note) != self._titles:
            self._titles = title, note
            self.border_title = Content(one_line(title, 300))
            self.border_subtitle = Content(one_line(note, 300))
