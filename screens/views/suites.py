"""The suites, their cases and their versions."""

from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal
from textual.widget import Widget

from console.live.suites import case_sections, version_diff
from console.store.db import Store
from console.suites.case import Case
from console.suites.listing import Listed, list_suites
from console.suites.load import load_suite
from console.text import UNKNOWN
from screens import errands
from screens.background import Feed
from screens.page import BACK, COPY, FILTER, Page
from screens.run_keys import NEW
from screens.views.text import TextPage
from screens.widgets.reader import Block, Prose, Reader, diff_blocks, titled
from screens.widgets.rows import Column, Rows

_SUITE_COLUMNS: list[Column[Listed]] = [
    Column("suite", lambda suite: suite.id, 16, 40),
    Column("cases", lambda suite: ("faulty", "bad") if suite.fault else str(suite.cases or UNKNOWN), 6, 40, right=True),
]
_CASE_COLUMNS: list[Column[Case]] = [
    Column("case", lambda case: case.id, 18, 40),
    Column("category", lambda case: case.category, 10, 20),
    Column("level", lambda case: (case.difficulty or "", "dim"), 11),
    Column("from", lambda case: (case.suite, "dim"), 10, needs=75),
]


class Suites(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        NEW,
        Binding("d", "diff", "Diff", tooltip="What differs from the suite's other version"),
        Binding("e", "edit", "Edit", tooltip="Edit the suite in $EDITOR; it is validated on return"),
        FILTER,
        Binding("enter", "open", "Open", tooltip="Go to the suite's cases, or to the case"),
        *(COPY, BACK),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.suites = Rows("Suites", _SUITE_COLUMNS, lambda suite: suite.id, id="suites")
        self.cases = Rows("Cases", _CASE_COLUMNS, lambda case: (case.origin, case.id), id="cases")
        self.case = Reader(id="case")
        self._all_cases: tuple[Case, ...] = ()
        self.follow(Feed(lambda _: list_suites(), self.suites.show, pause=None))
        self._case_feed = self.follow(Feed(self._load, self._show_cases, pause=None))

    def panes(self) -> Iterable[Widget]:
        yield Horizontal(self.suites, Container(self.cases, self.case, classes="pair"))

    def on_screen_resume(self) -> None:
        self.refresh_feeds()  # The files are not in the store, so nothing else says that they have changed.

    def _load(self, _store: Store) -> tuple[Case, ...]:
        suite = self.suites.current
        return load_suite(str(suite.path)).cases if suite and suite.cases else ()

    def _show_cases(self, cases: tuple[Case, ...]) -> None:
        self._all_cases = cases
        self.filtered()

    def filtered(self) -> None:
        suite, cases = self.suites.current, self._all_cases
        shown = (
            [case for case in cases if self.matches(case.id, case.category, case.difficulty)] if self.words else cases
        )
        fault = suite and (suite.needs or (suite.fault and f"{suite.fault} Press e to edit it."))
        self.cases.show(shown, fault or ("No case matches. Press esc." if self.words else ""))
        title = f"{suite.name} · {suite.version or 'unversioned'}" if suite else "Cases"
        self.cases.set_title(
            title,
            self.filter_note(len(shown), len(cases))
            or (suite and suite.digest and f"digest {suite.digest[:12]}")
            or "",
        )
        self._show_case()

    def _show_case(self) -> None:
        suite, case = self.suites.current, self.cases.current
        about: list[Block] = [Prose(suite.description, "dim"), ""] if suite and suite.description else []
        self.case.set_title(case.id if case else "")
        self.case.show([*about, *titled(case_sections(case))] if case else [], case)

    def on_rows_moved(self, moved: Rows.Moved) -> None:
        self._case_feed.refresh() if moved.rows is self.suites else self._show_case()

    def action_open(self) -> None:
        (self.cases if self.focused is self.suites else self.case).focus()

    def action_new_run(self) -> None:
        errands.new_run(self.lab, None, self.suites.current.id if self.suites.current else None)

    def action_diff(self) -> None:
        if suite := self.suites.current:
            self.app.push_screen(
                TextPage(f"{suite.id} and its other version", lambda _: diff_blocks(version_diff(suite.id)))
            )

    def action_edit(self) -> None:
        def validate(path: Path) -> str:
            return f"{(edited := load_suite(str(path))).id} is valid: {len(edited.cases):,} cases."

        if suite := self.suites.current:
            errands.edit(self.lab, lambda: suite.path, validate)
