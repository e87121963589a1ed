"""A real model: how much of a run its server idles, and what the order of cases saves beside Inspect.

SmolLM2-135M on mlx-lm, or the weights in $PERF_WEIGHTS. Without a GPU `core` takes hours there, so $PERF_GGUF can
name a GGUF for llama-server to run it on.
"""

import os
import random
import threading
from contextlib import contextmanager
from datetime import datetime

from tests.bench import peers
from tests.bench.harness import LAB, resident_mebibytes, row

_DOCUMENTS, _QUESTIONS = 12, 5
# Lines a document, of 13 tokens each.
_SHORT, _LONG = 45, 150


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


def _shared_prefix_rows(lines):
    chance, rows = random.Random(7), []
    for document in range(_DOCUMENTS):
        crates = {f"{chance.randrange(100, 999)}": chance.randrange(10, 99) for _ in range(lines)}
        ledger = f"Ledger {document}.\n" + "".join(
            f"Crate {name} weighs {weight} kg.\n" for name, weight in crates.items()
        )
        rows += [
            {"input": f"{ledger}\nHow many kg is crate {name}?", "target": str(crates[name])}
            for name in list(crates)[:_QUESTIONS]
        ]
    chance.shuffle(rows)
    return rows


@contextmanager
def _new_server(bench):
    """With an empty prompt cache. Gives its URL, and a list that fills with samples of its memory."""
    url = bench.json("start", "real", "--yes")["url"]
    pid, samples, ended = bench.json("status")["server"]["pid"], [], threading.Event()

    def sample():
        while not ended.wait(0.5):
            samples.append(resident_mebibytes(pid))

    (sampler := threading.Thread(target=sample, daemon=True)).start()
    yield url, samples
    ended.set()
    sampler.join()
    bench.json("stop")


def _idle_row(bench, name):
    idle, lasted = _idle_share(bench, bench.store.value("select max(id) from runs"))
    row(f"server idle on {name}", f"{idle:.2%} of {lasted:.0f} s", "2%", met=idle < 0.02)


def _shuffled(bench, lines):
    suite = bench.cases(_shared_prefix_rows(lines), max_tokens=8)
    with _new_server(bench) as (_, our_memory):
        ours = bench.cost(LAB, "run", "real", suite).seconds
    with _new_server(bench) as (url, their_memory):
        theirs = peers.run_inspect(bench, url, "--max-tokens", "8", "--temperature", "0", model="default_model").seconds
    run = bench.json("show", bench.store.value("select max(id) from runs"))
    tokens = sum(trial["prompt_tokens"] for trial in run["trials"]) / len(run["trials"])
    timings = ", ".join(f"{each['trials']} {state}" for state, each in run["speed"]["prompts"].items())
    figure = f"lab {ours:.0f} s ({timings}), Inspect {theirs:.0f} s: {theirs / ours:.1f}×"
    row(f"shuffled prompts of {tokens:,.0f} tokens", figure, "2×", met=theirs >= 2 * ours)
    peaks = f"lab {max(our_memory):,.0f} MiB, Inspect {max(their_memory):,.0f} MiB"
    row("the server's peak memory on those", peaks, "no more", met=max(our_memory) <= max(their_memory))
    _idle_row(bench, "those")


def measure(bench):
    weights = os.environ.get("PERF_WEIGHTS", "HuggingFaceTB/SmolLM2-135M-Instruct")
    bench.model("real", runtime="mlx-lm", weights=weights, tools=False)
    row("what", "figure", "target", "")
    for lines in (_SHORT, _LONG):
        _shuffled(bench, lines)
    if gguf := os.environ.get("PERF_GGUF"):
        bench.model("real", runtime="llama.cpp", weights=gguf, context=8192, args=["-t", "1", "-np", "1"])
    bench.cost(LAB, "run", "real", "core")
    _idle_row(bench, "`core`")
