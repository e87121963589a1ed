import json
import os

import pytest
from click.shell_completion import ShellComplete

from console.cli.group import lab as root
from console.paths import SHIPPED_REGISTRY
from console.registry.load import load_registry
from tests.support.lab import case


def test_init_writes_a_registry_and_a_sound_suite_and_overwrites_nothing(lab):
    assert [each["written"] for each in lab.json("init", "mine")] == [True, True]
    registry = lab.folder / "mine" / "registry.toml"
    assert lab("check", "example", "--registry", registry).status == 0
    registry.write_text("# edited")
    assert [each["written"] for each in lab.json("init", "mine")] == [False, False]
    assert registry.read_text() == "# edited"


def test_add_a_server_then_run_on_it(lab):
    added = lab.json("add", lab.server.url.removesuffix("/v1"))
    assert (added["alias"], added["weights"], added["url"]) == ("scripted", "scripted", lab.server.url)
    assert lab.server.bodies == []
    assert lab.json("run", "scripted", lab.suite("s", [case("a")]))["score"] == 1


@pytest.mark.parametrize(
    ("config", "template", "expected"),
    [
        ({"max_position_embeddings": 4096}, "{{ messages }}", ("mlx-lm", False, False, 4096, 0)),
        (
            {"vision_config": {}, "text_config": {"max_position_embeddings": 99}},
            "{{ tools }}<think>",
            ("mlx-vlm", True, True, 99, 2048),
        ),
    ],
)
def test_add_a_folder(lab, config, template, expected):
    (folder := lab.folder / 'My "Model" 1.5').mkdir()
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "chat_template.jinja").write_text(template)
    assert lab.json("add", folder)["alias"] == "my-model-1.5"
    model = load_registry().model("my-model-1.5")
    assert model.weights == str(folder)
    assert (model.runtime, model.multimodal, model.tools, model.context, model.reasoning_tokens) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["{url}", "--as", "fake"], "has a model 'fake' already"),
        (["{url}", "--as", "a,b"], "an alias has only"),
        (["{url}", "--model", "scriptd"], "Did you mean 'scripted'?"),
        (["."], "has no config.json"),
        (["not a thing"], "no hub id"),
    ],
)
def test_a_refused_add_leaves_the_registry_as_it_was(lab, arguments, message):
    before = lab.registry.read_bytes()
    done = lab("add", *(word.format(url=lab.server.url) for word in arguments))
    assert (done.status, lab.registry.read_bytes()) == (2, before)
    assert message in done.err


def test_add_never_edits_the_shipped_registry(lab, monkeypatch):
    lab.registry.unlink()
    monkeypatch.setenv("LAB_REGISTRY", "")
    before = SHIPPED_REGISTRY.read_bytes()
    assert lab.json("add", lab.server.url)["registry"] == str(lab.home / "registry.toml")
    assert {"smollm", "scripted"} <= load_registry().models.keys()
    assert SHIPPED_REGISTRY.read_bytes() == before


@pytest.mark.parametrize(
    ("before", "typed", "offered"),
    [
        (["run"], "fa", ["fake"]),
        (["run", "fake"], "hallucination-", ["hallucination-v2"]),
        (["run", "fake"], "core,mi", ["core,mine"]),
        (["start"], "", ["fake"]),
    ],
)
def test_completion_knows_aliases_and_suites(lab, before, typed, offered):
    lab.suite("mine", [case("a")])
    assert [each.value for each in ShellComplete(root, {}, "lab", "").get_completions(before, typed)] == offered


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "faek", "smoke"], "has no model 'faek'. Did you mean 'fake'?"),
        (["run", "fake", "smoek"], "Did you mean 'smoke'?"),
        (["run", "fake", "smoke", "--case", "red-plant"], "Did you mean 'red-planet'?"),
        (["run", "fake", "smoke", "--category", "arithmetics"], "Did you mean 'arithmetic'?"),
        (["run", "fake", "smoke", "--as", "\udcff"], "not UTF-8"),
        (["cat", "\udcff"], "not UTF-8"),
        (["add", "~no-such-user/model"], "is no folder"),
        (["add", "http://127.0.0.1:1/v\x01"], "url: write it like"),
        (["show", "7"], "There is no run 7"),
        (["models", "--registry", "nowhere.toml"], "nowhere.toml: No such file"),
    ],
)
def test_a_wrong_call_gives_one_message(lab, arguments, message):
    done = lab(*arguments)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err


@pytest.mark.parametrize("option", ["--timeout", "--temperature", "--min-score"])
def test_nan_is_no_number(lab, option):
    assert (lab("run", "fake", "smoke", option, "nan").status, lab.rows("select * from runs")) == (2, [])


def test_a_run_needs_neither_stderr_nor_a_terminal_with_its_characters(lab):
    environment = os.environ | {"PYTHONIOENCODING": "latin-1"}
    process = lab.spawn(
        "run", "fake", lab.suite("s", [case("a")]), env=environment, errors="replace", preexec_fn=lambda: os.close(2)
    )
    assert "10.00  1 of 1" in process.communicate(timeout=60)[0]
    assert process.returncode == 0
