"""How long the runs in a device's queue will take."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from console.clock import seconds_since
from console.device.status import DeviceStatus, Loaded, Party
from console.errors import LabError
from console.store import activity, duels, runs, servers, timings
from console.store.db import Store
from console.text import duration


@dataclass(frozen=True, slots=True)
class Outlook:
    """The seconds that a device's holder still needs, then those of each party that waits. None is not known."""

    seconds: list[float | None]

    @property
    def total(self) -> float | None:
        known = [each for each in self.seconds if each is not None]
        return sum(known) if known and len(known) == len(self.seconds) else None

    def describe(self, *, briefly: bool = False) -> str:
        """`ends in about 12m05s, at 14:32`, or as much of that as is known."""
        if (total := self.total) is None:
            known = sum(filter(None, self.seconds))
            return f"ends in over {duration(known)}" if known else "end unknown"
        end = datetime.now().astimezone() + timedelta(seconds=total)
        day = "" if end.date() == datetime.now().astimezone().date() else f"{end:%a} "
        if briefly:
            return f"ends {day}{end:%H:%M}, in ~{duration(total)}"
        return f"ends in about {duration(total)}, at {day}{end:%H:%M}"


class QueueClock:
    """Estimates a queue's times. It keeps each run's forecast, since that takes reading all of the run's cases."""

    def __init__(self) -> None:
        self._trial_seconds: dict[tuple[int, bool], float | None] = {}

    def outlook(self, store: Store, status: DeviceStatus) -> Outlook:
        live = {run.id: run for run in runs.live(store)}
        seconds: list[float | None] = []
        loaded = status.server.model if status.server else None
        for party in [status.holder, *status.waiting] if status.holder else []:
            run, holds = live.get(party.run or 0), party is status.holder
            since = _sending_since(store, status.device, party) if holds else None
            left = self._seconds_left(store, run, since) if run else None
            if run and left is not None:
                left += _loading_left(store, run.model, status.server if holds else None, loaded)
            seconds.append(left)
            loaded = party.model
        return Outlook(seconds)

    def _seconds_left(self, store: Store, run: runs.Run, sending_since: str | None) -> float | None:
        """Go by the run's own pace, or until it has one, by the forecast that New run shows."""
        pending = activity.pending_trials(store, run.id)
        # A judge's turn has no trials to count, and a duel ends whenever it knows.
        if not pending or duels.of_run(store, run.id):
            return None
        if sending_since and (done := activity.trials_ended_since(store, run.id, sending_since)):
            return seconds_since(sending_since) / done * pending
        # Forecast again once a new model has a speed on record.
        key = run.id, timings.recent_speeds(store, run.model)[1] is not None
        if key not in self._trial_seconds:
            self._trial_seconds[key] = _forecast_of_a_trial(store, run) if run.is_quality else None
        each = self._trial_seconds[key]
        return None if each is None else each * pending


def _sending_since(store: Store, device: str, holder: Party) -> str:
    """Return when the holder had both the device and a loaded model, so that loading is no part of its pace."""
    server = servers.running_on(store, device)
    return max(holder.since, (server.ready_at if server else None) or "")


def _loading_left(store: Store, model: str, under_way: Loaded | None, loaded: str | None) -> float:
    """Return the seconds that a model will still load for, by how long it took the last time."""
    is_loading = under_way and under_way.model == model and under_way.state == servers.State.LOADING
    if model == loaded and not is_loading:
        return 0
    spent = seconds_since(under_way.since) if under_way and is_loading else 0
    return max((timings.loading_seconds(store, model) or 0) - spent, 0)


def _forecast_of_a_trial(store: Store, run: runs.Run) -> float | None:
    # These bring in the suite loader, which an empty queue does not need.
    from console.registry.load import load_registry
    from console.runs.case_set import from_run
    from console.runs.forecast import forecast
    from console.runs.requests import Settings

    with suppress(LabError):  # The run may come from another registry.
        found = forecast(store, load_registry().model(run.model), from_run(store, run.id), Settings())
        if found.seconds:
            return found.seconds / (found.planned - sum(found.skipped.values()))
    return None
