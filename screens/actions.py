"""What the operator can ask for from any view. Each action runs beside the interface, and ends in a message."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from console.api import background, device, runs
from console.api.caller import Caller
from console.api.export import export_dated
from console.api.models import not_downloaded
from console.api.quitting import still_running, stop_own_work
from console.api.suites import downloads_for, suite_files
from console.api.work import (
    Download,
    Duel,
    Measure,
    Request,
    Rerun,
    Rescore,
    Result,
    Resume,
    Run,
    RunRequest,
    Settings,
    Start,
    Stop,
)
from console.errors import InUse, LabError
from console.results.compare.versions import OtherVersion, counterpart, other_versions
from console.results.scores import Scorecard, scorecard
from console.store.db import Store
from console.store.faults import EXPECTED
from console.text import file_size
from screens.background import in_thread, read
from screens.base import BaseApp, action
from screens.dialogs.ask import Picker, Question
from screens.dialogs.judge import judge_picker
from screens.dialogs.new_run import NewRun


def _caller() -> Caller:
    """The console asks about downloads before it hands work over, and leaves servers loaded."""
    return Caller(may_download=True, keep_server=True)


async def call(request: Request[Result]) -> Result:
    """Carry a request out in a process of its own, and return its result."""
    return await in_thread(lambda store: background.call(store, request, _caller()))


async def agrees_to_downloads(app: BaseApp, aliases: Sequence[str], suites: Sequence[str] = ()) -> bool:
    missing = await read(lambda _: not_downloaded(aliases))
    sizes = [
        f"{model.weights} ({file_size(model.size_gb * 1e9) if model.size_gb else 'size unknown'})" for model in missing
    ]
    needs = [f"This needs {' and '.join(dict.fromkeys(sizes))}, from Hugging Face."] if missing else []
    needs += await read(lambda _: downloads_for(suites))
    return not needs or await app.push_screen_wait(Question("Download", " ".join(needs), y="Download")) == "y"


async def make_runs(app: BaseApp, request: RunRequest, *, agreed: bool = False) -> list[Scorecard]:
    """Start runs that outlive the console, and say how each ends. Return none if the operator declines a download.

    The page of a duel, or of a run that gives figures, opens at once.
    """
    aliases = await read(lambda store: runs.models_of(store, request))
    suites = request.suites if isinstance(request, Run | Duel) and request.data is None else ()
    if not agreed and not await agrees_to_downloads(app, aliases, suites):
        return []
    app.say(f"Starting on {', '.join(aliases)}…" if aliases else "Rescoring…", briefly=True)
    run_ids = await in_thread(lambda store: background.start_runs(store, request, _caller()))
    if not run_ids:
        app.say("That run has nothing left to send.")
    elif isinstance(request, Duel):
        app.open_duel(run_ids[1])
        return []  # Its page says how it ends.
    elif isinstance(request, Measure):
        # A fidelity run's page shows all the runs of its reference.
        shown, *others = run_ids[-1:] if request.kind == "fidelity" else run_ids
        app.open_figures(shown)
        return [await _report_end(app, run_id) for run_id in others]
    return [await _report_end(app, run_id) for run_id in run_ids]


start_runs = action(make_runs)


async def start_all(app: BaseApp, requests: Sequence[Run]) -> None:
    """Queue the requests in their order, after one question about downloads."""
    aliases = list(dict.fromkeys(alias for request in requests for alias in request.models))
    suites = list(dict.fromkeys(suite for request in requests for suite in request.suites))
    if await agrees_to_downloads(app, aliases, suites):
        for request in requests:
            run_ids = await in_thread(partial(background.start_runs, request=request, caller=_caller()))
            app.attempt(_report_failures(app, run_ids))


async def _report_failures(app: BaseApp, run_ids: Sequence[int]) -> None:
    for run_id in run_ids:
        await _report_end(app, run_id, only_failure=True)


@action
async def duel(app: BaseApp, run_id: int | None) -> None:
    """Start a duel of the last two marked runs or models, or else show the duel that this run belongs to."""
    if len(app.marks) >= 2:
        pair = sorted(app.marks[-2:])
        await make_runs(app, await read(lambda store: runs.duel_of(store, *pair)))
    elif len(models := app.marked_models[-2:]) == 2:
        suites = [(suite, suite) for suite in await read(lambda _: suite_files())]
        if suite := await app.push_screen_wait(Picker(f"{models[0]} against {models[1]}, on", suites)):
            await make_runs(app, Duel(models, [suite]))
    elif run_id and await read(lambda store: runs.is_of_duel(store, run_id)):
        app.open_duel(run_id)
    else:
        app.say("Mark two runs, or two models on the Overview, with space. Then V starts their duel.")


@action
async def measure_speed(app: BaseApp, alias: str) -> None:
    """Measure the marked models, or else this one."""
    aliases, app.marked_models = app.marked_models or [alias], []
    await make_runs(app, Measure("speed", aliases))


@action
async def measure_fidelity(app: BaseApp) -> None:
    """Measure the marked models against the one that was marked first."""
    if len(app.marked_models) < 2:
        app.say("Mark the reference with space, and then each quantisation of it. Then press F.")
        return
    aliases, app.marked_models = app.marked_models, []
    await make_runs(app, Measure("fidelity", aliases))


async def _report_end(app: BaseApp, run_id: int, *, only_failure: bool = False) -> Scorecard:
    while await read(lambda store: runs.is_live(store, run_id)):
        await asyncio.sleep(0.3)
    run = await read(lambda store: scorecard(store, run_id))
    text = f"Run {run.id} is {run.status}: {run.headline}"
    if run.status not in {"complete", "cancelled"}:
        app.complain(" ".join(filter(None, [f"{text}.", run.error, "Press u to resume it."])))
    elif not only_failure:
        app.say(text)
    return run


def new_run(app: BaseApp, model: str | None = None, suite: str | None = None) -> None:
    app.push_screen(NewRun(model, suite), lambda request: request and start_runs(app, request))


@action
async def rerun(app: BaseApp, request: Rerun) -> None:
    """Send a run's stored prompts again. If its suite has been edited since, first offer the suite as it is now."""
    edited = await read(lambda store: runs.on_edited_suite(store, request))
    answer: str | None = "s"
    if edited:
        text = f"The suite has been edited since run {request.run_id}."
        answer = await app.push_screen_wait(Question("Rerun", text, e="Run the edited suite", s="Send the old prompts"))
    if answer:
        await make_runs(app, edited if edited and answer == "e" else request)


@action
async def run_other_version(app: BaseApp, run: Scorecard) -> None:
    """Compare a run with another version of its suite. That is run first, unless a stored run serves."""
    others = await read(lambda store: other_versions(store, run.id))
    if not others or run.source == "import":
        raise LabError(f"{run.suite} has no other version to run.")
    choices = [await read(partial(_version_choice, run_id=run.id, other=each)) for each in others]
    chosen = choices[0][1] if len(choices) == 1 else await app.push_screen_wait(Picker("Compare with", choices))
    if chosen is None:
        return
    other, request = chosen
    if request is None and other.run:
        app.open_comparison(*other.pair(run.id, other.run))
    elif request:
        for ended in await make_runs(app, request):
            if ended.counts.scored and ended.status != "cancelled":
                app.open_comparison(*other.pair(run.id, ended.id))


def _version_choice(store: Store, run_id: int, other: OtherVersion) -> tuple[str, tuple[OtherVersion, Run | None]]:
    """Return a version's row in the list of choices, with the request that runs it unless a stored run serves."""
    if other.run and runs.serves_for_comparison(store, other.run, run_id):
        return f"{other.suite}: stored as run {other.run}", (other, None)
    return f"{other.suite}: run it now", (other, runs.on_another_suite(store, run_id, other.suite))


@action
async def judge_run(app: BaseApp, run: Scorecard) -> None:
    """Judge what is open in a run. One that another judge has been through is judged afresh, as a rescore."""
    if not (run.unsure or run.counts.ungraded or run.judged):
        app.say(f"Run {run.id} has no unsure or ungraded trial for a judge.")
    elif alias := await app.push_screen_wait(await judge_picker(f"Judge run {run.id} with")):
        is_another = run.judged and alias != run.judge
        await make_runs(app, Rescore(run.id, judge=alias) if is_another else Resume(run.id, Settings(judge=alias)))


@action
async def compare_with_counterpart(app: BaseApp, run_id: int) -> None:
    app.open_comparison(*await read(lambda store: counterpart(store, run_id)))


@action
async def export(app: BaseApp, run_ids: list[int]) -> None:
    formats = [("Markdown", "md"), ("HTML page", "html"), ("CSV", "csv"), ("JSON Lines", "jsonl")]
    if ending := await app.push_screen_wait(Picker(f"Export to {Path.cwd()}", formats)):
        app.say(f"Wrote {await in_thread(lambda store: export_dated(store, run_ids, ending, Path.cwd()))}")


@action
async def start_model(app: BaseApp, alias: str) -> None:
    if await agrees_to_downloads(app, [alias]):
        app.say(f"Loading {alias}…", briefly=True)
        app.say((await call(Start(alias))).describe())


@action
async def download(app: BaseApp, alias: str) -> None:
    if await agrees_to_downloads(app, [alias]):
        app.say(f"Downloading {alias}…", briefly=True)
        app.say((await call(Download(alias))).describe())


@action
async def stop_server(app: BaseApp) -> None:
    try:
        stopped = await call(Stop())
    except InUse as refusal:
        if not await app.push_screen_wait(Question("Stop the server", str(refusal), f="Stop it all the same")):
            return
        stopped = await call(Stop(force=True))
    app.say(stopped.describe())


@action
async def start_gateway(app: BaseApp) -> None:
    app.say(f"The gateway is at {(await in_thread(device.start_gateway)).url}")


@action
async def edit(app: BaseApp, find: Callable[[], Path], validate: Callable[[Path], str]) -> None:
    """Open a file in the editor until it is valid. `validate` returns a message, or raises for a faulty file."""
    path = await read(lambda _: find())
    while True:
        app.run_editor(path)
        app.clear_notifications()  # They spoke of the file as it was.
        app.refresh_pages()
        try:
            app.say(await read(lambda _: validate(path)))
            return
        except LabError as fault:
            if not await app.push_screen_wait(Question("The file has a fault", str(fault), e="Edit it again")):
                return


@action
async def quit_console(app: BaseApp) -> None:
    try:
        running = await read(still_running)
    except EXPECTED:
        running = []  # A store that cannot be read must not keep the operator in.
    if running:
        words = "\n".join(f"• {each}" for each in running[:12])
        question = Question("Still running", words, q="Quit and leave it", s="Stop it and quit")
        if (answer := await app.push_screen_wait(question)) is None:
            return
        if answer == "s":
            app.say("Stopping…")
            await in_thread(stop_own_work)
    app.exit()
