import pytest

from console.checks.base import Sample
from tests.support.checks import stored_check

WORKING = "\n\nEach of the three crates holds the same number of jars, and we add them up.\n"


@pytest.mark.parametrize(
    ("kind", "right", "wrong"), [("number", "72", "70"), ("math", r"3\sqrt{5}", r"2\pi")], ids=["number", "math"]
)
@pytest.mark.parametrize("opening", [r"\boxed{%s}", r"The answer is $\boxed{%s}$.", "Final answer: $%s$"])
@pytest.mark.parametrize(
    ("opens_right", "ending", "ends_right", "score"),
    [
        (False, "Thus, the total is $%s$.", True, 1),
        (False, r"Thus, the total is $\boxed{%s}$.", True, 1),
        (True, r"Thus, the total is $\boxed{%s}$.", False, 0),
        (True, "Thus, the total is $%s$.", False, 1),
    ],
)
def test_working_that_departs_from_the_opening_answer_is_unsure(
    kind, right, wrong, opening, opens_right, ending, ends_right, score
):
    reply = opening % (right if opens_right else wrong) + WORKING + ending % (right if ends_right else wrong)
    verdict = stored_check({"kind": kind, "value": right}).grade(Sample(reply))
    assert (verdict.score, verdict.sure) == (score, False), verdict.reason


@pytest.mark.parametrize("kind", ["number", "math"])
@pytest.mark.parametrize(("answer", "score"), [(72, 1), (70, 0)])
def test_working_that_confirms_the_opening_answer_is_sure(kind, answer, score):
    reply = rf"\boxed{{{answer}}}{WORKING}Thus, the total is \boxed{{{answer}}}."
    verdict = stored_check({"kind": kind, "value": "72"}).grade(Sample(reply))
    assert (verdict.score, verdict.sure) == (score, True), verdict.reason


@pytest.mark.parametrize("kind", ["number", "math"])
@pytest.mark.parametrize(
    "reply", ["\\boxed{70}\n\\boxed{72}\n\\boxed{74}", "\\boxed{70}\nNot 72.", f"{WORKING}\\boxed{{70}}{WORKING}So 72."]
)
def test_a_wrong_box_stands_without_working_after_it_or_with_working_before_it(kind, reply):
    assert stored_check({"kind": kind, "value": "72"}).grade(Sample(reply)).score == 0


@pytest.mark.parametrize("ending", ["So there are 3! * 12 jars.", "That makes 70.", "It might be 72."])
def test_a_wrong_opening_is_unsure_unless_the_working_marks_its_result(ending):
    verdict = stored_check({"kind": "number", "value": "72"}).grade(Sample(rf"\boxed{{70}}{WORKING}{ending}"))
    assert (verdict.score, verdict.sure) == (0, False), verdict.reason


@pytest.mark.parametrize(
    ("kind", "right", "wrong"), [("number", "72", "70"), ("math", r"3\sqrt{5}", "5")], ids=["number", "math"]
)
@pytest.mark.parametrize(
    "ending",
    [
        "That makes $RIGHT$.\n\nNote: the question asks for jars, so this is correct.",
        "That makes $RIGHT$. The $WRONG$ above might be a slip.",
        "That makes $RIGHT$, not $WRONG$.",
        r"I began with $\boxed{WRONG}$. The sum of all the jars is $RIGHT$ rather than $WRONG$.",
    ],
)
def test_a_remark_on_the_result_does_not_hide_it(kind, right, wrong, ending):
    reply = rf"\boxed{{WRONG}}{WORKING}{ending}".replace("RIGHT", right).replace("WRONG", wrong)
    verdict = stored_check({"kind": kind, "value": right}).grade(Sample(reply))
    assert (verdict.score, verdict.sure) == (1, False), verdict.reason


@pytest.mark.parametrize("kind", ["number", "math"])
def test_a_remark_does_not_unsettle_an_answer_that_the_working_confirms(kind):
    reply = rf"\boxed{{72}}{WORKING}Thus, the total is \boxed{{72}}. The crates number 3."
    verdict = stored_check({"kind": kind, "value": "72"}).grade(Sample(reply))
    assert (verdict.score, verdict.sure) == (1, True), verdict.reason


def test_a_formula_in_the_opening_is_graded_in_a_thread():
    reply = rf"\boxed{{2^{{10}}}}{WORKING}Thus, the total is \boxed{{1024}}."
    assert stored_check({"kind": "number", "value": "1024"}).is_slow_on(Sample(reply))


@pytest.mark.parametrize(
    "ending",
    [
        "The least is 3 because:\n- $3 - 1 = 2$\n- $3 - 2 = 1$",
        "Here a = 1. The sum cannot be found without more constraints.",
        "So the first of the two terms that we add is 1.\n- Total: \\boxed{3}",
        "So \\boxed{x = 3,\ny = 1}",
    ],
)
def test_a_number_on_the_way_does_not_replace_the_opening_answer(ending):
    assert stored_check({"kind": "number", "value": "1"}).grade(Sample(rf"\boxed{{3}}{WORKING}{ending}")).score == 0


def test_an_opening_box_of_several_lines_is_read_whole():
    matrix = "\\begin{pmatrix}\n1 & 2 \\\\\n3 & 4\n\\end{pmatrix}"
    check = stored_check({"kind": "math", "value": matrix})
    assert check.grade(Sample(f"\\boxed{{{matrix}}}{WORKING}")).score == 1


QUESTION = "A hall has 12 rows, 4 doors and $x$ aisles. What is the greatest audience?"


@pytest.mark.parametrize(
    ("kind", "right", "wrong"), [("number", "72", "70"), ("math", r"3\sqrt{5}", r"2\pi")], ids=["number", "math"]
)
@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("The greatest audience is $RIGHT$, reached with $6$ a row.", 1),
        ("With $12$ rows the audience is $RIGHT$. Each row holds $6$.", 1),
        ("The audience when there are $12$ rows is $RIGHT$, because of the $4$ doors.", 1),
        ("The greatest audience is $WRONG$, reached with $6$ a row.", 0),
        ("The audience is $WRONG$, of whom $RIGHT$ sit down, with $6$ a row.", 0),
        ("The audience is $RIGHT$ at first. So the greatest is $WRONG$.", 0),
        ("The audience is $RIGHT$. Actually, it is $WRONG$.", 0),
        ("The audience is $RIGHT$. The answer is $WRONG$.", 0),
        ("That gives $RIGHT$. Less the staff, it is $WRONG$.", 0),
    ],
)
def test_an_unmarked_opening_passes_unsure_if_it_takes_up_the_question_and_stands(kind, right, wrong, reply, score):
    sample = Sample(
        reply.replace("RIGHT", right).replace("WRONG", wrong), messages=({"role": "user", "content": QUESTION},)
    )
    verdict = stored_check({"kind": kind, "value": right}).grade(sample)
    assert verdict.score == score, verdict.reason
    assert not (verdict.score and verdict.sure)


@pytest.mark.parametrize(("kind", "value"), [("number", "12"), ("math", "x")])
def test_an_opening_that_only_repeats_a_value_of_the_question_does_not_pass(kind, value):
    sample = Sample(
        f"For ${value}$ the audience grows. It reaches $70$.", messages=({"role": "user", "content": QUESTION},)
    )
    assert stored_check({"kind": kind, "value": value}).grade(sample).score == 0


@pytest.mark.parametrize(
    ("value", "reply", "sure"),
    [
        ("72", "The audience is 100, as 12 rows of 6 make 72.", False),
        ("72", "With 12 rows, the audience is 72.", True),
        ("75", "75% of the audience sits, as the seats come to 40 + 60 = 100.", False),
        ("75", "70% of the audience sits, as the seats come to 40 + 60 = 100.", True),
    ],
)
def test_a_number_is_unsure_where_the_opening_would_give_the_other_verdict(value, reply, sure):
    sample = Sample(reply, messages=({"role": "user", "content": QUESTION},))
    assert stored_check({"kind": "number", "value": value}).grade(sample).sure == sure


def test_a_formula_of_the_question_is_known_however_it_is_spaced():
    asked = ({"role": "user", "content": "What is the distance from $(6,0)$ to the line?"},)
    sample = Sample(r"The distance from $(6, 0)$ is $2\sqrt{5}$, by the formula for $d$.", messages=asked)
    assert stored_check({"kind": "math", "value": r"2\sqrt{5}"}).grade(sample).score == 1
