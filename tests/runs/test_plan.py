"""How many trials a run may have, and in what order they are sent."""

import threading

from tests.support.lab import case
from tests.support.pupils import numbered
from tests.support.scripted import obey


def test_requests_go_side_by_side_only_when_asked(lab):
    together = threading.Barrier(4)
    lab.server.script = lambda body: together.wait(30) * "" or obey(body)
    assert lab.json("run", "fake", lab.suite("s", numbered(8)), "--concurrency", 4)["score"] == 1


def test_cases_that_start_alike_are_sent_together_and_listed_in_order(lab):
    cases = [case(f"c{n}", prompt=f"{'ab'[n % 2] * 2000} Repeat exactly: c{n}") for n in range(4)]
    run = lab.json("run", "fake", lab.suite("s", cases))
    assert [question[-2:] for question in lab.server.questions] == ["c0", "c2", "c1", "c3"]
    assert [trial["case"] for trial in run["trials"]] == ["c0", "c1", "c2", "c3"]


def test_more_trials_than_the_limit_are_refused(lab):
    done = lab("run", "fake", lab.suite("s", numbered(10)), "--repeats", 20_001)
    assert (done.status, lab.rows("select * from runs")) == (2, [])
    assert "200,000" in done.err
