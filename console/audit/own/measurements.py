"""A measured trial rests on its own requests, and their counts and timings fit their stored replies."""

from collections.abc import Iterator

import orjson

from console.audit.own.scope import UNREADABLE, Faults, trial_name
from console.run_kinds import kind_names, measurement
from console.store import requests, trials
from console.store.db import Row, Store
from console.store.requests import Request, State
from console.traffic.contents import stored_reply

# Arrival times are not in a reply's bytes, so a timing can only be held against the request's whole time.
_SLACK = 1.25
_SLACK_SECONDS = 0.6


def check_measurements(store: Store, run: Row, broken: Faults, unproved: Faults) -> None:
    """Timings that do not add up are only unproved: a server may dawdle after its last token."""
    for trial in store.all("select * from trials where run_id = ? and outcome = 'measured'", run["id"]):
        try:
            turns = orjson.loads(trial["turns"] or "[]")
            sent = requests.with_ids(store, turns)
            fault = _trial_fault(store, run, trial) or next(_request_faults(store, trial, sent), None)
        except UNREADABLE as error:
            sent, fault = [], f"cannot be read again: {error}"
        if fault:
            broken.add(f"{trial_name(trial)} {fault}")
        unproved.extend(f"{trial_name(trial)} {doubt}" for request in sent if (doubt := _timing_doubt(request)))


def _trial_fault(store: Store, run: Row, trial: Row) -> str | None:
    if run["kind"] not in kind_names():
        return f"is measured, in a {run['kind']} run"
    return measurement(run["kind"]).trial_fault(store, trials.get(store, trial["id"]))


def _request_faults(store: Store, trial: Row, sent: list[Request]) -> Iterator[str]:
    for request in sent:
        if (request.run_id, request.case_id, request.state) != (trial["run_id"], trial["case_id"], State.DONE):
            yield f"rests on request {request.id}, which is not a finished one of its own"
        reply = stored_reply(store, request.id)
        for count in ("prompt_tokens", "completion_tokens", "cached_tokens"):
            if (stored := getattr(request, count)) != (said := getattr(reply, count)):
                yield f"rests on request {request.id}, whose {count} is {stored}, and {said} in its reply"


def _timing_doubt(request: Request) -> str | None:
    took, first, speed = request.seconds, request.first_token_seconds, request.tokens_per_second
    if not (took and first and speed and request.completion_tokens):
        return None
    implied = first + (request.completion_tokens - 1) / speed
    if max(implied, took) <= min(implied, took) * _SLACK + _SLACK_SECONDS:
        return None
    return f"rests on request {request.id}, whose timings come to {implied:.2f} s, though it took {took:.2f} s"
