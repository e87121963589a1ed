"""Help, made from the bindings themselves."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from screens.dialogs.ask import Dialog
from screens.widgets.bars import key_name
from screens.widgets.reader import Block, Prose, Reader


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,q", "dismiss", show=False)]

    def __init__(self, groups: Sequence[tuple[str, Sequence[Binding]]]) -> None:
        super().__init__()
        self.reader = Reader(id="help")
        self.reader.set_title("Keys", "j k scroll · esc closes")
        self._groups = groups

    def compose(self) -> ComposeResult:
        yield self.reader

    def on_mount(self) -> None:
        blocks: list[Block] = []
        for title, bindings in self._groups:
            keys = [Prose(each.tooltip or each.description, label=f"  {key_name(each):11}") for each in bindings]
            blocks += [(title, "accent"), *keys, ""]
        self.reader.show(blocks[:-1])
