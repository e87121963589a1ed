"""What a stored request asked and got."""

import shlex
from typing import Any

import orjson

from console.chat.parser import parse_reply
from console.chat.reply import Reply
from console.store.db import Store
from console.traffic.tail import Request


def answer_text(reply: Reply) -> str:
    """With its tool calls."""
    calls = [f"→ {call.name}({call.arguments})" for call in reply.tool_calls]
    return "\n".join(filter(None, [reply.answer, *calls]))


def reply_text(store: Store, request: Request) -> str:
    """The latest text of an open request, and the whole of one that has ended."""
    if request.is_open:
        return request.latest_text or ""
    raw = store.find(request.reply)
    if raw is None:
        return "(pruned: only its digest is kept)" if request.reply else ""
    reply = parse_reply(raw)
    parts = [reply.reasoning and f"(reasoning) {reply.reasoning}\n", answer_text(reply)]
    return "\n".join(filter(None, parts)) or raw[:2000].decode(errors="replace")


def as_curl(store: Store, request: Request, gateway_url: str) -> str | None:
    """A command that sends the request again through the gateway. None when its body was never stored, or pruned."""
    content = store.find(request.body)
    if content is None:
        return None
    try:
        # The lab's own requests carry the name that the server wanted, and the gateway wants the alias.
        content = orjson.dumps(orjson.loads(content) | ({"model": request.model} if request.model else {}))
    except (ValueError, TypeError):
        content = content.replace(b"\0", b"")
    words = ["curl", "-N", f"{gateway_url}/{request.endpoint}", "-H", "Content-Type: application/json", "--data-raw"]
    return shlex.join([*words, content.decode(errors="replace")])


def readable_messages(body: dict[str, Any]) -> list[tuple[str, str]]:
    """The (role, text) pairs of a request's body, with images named and not spelled out."""
    given = body.get("messages") or body.get("input") or body.get("prompt") or []
    messages = given if isinstance(given, list) else [given]
    return [
        (str(message.get("role", "input")), _text_of(message))
        if isinstance(message, dict)
        else ("prompt", str(message))
        for message in messages
    ]


def _text_of(message: dict[str, Any]) -> str:
    content = message.get("content") or ""
    parts = content if isinstance(content, list) else [content]
    texts = [
        str(part.get("text") or f"[{part.get('type')}]") if isinstance(part, dict) else str(part) for part in parts
    ]
    calls = message.get("tool_calls")
    return "\n".join(filter(None, [*texts, calls and f"→ {orjson.dumps(calls).decode()}"]))
