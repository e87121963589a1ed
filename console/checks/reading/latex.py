"""Find the boxes in a reply, and take LaTeX's decoration off plain values."""

import regex

_COMMAND = r"\\boxed|\\fbox|\x08oxed"  # Models also write `\b` as a backspace.
_BOX = regex.compile(f"(?:{_COMMAND})" r" ?(?:\{(?P<braced>(?:[^{}]++|\{(?&braced)\})*+)\}|(?<= )(?P<bare>[^\s$]++))")
_WRAPPER = regex.compile(r"\\(?:text|textbf|mathbf|mathrm|mbox) ?\{([^{}]{0,200})\}")
_DECORATION = regex.compile(r"(?<=,)\\! ?|\\[()\[\]!]|\\left|\\right|\\(?=[$%])")
# A box to be filled in.
_BLANK = regex.compile(r"(?:[\s~?]|\\[ ,;_]|\\q?quad|\\[hv]?phantom ?\{[^{}]*\})*+")
_MAX_BOXES = 100


def boxes(text: str) -> list[tuple[int, str]]:
    """Return the position and the content of each `\\boxed{…}` that is not blank."""
    starts = [start.start() for start in regex.finditer(_COMMAND, text)][-_MAX_BOXES:]
    found = filter(None, (_BOX.match(text, start, start + 2000) for start in starts))
    contents = ((box.start(), (box["braced"] or box["bare"] or "").strip()) for box in found)
    return [(position, content) for position, content in contents if not _BLANK.fullmatch(content)]


def without_latex(text: str) -> str:
    """Unwrap `\\text{…}`, and drop delimiters and spacing, so that `\\$1{,}200` reads as $1,200."""
    text = _DECORATION.sub("", _WRAPPER.sub(r"\1", text))
    text = regex.sub(r"\^\{?\\circ\}?", "°", regex.sub(r"(?<=\d)(?:\{,\}|\\,)(?=\d{3})", ",", text))
    return regex.sub(r"(?<=\d)\^\{(st|nd|rd|th)\}", r"\1", text).replace("\\,", " ").replace("\\ ", " ")
