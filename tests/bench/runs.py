"""`lab run` beside lm-eval and Inspect: exact-match cases, an instant server, 8 at a time."""

import shutil

from tests.bench import peers
from tests.bench.harness import LAB, Cost, echo_rows, row


def run_lab(bench, cases, times):
    costs = []
    for attempt in range(times):
        home = bench.folder / f"home-{cases}-{attempt}"
        costs.append(
            bench.cost(LAB, "run", "fake", "job", "--concurrency", 8, "--min-score", 10, env={"LAB_HOME": str(home)})
        )
        shutil.rmtree(home)
    return sorted(costs, key=lambda cost: cost.seconds)[times // 2]


def shown(cost: Cost):
    return f"{cost.seconds:.1f} s, {cost.mebibytes:.0f} MiB"


def measure(bench):
    row("cases", "lab, into a new store", "lm-eval", "Inspect", "lab's speed, memory", "target", "")
    for cases, factor, times in ((1_000, 3, 3), (10_000, 2, 1)):
        bench.cases(echo_rows(cases))
        ours = run_lab(bench, cases, 3)
        theirs = [
            peers.run_lm_eval(bench, bench.server.url, 8, times),
            peers.run_inspect(bench, bench.server.url, "--max-connections", "8"),
        ]
        speed = min(each.seconds for each in theirs) / ours.seconds
        memory = ours.mebibytes / min(each.mebibytes for each in theirs)
        met = speed >= factor and memory <= 0.5
        row(f"{cases:,}", *map(shown, [ours, *theirs]), f"{speed:.1f}×, {memory:.2f}×", f"{factor}×, 0.5×", met=met)
    bench.cases(echo_rows(100_000))
    large = run_lab(bench, 100_000, 1)
    each = large.seconds / 100_000 * 1000, ours.seconds / 10_000 * 1000
    row(
        "100,000",
        shown(large),
        "",
        "",
        f"{each[0]:.2f} ms a case",
        f"{each[1]:.2f} ms, as at 10,000",
        met=each[0] <= each[1],
    )
