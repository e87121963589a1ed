"""Deciding whether a client's request goes to its server as it is, or as a chat request."""

from dataclasses import dataclass

from console.chat.dialects import DIALECTS
from console.chat.dialects.conversation import Conversation, MalformedBody
from console.chat.request import TOKEN_COUNTS, Body
from console.gateway.refusal import Refusal
from console.registry.schema import Model
from console.servers.context import prompt_tokens
from console.servers.runtimes import runtime_of
from console.servers.runtimes.base import Runtime


@dataclass(slots=True)
class Ask:
    """What a client asked for, and the form in which its server gets that."""

    path: str
    body: Body
    # None for an API that is never translated.
    conversation: Conversation | None = None
    # The chat request that takes its place, if it is translated.
    translated: Body | None = None

    @property
    def counts_tokens(self) -> bool:
        return self.path in TOKEN_COUNTS

    def translate_for(self, runtime: Runtime) -> None:
        """Translate it, unless this runtime has the API and would lose nothing of the request."""
        conversation = self.conversation
        if conversation is None or self.translated:
            return
        is_lossy = runtime.has_partial_apis and not (conversation.is_plain or self.counts_tokens)
        if runtime.has_api(self.path) and not is_lossy:
            return
        if conversation.untranslatable:
            message = f"{runtime.model.alias}'s server has no equivalent of {conversation.untranslatable[0]}."
            raise Refusal(400, "untranslatable", message)
        if not conversation.messages:
            raise Refusal(400, "invalid_body", "The request has no message with anything in it.")
        self.translated = conversation.body


def read_ask(path: str, body: Body, model: Model) -> Ask:
    """Read a request whose top level has been checked, or refuse it."""
    dialect, runtime = DIALECTS[path], runtime_of(model)
    if dialect.translator is None:
        if path in runtime.absent_apis:
            message = f"unavailable: {model.alias} has no /v1/{path}. Use another API or model."
            raise Refusal(400, "unavailable", message)
        return Ask(path, body)
    try:
        ask = Ask(path, body, dialect.decode(body))
    except MalformedBody as fault:
        raise Refusal(400, "invalid_body", str(fault)) from None
    ask.translate_for(runtime)
    return ask


def estimate_tokens(body: Body, model: Model) -> int:
    """Count a chat request's tokens without its server."""
    return prompt_tokens(body["messages"], body.get("tools"), runtime_of(model).weights())
