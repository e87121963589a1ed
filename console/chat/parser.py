"""The one reply parser: streamed or whole; chat, completions or responses; split at any byte."""

import re
from typing import Any, NamedTuple

import orjson

from console.chat.reply import Reply
from console.chat.transcript import Transcript
from console.text import one_line

_KEEPALIVE = re.compile(rb": keepalive (\d{1,12})/(\d{1,12})")
_GZIP = b"\x1f\x8b"
# What reading JSON of an unexpected shape raises.
_MISSHAPEN = (ValueError, TypeError, AttributeError, KeyError, IndexError)


class Event(NamedTuple):
    """One JSON message of a reply, and the text that it adds once Harmony is taken apart."""

    payload: dict[str, Any]
    leaked_reasoning: str = ""
    content: str = ""


class ReplyParser:
    def __init__(self) -> None:
        self.transcript = Transcript()
        self.streamed: bool | None = None
        # Rises with each token and each step of prefill. A keep-alive or a bare role leaves it alone.
        self.progress = 0
        self.prefill: tuple[int, int] | None = None
        self.finish: str | None = None
        self.ended = False
        self.usage: dict[str, Any] = {}
        self._unread: list[bytes] = []
        self._start = b""
        self._last_at = 0.0
        self._error: str | None = None
        self._fingerprint: str | None = None

    def feed(self, data: bytes, at: float = 0.0) -> list[Event]:
        """`at` is the time since the request was sent."""
        self._last_at = at
        self._unread.append(data)
        if len(self._start) < 300:
            self._start = (self._start + data).lstrip()[:300]
        if self.streamed is None and self._start:
            self.streamed = not self._start.startswith(b"{")
        if not self.streamed:
            self.progress += bool(data.strip())
            return []
        if b"\n" not in data:
            return []
        *lines, rest = b"".join(self._unread).split(b"\n")
        self._unread = [rest]
        return [event for line in lines if line and (event := self._read_line(line, at))]

    def close(self, status: int = 200) -> Reply:
        rest = b"".join(self._unread)
        self._unread = []
        if self.streamed:
            self._read_line(rest, self._last_at)
        elif rest.strip() and self._read_json(rest, self._last_at):
            self.finish = self.finish or ("stop" if self.transcript.pieces else None)
        self.transcript.add("", "", self._last_at, last=True)
        reasoning, answer, answer_at = self.transcript.split()
        usage = self.usage
        details = usage.get("prompt_tokens_details") or usage.get("input_tokens_details")
        completion_tokens = _count(usage.get("completion_tokens", usage.get("output_tokens")))
        return Reply(
            answer=answer,
            reasoning=reasoning,
            tool_calls=self.transcript.tool_calls,
            finish=self.finish,
            error=self._fault(status),
            fingerprint=self._fingerprint,
            prompt_tokens=_count(usage.get("prompt_tokens", usage.get("input_tokens"))) or None,
            completion_tokens=completion_tokens or (None if self.transcript.pieces else completion_tokens),
            cached_tokens=_count(details.get("cached_tokens")) if isinstance(details, dict) else None,
            first_token_seconds=self.transcript.first_at if self.streamed else None,
            first_answer_seconds=answer_at if self.streamed else None,
            tokens_per_second=self._decode_speed(completion_tokens),
        )

    def _fault(self, status: int) -> str | None:
        start = one_line(self._start.decode(errors="replace"), 200)
        if 300 <= status < 400:
            return f"HTTP {status}: a redirect, which is not followed. Set `url` to where it leads"
        if self._start.startswith(_GZIP):
            return f"HTTP {status}: the reply is compressed with gzip, though no compression was asked for"
        if status >= 400:
            return f"HTTP {status}: {self._error or start or 'no body'}"
        if self._error or self.finish:
            return self._error
        if self._start.startswith((b"data:", b":", b"event:")) or not start:
            return "the stream was cut before the reply finished"
        return f"not a model's reply: {start}"

    def _decode_speed(self, tokens: int | None) -> float | None:
        """From the first token to the last, so that prefill is left out."""
        span = (self.transcript.last_at or 0) - (self.transcript.first_at or 0)
        return (tokens - 1) / span if tokens and tokens > 1 and span > 0 else None

    def _read_line(self, line: bytes, at: float) -> Event | None:
        if line.startswith(b"data:"):
            data = line[5:].strip()
            self.ended |= data == b"[DONE]"
            return self._read_json(data, at) if data and data != b"[DONE]" else None
        if keepalive := _KEEPALIVE.match(line):
            self._note_prefill(int(keepalive[1]), int(keepalive[2]))
        return None

    def _read_json(self, data: bytes, at: float) -> Event | None:
        before = self.transcript.pieces
        try:
            event = self._read_payload(orjson.loads(data), at)
        except _MISSHAPEN:
            self._error = self._error or f"a malformed reply: {one_line(data[:800].decode(errors='replace'), 200)}"
            return None
        self.progress += self.transcript.pieces - before
        return event

    def _read_payload(self, payload: dict[str, Any], at: float) -> Event:
        if usage := payload.get("usage"):
            self.usage = dict(usage)
        if fault := payload.get("error") or payload.get("detail"):
            self._error = _error_text(fault)
        if prefill := payload.get("prompt_progress"):
            self._note_prefill(int(prefill["processed"]), int(prefill["total"]))
        if not self._fingerprint and (fingerprint := payload.get("system_fingerprint")):
            self._fingerprint = str(fingerprint)
        event = Event(payload)
        for choice in payload.get("choices") or ():
            if choice.get("index"):
                self.progress += 1
            else:
                event = Event(payload, *self._read_choice(choice, at))
        if "choices" not in payload:
            self._read_other_api(payload, at)
        return event

    def _read_choice(self, choice: dict[str, Any], at: float) -> tuple[str, str]:
        message = choice.get("delta") or choice.get("message") or {}
        if finish := choice.get("finish_reason"):
            self.finish = str(finish)
            if finish in {"error", "abort"}:
                self._error = self._error or f"the server ended the reply with {finish!r}"
        for position, call in enumerate(message.get("tool_calls") or ()):
            self.transcript.add_call(int(call.get("index", position)), call.get("id"), call.get("function") or {}, at)
        content = message.get("content") or message.get("refusal") or choice.get("text") or ""
        reasoning = message.get("reasoning_content") or message.get("reasoning") or ""
        return self.transcript.add(content, reasoning, at, last=bool(finish))

    def _read_other_api(self, payload: dict[str, Any], at: float) -> None:
        """The Responses API, and embeddings."""
        kind = payload.get("type") or ""
        if kind == "response.output_text.delta":
            self.transcript.add(payload["delta"], "", at)
        elif kind in {"response.reasoning_text.delta", "response.reasoning_summary_text.delta"}:
            self.transcript.add("", payload["delta"], at)
        elif kind.endswith(".delta"):
            self.progress += 1
        elif "error" in {kind, payload.get("object")}:
            self._error = self._error or _error_text(payload)
        elif kind in {"response.completed", "response.incomplete", "response.failed"}:
            self._read_response(payload["response"], at)
        elif "output" in payload:
            self._read_response(payload, at)
        elif payload.get("data") and "embedding" in payload["data"][0]:
            self.finish = "stop"

    def _read_response(self, response: dict[str, Any], at: float) -> None:
        self.usage = dict(response.get("usage") or {})
        self.finish = "length" if response.get("status") == "incomplete" else "stop"
        if response.get("status") == "failed":
            self._error = _error_text(response.get("error") or "the response failed")
        streamed_already = self.transcript.pieces > 0
        for index, item in enumerate(response.get("output") or ()):
            if item.get("type") == "function_call":
                self.transcript.add_call(index, item.get("call_id"), item, at)
            elif not streamed_already:
                text = "".join(part.get("text") or "" for part in item.get("content") or item.get("summary") or ())
                self.transcript.add(*(("", text) if item.get("type") == "reasoning" else (text, "")), at)

    def _note_prefill(self, done: int, total: int) -> None:
        if 0 <= done <= total < 2**40 and done > (self.prefill[0] if self.prefill else -1):
            self.prefill = done, total
            self.progress += 1


def parse_reply(raw: bytes, status: int = 200) -> Reply:
    """For stored bytes. Its timings mean nothing: the request's row has the real ones."""
    parser = ReplyParser()
    parser.feed(raw)
    return parser.close(status)


def _count(value: object) -> int | None:
    return value if type(value) is int and 0 <= value < 2**40 else None


def _error_text(fault: Any) -> str:
    if isinstance(fault, list):
        return "; ".join(map(_error_text, fault))
    if isinstance(fault, dict):
        place = ".".join(map(str, fault.get("loc") or ()))
        fault = f"{place} {fault.get('message') or fault.get('msg') or fault}"
    return one_line(str(fault), 500)
