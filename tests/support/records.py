"""What other programs wrote, for the lab to audit or import."""


def gin(status=200, took="2.7s", client="127.0.0.1", path="/api/chat"):
    return f'[GIN] 2026/03/04 - 10:15:02 | {status} | {took:>13} | {client:>15} | POST     "{path}"'


def earlier_row(test, score=1, **keys):
    usual = {"timestamp": "2026-08-19T10:15:00+02:00", "model": "old", "benchmark": "hallucination"}
    return usual | {"test": test, "quality_score": score} | keys
