"""The log-probabilities in a reply, and how far two models' differ."""

from contextlib import suppress
from dataclasses import dataclass
from math import exp, fsum, isfinite, log

import orjson

# mlx-lm gives at most 11.
TOP_TOKENS = 10
# The trial that is streamed without log-probabilities, which would slow it down, to time the decoding.
TIMED_CASE = "timing"


@dataclass(frozen=True, slots=True)
class Candidate:
    # None where the server gives only the text.
    id: int | None
    text: str
    logprob: float


# The likeliest tokens at one place in a reply, by their ids or texts.
Choices = dict[int | str, float]


def read_candidates(raw_reply: bytes) -> list[list[Candidate]]:
    """Return the likeliest tokens at each place of a whole reply. A reply without log-probabilities has no places."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        places = [
            [
                Candidate(each.get("id"), str(each.get("bytes") or each["token"]), each["logprob"])
                for each in place["top_logprobs"]
                if each["logprob"] is not None and isfinite(each["logprob"])
            ]
            for place in orjson.loads(raw_reply)["choices"][0]["logprobs"]["content"]
        ]
        return places if all(places) else []
    return []


def shared_start(reference: list[list[Candidate]], other: list[list[Candidate]]) -> list[tuple[Choices, Choices]]:
    """Return both models' choices wherever they had read the same text: up to their first differing token, with it."""
    places = []
    for ours, theirs in zip(reference, other, strict=False):
        by_id = all(each.id is not None for each in (*ours, *theirs))
        places.append((_choices(ours, by_id=by_id), _choices(theirs, by_id=by_id)))
        if not agree(*places[-1]):
            break
    return places


def agree(reference: Choices, other: Choices) -> bool:
    """Whether both have the same likeliest token. Of tied tokens, servers take the one with the lowest id."""
    return max(sorted(reference), key=reference.__getitem__) == max(sorted(other), key=other.__getitem__)


def kl_divergence(reference: Choices, other: Choices) -> float:
    """Return KL(reference ‖ other) in nats, over the reference's likeliest tokens.

    Both are scaled to add up to 1, since a server that works in 16 bits is out by several per cent in their sum.
    A token that `other` does not list counts as likely as the last that it does, which is the most that it can be.
    """
    least = min(other.values())
    ours, theirs = _normalised(list(reference.values())), _normalised([other.get(each, least) for each in reference])
    # Beyond nine places it is only the rounding of the servers' arithmetic.
    return abs(round(fsum(exp(p) * (p - q) for p, q in zip(ours, theirs, strict=True)), 9))


def _normalised(logprobs: list[float]) -> list[float]:
    highest = max(logprobs)
    total = highest + log(fsum(exp(each - highest) for each in logprobs))
    return [each - total for each in logprobs]


def _choices(candidates: list[Candidate], *, by_id: bool) -> Choices:
    return {each.id if by_id and each.id is not None else each.text: each.logprob for each in candidates}
