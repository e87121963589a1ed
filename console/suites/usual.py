"""Cases from columns with the usual names, for a dataset that has no templates."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from console.errors import did_you_mean
from console.suites.columns import RowFault, columns_called, folded, is_blank
from console.text import one_line

_PROMPT = ("prompt", "question", "input")
EXPECTED_COLUMNS = ("expected", "answer", "target")
_OPTIONAL = {"id": ("id",), "category": ("category",), "system": ("system",), "images": ("image", "images")}
PROMPT_COLUMNS = (*_PROMPT, "messages", *(name for names in _OPTIONAL.values() for name in names))
# A question sent without these would be another question.
_PARTS_OF_A_PROMPT = ("choices", "options", "context", "passage", "instruction", "a", "option_a", "choice_a")

_NUMBER = re.compile(
    r"[-+−]?[$€£]? ?[-−]?(?:\d+|\d{1,3}(?:[,. \u00a0\u202f]\d{3})+|(?=\.))(?:[.,]\d+)?(?:[eE][-+]?\d+)? ?%?"
)
_WORKED_SOLUTION = re.compile(r"#### *(\S+)$")
_LETTER = re.compile(r"\(?([A-Ja-j])[).]?")


def usual_prompt(row: Mapping[str, Any]) -> dict[str, Any]:
    if unused := [column for column in columns_called(row, *_PARTS_OF_A_PROMPT) if not is_blank(row[column])]:
        raise RowFault(
            f"the model would not see the column {unused[0]!r}. "
            "Write a suite.toml with a [dataset] `prompt` that places it, or rename the column to leave it out."
        )
    keys = {key: row[column] for key, names in _OPTIONAL.items() if (column := _one_of(row, names, key))}
    prompt, messages = _one_of(row, _PROMPT, "prompt"), _one_of(row, ("messages",), "conversation")
    if messages:
        keys["messages"] = row[messages]
    if prompt and not (messages and is_blank(row[prompt])):
        keys["messages" if isinstance(row[prompt], list) and not messages else "prompt"] = row[prompt]
    elif not messages:
        raise _missing(row, _PROMPT, "prompt")
    return keys


def usual_check(row: Mapping[str, Any], question: str) -> dict[str, Any]:
    """A chat model wraps its answer in a sentence, so the check follows the kind of answer that is expected."""
    column = _one_of(row, EXPECTED_COLUMNS, "expected answer")
    if column is None:
        raise _missing(row, EXPECTED_COLUMNS, "expected answer")
    accepted = row[column] if isinstance(row[column], list) else [row[column]]
    if not accepted or any(is_blank(value) or isinstance(value, dict | list) for value in accepted):
        raise RowFault(f"{column!r} is empty, or is neither text nor a number. Fill it in, or delete the row.")
    expected, *others = (scalar_text(value).strip() for value in accepted)
    if others:
        return {"kind": "states", "any_of": [expected, *others]}
    if worked := _WORKED_SOLUTION.search(expected):
        expected = worked[1]
    if _NUMBER.fullmatch(expected):
        return {"kind": "number", "value": expected}
    if (letter := _LETTER.fullmatch(expected)) and all(_offers(question, option) for option in {"A", "B", letter[1]}):
        return {"kind": "choice", "value": letter[1].upper()}
    if not any(map(str.isalnum, expected)):
        return {"kind": "exact", "value": expected}
    return {"kind": "states", "any_of": [expected]}


def scalar_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return format(Decimal(repr(value)), "f") if isinstance(value, float) else str(value)


def _offers(question: str, letter: str) -> bool:
    return bool(re.search(rf"(?<!\w)(?:(?i:{letter})[).:\]]|{letter.upper()}(?!\w))", question))


def _one_of(row: Mapping[str, Any], names: tuple[str, ...], meaning: str) -> str | None:
    found = columns_called(row, *names)
    if len(found) > 1:
        raise RowFault(
            f"both {found[0]!r} and {found[1]!r} could be the {meaning}. "
            "Rename one, or choose in a suite.toml with [dataset]."
        )
    return found[0] if found else None


def _missing(row: Mapping[str, Any], names: tuple[str, ...], meaning: str) -> RowFault:
    unknown = [column for column in row if folded(column) not in (*PROMPT_COLUMNS, *EXPECTED_COLUMNS)]
    hint = next(filter(None, (did_you_mean(column, names) for column in unknown)), "")
    return RowFault(
        f"no column holds the {meaning}; the columns are {one_line(', '.join(map(repr, row)), 200)}.{hint} "
        f"Call one {', '.join(names[:-1])} or {names[-1]}, or write a suite.toml with [dataset]."
    )
