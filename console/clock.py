"""Wall-clock time is for people only. Durations and stalls use `time.monotonic`, which ignores sleep and resets."""

from datetime import UTC, datetime


def timestamp(moment: datetime | None = None) -> str:
    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


def seconds_since(stamp: str) -> float:
    return max((datetime.now(UTC) - datetime.fromisoformat(stamp)).total_seconds(), 0)


def local_time(stamp: str, layout: str = "%Y-%m-%d %H:%M") -> str:
    return datetime.fromisoformat(stamp).astimezone().strftime(layout)
