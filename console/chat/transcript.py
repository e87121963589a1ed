"""What a model has said so far, and when."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any

import orjson

from console.chat.harmony import Harmony
from console.chat.reply import ToolCall

_THINK, _THOUGHT = "<think>", "</think>"


@dataclass(slots=True)
class _Call:
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)


class Transcript:
    def __init__(self) -> None:
        self.harmony = Harmony()
        self.pieces = 0
        self.first_at: float | None = None
        self.last_at: float | None = None
        self._verbatim: list[str] = []
        self._reasoning: list[str] = []
        self._content: list[str] = []
        # For each piece of content: where it ends, and when it came.
        self._ends: list[int] = []
        self._times: list[float] = []
        self._calls: list[_Call] = []
        self._latest_calls: dict[int, _Call] = {}
        self._first_call_at: float | None = None

    def add(self, content: str, reasoning: str, at: float, *, last: bool = False) -> tuple[str, str]:
        """Returns the Harmony reasoning and the clean content that this piece adds."""
        if not isinstance(content, str) or not isinstance(reasoning, str):
            raise TypeError("text was expected")
        if content or reasoning:
            self._mark(at)
            self._verbatim.append(content)
        leaked, clean = self.harmony.feed(content, last=last)
        if reasoning or leaked:
            self._reasoning.append(reasoning + leaked)
        if clean:
            self._content.append(clean)
            self._ends.append(len(clean) + (self._ends[-1] if self._ends else 0))
            self._times.append(at)
        return leaked, clean

    def add_call(self, index: int, call_id: str | None, function: dict[str, Any], at: float) -> None:
        """mlx-lm sends a call whole, llama-server its arguments in fragments."""
        self._mark(at)
        if self._first_call_at is None:
            self._first_call_at = at
        call, name, arguments = self._latest_calls.get(index), function.get("name"), function.get("arguments")
        # Ollama may give every call the index 0: a name under another id is then the next call.
        if call is None or (name and call_id and call.id and call_id != call.id):
            call = self._latest_calls[index] = _Call()
            self._calls.append(call)
        call.id, call.name = call.id or str(call_id or ""), call.name or str(name or "")
        if arguments is not None:
            call.arguments.append(arguments if isinstance(arguments, str) else orjson.dumps(arguments).decode())

    def _mark(self, at: float) -> None:
        self.pieces += 1
        self.last_at = at
        if self.first_at is None:
            self.first_at = at

    @property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        native = (ToolCall(call.name, "".join(call.arguments), call.id or None) for call in self._calls)
        return (*native, *self.harmony.tool_calls)

    @property
    def verbatim(self) -> str:
        return "".join(self._verbatim)

    def latest(self, length: int) -> str:
        pieces = self._reasoning[-length:] + (["\n"] if self._reasoning and self._content else [])
        return "".join(pieces + self._content[-length:])[-length:]

    def as_sent(self) -> tuple[str, str]:
        """Reasoning and content with only Harmony taken apart: what a gateway client gets."""
        return "".join(self._reasoning), "".join(self._content)

    def split(self) -> tuple[str, str, float | None]:
        """The reasoning, the answer, and when the answer began."""
        reasoning, content = self.as_sent()
        thought, start = _leading_thought(content, expected=not reasoning)
        answer = content[start:]
        began = self._first_call_at
        if visible := answer.lstrip():
            began = self._times[bisect_right(self._ends, len(content) - len(visible))]
        # The blank lines after reasoning belong to the template; an answer's own indentation stays.
        return (reasoning + thought).strip(), answer.lstrip("\r\n") if reasoning or start else answer, began


def _leading_thought(content: str, *, expected: bool) -> tuple[str, int]:
    """The reasoning in think tags, and where the answer starts. The template may have sent the opening tag."""
    thoughts: list[str] = []
    start = 0
    while True:
        opening = content.find(_THINK, start)
        closing = content.find(_THOUGHT, start)
        if opening >= 0 and not content[start:opening].strip():
            thoughts.append(content[opening + len(_THINK) : closing if closing >= 0 else None])
        elif expected and not start and closing >= 0 and not 0 <= opening < closing:
            thoughts.append(content[:closing])
        else:
            return "".join(thoughts), start
        if closing < 0:
            return "".join(thoughts), len(content)
        start = closing + len(_THOUGHT)
