"""What a client's body must be. mlx-lm loses its generation thread, for every client, to much that this refuses."""

from typing import Annotated, Any, Literal

import orjson
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from console.chat.request import CHAT, COMPLETIONS, EMBEDDINGS, RESPONSES, Body
from console.gateway.refusal import Refusal

Text = Annotated[str, Field(min_length=1)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Budget = Annotated[int, Field(ge=1, lt=2**31)]
Share = Annotated[float, Field(ge=0, le=1)]
Penalty = Annotated[float, Field(ge=-100, le=100)]


class _Open(BaseModel):
    model_config = ConfigDict(extra="ignore", strict=True)


class _Part(_Open):
    type: str


class _Message(_Open):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[_Part] | None = None
    tool_calls: list[dict[str, Any]] | None = None


class _Format(_Open):
    type: str
    json_schema: dict[str, Any] | None = None


class _Any(_Open):
    model: Text
    stream: bool = False
    stream_options: dict[str, Any] = Field(default_factory=dict)
    response_format: _Format | None = None


class _Sampled(_Any):
    max_tokens: Budget = 1
    max_completion_tokens: Budget = 1
    n: Budget = 1
    stop: Text | Annotated[list[Text], Field(max_length=64)] = " "
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    temperature: Annotated[float, Field(ge=0, le=100)] = 0
    top_p: Share = 1
    min_p: Share = 0
    top_k: Annotated[int, Field(ge=-1, lt=2**31)] = 0
    xtc_threshold: Annotated[float, Field(ge=0, le=0.5)] = 0
    logit_bias: dict[Annotated[str, Field(pattern=r"^[0-9]{1,9}$")], Penalty] = Field(default_factory=dict)
    repetition_penalty: Annotated[float, Field(ge=0, le=100)] = 0
    presence_penalty: Penalty = 0
    frequency_penalty: Penalty = 0
    repetition_context_size: Count = 0
    presence_context_size: Count = 0
    frequency_context_size: Count = 0
    num_draft_tokens: Annotated[int, Field(ge=0, le=64)] = 0


class _Chat(_Sampled):
    messages: list[_Message] = Field(min_length=1)
    tools: list[dict[str, Any]] = Field(default_factory=list)


class _Completion(_Sampled):
    prompt: Text


class _WithInput(_Any):
    input: Text | Annotated[list[Any], Field(min_length=1)]


SHAPES: dict[str, type[_Any]] = {CHAT: _Chat, COMPLETIONS: _Completion, RESPONSES: _WithInput, EMBEDDINGS: _WithInput}


def parse_body(content: bytes) -> Body:
    try:
        body = orjson.loads(content)
        orjson.dumps(body)  # It reads deeper nesting than it can write.
    except (ValueError, TypeError) as error:
        raise Refusal(400, "malformed_json", f"The body is not usable JSON: {error}") from None
    if not isinstance(body, dict):
        raise Refusal(400, "malformed_json", "The body must be a JSON object.")
    # To OpenAI a null is an absent field; to mlx-lm it is an error.
    return {key: value for key, value in body.items() if value is not None}


def check_shape(path: str, body: Body) -> None:
    try:
        SHAPES[path].model_validate(body)
    except ValidationError as error:
        fault = max(error.errors(include_input=False), key=lambda fault: len(fault["loc"]))
        place = ".".join(str(part) for part in fault["loc"] if "[" not in str(part) and part != "constrained-str")
        raise Refusal(400, "invalid_body", f"{place}: {fault['msg']}.") from None


def check_for_mlx(body: Body, vocabulary: int | None) -> None:
    """mlx-lm meets these only while it generates."""
    tokens = {"top_k": body.get("top_k", 0), "logit_bias": max(map(int, body.get("logit_bias", ())), default=0)}
    for key, token in tokens.items():
        if vocabulary and token >= vocabulary:
            raise Refusal(400, "invalid_body", f"{key}: {token} is beyond the model's {vocabulary} tokens.")
    # These replace or empty the prompt that the template makes.
    if taken := {"chat_template", "tokenize", "truncation", "max_length", "return_dict", "return_tensors"}.intersection(
        options if isinstance(options := body.get("chat_template_kwargs"), dict) else ()
    ):
        raise Refusal(400, "invalid_body", f"chat_template_kwargs: {min(taken)!r} is not for a client to set.")
