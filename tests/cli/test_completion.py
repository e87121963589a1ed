import pytest
from click.shell_completion import ShellComplete

from console.cli.group import lab as root
from tests.support.lab import case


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
