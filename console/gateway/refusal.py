"""The gateway's own answers, in the shape that OpenAI's clients read."""

import orjson
from aiohttp import web

from console.store.faults import explain


class Refusal(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.code = code

    @property
    def body(self) -> bytes:
        kind = "invalid_request_error" if self.status < 500 else "server_error"
        return orjson.dumps({"error": {"message": str(self), "type": kind, "code": self.code}})

    def response(self) -> web.Response:
        return web.Response(status=self.status, body=self.body, content_type="application/json")


def store_failure(error: BaseException) -> Refusal:
    return Refusal(500, "store_failed", str(explain(error)))
