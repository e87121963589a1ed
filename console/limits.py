"""The stated limits. Input beyond one is refused, naming it."""

MAX_BODY_BYTES = 64 * 2**20
MAX_TRIALS = 200_000
MAX_GATEWAY_REQUESTS = 256
MAX_SOURCE_BYTES = 256 * 2**20
# Unless the operator sets others: the longest time without progress, and the longest for a request.
STALL_SECONDS = 120.0
TOTAL_SECONDS = 3600.0
