"""A store of any size: real runs and gateway requests, copied."""

import sys
from pathlib import Path

from tests.bench.harness import LAB, QUIET, echo_rows

MODELS = 10


def fill(bench, runs, requests):
    """Ten models on five suites of 30 cases. Leaves the gateway running."""
    for number in range(1, MODELS):
        bench.model(f"fake{number}", weights=f"weights-{number}")
    bench.model("fake", weights="weights-0")
    bench.cost(LAB, "run", "fake", bench.cases(echo_rows(30)))
    gateway = bench.gateway()
    traffic(bench, 200, 1).wait(60)
    store = bench.store
    with store.write():
        suite = f"'job' || (n / {MODELS} % 5)"
        model = f"'fake' || iif(n % {MODELS}, n % {MODELS}, '')"
        _copy(store, "runs", "id = 1", runs - 1, id="n + 1", model=model, suite=suite, suite_name=suite)
        _copy(store, "trials", "run_id = 1", runs - 1, id="null", run_id="n + 1")
        _copy(store, "final_scores", "run_id = 1", runs - 1, run_id="n + 1")
        state = "iif(n % 50, state, 'failed')"
        _copy(
            store, "requests", "run_id is null", requests // 200, id="null", client="'client ' || (n % 40)", state=state
        )
    store.execute("pragma wal_checkpoint(truncate)")
    return gateway


def _copy(store, table, which, times, **changed):
    columns = [changed.get(row["name"], row["name"]) for row in store.all(f"pragma table_info({table})")]
    store.execute(f"create temp table originals as select * from {table} where {which}")
    store.execute(
        "with recursive copies(n) as (select 1 union all select n + 1 from copies where n < ?)"
        f" insert into {table} select {', '.join(columns)} from copies cross join originals",
        times,
    )
    store.execute("drop table originals")


def traffic(bench, rate, seconds):
    return bench.start(
        [sys.executable, str(Path(__file__).with_name("load.py")), bench.url, str(rate), str(seconds)], **QUIET
    )
