"""A model server that answers at once and costs next to nothing, so that a benchmark measures its client."""

import asyncio
import re
import sys

import orjson
import uvloop

_LENGTH = re.compile(rb"(?i)content-length: *(\d+)")
_USAGE = {"prompt_tokens": 12, "completion_tokens": 4, "total_tokens": 16}


def reply_to(body):
    """`Repeat exactly: X` gets X, `!chunks N` a stream of N words, and `!hang` nothing."""
    question = body["messages"][-1]["content"]
    question = question if isinstance(question, str) else question[-1]["text"]
    if question == "!hang":
        return None
    pieces = ["word "] * int(question[8:]) if question.startswith("!chunks") else [question.rpartition("exactly: ")[2]]
    head = {"id": "x", "created": 1, "model": body.get("model")}
    if not body.get("stream"):
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "".join(pieces)}}
        return b"application/json", orjson.dumps(
            head | {"object": "chat.completion", "choices": [choice], "usage": _USAGE}
        )
    chunks = [{"choices": [{"index": 0, "delta": {"content": piece}, "finish_reason": None}]} for piece in pieces]
    chunks += [{"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}, {"choices": [], "usage": _USAGE}]
    head["object"] = "chat.completion.chunk"
    return b"text/event-stream", b"".join(
        b"data: %b\n\n" % orjson.dumps(head | each) for each in chunks
    ) + b"data: [DONE]\n\n"


class Instant(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport, self.unread = transport, b""

    def data_received(self, data):
        self.unread += data
        head, gap, rest = self.unread.partition(b"\r\n\r\n")
        length = int(found[1]) if (found := _LENGTH.search(head)) else 0
        if gap and len(rest) >= length:
            self.unread = rest[length:]
            if reply := reply_to(orjson.loads(rest[:length])) if length else (b"application/json", b'{"data": []}'):
                kind, content = reply
                self.transport.write(
                    b"HTTP/1.1 200 OK\r\nContent-Type: %b\r\nContent-Length: %d\r\n\r\n%b"
                    % (kind, len(content), content)
                )


async def serve(port):
    await (await asyncio.get_running_loop().create_server(Instant, "127.0.0.1", port, backlog=1024)).serve_forever()


if __name__ == "__main__":
    uvloop.run(serve(int(sys.argv[1])))
