"""An error is a message, never a crash."""

from typing import TYPE_CHECKING, cast

from textual.message import Message
from textual.message_pump import MessagePump

from console.store.faults import EXPECTED, explain

if TYPE_CHECKING:
    from screens.app import LabApp


def words_for(error: BaseException) -> str:
    return str(explain(error)) if isinstance(error, EXPECTED) else f"A fault in the console: {error!r}"


class Guarded(MessagePump):
    """Goes on after a fault in a handler or a key's action. Textual would end the app, and has no public hook."""

    async def _dispatch_message(self, message: Message) -> None:
        try:
            await super()._dispatch_message(message)
        except Exception as error:  # noqa: BLE001
            cast("LabApp", self.app).complain(words_for(error))
