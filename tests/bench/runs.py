"""`lab run` beside lm-eval and Inspect: exact-match cases, an instant server, 8 at a time."""

import shutil

from tests.bench import peers
from tests.bench.harness import LAB, Cost, echo_rows, row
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
    bench.cases(echo_rows(100_000))
    row("100,000", shown(run_lab(bench, 100_000, 1)), "", "", "", "", "")
    _measure_growth(bench)


def _measure_growth(bench):
    """Runs of one case give what a start costs, which ten runs pay ten times."""
    large, small, starts = time_in_turns(_side(bench, 1, 100_000), _side(bench, 10, 10_000), _side(bench, 10, 1))
    print()
    row("ms a case", "one run of 100,000", "ten runs of 10,000", "ratio", "target", "")
    row("from the command's start to its end", *_beside(large, small), 1, met=large <= small)
    row("less what a run of one case costs", *_beside(large - starts / 10, small - starts), "", "")


def _beside(large, small):
    return *(f"{seconds / 100_000 * 1000:.2f}" for seconds in (large, small)), f"{large / small:.2f}"


def _side(bench, runs, cases):
    folder = bench.folder / f"turns-{cases}"
    bench.cases(echo_rows(cases))
    shutil.copytree(bench.folder / "suites", folder / "suites")
    for name in ("cases.jsonl", bench.registry.name):
        shutil.copy(bench.folder / name, folder)
    registry = str(folder / bench.registry.name)
    return Side([(_RUN, {"LAB_HOME": str(folder / f"home-{n}"), "LAB_REGISTRY": registry}) for n in range(runs)])
