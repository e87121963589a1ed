"""Noticing a server that cuts a prompt to fit its context, and says nothing. Ollama does by default."""

from console.runs.line import Line
from console.servers.probe import ask, question
from console.suites.case import Prompt
from console.weights.tokens import fewest_tokens

# Servers cut prompts at a context of 512 tokens or more; below that a low count means something else.
_SMALLEST_CONTEXT = 512
_SHORTEST_CUT_PROMPT = 400


class CutFinder:
    def __init__(self, line: Line, seconds: float) -> None:
        self._line = line
        self._seconds = seconds
        self._is_limit: dict[int, bool] = {}

    async def evidence(self, prompt: Prompt, counted: int | None) -> str | None:
        """What shows that the prompt was cut. `counted` is the server's count of its tokens."""
        if not counted:
            return None
        text = "\n".join(message.content for message in prompt.messages)
        if len(text) > counted * 3 and (fewest := fewest_tokens(text)) > max(counted, _SHORTEST_CUT_PROMPT):
            return f"the server counted {counted:,} tokens, and it has at least {fewest:,}"
        if await self._is_the_servers_limit(counted):
            return f"the server counted {counted:,} tokens, and no more in a longer one"
        return None

    async def _is_the_servers_limit(self, counted: int) -> bool:
        """A small cut shows only as a round count. That may be chance, so a longer prompt is tried, once."""
        line = self._line
        if (counted + 1) % _SMALLEST_CONTEXT > 1 or line.endpoint.model.runtime not in {"external", "command"}:
            return False
        if counted not in self._is_limit:
            longer = question("word " * (counted + 16), 1)
            reply = (await ask(line.client, line.endpoint, "a longer prompt", longer, self._seconds)).reply
            self._is_limit[counted] = reply.prompt_tokens == counted
        return self._is_limit[counted]
