"""The states of a request and of a run. The SQL is spelt as the partial indexes spell it, or they would not serve."""

from enum import StrEnum


class State(StrEnum):
    QUEUED = "queued"
    IN_FLIGHT = "in_flight"
    DONE = "done"
    FAILED = "failed"
    STALLED = "stalled"
    CLIENT_CLOSED = "client_closed"
    ABANDONED = "abandoned"


STATES = tuple(state.value for state in State)
OPEN_STATES = (State.QUEUED.value, State.IN_FLIGHT.value)
IS_OPEN = f"state in {OPEN_STATES}"
IS_TROUBLED = f"state not in {(*OPEN_STATES, State.DONE.value)}"
OPEN_REQUESTS = f"requests indexed by requests_open where {IS_OPEN}"

# Of a run.
LIVE = ("queued", "running")
IS_LIVE = f"status in {LIVE}"
