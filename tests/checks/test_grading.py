from console.checks.base import Answer, Unfinished
from console.checks.catalog import parse_check
from console.checks.grading import grade
from tests.support.checks import stored_check


def checks(*tables):
    return [parse_check(table, "test") for table in tables]


def test_a_case_scores_the_mean_of_its_checks_unless_a_required_one_fails():
    passing, failing = {"kind": "contains", "value": "a"}, {"kind": "contains", "value": "z"}
    assert grade(checks(passing, failing), Answer("a")).score == 0.5
    assert grade(checks(passing, failing | {"required": True}), Answer("a")).score == 0


def test_a_right_answer_that_was_cut_off_is_out_of_budget():
    graded = grade(checks({"kind": "contains", "value": "a"}), Answer("a"), cut_off=True)
    assert (graded.score, graded.fault) == (0, "out_of_budget")


def test_a_conversation_that_broke_off_earns_nothing_for_what_it_did_not_say():
    graded = grade(
        checks({"kind": "contains", "value": "z", "absent": True}), Unfinished("(out of turns)", (), "no answer")
    )
    assert (graded.score, graded.reason, graded.fault) == (0, "no answer", "wrong")


def test_exact_quotes_the_first_difference_of_a_long_answer():
    check = parse_check({"kind": "exact", "value": "word " * 40 + "port"}, "test")
    reason = grade([check], Answer("word " * 40 + "dock")).reason
    assert "word port”" in reason
    assert "word dock”" in reason


def test_a_shared_metric_needs_every_check_that_names_it():
    both = [stored_check({"kind": "contains", "value": word, "metric": "complete"}) for word in ("ebb", "flow")]
    complete = [grade(both, Answer(text)).metrics["complete"] for text in ("ebb", "flow", "ebb, flow")]
    assert complete == [False, False, True]
