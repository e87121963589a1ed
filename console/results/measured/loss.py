"""How far a model's answers are from a reference's, from the stored replies of two fidelity runs."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix

from console.results.intervals import Span, wilson
from console.results.measured.tokens import TIMED_CASE, Candidate, agree, kl_divergence, read_candidates, shared_start
from console.store import requests, trials
from console.store.db import Store
from console.store.trials import Outcome
from console.traffic.contents import parse_stored

_RESAMPLES = 1000


@dataclass(frozen=True, slots=True)
class Answer:
    case: str
    trial: int
    # With any reasoning.
    text: str
    prompt_tokens: int | None
    tokens: int
    candidates: list[list[Candidate]]


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float
    # 95%.
    interval: Span


@dataclass(frozen=True, slots=True)
class AnswerPair:
    case: str
    trial: int
    identical: bool
    # The tokens before the two part. Without log-probabilities they are reckoned from the text.
    shared_tokens: int
    # The places at which both had read the same text, those with the same likeliest token, and the sum of their KL.
    places: int
    agreed: int
    kl_sum: float
    reference_answer: str
    answer: str


@dataclass(frozen=True, slots=True)
class Loss:
    """What is lost against the reference, over the prompts that both answered."""

    prompts: int
    identical: Estimate
    # The mean over all answers, and the reference's mean length, which is the most that it could be.
    shared_tokens: Estimate
    reference_tokens: float
    # These need log-probabilities from both servers.
    places: int
    top_token_agreement: Estimate | None
    kl_divergence: Estimate | None
    # Prompts of which the two counted different tokens: they have another template or tokenizer.
    prompts_read_otherwise: int
    pairs: list[AnswerPair]


def read_answers(store: Store, run_id: int) -> dict[str, Answer]:
    """Return a fidelity run's answers, by the digest of their prompt."""
    answers = {}
    for trial in trials.of_run(store, run_id):
        if trial.outcome is Outcome.MEASURED and trial.case_id != TIMED_CASE and trial.request_id:
            request = requests.get(store, trial.request_id)
            raw = store.get(request.reply or "")
            reply, candidates = parse_stored(store, request, raw), read_candidates(raw)
            text = "\n".join(filter(None, [reply.reasoning, reply.answer]))
            tokens = len(candidates) or reply.completion_tokens or len(text.split())
            answers[trial.prompt or ""] = Answer(trial.case_id, trial.id, text, reply.prompt_tokens, tokens, candidates)
    return answers


def timed_speed(store: Store, run_id: int) -> float | None:
    """Return the tokens a second of a fidelity run's one timed reply."""
    for trial in trials.of_run(store, run_id):
        if trial.case_id == TIMED_CASE and trial.outcome is Outcome.MEASURED and trial.request_id:
            return requests.get(store, trial.request_id).tokens_per_second
    return None


def measure_loss(reference: dict[str, Answer], other: dict[str, Answer]) -> Loss | None:
    """Return None if the two answered no prompt in common."""
    both = [(reference[prompt], other[prompt]) for prompt in reference if prompt in other]
    if not both:
        return None
    pairs = [_pair(*each) for each in both]
    with_places = [pair for pair in pairs if pair.places]
    places = sum(pair.places for pair in pairs)
    return Loss(
        prompts=len(pairs),
        identical=_share(sum(pair.identical for pair in pairs), len(pairs)),
        shared_tokens=_ratio([(pair.shared_tokens, 1) for pair in pairs]),
        reference_tokens=sum(ours.tokens for ours, _ in both) / len(both),
        places=places,
        top_token_agreement=_share(sum(pair.agreed for pair in pairs), places) if places else None,
        kl_divergence=_ratio([(pair.kl_sum, pair.places) for pair in with_places]) if places else None,
        prompts_read_otherwise=sum(ours.prompt_tokens != theirs.prompt_tokens for ours, theirs in both),
        pairs=pairs,
    )


def _pair(reference: Answer, other: Answer) -> AnswerPair:
    places = shared_start(reference.candidates, other.candidates)
    agreed, identical = sum(agree(*place) for place in places), reference.text == other.text
    if identical:
        shared = reference.tokens
    elif places:
        shared = agreed
    else:
        characters = len(commonprefix([reference.text, other.text]))  # noqa: RUF071 - these are texts, not paths
        shared = reference.tokens * characters // max(len(reference.text), 1)
    return AnswerPair(
        case=other.case,
        trial=other.trial,
        identical=identical,
        shared_tokens=shared,
        places=len(places),
        agreed=agreed,
        kl_sum=sum(kl_divergence(*place) for place in places),
        reference_answer=reference.text,
        answer=other.text,
    )


def _share(count: int, total: int) -> Estimate:
    return Estimate(count / total, wilson(count / total, total))


def _ratio(parts: Sequence[tuple[float, int]]) -> Estimate:
    """Return the sum of the firsts over that of the seconds. Whole answers are resampled: their tokens go together."""

    def ratio(chosen: Sequence[tuple[float, int]]) -> float:
        tops, bottoms = zip(*chosen, strict=True)
        return float(sum(tops) / sum(bottoms))

    draws = random.Random(0)
    resampled = sorted(ratio(draws.choices(parts, k=len(parts))) for _ in range(_RESAMPLES))
    return Estimate(ratio(parts), (resampled[_RESAMPLES // 40], resampled[-1 - _RESAMPLES // 40]))
