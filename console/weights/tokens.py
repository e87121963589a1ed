"""How long a prompt is."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from console.weights.locate import Weights

_PIECE = re.compile(r"\w+|[^\w\s]+")


def fewest_tokens(text: str) -> int:
    """Fewer than any tokenizer makes of `text`: they all start anew at a word, and mostly at punctuation."""
    return int(max(0.9 * len(text.split()), 0.7 * len(_PIECE.findall(text))))


def count_tokens(text: str, weights: Weights | None) -> int:
    """With the model's own tokenizer where it has one here, else four characters to a token."""
    if weights and (path := weights.path / "tokenizer.json").is_file():
        return len(_tokenizer(path).encode(text))
    return len(text) // 4


@cache
def _tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_truncation()
    return tokenizer
