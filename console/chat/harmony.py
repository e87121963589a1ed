"""Splits gpt-oss's Harmony channels as they stream in. Any other text passes through untouched."""

import re
from enum import Enum, auto

from console.chat.reply import ToolCall

_OPENINGS = ("<|channel|>", "<|start|>")
_ENDINGS = ("<|end|>", "<|return|>", "<|call|>", *_OPENINGS)
_ENDING = re.compile("|".join(map(re.escape, _ENDINGS)))
_LEADING_SPACE = re.compile(r"\s{0,32}")
_RECIPIENT = re.compile(r"\bto=(?:functions\.)?([\w.-]+)")
_MESSAGE = "<|message|>"


class _State(Enum):
    UNDECIDED = auto()
    PLAIN = auto()
    HEADER = auto()
    ANSWER = auto()
    REASONING = auto()
    CALL = auto()


class Harmony:
    """Only text that opens with a marker is Harmony, so an answer may mention one."""

    def __init__(self) -> None:
        self._state = _State.UNDECIDED
        self._held = ""
        self._calls: list[tuple[str, list[str]]] = []

    @property
    def was_used(self) -> bool:
        return self._state not in {_State.UNDECIDED, _State.PLAIN}

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [ToolCall(name, "".join(arguments)) for name, arguments in self._calls]

    def feed(self, text: str, *, last: bool = False) -> tuple[str, str]:
        """The reasoning and the answer that `text` adds. What may be the start of a marker is held back."""
        if self._state is _State.PLAIN:
            return "", text
        seen = len(self._held)
        self._held += text
        if self._state is _State.UNDECIDED:
            opening = _LEADING_SPACE.sub("", self._held, count=1)
            if opening.startswith(_OPENINGS):
                self._state = _State.HEADER
            elif last or not any(marker.startswith(opening) for marker in _OPENINGS):
                self._state = _State.PLAIN
                return "", self._held
            else:
                return "", ""
        return self._read_messages(max(seen - len(_MESSAGE), 0), last)

    def _read_messages(self, unsearched: int, last: bool) -> tuple[str, str]:
        found: dict[_State, list[str]] = {_State.REASONING: [], _State.ANSWER: []}
        held, position = self._held, 0
        while True:
            if self._state is _State.HEADER:
                end = held.find(_MESSAGE, max(position, unsearched))
                if end < 0:
                    break
                self._open(held[position:end])
                position = end + len(_MESSAGE)
            body = self._calls[-1][1] if self._state is _State.CALL else found[self._state]
            ending = _ENDING.search(held, position)
            end = ending.start() if ending else len(held) if last else _before_partial_marker(held, position)
            body.append(held[position:end])
            position = end
            if not ending:
                break
            self._state = _State.HEADER
        self._held = held[position:]
        return "".join(found[_State.REASONING]), "".join(found[_State.ANSWER])

    def _open(self, header: str) -> None:
        if recipient := _RECIPIENT.search(header):
            self._calls.append((recipient[1], []))
            self._state = _State.CALL
        else:
            self._state = _State.ANSWER if re.search(r"<\|channel\|>\s*final", header) else _State.REASONING


def _before_partial_marker(text: str, start: int) -> int:
    at = text.rfind("<", start)
    return at if at >= 0 and any(marker.startswith(text[at : at + 12]) for marker in _ENDINGS) else len(text)
