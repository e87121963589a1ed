"""A case's turns, from its first message to its answer."""

from collections.abc import Sequence
from typing import Any

from console.chat.reply import ToolCall
from console.checks.base import Answer
from console.suites.case import Prompt


class Conversation:
    """Does no I/O, so replaying stored replies gives the same answer again."""

    def __init__(self, prompt: Prompt, *, native_tools: bool) -> None:
        self.messages: list[dict[str, Any]] = [{"role": turn.role, "content": turn.content} for turn in prompt.messages]
        self.tools: list[dict[str, Any]] | None = None

    def advance(self, text: str, tool_calls: Sequence[ToolCall] = ()) -> Answer | None:
        """Take the model's turn. None means that `messages` has grown and is to be sent again."""
        return Answer(text)
