import pytest

from console.checks.base import Sample
from console.checks.catalog import parse_check
from console.errors import LabError


def verdict_on(value, text, **keys):
    return parse_check({"kind": "choice", "value": value, **keys}, "test").grade(Sample(text))


@pytest.mark.parametrize(
    ("letter", "text"),
    [
        ("B", "B"),
        ("B", "b"),
        ("B", "(B)"),
        ("B", "**B.** Paris"),
        ("B", "B) It does not melt"),
        ("B", "B. A larger sample"),
        ("B", "B) Both are wrong"),
        ("B", "Is it A or B? B."),
        ("B", "Paris (B)"),
        ("B", "Option B"),
        ("B", "the answer is b."),
        ("B", "Answer: (b)"),
        ("B", "**Answer:** B"),
        ("B", "The correct answer is:\n\nB) Paris"),
        ("B", r"$\boxed{\text{B}}$"),
        ("B", "#### B"),
        ("B", '{"answer": "B"}'),
        ("B", "I think the answer is B."),
        ("B", "A quick look shows that B is correct."),
        ("B", "A is tempting, but I choose B."),
        ("B", "A is wrong, B is right."),
        ("B", "It is not A or C. It's B."),
        ("B", "B, not A."),
        ("B", "B, because A ignores friction and C doubles the mass."),
        ("B", "B is correct. A would need a second pump. C costs more."),
        ("B", "B\n\nA) needs a second pump.\nC) costs more."),
        ("B", "A and C are incorrect, and D is unrelated. That leaves B."),
        ("B", "A) Lyon - incorrect\nB) Paris - correct\nC) Nice - incorrect"),
        ("B", "A) Lyon\nB) Paris\nC) Nice\n\nThe capital is **B**."),
        ("B", "Option A gives 4, option B gives 6 and option C gives 9. Therefore, B."),
        ("B", "The answer is B, and A is wrong."),
        ("B", "The answer is B. A common mistake is C."),
        ("B", "The answer is A. Wait, no, B."),
        ("B", "The answer is A. On second thought, the answer is B."),
        ("B", "You might think the answer is A. The answer is B."),
        ("B", "Answer A is wrong. The answer is a city on the Seine, so B."),
        ("B", "At 100 °C, vitamin C breaks down, as in Washington, D.C. So B."),
        ("B", "I would pick B over A."),
        ("B", "Option B, since the others fail."),
        ("B", "A, however, is wrong. That leaves B."),
        ("B", "It could be A, but B is more accurate."),
        ("B", "B) Paris\n\nExplanation:\nA) Lyon is smaller.\nC) Nice is a resort."),
        ("B", "The answer is A. I made a mistake: it is B."),
        ("D", "D) Both A and B"),
        ("A", "A"),
        ("A", "A is the one that I would pick."),
        ("A", "I think A fits."),
        ("A", "The answer is A because B is too slow."),
        ("A", "A. A dog"),
        ("I", "The answer is I."),
        ("I", "I believe that option I is right."),
    ],
)
def test_reads_the_option_that_is_settled_on(letter, text):
    verdict = verdict_on(letter, text)
    assert verdict.score == 1, verdict.reason
    assert verdict_on("C", text).reason == f"expected C, chooses {letter}"


@pytest.mark.parametrize(
    "text",
    [
        "I am not sure.",
        "A dog would do that.",
        "The answer is a mystery.",
        "A or B",
        "A, B, C, D",
        "A B C D",
        "The answer is A or B.",
        "The answer is (A) and (B).",
        "Answer: A\nAnswer: B",
        "The answer is A. The answer is B.",
        r"\boxed{A} \boxed{B}",
        "A) Lyon\nB) Paris\nC) Nice",
        "Both A and B are correct.",
        "It is not A.",
        "A is wrong.",
        "A cannot be the answer.",
        "A, which is tempting, is wrong.",
        "The wrong answer is A.",
    ],
)
def test_no_option_or_two_is_unparseable(text):
    verdict = verdict_on("A", text)
    assert (verdict.score, verdict.fault == "unparseable") == (0, True), verdict.reason


def test_an_option_may_be_named_in_words():
    options = ["red", "dark red", "blue"]
    assert verdict_on("(B)", "It is dark red, not blue.", options=options).score == 1
    assert verdict_on("B", "Red.", options=options).reason == "expected B, chooses A"
    assert verdict_on("B", "Dark red or blue.", options=options).fault == "unparseable"
    assert verdict_on("B", "It is $H_{2}O$.", options=["CO_{2}", "H_{2}O"]).score == 1
    assert verdict_on("A", "Not A, and not red.", options=["red"]).fault == "unparseable"


@pytest.mark.parametrize(
    ("text", "sure"),
    [("B. Blue", True), ("B. Red", False), ("I doubt it's B.", False), ("Answer: B\nWait, that is wrong.", False)],
)
def test_a_letter_is_unsure_beside_another_options_words_or_a_doubt(text, sure):
    assert verdict_on("B", text, options=["red", "blue"]).sure == sure


def test_only_what_follows_the_last_mark_raises_a_doubt():
    assert verdict_on("B", "The answer is A, as A is right. On second thought, the answer is B.").sure


def test_an_options_own_words_are_no_doubt():
    assert verdict_on("B", "B. None of the above", options=["Red", "None of the above"]).sure


@pytest.mark.parametrize("keys", [{"value": "Paris"}, {"value": "2"}, {"value": "C", "options": ["x", "y"]}])
def test_a_value_that_is_no_option_is_refused(keys):
    with pytest.raises(LabError, match="option"):
        verdict_on(text="A", **keys)
