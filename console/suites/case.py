"""A suite and its cases, fully resolved."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from console.checks.base import Check
from console.checks.catalog import decode_checks
from console.digests import canonical, digest_of
from console.files import Strict
from console.suites.identity import suite_id
from console.suites.service import Service

Api = Literal["chat", "responses"]
Difficulty = Literal["easy", "medium", "hard", "adversarial"]
# One answer, or a model's turns in order.
SampleAnswer = str | list[str]


class Message(Strict):
    role: Literal["system", "user", "assistant"]
    content: str


class Image(Strict):
    digest: str
    media_type: str


class Prompt(Strict):
    """All that the model is given. The images go with the last user message."""

    messages: list[Message]
    max_tokens: int
    images: tuple[Image, ...] = ()
    json_schema: dict[str, Any] | None = None
    api: Api = "chat"
    service: Service | None = None


@dataclass(frozen=True, slots=True)
class Case:
    """The prompt and the checks are held as the very bytes that a run stores."""

    # `origin` and `id` are the case's identity, which `extends` and `include` keep.
    origin: str
    id: str
    suite: str
    category: str
    difficulty: str | None
    quality: bool
    prompt_json: bytes
    checks_json: bytes
    good: tuple[SampleAnswer, ...] = ()
    bad: tuple[SampleAnswer, ...] = ()

    @property
    def prompt(self) -> Prompt:
        return Prompt.model_validate_json(self.prompt_json)

    @property
    def checks(self) -> tuple[Check, ...]:
        return decode_checks(self.checks_json)


@dataclass(frozen=True)
class Suite:
    name: str
    version: str | None
    description: str
    repeats: int
    path: Path
    cases: tuple[Case, ...]
    # Every file that was read to make the cases, images included.
    files: dict[Path, bytes]

    @property
    def id(self) -> str:
        return suite_id(self.name, self.version)

    @cached_property
    def digest(self) -> str:
        return cases_digest(self.cases)


def cases_digest(cases: Iterable[Case]) -> str:
    """Covers what decides a score, and so leaves out comments, order and sample answers."""
    entries = (
        canonical([case.origin, case.id, case.category, case.quality]) + case.prompt_json + case.checks_json
        for case in cases
    )
    return digest_of("".join(sorted(map(digest_of, entries))).encode())
