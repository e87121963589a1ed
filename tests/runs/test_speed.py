"""`lab speed`. Time is scripted wherever a figure is checked, so no test depends on how busy the machine is."""

import csv
import io
import json
import re

import pytest

import labconsole
from console.chat.parser import ReplyParser
from console.host.cpu import CpuWatch
from console.registry.load import load_registry
from console.results.timings import model_speed
from console.runs.speed.machine import Machine
from console.servers.runtimes import runtime_of
from console.servers.runtimes.external import External
from tests.support.audits import checks, verdicts
from tests.support.paced import Paced
from tests.support.scripted import Refuse, Say, question_of


class Stamped(Paced):
    """It never waits: before each token it says what time it would be."""

    def pause_until(self, _started, seconds):
        return b": at %f\n\n" % seconds


@pytest.fixture(autouse=True)
def quiet_machine(monkeypatch):
    monkeypatch.setattr(CpuWatch, "busy_programs", lambda _: [])


@pytest.fixture
def timed(lab, monkeypatch):
    """The lab, with a server of known speed. Each piece of a reply arrives at the time that is stamped before it."""
    feed = ReplyParser.feed

    def feed_at_stamps(parser, data, _at=0.0):
        chunks = []
        for line in data.splitlines(keepends=True):
            stamp = re.match(rb": at ([\d.]+)", line)
            chunks += feed(parser, line, float(stamp[1]) if stamp else parser._last_at)
        return chunks

    monkeypatch.setattr(ReplyParser, "feed", feed_at_stamps)
    # So slow that the real moments at which requests leave count for nothing.
    lab.server.script = Stamped(prefill=10, decoding=0.04, halved_at=8192)
    return lab


def speed(lab, *options, model="fake", status=0):
    return lab.json("speed", model, "--tokens", 8, *options, status=status)


def test_a_server_of_known_speed_is_measured_within_five_per_cent(timed):
    run = speed(timed, "--depths", "2k,0,8192", "--concurrency", "1,3")

    assert [(cell["depth"], cell["concurrency"]) for cell in run["cells"]] == [
        (depth, concurrency) for depth in (0, 2048, 8192) for concurrency in (1, 3)
    ]
    for cell in run["cells"]:
        tokens, decoding = cell["prompt_tokens"], timed.server.script.decoding_at(cell["prompt_tokens"])
        assert tokens == pytest.approx(cell["depth"], abs=40)
        assert cell["first_token_seconds"] == pytest.approx(tokens / 10, rel=0.05)
        assert cell["prefill_tokens_per_second"] == pytest.approx(10, rel=0.05)
        assert cell["tokens_per_second"] == pytest.approx(decoding, rel=0.05)
        assert cell["total_tokens_per_second"] == pytest.approx(decoding * cell["concurrency"], rel=0.05)
        assert (cell["steady"], cell["completion_tokens"]) == (True, 8)
    assert run["cells"][0]["rounds"] == 2
    assert len(timed.rows("select 1 from requests where purpose = 'probe'")) == 2
    latest = model_speed(timed.store, "fake")
    assert latest.tokens_per_second_at_8k == pytest.approx(latest.tokens_per_second / 2, rel=0.05)
    assert latest.peak_memory_bytes > 0


def test_no_two_prompts_start_alike_and_cached_tokens_are_not_counted_as_read(timed):
    script = timed.server.script

    def half_cached(body):
        said = script(body)
        said.usage["prompt_tokens_details"] = {"cached_tokens": said.usage["prompt_tokens"] // 2}
        return said

    timed.server.script = half_cached
    (cell,) = speed(timed, "--depths", 1000, "--concurrency", 2)["cells"]

    starts = [asked.split()[0] for asked in timed.server.questions]
    assert len(set(starts)) == len(starts) == 6
    assert all(body["ignore_eos"] and body["temperature"] == 0 for body in timed.server.bodies)
    assert cell["prefill_tokens_per_second"] == pytest.approx(5, rel=0.01)


@pytest.mark.parametrize(("options", "rounds"), [((), 12), (("--seconds", 1e-9), 2)])
def test_an_unsteady_figure_is_repeated_until_its_rounds_or_its_time_are_spent(timed, options, rounds):
    timed.server.script = lambda body: Stamped(10, 1 + len(timed.server.bodies) % 2)(body)

    (cell,) = speed(timed, "--depths", 0, *options)["cells"]

    assert (cell["rounds"], cell["steady"]) == (rounds, False)
    assert cell["spread"]["tokens_per_second"] > 0.5
    assert "unsteady" in timed("show", 1).out


def test_disturbed_rounds_are_left_out_or_else_named(timed, monkeypatch):
    busy = iter([["ffmpeg"], [], [], *[["ffmpeg"]] * 3])
    monkeypatch.setattr(CpuWatch, "busy_programs", lambda _: next(busy))

    first, second = speed(timed, "--depths", "0,500")["cells"]

    assert (first["rounds"], first["rounds_left_out"], first["disturbed_by"]) == (2, 1, [])
    assert (second["rounds"], second["disturbed_by"]) == (2, ["ffmpeg"])
    assert "by ffmpeg" in timed("show", 1).out


def test_depths_beyond_the_context_or_the_memory_are_skips(timed, monkeypatch):
    timed.model("fake", context=9000)
    monkeypatch.setattr(External, "cache_bytes_a_token", lambda _: 2**20)
    monkeypatch.setattr(Machine, "free_bytes", lambda _: 5 * 2**30)
    script = timed.server.script
    full = Refuse(400, "the request exceeds the available context size")
    timed.server.script = lambda body: full if len(question_of(body).split()) > 3000 else script(body)

    run = speed(timed, "--depths", "0,4000,8000,9000")

    assert [cell["outcome"] for cell in run["cells"]] == ["measured", "skipped", "skipped", "skipped"]
    causes = [cell["reason"].partition(":")[0] for cell in run["cells"][1:]]
    assert causes == ["context too small", "not enough memory", "context too small"]
    assert (run["status"], run["counts"]["measured"], run["counts"]["skipped"]) == ("complete", 1, 3)


def test_mlx_bans_the_end_tokens_and_counts_only_the_layers_whose_cache_grows(lab):
    layers = {"num_hidden_layers": 4, "layer_types": ["sliding_attention", "full_attention"] * 2}
    heads = {"hidden_size": 512, "num_attention_heads": 8, "num_key_value_heads": 2}
    (weights := lab.folder / "weights").mkdir()
    (weights / "config.json").write_text(json.dumps(layers | heads | {"eos_token_id": 2}))
    (weights / "generation_config.json").write_text(json.dumps({"eos_token_id": [2, 7]}))
    (weights / "model.safetensors").write_text("none")
    lab.model("own", runtime="mlx-lm", weights=weights)

    runtime = runtime_of(load_registry().model("own"))

    assert runtime.cache_bytes_a_token() == 2 * 2 * 64 * 4
    assert runtime.fields_to_never_stop() == {"logit_bias": {"2": -100, "7": -100}}


def test_a_server_that_holds_its_text_back_gets_no_prefill_speed(timed):
    timed.server.script = lambda _: Say([b": at 30\n\n", "word " * 8], "length", {"prompt_tokens": 500})

    (cell,) = speed(timed, "--depths", 500)["cells"]

    assert (cell["first_token_seconds"], cell["prefill_tokens_per_second"]) == (30, None)


def test_a_depth_that_the_server_silently_cuts_is_a_skip(timed):
    script = timed.server.script

    def cut_at_2048(body):
        said = script(body)
        said.usage["prompt_tokens"] = min(said.usage["prompt_tokens"], 2048)
        return said

    timed.server.script = cut_at_2048

    assert [cell["outcome"] for cell in speed(timed, "--depths", "1024,2100,8192")["cells"]] == [
        "measured",
        "skipped",
        "skipped",
    ]


def test_a_server_that_refuses_ignore_eos_is_measured_and_its_short_replies_are_named(lab):
    lab.server.script = lambda body: Refuse(400, "unknown field") if "ignore_eos" in body else Say(["a ", "b"])

    (cell,) = speed(lab, "--depths", 0, "--seconds", 1e-9)["cells"]

    assert cell["outcome"] == "measured"
    assert sum("ignore_eos" in body for body in lab.server.bodies) == 1
    assert "stopped early, once after 2 tokens" in lab("show", 1).out


def test_a_resume_measures_only_what_is_missing(timed):
    script = timed.server.script
    timed.server.script = lambda body: Refuse(400) if len(question_of(body)) > 1000 else script(body)
    before = speed(timed, "--depths", "0,1000", status=1)
    timed.server.script = script

    after = timed.json("resume", 1)

    assert [cell["outcome"] for cell in before["cells"]] == ["measured", "error"]
    assert (after["status"], after["cells"][0], after["cells"][1]["rounds"]) == ("complete", before["cells"][0], 2)


def test_two_runs_compare_as_a_ratio(timed):
    speed(timed, "--depths", "0,1000")
    timed.server.script.decoding *= 1.4
    assert timed.json("rerun", 1)["kind"] == "speed"

    compared = timed.json("compare", 1, 2)

    assert (compared["verdict"], compared["decoding"]["times"]) == ("better", pytest.approx(1.4, rel=0.01))
    assert re.search("decodes 1.4 times as fast .* reads prompts about as fast", compared["sentence"])
    assert labconsole.compare_speed(1, 2).sentence == compared["sentence"]
    assert timed("compare", 1, 2, "--fail-if-worse").status == 0
    assert "slower" in timed("compare", 2, 1, "--fail-if-worse").err
    assert "two at a time" in timed("compare", 1, 2, 1).err
    assert "1.4 times as fast" in timed("export", 1, 2, "--format", "html").out


def test_it_is_exported_plotted_and_deleted_and_is_no_part_of_any_score(timed):
    speed(timed, "--depths", "0,1000")

    rows = list(csv.DictReader(io.StringIO(timed("export", 1, "--format", "csv").out)))
    assert [(row["depth"], round(float(row["prefill_tokens_per_second"]))) for row in rows] == [("0", 10), ("1000", 10)]
    assert "<svg" in timed("export", 1, "--format", "html").out
    assert "Decoding by depth" in timed("show", 1).out
    assert "2 of 2 measured" in timed("runs").out
    assert timed.json("runs")[0]["score"] is None
    assert timed.rows("select out_of_ten from run_scores") == [{"out_of_ten": None}]
    assert "no whole, scored run" in timed("history", "fake").err
    assert "has no checks" in timed("rescore", 1).err
    assert "sets its own repeats" in timed("rerun", 1, "--repeats", 3).err

    timed.json("delete", 1, "--yes")
    assert not timed.rows("select 1 from speed_rounds")
    assert model_speed(timed.store, "fake") is None


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ("update requests set prompt_tokens = 9999 where purpose = 'speed'", "prompt_tokens is 9999"),
        ("update requests set first_token_seconds = 900, tokens_per_second = 1", "timings come to"),
        ("delete from speed_rounds where number = 1", "does not have the rounds"),
    ],
)
def test_the_audit_holds_and_finds_an_edited_figure(lab, edit, said):
    lab.server.script = Paced(prefill=1e6, decoding=1e6)
    speed(lab, "--depths", 0, "--seconds", 1e-9)
    # A server that is kept waiting by a busy machine may close its stream late.
    lab.store.execute("update requests set seconds = first_token_seconds + coalesce(7 / tokens_per_second, 0)")
    assert verdicts(checks(lab)) == ["holds"] * 4

    lab.store.execute(edit)

    assert said in lab("audit", "--json").out


def test_the_time_to_load_is_measured_of_a_server_that_the_lab_starts(lab):
    lab.model("own", runtime="command")

    run = labconsole.speed("own", depths=[0], tokens=8, seconds=1e-9)

    assert run.load_seconds > 0
    assert run.cells[0].peak_memory_bytes > 0


@pytest.mark.parametrize("options", [("--depths", "-1"), ("--depths", "deep"), ("--concurrency", "1,0")])
def test_bad_numbers_are_refused_before_anything_is_stored(lab, options):
    refusal = lab("speed", "fake", *options)
    assert (refusal.status, options[0] in refusal.err) == (2, True)
    assert not lab.rows("select 1 from runs")
