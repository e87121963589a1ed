"""What a runtime can say and do. The defaults suit a server of which nothing is known but OpenAI's API."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from console.chat.request import MESSAGES, MESSAGES_COUNT, RESPONSES, Body
from console.errors import LabError
from console.files import decode, read_bytes
from console.registry.schema import Model, Thinking
from console.servers.server_api import ServerApi
from console.weights.describe import Template, describe_if_possible
from console.weights.locate import Wanted, Weights, locate, wanted_by

PORT = "{port}"
LOOPBACK = ("--host", "127.0.0.1", "--port", PORT)
# With a 12 GB model, this and four requests at a time stay inside the 16 GiB that Metal takes of 24.
PROMPT_CACHE_MB = 1500
# By role: `weights`, `adapter` or `draft`.
Files = dict[str, Weights]


@dataclass(frozen=True, slots=True)
class Served:
    """What a running server says about a model."""

    # As it is loaded, which may be less than the weights allow.
    context: int | None = None
    # Changes when other weights are put behind the same name. None where the server does not say.
    identity: str | None = None
    family: str = ""
    thinks: bool = False
    # False for an embedding model.
    chats: bool = True
    # Registry keys for `lab add`.
    keys: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Limits:
    vocabulary: int | None = None
    context: int | None = None


class UnfitBody(Exception):
    """A client's request would harm the server. `code` is the error code to answer with."""

    def __init__(self, message: str, code: str = "invalid_body") -> None:
        super().__init__(message)
        self.code = code


class Runtime:
    """A kind of model server, for one model."""

    # The registry's `runtime`. Empty for a server that is only recognised behind a URL.
    name: ClassVar[str] = ""
    # The registry keys that it cannot apply.
    foreign_keys: ClassVar[frozenset[str]] = frozenset()
    # The registry keys that hold for every model that it serves.
    claims: ClassVar[dict[str, bool]] = {}
    # Whether the entry leaves open which server this is, where it listens and what `weights` means.
    is_any_server: ClassVar[bool] = False
    # Whether all the weights must fit in the GPU's memory. Others run the layers that do not fit on the CPU.
    needs_all_on_gpu: ClassVar[bool] = False
    # For a server that takes requests from any web page: the variable that makes it ask for a key, which they lack.
    key_variable: ClassVar[str | None] = None

    # Sent with a run's requests, so that no default of the server or the model changes the sampling.
    neutral_sampling: ClassVar[Body] = {"presence_penalty": 0.0, "frequency_penalty": 0.0}
    # The one name under which it takes a token limit. None: whichever the sender used is passed on.
    token_limit: ClassVar[str | None] = None
    # How it is told whether to think. An unknown server is told in both of the usual ways.
    takes_template_switch: ClassVar[bool] = True
    takes_reasoning_effort: ClassVar[bool] = True
    # The fields of an assistant's turn in which its template may look for that turn's reasoning.
    reasoning_fields: ClassVar[tuple[str, ...]] = ("reasoning_content",)
    absent_apis: ClassVar[frozenset[str]] = frozenset()
    # Whether its Responses and Messages APIs drop what they do not know, and say nothing.
    has_partial_apis: ClassVar[bool] = False
    connection_spacing_seconds: ClassVar[float] = 0
    # Whether it may cut a prompt to fit its context and say nothing.
    may_cut_prompts: ClassVar[bool] = True
    # Whether it sends nothing at all while it reads a prompt.
    prefills_silently: ClassVar[bool] = False
    # Whether it loads a model at the first request, and knows its context only then.
    loads_on_demand: ClassVar[bool] = False
    # What a request loses by having a seed.
    cost_of_a_seed: ClassVar[str] = ""
    # They make it read the whole prompt afresh, so that no earlier request changes its arithmetic.
    fields_for_no_cache: ClassVar[Body] = {}

    def __init__(self, model: Model) -> None:
        self.model = model

    # The registry

    def check_entry(self) -> None:
        """Raise a `ValueError` if the entry lacks something that this runtime needs."""

    # Starting a server

    def require_installed(self) -> None:
        """Raise a `LabError` if its program is missing. This is checked before any download."""

    def version(self) -> str | None:
        """Return its version, or None where only the server's replies can tell."""
        return None

    def command(self, files: Files) -> list[str]:
        """Return the command line, with `PORT` where the port goes."""
        raise LabError(f"{self.model.alias} is served by somebody else, so the lab cannot start it.")

    def environment(self) -> dict[str, str]:
        return {}

    def wire_name(self, files: Files) -> str:
        """Return what the server must be sent as `model`."""
        return self.model.weights

    def says_it_is_loading(self, status: int, content: bytes) -> bool:
        """Read the answer to `GET /health`."""
        return status == 503

    def missing_downloads(self) -> list[Wanted]:
        """Any server may take any name for its weights, so only `lab download` fetches those."""
        wanted = [] if self.is_any_server else wanted_by(self.model).values()
        return [each for each in wanted if each.on_hub and locate(each) is None]

    def files(self) -> Files:
        """Return the model's files. Refuses what is missing, before anything is launched."""
        found, alias = {}, self.model.alias
        for role, wanted in wanted_by(self.model).items():
            if weights := locate(wanted):
                found[role] = weights
            elif not wanted.on_hub:
                raise LabError(f"{alias}: the {role} path {wanted.name} does not exist. Correct it in the registry.")
            elif not self.is_any_server:
                raise LabError(f"{alias}: {wanted.name} is not downloaded. Run `lab download {alias}`.")
        return found

    def weights(self) -> Weights | None:
        wanted = wanted_by(self.model).get("weights")
        return locate(wanted) if wanted else None

    def template(self) -> Template:
        """Return the chat template that the server will use, as far as files on this machine say."""
        if self.model.chat_template:
            path = Path(self.model.chat_template)
            return Template(decode(read_bytes(path), path))
        return describe_if_possible(self.weights()).template

    def cache_bytes_a_token(self) -> int:
        """Return how much memory the server takes for each token that it holds. 0: not known, or all taken at load."""
        return 0

    # Asking a running server about itself

    @classmethod
    def recognises(cls, api: ServerApi) -> bool:
        return False

    def inspect(self, api: ServerApi) -> Served:
        return Served()

    # Requests

    def has_api(self, path: str) -> bool:
        """Whether the server itself answers a format that the gateway would otherwise translate, by its path."""
        if path in self.absent_apis:
            return False
        if path in {MESSAGES, MESSAGES_COUNT}:
            return self.model.messages_api
        return path == RESPONSES and self.model.responses_api

    def with_neutral_sampling(self, body: Body) -> Body:
        """Turn off the server's own samplers, but for those that the request or the entry sets."""
        return {name: off for name, off in self.neutral_sampling.items() if name not in self.model.extra_body} | body

    def thinking(self) -> Thinking | None:
        """Return what the server must be told, for the model to think as its entry says."""
        return self.model.thinking

    def thinking_fields(self, thinking: Thinking) -> Body:
        """Translate `thinking` into the fields of a request."""
        fields: Body = {}
        if self.takes_template_switch:
            switch = self.template().thinking_switch or "enable_thinking"
            fields["chat_template_kwargs"] = {switch: bool(thinking)} | level_of(thinking)
        if self.takes_reasoning_effort:
            fields |= level_of(thinking) or {"reasoning_effort": "medium" if thinking else "none"}
        return fields

    def with_earlier_reasoning(self, body: Body) -> Body:
        """Return a request with each turn's `reasoning_content` where the server looks for it."""
        turns = [self._reasoned_turn(turn) if "reasoning_content" in turn else turn for turn in body["messages"]]
        return body | {"messages": turns}

    def _reasoned_turn(self, turn: Body) -> Body:
        return reasoning_as(self.reasoning_fields, turn)

    def fields_to_never_stop(self) -> Body:
        """Return the fields that make the model write up to its token limit."""
        return {"ignore_eos": True}

    def streamed(self, body: Body) -> Body:
        """Ask for a stream, which shows progress and stops when its reader leaves."""
        return body | {"stream": True, "stream_options": {"include_usage": True}}

    def fit_client_body(self, path: str, body: Body, limits: Limits) -> Body:
        """Return a gateway client's request in terms that the server takes, or raise `UnfitBody`."""
        return body

    def status_for_client(self, status: int) -> int:
        return status


def file_options(files: Files, **flag_by_role: str) -> list[str]:
    """Return a flag and a path for each role that the model has a file for."""
    return [word for role, flag in flag_by_role.items() if role in files for word in (flag, str(files[role].path))]


def level_of(thinking: Thinking) -> Body:
    """Return the field for a level of thinking, and none for plain on or off."""
    return {"reasoning_effort": thinking} if isinstance(thinking, str) else {}


def reasoning_as(names: tuple[str, ...], turn: Body) -> Body:
    """Return a turn with its `reasoning_content` under these names instead."""
    others = {key: value for key, value in turn.items() if key != "reasoning_content"}
    return others | dict.fromkeys(names, turn["reasoning_content"])


def fill_in(text: str, model: Model) -> str:
    """Replace placeholders such as `{weights}` with the entry's values."""
    for key in ("weights", "adapter", "draft_model", "chat_template"):
        text = text.replace(f"{{{key}}}", getattr(model, key) or "")
    return text
