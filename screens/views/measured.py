"""A speed or a fidelity run, or two compared: the figures as they come in, and their plots."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from console.api.live.runs import runs_version
from console.api.readouts import readout_of
from console.results.measured.readout import Readout, Row
from console.results.reports.plots import curves_caption, curves_plot
from console.store.db import Store
from screens import actions
from screens import run_keys as keys
from screens.background import Feed
from screens.page import BACK, COPY
from screens.views.run_detail import RunDetail
from screens.views.text import TextPage
from screens.widgets.plot import Plot
from screens.widgets.reader import Prose, Reader, labelled
from screens.widgets.rows import Column, Rows
from screens.widgets.spans import Line

_MOST_PLOTS = 3


def _column(place: int, title: str) -> Column[Row]:
    def cell(row: Row) -> Line:
        # The column without a title says what is amiss.
        return row.cells[place], "plain" if title else "warn"

    return Column(title, cell, max(len(title) + 1, 5), 36, is_name=title == "model")


class MeasuredPage(keys.RunPage):
    AUTO_FOCUS = "#figures"
    BINDINGS: ClassVar[list[BindingType]] = [
        BACK,
        Binding("enter", "open", "Trials", tooltip="Open the run's trials, with their prompts and replies"),
        Binding("P", "next_plot", "Next plot", tooltip="Show the next plot, where there is no room for all"),
        *(keys.RERUN, keys.COMPARE, keys.RECORD, keys.MARK, keys.CANCEL, keys.RESUME, keys.EXPORT, COPY),
    ]

    def __init__(self, run_ids: Sequence[int], header: Sequence[str]) -> None:
        """With two runs, the second is set against the first. `header` is that of their readout."""
        super().__init__()
        self._run_ids = list(run_ids)
        self._first_plot = 0
        self.readout: Readout | None = None
        self.headline = Reader(id="headline", fits=True, can_focus=False)
        columns = [_column(place, title) for place, title in enumerate(header)]
        self.figures = Rows("Figures", columns, lambda row: row.run or row.cells[:2], id="figures")
        self.facts = Reader("Notes", id="notes")
        self.plots = [Plot("", id=f"curves-{place}") for place in range(_MOST_PLOTS)]
        for plot in self.plots[1:]:
            plot.add_class("wide-only")
        self.follow(Feed(self._read, self._show, pause=0.5, version=runs_version))
        self._plot_feed = self.follow(Feed(self._draw, self._show_plots, pause=None))

    def panes(self) -> Iterable[Widget]:
        yield self.headline
        yield Vertical(self.figures, self.facts, id="top")
        yield Horizontal(*self.plots, id="plots")

    def target(self) -> keys.Target | None:
        wanted = (self.figures.current and self.figures.current.run) or self._run_ids[-1]
        return next((keys.Target(run) for run in self.readout.runs if run.id == wanted), None) if self.readout else None

    def _read(self, store: Store) -> Readout | None:
        return readout_of(store, self._run_ids)

    def _show(self, readout: Readout | None) -> None:
        assert readout
        self.readout = readout
        notes = [Prose(f"Run {run.id}: {note}", "warn") for run in readout.runs if (note := run.error or run.phase)]
        self.headline.set_title(readout.title)
        self.headline.show([Prose(readout.headline, "strong"), *notes[:1]])
        self.figures.show(readout.rows, "There is nothing to set side by side.")
        self.figures.styles.height = max(len(readout.rows), 1) + 3
        self.facts.show(labelled(readout.facts))
        self.facts.display = bool(readout.facts)
        self._plot_feed.refresh()

    def on_plot_resized(self) -> None:
        self._plot_feed.refresh()

    def _draw(self, _store: Store) -> list[tuple[str, str]]:
        curves = self.readout.curves if self.readout else []
        first = self._first_plot % (len(curves) or 1)
        shown = zip(curves[first:] + curves[:first], self.plots, strict=False)
        return [(curves_caption(each), curves_plot(each, *plot.canvas)) for each, plot in shown]

    def _show_plots(self, drawn: list[tuple[str, str]]) -> None:
        self.set_class(not drawn, "-no-plots")
        for place, plot in enumerate(self.plots):
            plot.set_class(place >= len(drawn), "-unused")
        for plot, (title, text) in zip(self.plots, drawn, strict=False):
            plot.set_title(title)
            plot.show(text)

    def action_next_plot(self) -> None:
        self._first_plot += 1
        self._plot_feed.refresh()

    def action_record(self) -> None:
        if readout := self.readout:
            self.app.push_screen(TextPage("The record", lambda _: labelled(readout.provenance or readout.facts)))

    def action_export(self) -> None:
        actions.export(self.lab, self._run_ids)

    def action_open(self) -> None:
        if target := self.target():
            self.app.push_screen(RunDetail(target.run.id))
