"""Requests, Suites and Audit."""

import asyncio
import json
import shlex
import threading

import httpx
import pytest

from console.live.suites import editable_suite
from console.suites.catalog import find_suite
from tests.support.gateway import chat
from tests.support.lab import case
from tests.support.pilot import console
from tests.support.records import gin
from tests.support.scripted import Say, obey, question_of


@pytest.fixture
async def ask(lab):
    lab.gateway()
    async with httpx.AsyncClient(trust_env=False, timeout=100) as client:

        def ask(text, name="editor"):
            return asyncio.ensure_future(
                client.post(f"{lab.url}/chat/completions", json=chat(text), headers={"X-Lab-Client": name})
            )

        yield ask


async def test_an_open_request_is_pinned_streams_and_can_be_copied_and_cancelled(lab, ask):
    never = threading.Event()
    lab.server.script = lambda body: Say(["so far so good", never]) if "it's" in question_of(body) else obey(body)
    async with console() as operator:
        await operator.presses("4", sees=["No requests yet", "/as/NAME/v1", "straight to a server"])
        stuck = ask("it's $(slow)", "agent")
        await operator.sees("so far so good")
        await ask("quick")
        await operator.sees("2 arrived = 1 done + 0 failed + 1 in flight")
        assert [each.client for each in operator.page.tail.items] == ["agent", "editor"]

        await operator.presses("y")
        await operator.is_told("Copied")
        assert json.loads(shlex.split(operator.app.clipboard)[-1])["messages"][0]["content"] == "it's $(slow)"

        await operator.presses("C", sees="End request 1 of agent?")
        await operator.presses("y", sees="cancelled by")
        assert (await stuck).status_code == 502
    never.set()


async def test_filters_pause_and_a_cursor_that_stays(lab, ask):
    for name in ("one", "two", "one"):
        await ask("hi", name)
    async with console() as operator:
        await operator.presses("4", sees="3 arrived")
        rows = operator.page.tail
        await operator.presses("j", sees="Request 2 · two")
        await ask("hi")
        await operator.until(lambda: len(rows.items) == 4)
        assert rows.current.id == 2

        await operator.presses("p", sees="paused")
        await ask("hi")
        await operator.sees("5 arrived")
        assert len(rows.items) == 4
        await operator.presses("p", sees="Request 5")

        await operator.presses("slash", sees="state queued")
        await operator.presses(*"client one", "enter", sees="following · client one")
        assert [each.id for each in rows.items] == [3, 1]
        await operator.presses("slash", sees="state queued")
        await operator.presses(*"failed", "enter", sees="No request matches")
        await operator.presses("escape", "P", sees=["Tokens a second", "Seconds to the first token", "┤"])
        assert len(rows.items) == 5


async def test_suites_show_their_cases_and_the_diff_between_versions(versions):
    async with console() as operator:
        await operator.presses("5", sees="qa-v2")
        operator.page.suites.select("qa-v2")
        await operator.sees("qa · v2", "Answer from the evidence.")
        await operator.presses("slash", *"knowledge", "enter", sees="2 of 4 match")
        await operator.presses("d", sees=["qa → qa-v2: prompt changed", "+Answer from the evidence."])


async def test_editing_a_suite_validates_it(lab, monkeypatch):
    lab.suite("aaa", [case("a")])
    monkeypatch.setenv("VISUAL", "sh -c 'echo promt = 1 >> \"$0\"'")
    async with console() as operator:
        await operator.presses("5", sees="aaa · unversioned")
        await operator.presses("e", sees=["The file has a fault", "'prompt'?"])
        await operator.presses("escape", sees="faulty")


async def test_the_audit_shows_a_broken_cell_and_takes_a_log(one_run):
    (one_run.folder / "server.log").write_text((gin(500, "1m45s") + "\n") * 2)
    async with console((120, 40)) as operator:
        await operator.presses("6", sees="✓ holds")
        assert "broken" not in operator.screen
        one_run.store.execute("delete from trials where case_id = 'sum'")
        await operator.presses("r", sees=["✗ broken", "the planned trial sum #1 has no row"])
        await operator.presses("a", *"server.log", "enter", sees=["Evidence · server.log", "✗ useless", "1m45s"])
        await operator.presses("a", *"nowhere", "enter")
        await operator.is_told("nowhere")


def test_a_shipped_suite_is_edited_as_a_copy_that_takes_its_place(lab):
    copy = editable_suite(find_suite("smoke"))
    assert copy == lab.folder / "suites" / "smoke" / "suite.toml" == find_suite("smoke")
    copy.write_text(copy.read_text() + "\n# mine")
    assert editable_suite(find_suite("smoke")).read_text().endswith("# mine")
