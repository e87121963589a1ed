"""The runs of one process, carried out together: in turn on one device, side by side on several."""

import asyncio
import signal
from collections.abc import Sequence

import uvloop

from console.host.system import kept_awake
from console.runs.execute import Execution
from console.runs.records import ask_to_stop
from console.store.db import Store

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def carry_out(store: Store, executions: Sequence[Execution]) -> None:
    with kept_awake():
        uvloop.run(_carry_out(store, executions))


async def _carry_out(store: Store, executions: Sequence[Execution]) -> None:
    loop = asyncio.get_running_loop()

    def interrupt(which: signal.Signals) -> None:
        # A second Ctrl-C ends the process at once. That loses nothing either, but leaves its server running.
        if which is signal.SIGINT:
            loop.remove_signal_handler(which)
            signal.signal(which, signal.SIG_DFL)
        for execution in executions:
            ask_to_stop(store, execution.job.run_id, "interrupted", f"stopped by {which.name}")

    for which in _STOP_SIGNALS:
        if which is not signal.SIGHUP or signal.getsignal(which) is not signal.SIG_IGN:  # nohup stays nohup
            loop.add_signal_handler(which, interrupt, which)
    await asyncio.gather(*(execution.carry_out() for execution in executions))
