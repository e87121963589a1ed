"""What a stored request asked and got."""

import shlex

import orjson

from console.chat.parser import parse_reply
from console.store.db import Store
from console.traffic.tail import Request


def reply_text(store: Store, request: Request) -> str:
    """The latest text of an open request, and the whole of one that has ended."""
    if request.is_open:
        return request.latest_text or ""
    raw = store.find(request.reply)
    if raw is None:
        return "(pruned: only its digest is kept)" if request.reply else ""
    reply = parse_reply(raw)
    calls = [f"→ {call.name}({call.arguments})" for call in reply.tool_calls]
    parts = [reply.reasoning and f"(reasoning) {reply.reasoning}\n", reply.answer, *calls]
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
