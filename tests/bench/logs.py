"""`lab audit` on a million lines, beside a bare loop that only parses them."""

import json
import random
import sys

from tests.bench.harness import LAB, row

_LINES = 1_000_000
_BARE_JSON = "import json, sys\nfor line in open(sys.argv[1], 'rb'): json.loads(line)"
_BARE_ACCESS = r"""
import re, sys
parse = re.compile(r'\[GIN\] (\S+ - \S+) \| (\d+) \| +(\S+) \| +(\S+) \| (\w+) +"(.*)"').search
for line in open(sys.argv[1], errors="replace"):
    if found := parse(line):
        when, status, took, client, method, path = found.groups()
        int(status), [(float(amount), unit) for amount, unit in re.findall(r"([\d.]+)(\D+)", took)]
"""


def _access(chance, number):
    took = chance.choice(
        [f"{chance.uniform(1, 999):.3f}ms", f"{chance.uniform(1, 59):.6f}s", f"1m{chance.randrange(60)}s"]
    )
    status = chance.choice([200] * 30 + [499, 500])
    when = f"2026/03/04 - 10:{number // 60 % 60:02}:{number % 60:02}"
    return f'[GIN] {when} | {status} | {took:>13} |       127.0.0.1 | POST     "/api/chat"'


def _transcript(chance, number):
    call, words = (
        f"toolu_{number // 2:012}",
        " ".join(chance.choices(["read", "the", "file", "and", "test"], k=chance.randrange(60))),
    )
    asked = {"type": "tool_use", "id": call, "name": "shell", "input": {"command": words}}
    answered = {"type": "tool_result", "tool_use_id": call, "content": words, "is_error": chance.random() < 0.05}
    return json.dumps(
        {"type": "user" if number % 2 else "assistant", "message": {"content": [answered if number % 2 else asked]}}
    )


def _long_transcript(chance, number):
    """Records of many shapes, with kilobytes of text."""
    record = json.loads(_transcript(chance, number))
    record["message"]["content"][:0] = [{"type": "text", "text": "and so on " * chance.randrange(300)}] * (number % 3)
    return json.dumps(record | {"uuid": f"{chance.getrandbits(128):032x}", f"extra{chance.randrange(8)}": 1})


def measure(bench):
    row("log", "lab", "bare loop", "lab's speed", "target", "")
    for name, line, bare, lines in (
        ("Ollama access log", _access, _BARE_ACCESS, _LINES),
        ("agent transcript", _transcript, _BARE_JSON, _LINES),
        ("the same, 200,000 long and varied lines", _long_transcript, _BARE_JSON, _LINES // 5),
    ):
        chance, path = random.Random(1), bench.folder / "subject.log"
        with path.open("w") as log:
            log.writelines(line(chance, number) + "\n" for number in range(lines))
        ours, theirs = bench.cost(LAB, "audit", path), bench.cost(sys.executable, "-c", bare, path)
        share = theirs.seconds / ours.seconds
        figures = f"{ours.seconds:.1f} s, {ours.mebibytes:.0f} MiB", f"{theirs.seconds:.1f} s", f"{share:.2f}×"
        row(name, *figures, "0.5×, 100 MiB", met=share >= 0.5 and ours.mebibytes < 100)
