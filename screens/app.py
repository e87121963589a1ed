"""The console. Runs, servers and the gateway are processes of their own, so closing it stops nothing."""

import threading
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from importlib import import_module
from typing import Any, ClassVar

from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen

from console.api.device import RunningGateway, running_gateway
from console.api.live.changes import watch_store
from console.api.readouts import readout_of
from console.host.system import end_with_terminal
from console.paths import ASSETS, lab_home
from console.results.scores import Scorecard
from console.store.db import open_store
from console.store.runs import QUALITY
from console.store.settings import recall, remember
from screens import actions
from screens.background import Feed, read
from screens.base import BaseApp
from screens.dialogs.help import Help
from screens.page import Page, bindings_of
from screens.queue_end import QueueWatch
from screens.run_keys import ON_A_RUN
from screens.views import run_detail
from screens.widgets.bars import VIEWS, key_name
from screens.widgets.reader import ZOOM
from screens.widgets.rows import Rows


def _view(name: str) -> Screen[None]:
    """Import a view when it is first shown: some, such as Audit, bring in most of the engine."""
    view: Screen[None] = getattr(import_module(f"screens.views.{name}"), name.title())()
    return view


class StoreChanged(Message):
    pass


class LabApp(BaseApp):
    TITLE = "Lab console"
    CSS_PATH = ASSETS / "console.tcss"
    MODES: ClassVar[dict[str, str | Callable[[], Screen[Any]]]] = {name: partial(_view, name) for name in VIEWS}
    DEFAULT_MODE = VIEWS[0]
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(str(number), f"show_view('{name}')", name.title(), show=False)
            for number, name in enumerate(VIEWS, 1)
        ),
        Binding(
            "colon", "command_palette", "Go to", show=False, tooltip="Find a command, model, suite or run; also ctrl+p"
        ),
        Binding("T", "change_theme", "Theme", show=False, tooltip="Choose a theme; it is remembered"),
        Binding("question_mark", "help", "Help", tooltip="The keys of this view"),
        Binding("q,ctrl+q,ctrl+c", "quit", "Quit", key_display="q", tooltip="Quit; leave or stop what still runs"),
    ]

    def __init__(self, theme: str | None = None) -> None:
        super().__init__()
        self.animation_level = "none"
        if theme and theme in self.available_themes:
            self.theme = theme
        self._remembered_theme = self.theme
        self._gateway_feed = Feed(running_gateway, self._show_gateway, pause=1)
        queue = QueueWatch()
        self._queue_feed = Feed(queue.read, self._announce, pause=1, tick=queue.next_look)
        self._stop_watching = threading.Event()

    def on_mount(self) -> None:
        threading.Thread(
            target=watch_store, args=(lambda: self.post_message(StoreChanged()), self._stop_watching), daemon=True
        ).start()
        for feed in (self._gateway_feed, self._queue_feed):
            self.run_worker(feed.run(None, self.complain))
        self.theme_changed_signal.subscribe(self, self._theme_changed)

    def on_unmount(self) -> None:
        self._stop_watching.set()

    @property
    def pages(self) -> list[Page]:
        return [screen for screen in self.screen_stack if isinstance(screen, Page)]

    def on_store_changed(self) -> None:
        self._gateway_feed.store_changed()
        self._queue_feed.store_changed()
        for page in self.pages:
            page.store_changed()

    def _show_gateway(self, gateway: RunningGateway | None) -> None:
        if gateway != self.gateway:
            self.gateway = gateway
            for page in self.pages:
                page.show_gateway()

    def _announce(self, news: str | None) -> None:
        if news and self._driver:
            # OSC 9 is a desktop notification in iTerm2, Ghostty, kitty and WezTerm. The bell is for the rest.
            self._driver.write(f"\x1b]9;{news}\a")
            self.bell()
            self.say(news)

    def _theme_changed(self, _theme: object) -> None:
        if (theme := self.theme) != self._remembered_theme:
            self._remembered_theme = theme
            self.attempt(read(lambda store: remember(store, "theme", theme)))
            for page in self.pages:
                page.follow_theme()

    def refresh_pages(self) -> None:
        for page in self.pages:
            page.refresh_feeds()

    def open_comparison(self, *run_ids: int) -> None:
        """Open it over the present page, so that Esc goes back there. It replaces a comparison that is open."""
        from screens.views.comparison import ComparisonPage  # Imported on first use, as every view is.
        from screens.views.run_table import RunTablePage

        async def open_page() -> None:
            if len(run_ids) == 2 and await self._opens_figures(run_ids):
                return
            if isinstance(self.screen, ComparisonPage):
                self.pop_screen()
            self.push_screen(ComparisonPage(*run_ids) if len(run_ids) == 2 else RunTablePage(run_ids))

        self.marks.clear()
        self.attempt(open_page())

    def open_run(self, run: Scorecard) -> None:
        if run.kind == QUALITY:
            self.push_screen(run_detail.RunDetail(run.id))
        else:
            self.open_figures(run.id)

    async def go_to(self, view: str, name: str) -> None:
        await self.switch_mode(view)
        self.action_show_view(view)
        self.pages[0].go_to(name)

    def action_command_palette(self) -> None:
        from screens.jump import Palette

        if not isinstance(self.screen, Palette):
            self.push_screen(Palette())

    def open_figures(self, *run_ids: int) -> None:
        """Open a speed or a fidelity run."""
        self.attempt(self._opens_figures(run_ids))

    async def _opens_figures(self, run_ids: Sequence[int]) -> bool:
        """Return False for quality runs, which have other pages."""
        from screens.views.measured import MeasuredPage

        if readout := await read(lambda store: readout_of(store, run_ids)):
            self.push_screen(MeasuredPage(run_ids, readout.header))
        return readout is not None

    def open_duel(self, run_id: int) -> None:
        from screens.views.duel import DuelPage

        self.marks.clear()
        self.marked_models.clear()
        self.push_screen(DuelPage(run_id))

    def open_review(self, run_id: int, trial_id: int | None = None) -> None:
        from screens.views.review import ReviewPage

        self.push_screen(ReviewPage(run_id, trial_id))

    def action_show_view(self, name: str) -> None:
        """Go to a view. From a page that was opened over that view, go back to the view itself."""
        if name != self.current_mode:
            self.switch_mode(name)
            return
        while len(self.screen_stack) > 1:
            self.pop_screen()

    def action_help(self) -> None:
        keys = bindings_of(self.screen)
        here = [
            ("Here", [key for key in keys if key not in ON_A_RUN]),
            ("On a run", [key for key in keys if key in ON_A_RUN]),
        ]
        moving = [*bindings_of(Rows), *bindings_of(Page), ZOOM]
        self.push_screen(Help(here, [("Moving", moving), ("Everywhere", bindings_of(self))]))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for node in (screen, self):
            for binding in bindings_of(node):
                if binding.description and node.check_action(binding.action.partition("(")[0], ()) is not False:
                    about = " · ".join(filter(None, [key_name(binding), binding.tooltip]))
                    yield SystemCommand(binding.description, about, partial(self.run_action, binding.action, node))

    async def action_quit(self) -> None:
        actions.quit_console(self)


def run() -> None:
    # A new store is made after the first frame. One that cannot be used is refused here, as by any command.
    theme = recall(open_store(), "theme") if (lab_home() / "lab.db").exists() else None
    end_with_terminal()
    LabApp(theme).run()
