"""A server's reply, as the client asked for it: under its alias, streamed or whole, and free of Harmony."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import orjson

from console.chat.parser import Event, ReplyParser
from console.chat.reply import ToolCall
from console.chat.request import CHAT, COMPLETIONS, EMBEDDINGS, RESPONSES, Body

DONE = b"data: [DONE]\n\n"
_CHUNK_KINDS = {CHAT: "chat.completion.chunk", COMPLETIONS: "text_completion"}


@dataclass(slots=True)
class Answers:
    path: str
    asked: Body
    request_id: int
    parser: ReplyParser
    last: dict[str, Any] = field(default_factory=dict)
    has_sent_role: bool = False

    @property
    def streams(self) -> bool:
        return bool(self.asked.get("stream")) and self.path != EMBEDDINGS

    def note(self, events: list[Event]) -> None:
        if events:
            self.last = events[-1].payload

    def stream(self, events: list[Event]) -> bytes:
        return b"".join(map(self._responses_event if self.path == RESPONSES else self._chunk, events))

    def _responses_event(self, event: Event) -> bytes:
        if isinstance(response := event.payload.get("response"), dict):
            response["model"] = self.asked["model"]
        return b"event: %b\n%b" % (orjson.dumps(event.payload.get("type"))[1:-1], sse(event.payload))

    def _chunk(self, event: Event) -> bytes:
        chunk = event.payload
        if "prompt_progress" in chunk and not self.asked.get("return_progress"):
            return b""
        choices = chunk.get("choices")
        # An error goes out once, at the end, with any key taken out of it.
        if chunk.get("error") or not (choices or self.asked.get("stream_options", {}).get("include_usage")):
            return b""
        chunk |= {"model": self.asked["model"], "object": _CHUNK_KINDS[self.path]}
        if self.path == CHAT and choices and not choices[0].get("index"):
            self._clean(choices[0], "delta", event.leaked_reasoning, event.content)
            # mlx-lm repeats the role in each chunk, and clients join it up as they do the text.
            choices[0]["delta"].pop("role", None)
            choices[0]["delta"] |= {} if self.has_sent_role else {"role": "assistant"}
            self.has_sent_role = True
        return sse(chunk)

    def _clean(self, choice: dict[str, Any], key: str, leaked_reasoning: str, content: str) -> None:
        message = choice[key] = choice.get(key) or {}
        if content or message.get("content"):
            message["content"] = content
        if leaked_reasoning:
            message["reasoning"] = message["reasoning_content"] = leaked_reasoning
        for index, call in enumerate(message.get("tool_calls") or ()):
            if (call.get("function") or {}).get("name") and not call.get("id"):
                call["id"] = self._call_id(call.get("index", index))
        if choice.get("finish_reason") == "stop" and (calls := self.parser.transcript.harmony.tool_calls):
            message["tool_calls"] = self._calls(calls)
            choice["finish_reason"] = "tool_calls"

    def whole(self, raw: bytes) -> dict[str, Any]:
        """Call it once the parser is closed."""
        reasoning, content = self.parser.transcript.as_sent()
        if not self.parser.streamed:
            whole: dict[str, Any] = orjson.loads(raw)
            if self.path == CHAT and whole.get("choices") and self.parser.transcript.harmony.was_used:
                self._clean(whole["choices"][0], "message", reasoning, content)
        elif self.path == RESPONSES:
            whole = self.last.get("response") or {}
        else:
            whole = {key: self.last[key] for key in ("id", "created", "system_fingerprint") if key in self.last}
            whole["object"] = "chat.completion" if self.path == CHAT else "text_completion"
            whole["choices"] = [self._choice(reasoning, content)]
            whole |= {"usage": self.parser.usage} if self.parser.usage else {}
        return whole | {"model": self.asked["model"]}

    def whole_as_stream(self, raw: bytes) -> bytes:
        """For a server that answers whole whatever it is asked."""
        whole = self.whole(raw)
        if self.path == RESPONSES:
            return self._responses_event(Event({"type": "response.completed", "response": whole}))
        for choice in whole.get("choices") or ():
            if "message" in choice:
                choice["delta"] = choice.pop("message")
                for index, call in enumerate(choice["delta"].get("tool_calls") or ()):
                    call["index"] = index
        return sse(whole | {"object": _CHUNK_KINDS[self.path]})

    def _choice(self, reasoning: str, content: str) -> dict[str, Any]:
        finish, calls = self.parser.finish, self.parser.transcript.tool_calls
        if self.path == COMPLETIONS:
            return {"index": 0, "finish_reason": finish, "text": self.parser.transcript.verbatim}
        message: dict[str, Any] = {"role": "assistant", "content": content or (None if calls or reasoning else "")}
        if reasoning:
            message["reasoning"] = message["reasoning_content"] = reasoning
        if calls:
            message["tool_calls"] = self._calls(calls)
        return {"index": 0, "finish_reason": "tool_calls" if calls and finish == "stop" else finish, "message": message}

    def _calls(self, calls: Sequence[ToolCall]) -> list[dict[str, Any]]:
        return [
            {
                "index": index,
                "id": call.id or self._call_id(index),
                "type": "function",
                "function": {"name": call.name, "arguments": call.arguments},
            }
            for index, call in enumerate(calls)
        ]

    def _call_id(self, index: int) -> str:
        """Harmony gives a call none, and clients need one to answer with."""
        return f"call_{self.request_id}_{index}"


def sse(payload: dict[str, Any]) -> bytes:
    return b"data: %b\n\n" % orjson.dumps(payload)
