"""The matrix itself: reading it, sorting it and filtering it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from console.results.intervals import Span
from console.results.matrix.columns import SuiteColumn, suite_columns
from console.results.matrix.marks import Mark, marks_of
from console.results.scores import Category, Scorecard
from console.results.timings import ModelSpeed, model_speed
from console.store import runs
from console.store.db import Store


@dataclass(frozen=True, slots=True)
class Column:
    suite: str
    # None for the suite's score as a whole.
    category: str | None
    # The tool that scored imported runs.
    scored_by: str | None
    # A run of the column's cases, and the most of them that any model was scored on.
    reference_run: int
    cases: int

    @property
    def key(self) -> tuple[str, str | None, str | None]:
        return self.suite, self.category, self.scored_by

    @property
    def title(self) -> str:
        is_named = self.scored_by is None or ":" in self.suite  # Such as `lm-eval:gsm8k`.
        suite = self.suite if is_named else f"{self.scored_by}:{self.suite}"
        return f"{suite}/{self.category}" if self.category else suite


@dataclass(frozen=True, slots=True)
class Cell:
    run: Scorecard
    score: float | None
    interval: Span | None
    # The trials with full marks, of those that have a score, and the same in words with any that fall short.
    passed: int
    scored: int
    passes: str
    mark: Mark | None
    is_sample: bool
    has_fewer_cases: bool
    outdated: str | None


@dataclass(frozen=True, slots=True)
class Row:
    model: str
    speed: ModelSpeed | None
    # One for each of the matrix's columns. None where the model has no run.
    cells: list[Cell | None]
    # The suites on which the model has a queued or running run.
    waiting: list[str]


# The figures of `ModelSpeed` that a matrix can be sorted by, each with whether more is better.
SPEEDS = {
    "tok/s": ("tokens_per_second", True),
    "at 8K": ("tokens_per_second_at_8k", True),
    "first token": ("first_token_seconds", False),
    "memory": ("peak_memory_bytes", False),
}
BY_MARKS, BY_NAME = "marks", "model"


@dataclass(frozen=True, slots=True)
class Matrix:
    columns: list[Column]
    rows: list[Row]

    def filtered(self, words: Sequence[str]) -> "Matrix":
        """Keep the models that a word is found in, and the columns that one is. A word for neither leaves no row."""
        words = [word.lower() for word in words]
        models, titles = [row.model for row in self.rows], [column.title for column in self.columns]

        def found(names: list[str], wanted: Sequence[str]) -> list[int]:
            return [place for place, name in enumerate(names) if any(word in name.lower() for word in wanted)]

        if not all(found(models + titles, [word]) for word in words):
            return replace(self, rows=[])
        rows = [self.rows[place] for place in found(models, words)] or self.rows
        places = found(titles, words) or range(len(titles))
        return Matrix(
            [self.columns[place] for place in places],
            [replace(row, cells=[row.cells[place] for place in places]) for row in rows],
        )

    def sorted_by(self, order: str) -> "Matrix":
        """Put the best first. `order` is a column's title, a key of SPEEDS, BY_MARKS or BY_NAME."""
        titles = [column.title for column in self.columns]

        def scores(row: Row) -> list[float]:
            return [cell.score if cell and cell.score is not None else -1 for cell in row.cells]

        def merit(row: Row) -> tuple[object, ...]:
            if order in titles:
                return (scores(row)[titles.index(order)],)
            if order in SPEEDS:
                figure = speed_figure(row, order)
                return figure is not None, (figure or 0) * (1 if SPEEDS[order][1] else -1)
            found = [cell.mark for cell in row.cells if cell and cell.mark]
            return () if order == BY_NAME else (len(found), found.count(Mark.BEST), scores(row))

        by_name = sorted(self.rows, key=lambda row: row.model)
        return replace(self, rows=sorted(by_name, key=merit, reverse=True))


def speed_figure(row: Row, name: str) -> float | None:
    figure: float | None = getattr(row.speed, SPEEDS[name][0], None)
    return figure


class MatrixReader:
    """Reads the matrix. Marks take reading every trial, so they are kept while a column's runs stay the same."""

    def __init__(self) -> None:
        self._marks: dict[tuple[int, bool], tuple[SuiteColumn, list[dict[str, Mark]]]] = {}

    def read(self, store: Store, *, by_category: bool = False, also: Iterable[str] = ()) -> Matrix:
        """Return a row for each model that has a run, and for each of `also`."""
        live = runs.live(store)
        with store.snapshot():
            suites = suite_columns(store)
            columns: list[Column] = []
            cells: list[dict[str, Cell]] = []
            for suite in suites:
                categories = _categories(suite) if by_category else [None]
                for category, marked in zip(categories, self._marked(store, suite, categories), strict=True):
                    columns.append(_column(suite, category))
                    cells.append(_cells(suite, columns[-1], marked))
            timed = (run.model for run in runs.latest(store, kind=runs.SPEED))
            models = {*(model for suite in suites for model in suite.models), *timed, *also}
            rows = [
                Row(
                    model=model,
                    speed=model_speed(store, model),
                    cells=[column.get(model) for column in cells],
                    waiting=[run.suite for run in live if run.model == model],
                )
                for model in models
            ]
        return Matrix(columns, rows).sorted_by(BY_MARKS)

    def _marked(self, store: Store, suite: SuiteColumn, categories: Collection[str | None]) -> list[dict[str, Mark]]:
        key = suite.reference.id, None in categories
        if key not in self._marks or self._marks[key][0] != suite:
            self._marks[key] = suite, marks_of(store, suite, categories)
        return self._marks[key][1]


def _categories(suite: SuiteColumn) -> list[str | None]:
    """Return those that some model has a score in. A suite with only one keeps its own name."""
    cards = [each.card for each in suite.models.values() if not each.outdated]
    scored = (name for card in cards for name, category in card.categories.items() if category.score is not None)
    names = list(dict.fromkeys(scored))
    return [*names] if len(names) > 1 else [None]


def _column(suite: SuiteColumn, category: str | None) -> Column:
    run = suite.reference
    scored = [_scored_cases(each.figures(category)) for each in suite.models.values() if not each.outdated]
    return Column(run.suite, category, run.scored_by, run.id, max(scored, default=0))


def _scored_cases(figures: Scorecard | Category | None) -> int:
    if isinstance(figures, Scorecard):
        return sum(category.scored_cases for category in figures.categories.values())
    return figures.scored_cases if figures else 0


def _cells(suite: SuiteColumn, column: Column, marked: dict[str, Mark]) -> dict[str, Cell]:
    return {
        model: Cell(
            run=each.card,
            score=figures.score,
            interval=figures.interval,
            passed=figures.passed,
            scored=figures.counts.scored,
            passes=figures.passes,
            mark=marked.get(model),
            is_sample=each.is_sample,
            has_fewer_cases=_scored_cases(figures) < column.cases,
            outdated=each.outdated,
        )
        for model, each in suite.models.items()
        if (figures := each.figures(column.category))
    }
