import pytest

from console.checks.base import Sample
from console.checks.catalog import parse_check
from console.errors import LabError


def verdict_on(value, text, **keys):
    return parse_check({"kind": "number", "value": value, **keys}, "test").grade(Sample(text))


READINGS = [
    ("1200", "1,200"),
    ("1200", "$1200.00"),
    ("1200", "4 * 300 = 1200\n#### 1200"),
    ("72", "<answer>72</answer>\nThe other crate holds 5 jars."),
    ("1200", r"The total is $\boxed{\$1{,}200}$ for 4 people."),
    ("1200", "It costs 1\u202f200 € for 4 people."),
    ("1200", "1.2e3"),
    ("1200", r"1.2 \times 10^{3}"),
    ("1200", "one thousand two hundred"),
    ("1200000", "About $1.2 million."),
    ("-5", "The temperature falls to −5 °C."),
    ("-5", "The balance is -$5."),
    ("-5", "3 - 8 = -5"),
    ("5", "Results:\n- 5 apples"),
    ("0.75", "3/4"),
    ("0.75", r"\boxed{\frac{3}{4}}"),
    ("-0.75", r"\boxed{-\dfrac{3}{4}}"),
    ("0.75", "So 75% of them."),
    ("75", "So 75% of them."),
    ("2.5", "She needs 2 1/2 cups."),
    ("2.5", "She needs 2½ cups."),
    ("0.5", "The answer is 1/2 or 0.5."),
    ("25", "She needs 25ml of oil."),
    ("12", "The area is 12 m^2."),
    ("12", "The area is 12 m²."),
    ("72", "72."),
    ("72", "So 75 - 3 = $\x08oxed{72}$.\nHere a = 5."),
    ("72", "So \\boxed{70}.\nWait, \\boxed{72} is what the two months come to, as the working above has shown."),
    ("72", r"We need 70 + \boxed{\phantom{2}} = 142. It is \boxed{72}."),
    ("72", "Seventy-two clips."),
    ("3", "She had 5 and ate 2. So she has three apples left."),
    ("72", "She sold **72** clips, which is 24 more than in April."),
    ("72", "She sold **72 clips**.\n\nIn April it was 48, and in May 24."),
    ("72", "**Step 1:** May is **24**.\n**Step 2:** 48 + 24 = 72"),
    ("72", "#### 1. May\n48 / 2 = 24\n#### 2. Both months\n48 + 24 = 72"),
    ("72", "1. May: 24\n2. Total: 72\n3. Done, as asked."),
    ("72", "She sold 72 clips in 2 months."),
    ("72", "She sold 72 clips (48 in April and 24 in May)."),
    ("72", "She sold 72 clips, 48 in April and 24 in May."),
    ("72", "She sold 72 clips, not 96."),
    ("72", "72 = 48 + 24"),
    ("72", "The answer is 72 because 48 + 24 = 72."),
    ("72", "The answer is 48 + 24 = 72."),
    ("72", "The answer is 72. That is 3 times as many as in May."),
    ("72", "Answer: 48 / 2 = 24 in May. Then 48 + 24 = 72."),
    ("72", "Answer: First take the 48 from April. Adding half gives 72."),
    ("72", "Answer: 48 clips were sold in April and half as many in May. So she sold 72."),
    ("72", "**Final Answer:**\n\nNatalia sold 72 clips in 2 months."),
    ("72", "### Final Answer\n\\[\n\\boxed{72}\n\\]"),
    ("72", "For May the answer is 24. Final answer: 72"),
    ("72", "72\n\nShe sold 48 in April and 24 in May."),
    ("72", "48 + 24 = 72.\nCheck: 72 - 24 = 48."),
    ("72", "So she sold 72 clips. Let me know if you want 1 more example!"),
    ("72", "So she sold 72 clips. That is 24 more than in April."),
    ("72", "So she sold 72 clips.\n\nNote: this assumes 30 days in April."),
    ("72", "The answer is 70. Wait, 48 + 24 is more. The answer is 72."),
    ("72", "The answer is 70. Actually, it's 72."),
    ("72", "The answer is 72. Wait, let me check: 72 - 48 = 24. Yes."),
    ("72", '{"months": 2, "answer": 72, "confidence": 0.9}'),
    ("5", "It takes her 5 hours to read 120 pages."),
    ("18", "She makes $18 if she sells 9 eggs."),
    ("50", "If she is 20 inches tall now, after 10 years she will be 50 inches tall."),
    ("6", "The price rose from 5 to 6."),
    ("30", "She runs 30 minutes, or 0.5 hours."),
    ("30", "3 / 6 = 0.5 hours, which is 30 minutes."),
    ("7", "20 / 3 = 6.67, so she needs 7 boxes."),
    ("20", "Dividing gives 100/5 = 5A/5 or 20 = A."),
    ("10", "It drove 23 - 13 = 10 meters after the 3rd turn."),
    ("18", "She has 9 eggs left. At $2 each she makes a total of $18."),
    ("18", "She sells 9 eggs for $18."),
    ("64", "So he needs to pay $64 for 16 glasses."),
    ("18", "I get 18, although some would say 20."),
    ("18", "She earns $18. I hope this helps! Ask again in 5 minutes."),
    ("72", "The total is 72 clips.\n\nBreakdown:\n- April: 48\n- May: 24"),
    ("72", "April: 48.\nNote: May is half of that.\n48 + 24 = 72"),
    ("36", "48 + 24 = 72. Half of that is 36."),
    ("35", "Final answer: You must check in 35 minutes before departure at Tolsay in June 2031"),
    ("0.0000672", r"\boxed{6.72 \times 10^{-5}}"),
    ("72", r"\boxed{72\text{clips}}"),
    ("3", r"\boxed{3 \pmod{7}}"),
    ("12", r"Only 11.6% is close. \boxed{12^{\mathrm{th}} \text{ grade}}"),
    ("12", r"Only 11.6% is close. \boxed{\text{12th grade}}"),
    ("12", r"\boxed{12\text{ in the 3rd week}}"),
    ("12", "Only 11.6% is close. The answer is 12th grade."),
    ("18", r"\boxed{\text{Janet's profit, in all, is \$18}/\text{day}}"),
    ("45", r"\boxed{\textbf{(C) } 45ft}"),
    ("6", "He needs bags for the 12 apples (12 / 2 = 6 bags)."),
    ("65", "It needs 212 GB and has 147 GB, so you must free 65 GB."),
]


@pytest.mark.parametrize(("value", "text"), READINGS)
def test_reads_the_final_number_and_no_other(value, text):
    verdict = verdict_on(value, text)
    assert verdict.score == 1, verdict.reason
    for other in {"1", "2", "24", "48", "70", "96", "120"} - {value}:
        assert verdict_on(other, text).score == 0


@pytest.mark.parametrize(
    "text",
    [
        "I cannot work that out.",
        "The answer is 72 or 70.",
        "It is either 70 or 72.",
        "Between 70 and 72.",
        "70-72",
        "70 to 72",
        "70, 71, 72",
        "The answer is 70. The answer is 72.",
        r"\boxed{70} \boxed{72}",
        "#### 72\n#### 70",
        "\\boxed{72}\nThe answer is 70.",
        "The answer is not 72.",
        "48 + 72",
        "Model B72",
        "9" * 5000,
    ],
    ids=lambda text: text[:30],
)
def test_no_number_or_two_is_unparseable(text):
    verdict = verdict_on("72", text)
    assert (verdict.score, verdict.fault == "unparseable") == (0, True), verdict.reason


@pytest.mark.parametrize(
    "text", ["-72", "720", "7.2", "72.5", "1,072", "72/5", "The answer is 70, though 72 is close."]
)
def test_a_near_miss_is_wrong(text):
    verdict = verdict_on("72", text)
    assert (verdict.score, verdict.fault == "unparseable") == (0, False)


@pytest.mark.parametrize(
    "box",
    ["a = 2, b = 3", "3R", "3 x^2", r"3 \text{ or } 4", r"x \ge 3", "x ≥ 3", "n - 3", "3÷n", "3:n", "(3)x", "⌊3⌋"],
)
def test_no_digit_is_taken_out_of_a_box(box):
    assert verdict_on("3", rf"\boxed{{{box}}}").score == 0


@pytest.mark.parametrize("frame", [r"\boxed{{{}}}", "The answer is ${}$.", "So the area is {}."])
@pytest.mark.parametrize(
    ("answer", "score"),
    [
        *((formula, 0) for formula in ["3xy", "3ab^2", "3abc", "3θ", r"3\theta", r"3 \alpha", r"\phi/3", "f(3)"]),
        *((formula, 0) for formula in ["±3", r"\pm 3", "∛3", r"\lfloor 3 \rfloor x", r"\binom{3}{3}"]),
        *((amount, 1) for amount in ["3m", "3cm", "3 μm", "3 Ω", "3 cats", "f(2) = 3", r"\theta = 3"]),
    ],
)
def test_variables_make_a_formula_and_a_unit_does_not(frame, answer, score):
    assert verdict_on("3", frame.format(answer)).score == score


@pytest.mark.parametrize(
    ("box", "sure"),
    [("3m", False), ("3AB", False), ("3 km/h", True), (r"3 \text{ m}", True), (r"\text{Area} = 3", True)],
)
def test_letters_that_may_be_a_unit_or_a_variable_leave_the_pass_unsure(box, sure):
    verdict = verdict_on("3", rf"\boxed{{{box}}}")
    assert (verdict.score, verdict.sure) == (1, sure)


@pytest.mark.parametrize(
    ("value", "text", "score"),
    [
        ("210", "So he can pick 3 boys and 2 girls in 210 ways.", 1),
        ("35", "There are 35 ways for the boys. So he can pick 3 boys and 2 girls in 210 ways.", 0),
        ("3", "So he can pick 3 boys and 2 girls in 210 ways.", 0),
        ("6", "There are 6 teams, so he picks 2 girls.", 0),
        ("210", "So he has 200 ways in 210 days.", 0),
    ],
)
def test_the_questions_own_numbers_do_not_hide_the_result_beside_them(value, text, score):
    asked = ({"role": "user", "content": "Of 7 boys and 4 girls, in how many ways can he pick 3 boys and 2 girls?"},)
    verdict = parse_check({"kind": "number", "value": value}, "test").grade(Sample(text, messages=asked))
    assert (verdict.score, verdict.sure) == (score, False)


@pytest.mark.parametrize(
    ("ending", "score"),
    [
        (r"So the sum is \boxed{b}.", 0),
        (r"\boxed{\text{undefined}}", 0),
        (r"So the sum is \boxed{A + B}.", 0),
        (r"So the area is \boxed{C \pi}.", 0),
        ("The answer is: b", 0),
        (r"The answer is $\pi$.", 0),
        ("The answer is 4th.", 0),
        (r"\boxed{\text{three}}", 1),
        (r"So the option is \boxed{C}.", 1),
    ],
)
def test_a_final_answer_without_a_plain_number_is_not_read_from_the_working(ending, score):
    assert verdict_on("3", f"We get a = 3.\n{ending}").score == score


def test_value_may_be_a_whole_solution():
    solution = "Each crate has 6*4 = <<6*4=24>>24 jars.\nThree have 24*3 = <<24*3=72>>72 jars in 3 rows.\n#### 72"
    assert verdict_on(solution, "72 jars").score == 1
    assert verdict_on(solution, "24 jars").reason == "expected 72, found the final number “24”"


def test_tolerance_is_exact_at_its_edge():
    assert verdict_on(0.3, "0.4", tolerance=0.1).score == 1
    assert verdict_on(0.3, "0.41", tolerance=0.1).score == 0
    assert verdict_on("1/3", "0.333").score == 0


@pytest.mark.parametrize("value", ["", "many", "5 or 6"])
def test_a_value_without_one_number_is_refused(value):
    with pytest.raises(LabError, match="does not end in one number"):
        verdict_on(value, "5")


def test_a_coefficient_in_a_sum_is_no_number():
    assert verdict_on("14", "Simplify the expression to get 14u + 14.").score == 0


def test_a_fact_that_is_corrected_does_not_pass():
    asked = ({"role": "user", "content": "When did the museum open?"},)
    sample = Sample("The museum opened in 1989. Actually, it was 1996.", messages=asked)
    assert parse_check({"kind": "number", "value": "1989"}, "test").grade(sample).score == 0
