"""Today's checks on stored replies."""

from tests.support.lab import case
from tests.support.pupils import numbered, sit


def test_a_rescore_applies_todays_checks_and_calls_no_model(lab):
    sit(lab, lab.suite("s", numbered(3)), fails={"c0"}, errs={"c2"})
    lab.suite("s", [case("c0", wanted="wrong"), case("c2")])
    lab.server.stop()
    again = lab.json("rescore", 1, status=1)
    assert (again["source"], again["parent"], again["status"]) == ("rescore", 1, "incomplete")
    assert [trial["score"] for trial in again["trials"]] == [1, 1, None]
    assert lab.json("show", 1)["score"] == 0.5
    assert lab.json("compare", 1, 2)["changed"] == ["checks"]
    assert lab.json("rescore", 2, "--like", 1, status=1)["score"] == 0.5
    assert lab("rescore", 1, "--suite", lab.suite("other", numbered(1, "o"))).status == 2


def test_a_rescore_has_todays_digest_only_if_it_asked_todays_prompts(lab):
    sit(lab, lab.suite("s", numbered(2)))
    edited = [case("c0", wanted="else"), case("c1")]
    lab.suite("s", edited)
    assert lab.json("rescore", 1)["suite_digest"] == lab.json("run", "fake", "s")["suite_digest"]
    lab.suite("s", edited, system="New.")
    assert lab.json("rescore", 1)["suite_digest"] != lab.json("run", "fake", "s")["suite_digest"]


def test_a_rescore_never_passes_for_a_suite_that_has_since_gained_cases(lab):
    sit(lab, lab.suite("s", numbered(2)))
    lab.suite("s", [case("c0", wanted="else"), case("c1"), case("new")])
    assert lab.json("rescore", 1)["suite_digest"] != lab.json("run", "fake", "s")["suite_digest"]


def test_a_rescore_follows_a_row_that_has_moved_and_never_takes_another_rows_answer(lab):
    def write(*rows):
        lines = [f"Repeat exactly: {said},{wanted}" for said, wanted in rows]
        (lab.folder / "rows.csv").write_text("\n".join(["prompt,expected", *lines]))

    write(("ash", "ash"), ("elm", "typo"), ("oak", "oak"))
    assert [trial["score"] for trial in lab.json("run", "fake", "rows.csv")["trials"]] == [1, 0, 1]
    write(("elm", "elm"), ("oak", "oak"), ("fir", "fir"))
    assert [trial["score"] for trial in lab.json("rescore", 1)["trials"]] == [1, 1, 1]
    write(("yew", "yew"))
    assert "shares no case" in lab("rescore", 1).err
