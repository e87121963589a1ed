"""`lab run` beside lm-eval and Inspect: exact-match cases, an instant server, 8 at a time."""

import shutil

from tests.bench import peers
from tests.bench.harness import LAB, Bench, Cost, echo_rows, row
from tests.bench.turns import Side, time_in_turns

_RUN = [LAB, "run", "fake", "job", "--concurrency", "8", "--min-score", "10"]


def run_lab(bench, cases, times):
    costs = []
    for attempt in range(times):
        home = bench.folder / f"home-{cases}-{attempt}"
        costs.append(bench.cost(*_RUN, env={"LAB_HOME": str(home)}))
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
    _measure_growth(bench)


def _measure_growth(small):
    """One run of 100,000 cases beside ten of 10,000, the suite that `small` has by now."""
    with Bench(small.folder / "large") as large:
        large.cases(echo_rows(100_000))
        row("100,000", shown(run_lab(large, 100_000, 1)), "", "", "", "", "")
        seconds = time_in_turns(_side(large, 1), _side(small, 10))
    at_once, in_tens = (each / 100_000 * 1000 for each in seconds)
    print()
    row("what", "one run of 100,000", "ten runs of 10,000", "ratio", "target", "")
    row("ms a case", f"{at_once:.3f}", f"{in_tens:.3f}", f"{at_once / in_tens:.2f}", 1, met=at_once <= in_tens)


def _side(bench, runs):
    homes = [bench.folder / f"turns-{number}" for number in range(runs)]
    return Side([(_RUN, {"LAB_HOME": str(home), "LAB_REGISTRY": str(bench.registry)}) for home in homes])
