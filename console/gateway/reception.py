"""One client's request, from its row on arrival to its row's end, however it goes."""

import asyncio
import re
from dataclasses import dataclass, field
from typing import Any

import aiohttp
import orjson
from aiohttp import web

from console.chat.request import RESPONSES, Body
from console.gateway.admission import Admission
from console.gateway.aliases import Aliases, Route
from console.gateway.bodies import SHAPES, check_for_mlx, check_shape, parse_body
from console.gateway.clients import Clients
from console.gateway.refusal import Refusal
from console.gateway.relay import Relay
from console.limits import MAX_BODY_BYTES, MAX_GATEWAY_REQUESTS
from console.registry.schema import LOCAL
from console.store.faults import EXPECTED, explain
from console.store.writers import settle
from console.text import one_line
from console.traffic.client import holder_columns
from console.traffic.endpoint import Endpoint
from console.traffic.recorder import Flight, Halted, Patience, Recorder, State

_PATH = re.compile(r"(?:/as/(?P<name>[^/]+))?/v1/(?P<path>.*?)/?", re.DOTALL)
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HALTED_STATUS = {State.STALLED: 504, State.CLIENT_CLOSED: 499}


@dataclass(slots=True)
class _Visit:
    relay: Relay
    path: str
    # What is known of the request and not yet in its row.
    columns: dict[str, Any] = field(default_factory=dict)
    device: str = LOCAL
    endpoint: Endpoint | None = None


@dataclass(slots=True)
class Reception:
    recorder: Recorder
    session: aiohttp.ClientSession
    aliases: Aliases
    admission: Admission
    clients: Clients
    closing: bool = False

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        try:
            visit = self._arrive(request)
            return await self._see_through(visit)
        except EXPECTED as error:
            # A request that cannot be recorded is not served.
            refusal = Refusal(500, "store_failed", str(explain(error)))
            return web.Response(status=500, body=refusal.body, content_type="application/json")

    def _arrive(self, request: web.BaseRequest) -> _Visit:
        matched = _PATH.fullmatch(request.path)
        path = one_line(matched["path"] if matched else request.path, 100)
        caller = self.clients.identify(request, matched["name"] if matched else None)
        settings = self.admission.settings
        flight = self.recorder.arrive(
            path,
            Patience(settings.stall_seconds, settings.total_seconds),
            client=caller.name,
            program=caller.program,
            label=path.removesuffix("/completions"),
            phase="receiving its body",
        )
        self.clients.complete_later(caller, flight.id)
        flight.secrets += filter(str.isascii, request.headers.get("Authorization", "").split()[-1:])
        return _Visit(Relay(request, self.recorder, flight, None if caller.named_itself else caller.lookup), path)

    async def _see_through(self, visit: _Visit) -> web.StreamResponse:
        relay, flight = visit.relay, visit.relay.flight
        doubtful = False
        try:
            async with flight.watched():
                response = await self._serve(visit)
            error = relay.reply.error if relay.reply else None
            doubtful = bool(error) and (flight.status == 200 or "generation thread died" in (error or ""))
            return response
        except Refusal as refusal:
            doubtful = refusal.code == "server_failed"
            self._end(visit, State.FAILED, str(refusal), refusal.status)
            return await relay.answer_with(refusal)
        except Halted as halted:
            doubtful = halted.state is State.STALLED
            status = _HALTED_STATUS.get(halted.state, 502)
            self._end(visit, halted.state, str(halted), status)
            return await relay.answer_with(Refusal(status, halted.state.value, str(halted)))
        except (asyncio.CancelledError, ConnectionError):
            if self.closing:
                self._end(visit, State.FAILED, "the gateway was stopped", 503)
            else:
                self._end(visit, State.CLIENT_CLOSED, "the client left", 499)
            raise
        finally:
            self._end(visit, State.FAILED, "the gateway failed; its log says why", 500)
            if visit.endpoint:
                answered = relay.reply is not None and not relay.reply.error
                self.admission.landed(visit.endpoint, answered=answered, doubtful=doubtful)

    def _end(self, visit: _Visit, state: State, error: str | None, status: int) -> None:
        flight = visit.relay.flight
        if flight.id in self.recorder.flights:
            holder = {} if flight.sent_clock else holder_columns(self.recorder.store, visit.device)
            self.recorder.land(flight, state, error, status=status, **visit.columns, **holder)

    async def _serve(self, visit: _Visit) -> web.StreamResponse:
        request, flight, path = visit.relay.request, visit.relay.flight, visit.path
        self._guard(request)
        if request.method == "GET" and path.partition("/")[0] == "models":
            return await self._list_models(visit)
        if path not in SHAPES or request.method != "POST":
            served = ", ".join(f"/v1/{each}" for each in SHAPES)
            raise Refusal(
                405 if path in SHAPES else 404, "unknown_url", f"This serves GET /v1/models and POST {served}."
            )
        body = await self._read_body(visit)
        model = self.aliases.model(body["model"])
        visit.device = visit.columns["device"] = model.device
        if path == RESPONSES and not model.responses_api:
            message = f"unavailable: {model.alias} has no Responses API. Use /v1/chat/completions."
            raise Refusal(400, "unavailable", message)
        route = await self.aliases.route(model)
        if model.runtime == "mlx-lm":
            check_for_mlx(body, route.vocabulary)
        visit.endpoint = self._admit_at_once(visit, flight, route) or await self.admission.wait(
            flight, model, route.target
        )
        if visit.endpoint.target != route.target:
            self.aliases.forget(model.alias)
        return await visit.relay.pass_on(self.session, visit.endpoint, path, body)

    def _admit_at_once(self, visit: _Visit, flight: Flight, route: Route) -> Endpoint | None:
        store = self.recorder.store
        settle(store)
        with store.write():
            endpoint = self.admission.try_at_once(flight, route.model, route.target, **visit.columns)
            if endpoint is None:
                store.update("requests", flight.id, phase="queued", **visit.columns)
        visit.columns.clear()
        return endpoint

    def _guard(self, request: web.BaseRequest) -> None:
        # A web page can reach loopback too: by a form or fetch, which send Origin, or by its own name rebound to it.
        host, origin = request.headers.get("Host", ""), request.headers.get("Origin")
        if not _OWN_HOST.fullmatch(host):
            raise Refusal(403, "foreign_host", "The gateway answers only to 127.0.0.1 and localhost.")
        if origin is not None and origin != f"http://{host}":
            raise Refusal(403, "foreign_origin", "The gateway does not serve web pages.")
        if len(self.recorder.flights) > MAX_GATEWAY_REQUESTS:
            message = f"Over the limit of {MAX_GATEWAY_REQUESTS} requests in flight or queued. Try again later."
            raise Refusal(429, "too_many_requests", message)

    async def _read_body(self, visit: _Visit) -> Body:
        request, flight = visit.relay.request, visit.relay.flight
        too_large = Refusal(413, "body_too_large", f"The body is over the limit of {MAX_BODY_BYTES // 2**20} MiB.")
        if (request.content_length or 0) > MAX_BODY_BYTES:
            raise too_large
        if request.headers.get("Expect", "").lower() == "100-continue" and request.transport:
            request.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        content = bytearray()
        try:
            async with asyncio.timeout(flight.patience.stall_seconds):
                async for data in request.content.iter_any():
                    content += data
                    if len(content) > MAX_BODY_BYTES:
                        raise too_large
        except TimeoutError:
            raise Refusal(408, "body_timeout", "The body never finished arriving.") from None
        except web.RequestPayloadError:
            raise Refusal(400, "malformed_body", "The body's framing or encoding is broken.") from None
        visit.columns["body"] = self.recorder.store.put(flight.redact_bytes(bytes(content)))
        body = parse_body(bytes(content))
        if isinstance(alias := body.get("model"), str):
            visit.columns["model"] = flight.redact(one_line(alias, 100))
        check_shape(visit.path, body)
        return body

    async def _list_models(self, visit: _Visit) -> web.Response:
        alias = visit.path.partition("/")[2]
        aliases = [self.aliases.model(alias).alias] if alias else list(self.aliases.registry.models)
        models = [{"id": each, "object": "model", "created": 0, "owned_by": "lab"} for each in aliases]
        await visit.relay.named()
        self._end(visit, State.DONE, None, 200)
        listed = models[0] if alias else {"object": "list", "data": models}
        return web.Response(body=orjson.dumps(listed), content_type="application/json")
