"""What names a suite and tells a case. It imports no checks, so that lists of runs are quick to show."""

import re

import orjson

from console.digests import canonical, digest_of


def question_in(prompt_json: bytes) -> str:
    """A digest of what the user asks and shows. With the case's id, it tells a case in a renamed copy of its suite."""
    prompt = orjson.loads(prompt_json)
    asked = [each["content"] for each in prompt["messages"] if each["role"] == "user"]
    return digest_of(canonical([asked, prompt.get("images")]))


def suite_id(name: str, version: str | None) -> str:
    return f"{name}-{version}" if version else name


def version_order(version: str | None) -> tuple[str, ...]:
    """Unversioned, v2, v10."""
    return tuple(part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", version or ""))
