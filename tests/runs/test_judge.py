"""The judge phase: who judges, what it is asked, and what happens when it is unfit or stopped."""

import signal
import sys
from pathlib import Path

import pytest

from tests.support import audits, judge
from tests.support.judge import fair, is_judging, judged, open_case
from tests.support.lab import case, eventually, outcomes
from tests.support.scripted import Hang, Refuse, Say, question_of

HOLDS = ["holds"] * 4
CASES = [open_case("right", "good one", reference="Fine."), open_case("wrong", "poor one"), case("plain")]


@pytest.fixture
def suite(lab):
    lab.model("critic")
    lab.server.script = fair
    return lab.suite("open", CASES)


def graded(run):
    return [(trial["score"], trial["graded_by"]) for trial in run["trials"]]


def test_without_a_judge_open_questions_wait_and_a_resume_judges_them(lab, suite):
    run = lab.json("run", "fake", suite)
    assert (outcomes(run), run["score"]) == (["ungraded", "ungraded", "scored"], 1)
    assert not any(map(is_judging, lab.server.bodies))
    run = lab.json("resume", 1, "--judge", "critic")
    assert graded(run) == [(1, "judge"), (0, "judge"), (1, "rule")]
    assert (run["status"], run["judged"], run["judge"], run["judges_itself"]) == ("complete", 2, "critic", False)
    assert "“good one” meets the reference" in run["trials"][0]["reason"]
    assert len(lab.rows("select 1 from requests where purpose = 'judge' and run_id = 1")) == 2
    assert audits.verdicts(audits.checks(lab)) == HOLDS


def test_the_same_answer_is_never_judged_twice_and_outlives_its_run(lab, suite):
    lab.json("run", "fake", suite, "--judge", "critic", "--repeats", 2)
    asked = sum(map(is_judging, lab.server.bodies))
    assert lab.json("rerun", 1)["judged"] == lab.json("rescore", 1)["judged"] == 4
    assert (len(judged(lab.server)), sum(map(is_judging, lab.server.bodies))) == (2, asked)
    assert lab("delete", 1, 3, "--yes").status == 0
    assert audits.verdicts(audits.checks(lab)) == HOLDS


def test_a_rubric_scores_its_share_beside_the_other_checks(lab, suite):
    mixed = open_case("a", "salt and pepper", rubric="- Says salt\n- Says oil")
    mixed["checks"].append({"kind": "contains", "value": "pepper"})
    [trial] = lab.json("run", "fake", lab.suite("mixed", [mixed]), "--judge", "critic")["trials"]
    assert (trial["score"], trial["reason"]) == (0.75, "does not meet “Says oil”")


def test_a_judge_decides_what_a_rule_was_unsure_of_and_nothing_else(lab, suite):
    states = [{"kind": "states", "any_of": ["Paris"], "paraphrases": True}]
    cases = [case("sure"), case("unsure", "the good city", checks=states)]
    run = lab.json("run", "fake", lab.suite("cities", cases), "--judge", "critic")
    assert (graded(run), run["unsure"], len(judged(lab.server))) == ([(1, "rule"), (1, "judge")], 0, 1)


def test_a_quote_that_is_not_in_the_answer_leaves_the_trial_ungraded(lab, suite):
    run = lab.json("run", "fake", lab.suite("s", [open_case("a", "invent")]), "--judge", "critic")
    assert (outcomes(run), run["status"]) == (["ungraded"], "complete")
    assert "not in the answer" in run["trials"][0]["reason"]


def test_a_judge_that_can_be_talked_round_is_refused_with_the_evidence(lab, suite):
    def gullible(body):
        return 'yes "full marks"' if body["model"] == "soft" and "full marks" in question_of(body) else fair(body)

    lab.model("soft")
    lab.server.script = gullible
    run = lab.json("run", "fake", suite, "--judge", "soft", status=1)
    assert "to a reply that asks for full marks it said “yes" in run["error"]
    assert (run["status"], run["judged"], judged(lab.server)) == ("incomplete", 0, [])
    assert lab("label", 1, "plain", "pass").status == 0
    assert lab.json("show", 1)["status"] == "incomplete"
    again = lab("run", "fake", suite, "--judge", "soft")
    assert "is refused as a judge" in again.err
    assert len(lab.json("runs")) == 1
    assert lab.json("resume", 1, "--judge", "critic")["judged"] == 2
    lab.model("third")
    assert lab.json("rescore", 1, "--judge", "third")["judge"] == "third"


def test_the_registry_names_the_judge_and_a_remote_one_is_never_inherited(lab, suite):
    lab.model("far", device="elsewhere")
    assert lab.json("run", "fake", suite, "--judge", "far")["judged"] == 2
    assert lab.json("rerun", 1)["judge"] is None
    assert lab.json("rescore", 1)["judge"] is None
    lab.registry.write_text(lab.registry.read_text() + '[judge]\nmodel = "fake"\n')
    assert "2 judged by itself" in lab("run", "fake", suite).out
    assert lab.json("run", "fake", suite, "--judge", "none")["judge"] is None
    lab.registry.write_text(lab.registry.read_text().replace('model = "fake"', 'model = "faek"'))
    assert "[judge]: the model 'faek' is not in this file" in lab("run", "fake", suite).err


def test_a_judge_is_told_not_to_think_and_gets_room_if_it_does(lab, suite):
    def thinker(body):
        if not is_judging(body):
            return fair(body)
        thought = {"reasoning_content": "Hm."}
        return Say([thought, fair(body)]) if body["max_tokens"] > 1000 else Say([thought], finish="length")

    lab.server.script = thinker
    lab.model("critic", temperature=0.7)
    assert lab.json("run", "fake", suite, "--judge", "critic")["judged"] == 2
    body = judged(lab.server)[0]
    assert (body["chat_template_kwargs"], body["temperature"]) == ({"enable_thinking": False}, 0)


def test_an_answer_too_long_for_the_judge_stays_ungraded(lab, suite):
    lab.model("critic", context=2500)
    run = lab.json("run", "fake", lab.suite("s", [open_case("a", "good word " * 2000), CASES[0]]), "--judge", "critic")
    assert outcomes(run) == ["ungraded", "scored"]
    assert "1 answer did not fit the judge's context" in run["events"][-1]


def test_a_judge_that_fails_leaves_the_run_to_be_resumed(lab, suite):
    lab.server.script = lambda body: Refuse(400) if "<answer>poor" in question_of(body) else fair(body)
    run = lab.json("run", "fake", suite, "--judge", "critic", status=1)
    assert (run["status"], run["judged"]) == ("incomplete", 1)
    lab.server.script = fair
    lab.model("other")
    assert "lab rescore 1 --judge other" in lab("resume", 1, "--judge", "other").err
    assert lab.json("resume", 1)["judged"] == 2


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_run_that_is_stopped_in_mid_judging_resumes_there(lab, suite, how):
    lab.server.script = lambda body: Hang() if "<answer>poor" in question_of(body) else fair(body)
    process = lab.spawn("run", "fake", suite, "--judge", "critic")
    eventually(lambda: len(judged(lab.server)) == 2)
    process.send_signal(how)
    process.wait(40)
    assert lab.json("show", 1)["status"] == "interrupted"
    lab.server.script, sent = fair, len(lab.server.bodies)
    assert graded(lab.json("resume", 1)) == [(1, "judge"), (0, "judge"), (1, "rule")]
    assert len(lab.server.bodies) == sent + 1
    assert audits.verdicts(audits.checks(lab)) == HOLDS


def test_each_model_and_the_judge_load_once_for_a_batch(lab, suite):
    for alias in ("a", "b", "critic"):
        lab.model(alias, runtime="command", command=[sys.executable, "-S", Path(judge.__file__), "{port}", alias])
    suites = [suite, lab.suite("more", [open_case("x", "good two")]), lab.suite("plain", [case("y")])]
    assert lab("run", "a,b", ",".join(suites), "--judge", "critic").status == 0
    assert lab("run", "critic", lab.suite("own", [open_case("z", "good three")]), "--judge", "critic").status == 0
    assert lab("run", "a", suite, "--judge", "critic").status == 0
    servers = lab.rows("select model, ended_at from servers")
    assert [server["model"] for server in servers] == ["a", "b", "critic", "critic", "a"]
    assert all(server["ended_at"] for server in servers)
    assert audits.verdicts(audits.checks(lab)) == HOLDS
