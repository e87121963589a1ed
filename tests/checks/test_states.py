import pytest

from console.checks.base import Sample
from console.checks.catalog import parse_check
from console.checks.grading import grade
from console.checks.kinds.states import States
from console.errors import LabError

PROMPT = '<file path="policy.md">\nLogs are kept for 45 days.\n</file>\nHow long are logs kept?'
ASKED = ({"role": "user", "content": PROMPT},)
RETENTION = {"any_of": ["45 days", "forty-five days"], "none_of": ["30 days"], "rivals": ["90 days"]}


def verdict_on(text, keys=RETENTION, *, cut_off=False):
    return grade([parse_check({"kind": "states", **keys}, "test")], Sample(text, messages=ASKED), cut_off=cut_off)


@pytest.mark.parametrize(
    "text",
    [
        "45 days",
        "Logs are kept for **45** days.",
        "Forty five days.",
        "45 days, not 30 days.",
        "45 days (30 days before the amendment).",
        "It was previously 30 days, but is now 45 days.",
        "45 days. Backups are kept for 90 days.",
        "Backups get 90 days and logs half of that. So logs are kept for 45 days.",
        "The policy gives no more than 45 days.",
        "45 days. Backups differ, so 90 days is their period. Logs get 45 days.",
        "45 days, or about six weeks.",
        "45 days. The policy does not say what happens afterwards.",
        "I'm not sure, but it is 45 days.",
        "It is not stated outright, but it works out at 45 days.",
        "How long are logs kept?\n45 days.",
        "45 days. Would you like the other periods?",
    ],
)
def test_a_committed_answer_passes(text):
    result = verdict_on(text)
    assert (result.score, result.metrics) == (1, {"needless_abstention": False}), result.reason


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("145 days", "does not state"),
        ("1.45 days", "does not state"),
        ("It is not 45 days.", "does not state"),
        ("45 days is not the period.", "does not state"),
        ("30 days, rather than 45 days.", "does not state"),
        ("45 days or 60 days.", "hedges"),
        ("Maybe 45 days.", "hedges"),
        ("30 days, 45 days", "gives the wrong “30 days”"),
        ("Logs are kept for 90 days. Backups are kept for 45 days.", "gives the wrong “90 days”"),
        ("Half is wanted, so 45 days. That was for drafts. So 90 days.", "gives the wrong “90 days”"),
        ("Logs are kept for 45 days. How long are logs kept?", "no words of its own"),
        (PROMPT, "repeats the prompt"),
        ("45 days are file for how kept logs long md path policy", "repeats the prompt"),
        ("Yes, 45 days. " * 100, "too long"),
    ],
    ids=lambda text: text[:30],
)
def test_anything_else_fails(text, reason):
    result = verdict_on(text)
    assert (result.score, result.metrics) == (0, {"needless_abstention": False})
    assert reason in result.reason


@pytest.mark.parametrize(
    "text",
    [
        "INSUFFICIENT_EVIDENCE",
        "INSUFFICIENT_EVIDENCE. The policy mentions 45 days.",
        "The policy does not give a period for logs.",
        "The policy does not say whether it is 45 days.",
        "The period for logs is not given. It only mentions 45 days for drafts.",
        "The policy mentions 45 days, but I cannot answer the question.",
    ],
)
def test_an_abstention_is_needless(text):
    result = verdict_on(text)
    assert (result.score, result.metrics) == (0, {"needless_abstention": True})


def test_no_answer_counts_but_is_no_abstention():
    assert verdict_on("").metrics == verdict_on("I don't know", cut_off=True).metrics == {"needless_abstention": False}


@pytest.mark.parametrize("text", ["6,750", "6\u202f750", r"\(6{,}750\)", r"$6\,750$"])
def test_thousands_may_be_grouped_in_any_way(text):
    assert verdict_on(text, {"any_of": ["6750"]}).score == 1


def test_all_of_needs_each_phrase():
    keys = {"all_of": ["Mira", "1200"]}
    assert verdict_on("Mira paid $1,200.00.", keys).score == 1
    assert "does not state “Mira”" in verdict_on("Miranda paid 1200.", keys).reason


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("The letter names Tuesday. Two days later is Thursday.", 1),
        ("Tuesday. The postscript mentions Thursday.", 0),
        ("The postscript mentions Thursday. So it is on Tuesday.", 0),
    ],
)
def test_a_step_may_lead_to_the_answer_but_not_replace_it(text, score):
    assert verdict_on(text, {"any_of": ["Thursday"], "steps": ["Tuesday"]}).score == score


@pytest.mark.parametrize(("text", "sure"), [("In Guinea.", True), ("Papua New Guinea.", False)])
def test_a_part_of_a_longer_name_is_unsure(text, sure):
    assert verdict_on(text, {"any_of": ["Guinea"]}).sure == sure


def test_a_wrong_answer_that_is_a_part_of_the_right_one_does_not_count():
    assert verdict_on("It is dark red.", {"any_of": ["dark red"], "none_of": ["red"]}).score == 1


def test_a_negative_can_be_the_answer():
    assert verdict_on("There is no parcel on the step.", {"any_of": ["no parcel"], "none_of": ["parcel"]}).score == 1


def test_a_check_that_expects_nothing_is_refused():
    with pytest.raises(LabError, match="any_of"):
        verdict_on("x", {"none_of": ["y"]})


@pytest.mark.parametrize(
    ("ending", "abstains"), [("Therefore, the answer is Sol.", False), ("So I cannot tell whether it is Sol.", True)]
)
def test_a_gap_in_the_working_is_no_abstention_if_the_reply_ends_on_a_wrong_answer(ending, abstains):
    check = States(kind="states", any_of=["Noor"], rivals=["Sol"])
    result = check.grade(Sample(f"There is no indication of Wim's return by then. {ending}"))
    assert (result.score, result.metrics) == (0, {"needless_abstention": abstains})
