"""The requests that `background` can hand to another process.

They are apart from the functions that carry them out, so that the console need not import the engine. To add one, write
its request here and its function in an `api` module, and pair the two in `worker.USE_CASES`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from console.gateway.control import RunningGateway
from console.results.compare.preferences import Preferences
from console.runs.requests import (
    Choice,
    Duel,
    Edits,
    Measure,
    Rerun,
    Rescore,
    Resume,
    Run,
    RunRequest,
    Settings,
)
from console.text import file_size

__all__ = [
    "Choice",
    "Duel",
    "Edits",
    "Measure",
    "Rerun",
    "Rescore",
    "Resume",
    "Run",
    "RunRequest",
    "Settings",
]

Result = TypeVar("Result")


class Request(Generic[Result]):
    """A request whose use case returns a `Result`."""


@dataclass(frozen=True, slots=True)
class Downloaded:
    model: str
    path: str
    revision: str | None
    size_bytes: int

    def describe(self) -> str:
        return f"{self.model} is on this machine: {file_size(self.size_bytes)} in {self.path}"


@dataclass(frozen=True)
class Download(Request[Downloaded]):
    """Download a model's weights, unless they are here already."""

    model: str


@dataclass(frozen=True, slots=True)
class Started:
    model: str
    state: str
    url: str
    gateway: RunningGateway

    def describe(self) -> str:
        url = self.gateway.url_for("NAME")
        return f"{self.model} is ready. Give each client the URL {url} and the model {self.model!r}."


@dataclass(frozen=True)
class Start(Request[Started]):
    """Load a model in its turn on the device, and start the gateway."""

    model: str


@dataclass(frozen=True, slots=True)
class Stopped:
    stopped: Sequence[str]
    gateway_stopped: bool

    def describe(self) -> str:
        sentences = [f"Stopped {model}." for model in self.stopped] or ["No server of the lab's is running."]
        if self.gateway_stopped:
            sentences.append("Stopped the gateway.")
        return " ".join(sentences)


@dataclass(frozen=True)
class Stop(Request[Stopped]):
    """Unload the lab's servers. Without `force`, this raises `InUse` while others have work on them."""

    force: bool = False
    gateway_too: bool = False


@dataclass(frozen=True)
class DescribeHealth(Request[list[str]]):
    """Check a model's server by generating, and return the report's lines."""

    model: str


@dataclass(frozen=True)
class JudgePairs(Request[Preferences]):
    """Have a judge pick the better of two runs' answers, wherever a verdict is open."""

    a: int
    b: int
    judge: str
