"""Every model's scores by suite and category, one model's history, and the way to a comparison."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import BindingType
from textual.containers import Container
from textual.widget import Widget

from console.compare.scoreboard import Board, Entry, history, scoreboard
from console.compare.standing import remark
from console.live.runs import runs_version
from console.store.db import Store
from console.text import out_of_ten
from screens import run_keys as keys
from screens.background import Feed
from screens.cells import score_columns
from screens.page import BACK, COPY, FILTER, OPEN
from screens.views.run_detail import RunDetail
from screens.widgets.plot import Plot
from screens.widgets.rows import Column, Rows
from screens.widgets.spans import Line, joined

_Row = tuple[Board, Entry]


def _details(row: _Row) -> Line:
    board, entry = row
    run = entry.run
    against = [remark(entry.against_first), remark(entry.against_newest), "" if entry.latest else "since edited"]
    by_category = [
        f"{name} {out_of_ten(each.score)}" for name, each in run.categories.items() if len(board.categories) > 1
    ]
    return joined(
        [
            run.counts.describe(),
            *((each, "warn") for each in dict.fromkeys(against)),
            *((each, "dim") for each in by_category),
        ]
    )


_COLUMNS: list[Column[_Row]] = [
    Column("suite", lambda row: (row[0].suite, "strong" if row[1] is row[0].entries[0] else "dim"), 12, 24),
    Column("#", lambda row: str(row[1].rank or ""), 2, right=True),
    Column("model", lambda row: row[1].run.model, 8, 24),
    *score_columns(lambda row: row[1].run, bar_needs=90),
    Column("run", lambda row: (str(row[1].run.id), "dim"), 4, right=True),
    Column("trials", _details, 20),
]


class Compare(keys.RunPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(keys.MARK, keys.COMPARE, OPEN, keys.VERSION, FILTER, keys.RERUN, keys.NEW, keys.EXPORT, COPY, BACK),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.board = Rows(
            "Scoreboard",
            _COLUMNS,
            lambda row: (row[0].suite, row[0].suite_digest, row[1].run.model),
            id="board",
            is_marked=lambda row: row[1].run.id in self.lab.marks,
        )
        self.history = Plot("History", id="history")
        self._rows: list[_Row] = []
        self.follow(Feed(scoreboard, self._show, pause=2, version=runs_version))
        self._plot_feed = self.follow(Feed(self._draw, self.history.show, pause=None))

    def panes(self) -> Iterable[Widget]:
        yield Container(self.board, self.history)

    def target(self) -> keys.Target | None:
        return self.board.current and keys.Target(self.board.current[1].run)

    def _show(self, boards: list[Board]) -> None:
        self._rows = [(board, entry) for board in boards for entry in board.entries]
        self.filtered()
        self._plot_feed.refresh()

    def filtered(self) -> None:
        shown = [row for row in self._rows if self.matches(row[0].suite, row[1].run.model)]
        self.board.show(
            shown, "Nothing matches. Press esc." if self.words else "No scores yet. Press n to start a run."
        )
        self.board.set_title(
            "Scoreboard", self.filter_note(len(shown), len(self._rows)) or "space marks two runs, c compares them"
        )

    def _draw(self, store: Store) -> str:
        from console.reports.plots import history_plot

        row = self.board.current
        points = history(store, row[1].run.model, row[0].suite_name).get(row[0].suite_name, []) if row else []
        return history_plot(points, *self.history.canvas)

    def on_rows_moved(self) -> None:
        if row := self.board.current:
            self.history.set_title(f"History · {row[1].run.model} on {row[0].suite_name}")
        self._plot_feed.refresh()

    def on_resize(self) -> None:
        self.call_after_refresh(self._plot_feed.refresh)

    def action_open(self) -> None:
        if self.board.current:
            self.app.push_screen(RunDetail(self.board.current[1].run.id))
