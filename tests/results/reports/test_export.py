"""`lab export`: every format says what the summary says, and a model's text stays text."""

import csv
import io
import json
import resource
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from console.api.export import FORMATS, export_dated
from tests.support.lab import case
from tests.support.pupils import numbered, sit

ODD = '=1+1 | <script>x</script> **b** _i_ `c` [l](http://a.invalid) ![p](p.png) &amp; "q", \\|\n# h\r\n\x1b[31m é'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def named(self, *names):
        return [attributes for tag, attributes in self.tags if tag in names]


@pytest.fixture
def runs(lab):
    """Run 1 scores 5.00 with an odd answer and a skip. Run 2 has another prompt, and scores 10."""
    sit(lab, lab.suite("s", [*numbered(2), case("api", api="responses")]), fails={"c0"}, says=ODD)
    sit(lab, lab.suite("s", version="v2", extends="s", system="```\n<img src=x>\n```"))
    return lab


def page_of(lab, form, *run_ids):
    text = lab("export", *run_ids, "--format", form).out
    assert "\x1b" not in text
    return Page(text if form == "html" else MarkdownIt("gfm-like").render(text))


@pytest.mark.parametrize("form", ["md", "html"])
def test_a_page_has_the_counts_the_provenance_and_what_changed(runs, form):
    one, both = page_of(runs, form, 1), page_of(runs, form, 1, 2)
    for words in (
        "A snapshot of 20",
        "1 of 2 passed · 2 of 3 scored, 1 unavailable",
        "no Responses API",
        runs.json("show", 1)["suite_digest"],
    ):
        assert words in one.text
    assert runs.json("compare", 1, 2)["sentence"] in both.text
    assert both.text.index("prompt: in 3 of 3") < both.text.index("+<img src=x>") < both.text.index("B − A")
    assert "1 unavailable in both" in both.text


@pytest.mark.parametrize("form", ["md", "html"])
@pytest.mark.parametrize("run_ids", [(1,), (1, 2)])
def test_a_models_text_is_text_on_a_page(runs, form, run_ids):
    page = page_of(runs, form, *run_ids)
    assert ODD.partition("\n")[0] in page.text
    assert not page.named("script", "img", "a", "em", "link")
    assert len(page.named("h1")) == 1


def test_the_chart_draws_the_score_and_its_interval(runs):
    page = page_of(runs, "html", 1)
    assert [each["width"] for each in page.named("rect") if each["class"] == "bar b"] == ["50.0%"]
    whisker = page.named("line")[0]
    ends = [float(whisker[end].rstrip("%")) / 100 for end in ("x1", "x2")]
    assert ends == pytest.approx(runs.json("show", 1)["interval"], abs=1e-4)


def test_rows_hold_every_trial_and_no_formula(runs):
    rows = list(csv.DictReader(io.StringIO(runs("export", 1, "--format", "csv").out)))
    assert [(row["case"], row["outcome"], row["score"]) for row in rows] == [
        *(("c0", "scored", "0.0"), ("c1", "scored", "1.0"), ("api", "unavailable", ""))
    ]
    assert rows[0]["answer"].startswith("'=1+1 | <script>")
    assert json.loads(runs("export", 1, "--format", "jsonl").out.splitlines()[0])["answer"] == ODD
    first, _ = csv.DictReader(io.StringIO(runs("export", 2, 1, "--format", "csv").out))
    assert [first[key] for key in ("delta", "changed", "verdict", "left_out")] == ["-1.0", "prompt", "unclear", "1"]


def test_runs_that_share_nothing_still_say_so_in_every_format(runs):
    sit(runs, runs.suite("other", numbered(1, "o")))
    assert all("no_shared_cases" in runs("export", 1, 3, "--format", form).out for form in ("csv", "jsonl"))
    assert all("cannot be compared" in page_of(runs, form, 1, 3).text for form in ("md", "html"))


def test_the_ending_gives_the_format_and_nothing_is_overwritten_unasked(runs):
    path = runs.folder / "report.HTML"
    assert runs("export", 1, "--output", path).status == 0
    assert path.read_text().startswith("<!doctype html>")
    path.write_text("mine")
    assert [runs("export", 1, "-o", path).status, runs("export", 9, "-o", path, "--force").status] == [2, 2]
    assert path.read_text() == "mine"
    assert runs("export", 1, "-o", path, "--force", "--format", "md").status == 0
    assert path.read_text().startswith("# Run 1")
    assert [runs("export", 1, "-o", name).status for name in ("report.pdf", "nowhere/report.md")] == [2, 2]


def test_a_dated_export_is_always_a_new_file(runs):
    paths = [export_dated(runs.store, [1, 2], form, runs.folder) for form in (*FORMATS, "md")]
    assert [path.name[10:] for path in paths] == [f"-run-1-vs-2.{end}" for end in (*FORMATS, "2.md")]
    assert all("unclear" in path.read_text() for path in paths)


def test_a_write_that_fails_leaves_the_old_file_whole_and_no_new_one(runs):
    folder = runs.folder / "reports"
    folder.mkdir()
    (folder / "old.md").write_text("mine")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        refused = [runs("export", 1, "-o", folder / name, "--force") for name in ("old.md", "new.md")]
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert all(each.status and "Cannot write" in each.err for each in refused)
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"old.md": "mine"}


def test_overwriting_keeps_a_link_and_the_files_permissions(runs):
    path, link = runs.folder / "private.md", runs.folder / "link.md"
    path.touch(0o600)
    link.symlink_to(path)
    assert runs("export", 1, "-o", link, "--force").status == 0
    assert (link.is_symlink(), path.stat().st_mode & 0o777, path.read_text()[:7]) == (True, 0o600, "# Run 1")


def test_a_tag_that_the_prompt_asked_for_stays_in_the_exported_answer(lab):
    answer = "<reasoning>Even.</reasoning> 4"
    assert lab.json("run", "fake", lab.suite("s", [case("a", answer)]))["score"] == 1
    assert lab("export", 1, "--format", "jsonl").json["answer"] == answer
