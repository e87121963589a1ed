"""Letting requests onto a device, in the order of their arrival, and loading the models that they ask for."""

import asyncio
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from console.device.occupants import open_server, open_tickets, ticket_label
from console.device.queue import PATIENCE_SECONDS, join_queue, share, turn
from console.gateway.refusal import Refusal
from console.registry.schema import Gateway, Model
from console.servers.launch import parallel_requests
from console.servers.probe import PROBE_SECONDS, probe
from console.servers.start import start_model
from console.store.db import Row
from console.store.events import record_event
from console.store.faults import EXPECTED, explain
from console.store.writers import settle
from console.text import duration
from console.traffic.client import Client, holder_columns
from console.traffic.endpoint import Endpoint, external_endpoint, server_endpoint
from console.traffic.recorder import Flight

_POLL_SECONDS = 0.05
_FRUITLESS_RESTARTS = 3
_REST_SECONDS = 60


@dataclass(slots=True)
class _Waiter:
    flight: Flight
    model: Model
    target: str
    admitted: asyncio.Future[Endpoint] = field(default_factory=asyncio.Future)
    phase: str = ""
    since: float = field(default_factory=time.monotonic)
    held_up_since: float | None = None


class Admission:
    def __init__(self, client: Client, settings: Gateway) -> None:
        self.settings = settings
        self._client = client
        self._store = client.store
        self._waiting: list[_Waiter] = []
        self._wake = asyncio.Event()
        # By target.
        self._loads: dict[str, asyncio.Task[None]] = {}
        self._checks: dict[str, asyncio.Task[None]] = {}
        self._restarts: dict[str, list[float]] = {}

    def try_at_once(self, flight: Flight, model: Model, target: str, **columns: Any) -> Endpoint | None:
        """The usual case. Call it in a write transaction: the queue is then read and the request marked as one step."""
        if any(waiter.model.device == model.device for waiter in self._waiting):
            return None
        found = self._way_in(model, target, self._flying())
        if isinstance(found, Endpoint):
            self._client.recorder.depart(flight, found, **columns, **holder_columns(self._store, model.device))
            return found
        return None

    async def wait(self, flight: Flight, model: Model, target: str) -> Endpoint:
        waiter = _Waiter(flight, model, target)
        self._waiting.append(waiter)
        self._wake.set()
        try:
            return await waiter.admitted
        finally:
            self._waiting.remove(waiter)
            self._wake.set()

    def landed(self, endpoint: Endpoint, *, answered: bool, doubtful: bool) -> None:
        if answered:
            self._restarts.pop(endpoint.target, None)
        elif doubtful and endpoint.target not in self._checks:
            self._checks[endpoint.target] = asyncio.create_task(self._check(endpoint))
        if self._waiting:
            self._wake.set()

    async def dispatch(self) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), _POLL_SECONDS if self._waiting else None)
            self._wake.clear()
            try:
                self._admit_waiting()
            except EXPECTED as error:
                self._refuse(None, Refusal(500, "store_failed", str(explain(error))))
            # A load that nobody waits for any more gives up its place in the queue.
            for target, load in self._loads.items():
                if load.get_name() == "queued" and all(waiter.target != target for waiter in self._waiting):
                    load.cancel()

    def _flying(self) -> Counter[str | None]:
        return Counter(flight.target for flight in self._client.recorder.flights.values())

    def _way_in(self, model: Model, target: str, flying: Counter[str | None]) -> Endpoint | Row | str | None:
        """The endpoint to use; or the ticket in the way; or what else is waited for; or None if a load is needed."""
        tickets = open_tickets(self._store, model.device)
        if tickets and tickets[0]["shares"] != target:
            return tickets[0]
        if target in self._checks:
            return "waiting for a health check"
        server = open_server(self._store, model.device) if model.managed else None
        if model.managed and not (server and server["target"] == target and server["state"] == "ready"):
            return tickets[0] if tickets else None
        if flying[target] >= (parallel_requests(model) or float("inf")):
            return f"waiting for one of {flying[target]} slots"
        return server_endpoint(model, server) if server else external_endpoint(model)

    def _admit_waiting(self) -> None:
        if not self._waiting:
            return
        settle(self._store)
        admitted, flying = [], self._flying()
        blocked: dict[str, Row | str | None] = {}
        with self._store.write():
            for waiter in self._waiting:
                if waiter.admitted.done():
                    continue
                model, target = waiter.model, waiter.target
                found = blocked[target] if target in blocked else self._way_in(model, target, flying)
                if isinstance(found, Endpoint):
                    self._client.recorder.depart(waiter.flight, found, **holder_columns(self._store, model.device))
                    flying[target] += 1
                    admitted.append((waiter, found))
                else:
                    blocked[target] = found
                    self._keep_waiting(waiter, found)
        for waiter, endpoint in admitted:
            waiter.admitted.set_result(endpoint)

    def _keep_waiting(self, waiter: _Waiter, obstacle: Row | str | None) -> None:
        now = time.monotonic()
        if not isinstance(obstacle, str):
            self._load(waiter.model, waiter.target)
        if isinstance(obstacle, Row) and obstacle["writer_id"] != self._client.recorder.writer.id:
            phase = f"waiting for {ticket_label(obstacle)}"
            waiter.held_up_since = waiter.held_up_since or now
            if now - waiter.held_up_since > self.settings.wait_seconds:
                message = (
                    f"The device is held by {ticket_label(obstacle)}, pid {obstacle['pid']}, so {waiter.model.alias} "
                    f"could not be served within {duration(self.settings.wait_seconds)}. Try again later."
                )
                waiter.admitted.set_exception(Refusal(503, "device_held", message))
                return
        else:
            phase = (
                obstacle
                if isinstance(obstacle, str)
                else f"loading {obstacle['model'] if obstacle else waiter.model.alias}"
            )
        if now - waiter.since > self.settings.total_seconds:
            waiter.admitted.set_exception(Refusal(503, "queue_timeout", f"Gave up {phase}. Try again later."))
        elif phase != waiter.phase:
            waiter.phase = phase
            self._store.update("requests", waiter.flight.id, phase=phase)

    def _load(self, model: Model, target: str, *, name: str = "queued") -> None:
        if target not in self._loads:
            self._loads[target] = load = asyncio.create_task(self._take_turn(model, target), name=name)
            load.add_done_callback(lambda _: self._loads.pop(target))

    async def _take_turn(self, model: Model, target: str) -> None:
        store = self._store
        patience = min(PATIENCE_SECONDS, self.settings.stall_seconds, self.settings.wait_seconds)
        try:
            ticket = join_queue(store, self._client.recorder.writer, model.device, "server", model=model.alias)
            async with turn(store, ticket, lambda _phase: None, patience):
                self._loads[target].set_name("loading")
                if model.managed:
                    self._count_restart(model, target)
                    loaded = (await start_model(self._client, model, lambda _phase: None)).target
                    for waiter in self._waiting:
                        # The files may have changed since the request came.
                        waiter.target = loaded if waiter.target == target else waiter.target
                # Before the ticket goes, or the next holder would take the device from those who waited for this.
                share(store, ticket, loaded if model.managed else target)
                self._admit_waiting()
        except Refusal as refusal:
            self._refuse(target, refusal)
        except EXPECTED as error:
            self._refuse(target, Refusal(503, "load_failed", str(explain(error))))

    def _count_restart(self, model: Model, target: str) -> None:
        last = self._store.one("select * from servers where device = ? order by id desc limit 1", model.device)
        if last is None or last["target"] != target or last["state"] not in {"wedged", "dead"}:
            return
        restarts = self._restarts.setdefault(target, [])
        if len(restarts) >= _FRUITLESS_RESTARTS and time.monotonic() - restarts[-1] < _REST_SECONDS:
            message = f"{len(restarts)} restarts of {model.alias} brought no progress. See its log, {last['log']}."
            raise Refusal(503, "server_broken", message)
        restarts.append(time.monotonic())
        record_event(self._store, "restart", f"the gateway found the server {last['state']}", model=model.alias)

    async def _check(self, endpoint: Endpoint) -> None:
        try:
            with suppress(*EXPECTED):
                finding = await probe(self._client, endpoint, min(self.settings.stall_seconds, PROBE_SECONDS))
                state = self._store.value("select state from servers where id = ?", endpoint.server_id)
                # A holder restarts its own server, and one that was stopped on purpose stays stopped.
                if (
                    finding.broken
                    and state in {"wedged", "dead"}
                    and not open_tickets(self._store, endpoint.model.device)
                ):
                    self._load(endpoint.model, endpoint.target, name="restart")
        finally:
            del self._checks[endpoint.target]
            self._wake.set()

    def _refuse(self, target: str | None, refusal: Refusal) -> None:
        for waiter in self._waiting:
            if target in {None, waiter.target} and not waiter.admitted.done():
                waiter.admitted.set_exception(refusal)
