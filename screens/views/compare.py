"""The scoreboard: every model's scores and speed, the best trade-offs, and the way to a comparison."""

from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widget import Widget

from console.api.export import write_dated
from console.api.live.runs import runs_version
from console.api.models import own_models
from console.api.scoreboard import FIRST_SUITE, plan_filling, what_differs
from console.paths import registry_path
from console.results.compare.scoreboard import history
from console.results.matrix.table import BY_MARKS, BY_NAME, Cell, Matrix, MatrixReader
from console.results.matrix.trade_offs import trade_offs
from console.results.matrix.wording import speed_names
from console.results.reports.matrix_page import matrix_page
from console.results.reports.plots import history_plot, trade_off_plot
from console.store.db import Store
from console.text import counted
from screens import actions
from screens import run_keys as keys
from screens.background import Feed, in_thread, read
from screens.base import BaseApp, action
from screens.dialogs.ask import Picker, Question
from screens.page import BACK, COPY, FILTER, OPEN
from screens.views.matrix_pane import MatrixPane
from screens.views.run_detail import RunDetail
from screens.views.scorecard import ScorecardPane
from screens.widgets.plot import Plot

# Filling more than this asks first: one slip of a finger must not take the GPU for a night.
_TRIALS_WITHOUT_ASKING = 1000
_MOST_REASONS = 3


class Compare(keys.RunPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("F", "fill", "Fill", tooltip="Run what the empty and outdated cells lack; a filter narrows that"),
        Binding("o", "order", "Order", tooltip="Sort by this column, then by speed, memory, name and marks"),
        Binding("b", "by_category", "Categories", tooltip="Show categories in place of suites, or suites again"),
        *(keys.MARK, keys.COMPARE, keys.NEW),
        Binding("W", "share", "Write page", tooltip="Write the scoreboard as one HTML or Markdown page to share"),
        *(FILTER, OPEN),
        Binding("P", "plots", "Plot", tooltip="Show the history in place of the run, or the run again"),
        *(keys.VERSION, keys.RERUN, *keys.MORE_RUN_KEYS, COPY, BACK),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.board = MatrixPane(self.lab.marks)
        self.chosen = ScorecardPane()
        self.trade_offs = Plot("Quality against speed", id="trade-offs").add_class("-empty")
        self.history = Plot("History", id="history").add_class("-empty")
        self._reader, self._matrix = MatrixReader(), Matrix([], [])
        self._by_category, self._order = False, BY_MARKS
        self._matrix_feed = self.follow(Feed(self.read, self._show, pause=2, version=_version))
        self._chosen_feed = self.follow(Feed(self._read_chosen, self._show_chosen, pause=None))
        self.follow(self.chosen.feed)
        self._plot_feeds = [
            self.follow(Feed(self._draw_trade_offs, self.trade_offs.show_or_hide, pause=None)),
            self.follow(Feed(self._draw_history, self._show_history, pause=None)),
        ]

    def panes(self) -> Iterable[Widget]:
        yield self.board
        yield Horizontal(self.trade_offs, self.history, self.chosen, id="below")

    def target(self) -> keys.Target | None:
        cell, column = self.board.cell, self.board.column
        return keys.Target(cell.run, column.category) if cell and column else None

    def read(self, store: Store) -> Matrix:
        return self._reader.read(store, by_category=self._by_category, also=[model.alias for model in own_models()])

    def _show(self, matrix: Matrix) -> None:
        self._matrix = matrix
        self.filtered()

    def filtered(self) -> None:
        shown = self._matrix.filtered(self.words.split()).sorted_by(self._order)
        empty = "Nothing matches. Press esc." if self.words else "No models yet. Press 1, then m, to find yours."
        self.board.styles.height = len(self._matrix.rows) + 3
        self.board.show_matrix(shown, empty)
        self.on_rows_moved()

    def on_rows_moved(self) -> None:
        row, column, cell = self.board.current, self.board.column, self.board.cell
        about = f"{column.title}, {counted(column.cases, 'case')}" if column else ""
        narrowed = f"“{self.words}”, esc clears" if self.words else ""
        self.board.set_title(" · ".join(filter(None, [f"Scoreboard by {self._order}", about, narrowed])))
        self._chosen_feed.refresh()
        self.trade_offs.set_title(f"{column.title} against tok/s" if column else "Quality against speed")
        self.history.set_title(f"History · {row.model} on {cell.run.suite_name}" if row and cell else "History")
        self.on_plot_resized()

    def _read_chosen(self, store: Store) -> tuple[Cell | None, list[str]]:
        cell, column = self.board.cell, self.board.column
        return cell, what_differs(store, cell, column) if cell and column else []

    def _show_chosen(self, found: tuple[Cell | None, list[str]]) -> None:
        cell, differences = found
        self.chosen.show_run(cell.run if cell else None, differences if cell else [self._why_empty()])

    def _why_empty(self) -> str:
        row, column = self.board.current, self.board.column
        if row is None:
            return ""
        if row.waiting and (column is None or column.suite in row.waiting):
            return f"{row.model} has a run queued or under way. Press 1 to watch it."
        if column is None:
            return f"No scores yet. Press F to run the {FIRST_SUITE} suite on every model, or n to choose."
        advice = f"{column.scored_by} scored this column." if column.scored_by else "F fills every empty cell, n this."
        return f"{row.model} has no score for {column.title}. {advice}"

    def _draw_trade_offs(self, _: Store) -> str | None:
        matrix, place, row = self.board.matrix, self.board.place, self.board.current
        points = trade_offs(matrix, place) if place < len(matrix.columns) else []
        return trade_off_plot(points, row.model, *self.trade_offs.canvas) if row and len(points) > 1 else None

    def _draw_history(self, store: Store) -> str | None:
        run = self.board.cell.run if self.board.cell else None
        points = history(store, run.model, run.suite_name).get(run.suite_name, []) if run else []
        return history_plot(points, *self.history.canvas) if len(points) > 1 else None

    def _show_history(self, drawn: str | None) -> None:
        self.history.show_or_hide(drawn)
        if drawn is None:
            self.remove_class("-plots")

    def on_plot_resized(self) -> None:
        for feed in self._plot_feeds:
            feed.refresh()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "plots" or self.has_class("-narrow")

    def key_hints(self) -> dict[str, bool]:
        return super().key_hints() | ({"plots": False} if self.history.is_empty else {})

    def action_plots(self) -> None:
        if self.history.is_empty:
            self.lab.say("A history takes two runs of this model on this suite. Press r to make another.")
            return
        self.toggle_class("-plots")
        self.call_after_refresh(self.on_plot_resized)

    def action_order(self) -> None:
        here = [self.board.column.title] if self.board.column else []
        orders = [*here, *speed_names(self._matrix), BY_NAME, BY_MARKS]
        self._order = orders[(orders.index(self._order) + 1) % len(orders) if self._order in orders else 0]
        self.filtered()

    def action_by_category(self) -> None:
        self._by_category, self._order = not self._by_category, BY_MARKS
        self._matrix_feed.refresh()

    def action_open(self) -> None:
        if target := self.target():
            self.app.push_screen(RunDetail(target.run.id, target.category))
        else:
            self.action_new_run()

    def action_new_run(self) -> None:
        row, column = self.board.current, self.board.column
        actions.new_run(self.lab, row.model if row else None, column.suite if column else None)

    def action_fill(self) -> None:
        _fill(self.lab, self)

    def action_share(self) -> None:
        _share(self.lab, self)


def _version(store: Store) -> object | None:
    path, runs = registry_path(), runs_version(store)
    return runs and (runs, path, path.stat().st_mtime_ns)


@action
async def _fill(app: BaseApp, page: Compare) -> None:
    # Read afresh, so that a run that has just been queued is not queued again.
    filling = await read(lambda store: plan_filling(store, page.read(store).filtered(page.words.split())))
    if reasons := filling.left_out:
        more = [f"And {len(reasons) - _MOST_REASONS:,} more."] if len(reasons) > _MOST_REASONS else []
        app.complain("\n".join(["Left out:", *reasons[:_MOST_REASONS], *more]))
    if not filling.requests:
        app.say("There is no cell to fill. Press n to run another suite.")
        return
    question = Question("Fill the empty cells", f"{filling.describe()} A filter narrows it.", y="Run them")
    if filling.trials <= _TRIALS_WITHOUT_ASKING or await app.push_screen_wait(question) == "y":
        app.say(f"Starting {counted(filling.runs, 'run')}…", briefly=True)
        await actions.start_all(app, filling.requests)


@action
async def _share(app: BaseApp, page: Compare) -> None:
    shown = page.board.matrix
    matrix = Matrix(shown.columns, [row for row in shown.rows if row.speed or any(row.cells)])
    if not matrix.rows:
        app.say("There are no scores to share yet.")
    elif form := await app.push_screen_wait(
        Picker(f"Write to {Path.cwd()}", [("HTML page", "html"), ("Markdown", "md")])
    ):
        path = await in_thread(
            lambda store: write_dated(matrix_page(store, matrix, form), "scoreboard", form, Path.cwd())
        )
        app.say(f"Wrote {path}")
