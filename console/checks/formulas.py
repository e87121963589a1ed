"""Decide whether two formulas are mathematically equal, in bounded time and from any thread."""

import atexit
import json
import re
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

import regex

from console.checks.base import CannotGrade, Verdict
from console.text import quoted

CPU_SECONDS = 5.0

_TEXT = r"\\(?:text|textrm|mathrm|mbox)\s*\{"
# A unit after a value, as in 15\text{ cm}^2. A word that scales the value is no unit.
_UNIT = re.compile(
    rf"(?<=[\w}})])(?:\\[,; ]|[\s~])*{_TEXT}(?![^{{}}]*(?:illion|thousand))([^{{}}\d]*\}}(?:\^\{{?\d\}}?)?)$"
)
# “\pmod{7}”, “\bmod 7” and “(\text{mod } 7)”.
_MODULUS = re.compile(rf"[\s\\,;(]{{0,9}}(?:{_TEXT}[ (]*)?[pb]?mod[\s\\,{{}}]*(\d+)[\s}})]*$")
_PLAIN_UNIT = re.compile(r"(?<=[\d})]) ([A-Za-z/]+(?:\^\d)?)$")
_LAYOUT = re.compile(r"\s|\\[,;! ]|\\left|\\right")
_BASE = re.compile(r"(?<=\d)_\{?(\d+)")
# Brackets that never close take quadratic time to match.
_LONGEST_CHAIN = 2000
_BRACKETED = regex.compile(r"[({\[](?:[^(){}\[\]]|(?R))*+[)}\]]")
_INEQUALITY = re.compile(r"[<>≤≥≠]|!=|\\(?:not|[lgn]eq?)(?![a-z])")
# What makes a formula more than one chain of equations.
_SEVERAL = re.compile(rf"{_INEQUALITY.pattern}|[,;]|\\\\|\\(?:text|mbox|q?quad|lor|vee|land)|\b(?:or|and)\b")
# The first side of an equation that only names its result, such as x, a_1 or f(2), once brackets are blanked out.
_NAME = re.compile(r"\s*(?:[A-Za-z]\w*)?\s*")
# Other spellings, and the LaTeX that math-verify reads.
_SPELLINGS = {
    r"(?:√|(?<!\\)\bsqrt ?)(\d+|\w|\((?:[^()]|\([^()]*\))*\))": r"\\sqrt{\1}",
    r"(?<![\\a-z])pi\b": r"\\pi",
    r"\*\*": "^",
    "²": "^2",
    "³": "^3",
    "∞": r"\\infty ",
    "°": r"^\\circ",
    r"\\equiv|≡": "=",
    r"\\langle|⟨": "(",
    r"\\rangle|⟩": ")",
    r"(?<=\\\\)\[[\d.]+(?:pt|ex|em)\]": "",
}
_COLUMN = re.compile(r"\\begin\{[pb]matrix\}([^&]*?)(?:\\\\\s*)?\\end\{[pb]matrix\}")
_ONE_AT_A_TIME = threading.Lock()


def compare(expected: str, found: str, *, shown_as: str = "") -> Verdict:
    """Grade a formula, in LaTeX or plain text. `shown_as` names the expected one in the verdict's reason."""
    equal, sure = _match(expected, found)
    shown_as = shown_as or quoted(expected)
    if equal is None:
        return Verdict(0.0, f"{quoted(found)} takes too long to compare with {shown_as}", sure=False)
    reason = f"{quoted(found)} equals {shown_as}" if equal else f"expected {shown_as}, found {quoted(found)}"
    return Verdict(float(equal), reason, sure=sure)


def _match(expected: str, found: str) -> tuple[bool | None, bool]:
    """Return whether the two are equal, or None after `CPU_SECONDS`, and whether that is sure."""
    # A unit counts only where both have one, and so does a modulus.
    expected, unit = _value_and_unit(expected, _MODULUS, _UNIT)
    # After a number, “cm” could be a product, unless a unit is due.
    found, other = _value_and_unit(found, _MODULUS, _UNIT, *([_PLAIN_UNIT] if unit else []))
    subject = ""
    if "=" not in expected:
        subject, found = _subject_and_result(found)
    if (column := _COLUMN.fullmatch(expected)) and "\\begin" not in found:
        expected = "(" + column[1].replace("\\\\", ",") + ")"  # A vector may be given by its coordinates.
    if unit and other and unit != other:
        # No unit is converted, so this is never sure.
        return _abbreviates(*sorted((unit, other), key=len)) and _are_equal(expected, found), False
    # 2x = 6 gives 6 only if 2x was asked for, and x > 2 gives (2, ∞) only if the notation was left open.
    is_inequality_for_interval = expected.endswith((")", "]")) and _INEQUALITY.search(found)
    return _are_equal(expected, found), bool(_NAME.fullmatch(subject)) and not is_inequality_for_interval


def _subject_and_result(formula: str) -> tuple[str, str]:
    """Return what precedes the last “=”, with its brackets blanked out, and the value that a single chain ends on."""
    if len(formula) > _LONGEST_CHAIN:
        return "", formula
    outline = _BRACKETED.sub(lambda brackets: " " * len(brackets[0]), formula)
    return outline.rpartition("=")[0], formula if _SEVERAL.search(outline) else formula[outline.rfind("=") + 1 :]


def _abbreviates(short: str, word: str) -> bool:
    """Tell whether a word could be written so, as “centimetres” is “cm”."""
    letters = iter(word)
    return len(word) > 3 and word[0] == short[0] and all(letter in letters for letter in short)


def _are_equal(expected: str, found: str) -> bool | None:
    if _LAYOUT.sub("", expected) == _LAYOUT.sub("", found):
        return True
    # math-verify drops a number's base, and a scale in words.
    bases = _BASE.findall(expected), _BASE.findall(found)
    if (all(bases) and bases[0] != bases[1]) or ("illion" in expected) != ("illion" in found):
        return False
    with _ONE_AT_A_TIME:
        worker = _worker()
        assert worker.stdin is not None and worker.stdout is not None
        with suppress(BrokenPipeError):
            worker.stdin.write(json.dumps([expected, found, CPU_SECONDS]).encode() + b"\n")
        if reply := worker.stdout.readline():
            return bool(json.loads(reply))
        _worker.cache_clear()
        worker.communicate()
    if worker.returncode == -signal.SIGPROF:
        return None
    raise CannotGrade(f"the process that compares formulas ended with status {worker.returncode}")


def _value_and_unit(formula: str, *units: re.Pattern[str]) -> tuple[str, str]:
    """Return the formula in LaTeX, and its unit in small letters without punctuation."""
    for spelling, latex in _SPELLINGS.items():
        formula = re.sub(spelling, latex, formula)
    formula = formula.strip().removesuffix(".").strip("$ ")
    for pattern in units:
        if unit := pattern.search(formula):
            return formula[: unit.start()], re.sub(r"[\W_]", "", unit[1]).lower()
    return formula, ""


@cache
def _worker() -> subprocess.Popen[bytes]:
    # In a session of its own, so that Ctrl-C leaves it to finish the trials in hand. It ends with its input.
    worker = subprocess.Popen(
        [sys.executable, "-P", str(Path(__file__).with_name("math_worker.py"))],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    atexit.register(_stop, worker)
    return worker


def _stop(worker: subprocess.Popen[bytes]) -> None:
    with worker:
        worker.kill()
