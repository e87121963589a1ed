"""One run, or a comparison of two, in a format for others."""

from collections.abc import Sequence
from functools import partial
from itertools import count
from pathlib import Path

from console.api.readouts import readout_of
from console.clock import local_time, timestamp
from console.errors import LabError
from console.results.compare.comparison import compare
from console.results.reports.document import comparison_document, run_document
from console.results.reports.pages import render_page
from console.results.reports.readout_document import readout_document
from console.results.reports.rows import as_csv, as_json_lines, comparison_records, run_records
from console.results.summary import Summary, summarise
from console.store.db import Store
from console.writing import write_file

_PAGES = {form: partial(render_page, "report", form) for form in ("md", "html")}
_ROWS = {"csv": as_csv, "jsonl": as_json_lines}
FORMATS = (*_PAGES, *_ROWS)
_ENDINGS = {"markdown": "md", "htm": "html", "ndjson": "jsonl"} | {each: each for each in FORMATS}


def render(store: Store, run_ids: Sequence[int], form: str) -> str:
    """Return the report in `form`, one of FORMATS. With two runs, the second is compared against the first."""
    if readout := readout_of(store, run_ids):
        return _PAGES[form](readout_document(readout)) if form in _PAGES else _ROWS[form](readout.records)
    subject = summarise(store, *run_ids) if len(run_ids) == 1 else compare(store, *run_ids)
    with store.snapshot():
        if isinstance(subject, Summary):
            if form in _PAGES:
                return _PAGES[form](run_document(store, subject))
            return _ROWS[form](run_records(store, subject))
        if form in _PAGES:
            return _PAGES[form](comparison_document(store, subject))
        return _ROWS[form](comparison_records(store, subject))


def format_of(path: Path) -> str:
    """Return the format that a file's ending names."""
    form = _ENDINGS.get(path.suffix.lower().lstrip("."))
    if form is None:
        raise LabError(f"The ending of {path} names no format. Use .md, .html, .csv or .jsonl, or give --format.")
    return form


def export_to(store: Store, run_ids: Sequence[int], form: str, path: Path, *, overwrite: bool = False) -> None:
    if not write_file(path, _encoded(render(store, run_ids, form), form), overwrite=overwrite):
        raise LabError(f"{path} exists, and was left as it is. Name another file, or give --force.")


def export_dated(store: Store, run_ids: Sequence[int], form: str, folder: Path) -> Path:
    """Write a new file such as `2027-01-02-run-4-vs-7.html`, and return its path."""
    return write_dated(render(store, run_ids, form), f"run-{'-vs-'.join(map(str, run_ids))}", form, folder)


def write_dated(text: str, name: str, form: str, folder: Path) -> Path:
    content = _encoded(text, form)
    stem = f"{local_time(timestamp(), '%Y-%m-%d')}-{name}"
    paths = (folder / (f"{stem}.{number}.{form}" if number > 1 else f"{stem}.{form}") for number in count(1))
    return next(path for path in paths if write_file(path, content, overwrite=False))


def _encoded(text: str, form: str) -> bytes:
    # Without the byte order mark, Excel takes UTF-8 for another encoding.
    return text.encode("utf-8-sig" if form == "csv" else "utf-8")
