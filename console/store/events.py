"""What happened to servers and runs, beside their requests."""

from console.clock import timestamp
from console.store.db import Row, Store


def record_event(store: Store, kind: str, detail: str, *, model: str | None = None, run_id: int | None = None) -> None:
    store.insert("events", at=timestamp(), kind=kind, model=model, run_id=run_id, detail=detail)


def last_health(store: Store, model: str) -> Row | None:
    return store.one(
        "select * from events where model = ? and kind in ('ready', 'wedged', 'dead') order by id desc limit 1", model
    )
