"""Replies to a bare file of questions and expected answers."""

import json
from pathlib import Path

import pytest

from console.checks.base import Sample
from console.checks.grading import grade
from console.suites.load import load_suite
from tests.support.checks import stored_check

MISREAD = [json.loads(line) for line in Path(__file__).with_name("misread_replies.jsonl").read_bytes().splitlines()]


def grade_row(folder, question, answer, reply):
    path = folder / "rows.jsonl"
    path.write_text(json.dumps({"question": question, "answer": answer}))
    (case,) = load_suite(str(path)).cases
    return grade(case.checks, Sample(reply, messages=({"role": "user", "content": question},)))


@pytest.mark.parametrize("case", MISREAD, ids=lambda case: case["name"])
def test_a_reply_that_harnesses_have_misread(tmp_path, case):
    if "check" in case:
        result = grade([stored_check(case["check"])], Sample(case["reply"]))
    else:
        result = grade_row(tmp_path, **case["row"], reply=case["reply"])
    assert result.score == case["score"], f"{case['fault']}: {result.reason}"


SURE, UNSURE = True, False
LONG = "Shorter wavelengths are scattered more strongly by the molecules of the air"


@pytest.mark.parametrize(
    ("question", "answer", "reply", "score", "sure"),
    [
        ("Capital?", "Lima", "The capital is Lima.", 1, SURE),
        ("Its capital is Lima.\n\nCapital?", "Lima", "Lima", 1, SURE),
        ("Lima and Quito: which?", "Lima", "Lima", 1, UNSURE),
        ("Capital?", "Lima", "Quito.", 0, UNSURE),
        ("Capital?", "Lima", "I don't know.", 0, SURE),
        ("Capital?", "Lima", "Lima is large, and so is Quito.\nFinal answer: Quito", 0, UNSURE),
        ("Capital?", "Lima", "The answer is Quito. Lima is larger.", 0, UNSURE),
        ("Capital?", "Lima", "Many say Lima, but it is Quito.", 1, UNSURE),
        ("Capital?", "Lima", "Lima... wait, no, it's Quito.", 1, UNSURE),
        ("Capital?", "Lima", "Quito, although many think that it is Lima.", 1, UNSURE),
        ("Capital?", "Lima", "I don't think it's Lima; it is Quito.", 1, UNSURE),
        ("Capital?", "Lima", "Lima. Sorry, I meant Quito.", 1, UNSURE),
        ("Capital?", "Lima", "Final answer: Lima\nWait, no, it is Quito.", 1, UNSURE),
        ("Capital?", "Lima", "Quito. Actually, it is Lima.", 1, UNSURE),
        ("Capital?", "Lima", "It is Lima. It is on the coast, but it seldom rains.", 1, SURE),
        ("Novel?", "Far from Home", "Far from Home.", 1, SURE),
        ("Good or bad?", "good", "It is far from good.", 1, UNSURE),
        ("Country?", "Guinea", "Papua New Guinea", 1, UNSURE),
        ("Country?", "Guinea", "It is Guinea-Bissau.", 1, UNSURE),
        ("Capital?", "Lima", "Quito, Cali, Lima, Rio, Cusco, Sucre, Salta, Belem, Tacna", 1, UNSURE),
        ("Drink?", ["tea", "chai", "cha", "brew", "cuppa", "char"], "Coffee.", 0, SURE),
        ("When?", "March 4, 1987", "April 4, 1987", 0, UNSURE),
        ("How many?", 2500000, "Two point five million.", 1, SURE),
        ("How many?", 1, "I cannot answer this one.", 0, SURE),
        ("How many?", 1, "To tell, one would need a telescope.", 0, SURE),
        ("How many?", 1500, "One thousand, five hundred.", 1, SURE),
        ("Peak?", "Mount Everest", "Everest.", 1, UNSURE),
        ("Formula?", "H2O", "H₂O", 1, UNSURE),
        ("Formula?", "H2O", "H2O2", 0, UNSURE),
        ("How warm?", "5 degrees", "-5 degrees", 0, UNSURE),
        ("Sort 3, 1 and 2.", "1, 2, 3", "3, 2, 1", 0, SURE),
        ("Tone, warm or cold?", "cold", "While it opens warm, the tone is cold.", 1, SURE),
        ("Root?", "6 - 5i", r"\boxed{-(6 - 5i)}", 0, SURE),
        ("Root?", 9, r"\boxed{-(9)}", 0, SURE),
        ("Root?", 2, r"The answer is 2 + \sqrt{3}", 0, UNSURE),
        ("Capital?", "Bogotá", "Bogota", 1, UNSURE),
        ("Who?", "Ada Mae Lovell", "It was Ada Lovell.", 1, UNSURE),
        ("Who?", "Ada Lovell", "It was Ada Finch.", 0, UNSURE),
        ("Who?", "King Henry VIII", "King Henry VII", 0, UNSURE),
        ("Which?", "Austria", "Australia", 0, UNSURE),
        ("Which?", "vitamin A", "Vitamin C", 0, UNSURE),
        ("Which?", "C++", "C#", 0, UNSURE),
        ("Which?", "the Danube", "It is not Danube.", 0, UNSURE),
        ("When?", "March 4, 1987", "March 5, 1987", 0, UNSURE),
        ("When?", "2031-03-09", "On 2031-03-09.", 1, SURE),
        ("When?", "2031-03-09", "On 2031-09-03.", 0, UNSURE),
        ("Sort: pear fig kiwi", "fig kiwi pear", "1. fig\n2. kiwi\n3. pear", 1, SURE),
        ("Sort: pear fig kiwi", "fig kiwi pear", "kiwi, fig, pear. Done.", 0, UNSURE),
        ("Why is the sky blue?", LONG, f"{LONG}.", 1, SURE),
        ("Why is the sky blue?", LONG, "Air scatters blue light the most.", None, UNSURE),
        ("Why is the sky blue?", LONG, "There is no blue dye in it.", None, UNSURE),
        ("天空为什么是蓝色的？", "因为空气分子对波长较短的蓝色光的散射比其他光更强", "蓝光散射更多。", None, UNSURE),
        ("Is it spam, ham or neither?", "ham", "It is not spam. **Ham**", 1, SURE),
        ("Porto or E\u0301vora?", "Porto", "Évora, though it looks like Porto.", 0, UNSURE),
        ("Is it spam or ham?", "ham", "Spam, though it looks like ham.", 0, UNSURE),
        ("Valid or invalid?", "valid", "The answer is valid.\nA step is reversed. So it is invalid.", 1, UNSURE),
        ("Prime?", "no", "I have no idea.", 0, UNSURE),
        ("Do penguins fly?", "no", "No, penguins cannot fly.", 1, SURE),
        ("Do penguins fly?", "no", "No — that is incorrect.", 1, SURE),
        ("Do penguins fly?", "yes", "No, they cannot. Yes, they have wings.", 0, UNSURE),
        ("Good or bad?", "good", "It is good because it never fails.", 1, SURE),
        ("Prime?", False, "That is not true.", 1, SURE),
        ("How many, in millions?", 4, "That leaves $4 million.", 1, SURE),
        ("What share?", 75, "75%", 1, UNSURE),
        ("When did it open?", 1989, "It opened in 1989. An annexe followed in 1996.", 1, UNSURE),
        ("Add 48 and 24, then halve it.", 72, "That gives 72. Half of that is 36.", 0, UNSURE),
        ("Add 48 and 24.", 72, "It is 70.", 0, SURE),
        ("Area?", 2, "The radius is 2, so the area is 4π.", 0, UNSURE),
        ("Area?", 4, r"The area is $4\pi$.", 0, UNSURE),
        ("Side?", 7, "The side is √7.", 0, UNSURE),
        ("Power?", 2, "It is 2^10.", 0, SURE),
        ("Power?", 1024, r"\boxed{2^{10}}", 1, SURE),
        ("Area?", 15, r"\boxed{15\text{ cm}^2}", 1, SURE),
    ],
)
def test_a_verdict_gives_its_best_reading_and_says_whether_it_is_sure(tmp_path, question, answer, reply, score, sure):
    result = grade_row(tmp_path, question, answer, reply)
    assert (result.score, result.sure) == (score, sure), result.reason
