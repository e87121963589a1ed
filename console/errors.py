"""The errors that reach the operator as one message."""

from collections.abc import Iterable


class LabError(Exception):
    """A wrong call or file. The message names the cause and the next step."""

    exit_status = 2


class LabFailure(LabError):
    """The call was right, but a server, the machine or the store let it down."""

    exit_status = 1


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence with a leading space, or nothing when no known word is close."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(word.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[close[0]]!r}?" if close else ""
