"""A real model: how much of a run its server idles, and what the order of cases saves beside Inspect.

SmolLM2-135M on mlx-lm, or the weights in $PERF_WEIGHTS. Without a GPU `core` takes hours there, so $PERF_GGUF can
name a GGUF for llama-server to run it on.
"""

import os
import random
from datetime import datetime

from tests.bench import peers
from tests.bench.harness import LAB, row

_DOCUMENTS, _QUESTIONS = 12, 5


def _idle_share(bench, run_id):
    """From the run's first case to its end, the share of the time with no request in flight."""
    [times] = bench.rows(
        "select min(sent_at) as began, sum(seconds) as busy, (select ended_at from runs where id = ?1) as ended"
        " from requests where run_id = ?1",
        run_id,
    )
    probes = bench.store.value(
        "select total(seconds) from requests where run_id is null and sent_at between ? and ?",
        times["began"],
        times["ended"],
    )
    lasted = (datetime.fromisoformat(times["ended"]) - datetime.fromisoformat(times["began"])).total_seconds()
    return 1 - (times["busy"] + probes) / lasted, lasted


def _shared_prefix_rows():
    chance, rows = random.Random(7), []
    for document in range(_DOCUMENTS):
        crates = {f"{chance.randrange(100, 999)}": chance.randrange(10, 99) for _ in range(45)}
        ledger = f"Ledger {document}.\n" + "".join(
            f"Crate {name} weighs {weight} kg.\n" for name, weight in crates.items()
        )
        rows += [
            {"input": f"{ledger}\nHow many kg is crate {name}?", "target": str(crates[name])}
            for name in list(crates)[:_QUESTIONS]
        ]
    chance.shuffle(rows)
    return rows


def measure(bench):
    weights = os.environ.get("PERF_WEIGHTS", "HuggingFaceTB/SmolLM2-135M-Instruct")
    bench.model("real", runtime="mlx-lm", weights=weights, tools=False)
    row("what", "figure", "target", "")
    shuffled = bench.cases(_shared_prefix_rows(), max_tokens=8)
    bench.json("start", "real", "--yes")
    ours = bench.cost(LAB, "run", "real", shuffled)
    cached = bench.json("show", 1)["speed"]["prompts"]
    # A new server, so that Inspect too starts with an empty prompt cache.
    bench.json("stop")
    url = bench.json("start", "real")["url"]
    theirs = peers.run_inspect(bench, url, "--max-tokens", "8", "--temperature", "0", model="default_model")
    timings = ", ".join(f"{each['trials']} {state}" for state, each in cached.items())
    figure = (
        f"lab {ours.seconds:.0f} s ({timings}), Inspect {theirs.seconds:.0f} s: {theirs.seconds / ours.seconds:.1f}×"
    )
    row(
        f"{_DOCUMENTS * _QUESTIONS} shuffled cases over {_DOCUMENTS} documents",
        figure,
        "2×",
        met=theirs.seconds >= 2 * ours.seconds,
    )
    if gguf := os.environ.get("PERF_GGUF"):
        bench.model("real", runtime="llama.cpp", weights=gguf, context=8192, args=["-t", "1", "-np", "1"])
    bench.cost(LAB, "run", "real", "core")
    for run_id, name in ((1, "those cases"), (2, "`core`")):
        idle, lasted = _idle_share(bench, run_id)
        row(f"server idle on {name}", f"{idle:.2%} of {lasted:.0f} s", "2%", met=idle < 0.02)
