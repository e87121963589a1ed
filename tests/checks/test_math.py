from concurrent.futures import ThreadPoolExecutor

import pytest

from console.checks import formulas
from console.checks.base import Sample
from tests.support.checks import stored_check


def verdict_on(value, text):
    return stored_check({"kind": "math", "value": value}).grade(Sample(text))


@pytest.mark.parametrize(
    ("value", "right", "wrong"),
    [
        (r"\frac{\sqrt{3}}{3}", r"\boxed{\frac{1}{\sqrt{3}}}", r"\boxed{\frac{1}{3}}"),
        (r"So it is $\boxed{2x+2}$.", r"\boxed{2(x + 1)}", r"It is not $2x+2$ but \boxed{2x}."),
        ("4t", r"\boxed{t \cdot 4}", r"\boxed{4}"),
        ("52_8", r"\boxed{52_{8}}", r"\boxed{52_9}"),
        ("0.0000672", r"\boxed{6.72 \times 10^{-5}}", r"\boxed{0.0000671}"),
        ("5", r"\boxed{5 \text{ cm}}", r"\boxed{5 \text{ million}}"),
        ("1,-2", r"The roots are $\boxed{-2}$ and $\boxed{1}$.", r"\boxed{1}"),
        (r"(2,\infty)", "They lie in the interval (2, ∞).", "They lie in the interval (-∞, 2)."),
        ("(3,4]", r"\boxed{\left(3, 4\right]}", r"\boxed{(3,4)}"),
        (r"3\sqrt{5}", "The length is 3√5.", "The length is √5."),
        (r"5\sqrt{2}", "So, sqrt(50) = 5 * sqrt(2).", "So, sqrt(50) = 5 * sqrt(10)."),
        (r"4\sqrt{2}\text{ cm}", "It is 4√2 cm.", "It is 4√2 km."),
        ("x = 1", "So x = 1, since 2 + 1 = 3.", "So x = 3, since x = 1 fails."),
        ("2, 3, 5", "The primes are 2, 3 and 5.", "The primes are 2 and 3."),
        (r"2\pi", "The answer is 2*pi", "The answer is 2"),
        (r"90^\circ", r"\boxed{90°}", r"\boxed{-90°}"),
        ("(15,-29)", r"\boxed{(x, y) = (8 + 7, -29) = (15, -29)}", r"\boxed{(x, y) = (15, -29) + (1, 1) = (16, -28)}"),
        ("-2+7i", "The image is $i(7 + 2i) = -2 + 7i$.", r"\boxed{z = 1 \text{ or } z = -2 + 7i}"),
        ("1", r"\boxed{n \equiv 1 \pmod{7}}", r"\boxed{\sum_{n=1}^{3} n}"),
        (r"3 \pmod{7}", r"\boxed{3}", r"\boxed{3 \pmod{5}}"),
        ("(-2, 3)", r"\boxed{x \in (-2, 3)}", r"\boxed{x^2 - x - 6 < 0}"),
        (r"\begin{pmatrix}-7\\6\end{pmatrix}", r"\boxed{-\begin{pmatrix}7\\[6pt]-6\end{pmatrix}}", r"\boxed{(7, -6)}"),
        (r"\begin{pmatrix} 1 \\ 2 \\ 3 \end{pmatrix}", r"\boxed{\langle 1, 2, 3 \rangle}", r"\boxed{(3, 2, 1)}"),
        ("4210_{5}", "The answer is $4210_{5}$.", "The answer is $4210_{6}$."),
        ("x^2 - 1", r"Expanding gives \(x^2 - 1\).", "I cannot say."),
        (r"\frac{8}{21}", "It is 8/21, not 4/7.", "It is 4/7, not 8/21."),
        ("2x", r"We get \(2x\). It is not \(3x\).", "The answer is not $2x$."),
        ("2x", "It is not 3x but 2x.", "It is $3x$ rather than $2x$."),
        (r"1 \pm \sqrt{7}", r"They are \(1 + \sqrt{7}\) and \(1 - \sqrt{7}\).", r"It is \(1 - \sqrt{7}\)."),
        ("a, 2a, 3a", "They are $a$, $2a$, and $3a$.", "They are $2a$ and $3a$."),
        ("2k", "For $k > 1$, $2k$ is the sum.", "The sums are $k$ and $2k$."),
    ],
)
def test_an_equal_formula_passes_and_a_near_one_fails(value, right, wrong):
    assert [verdict_on(value, text).score for text in (right, wrong)] == [1, 0]


def test_only_a_lone_box_or_a_bare_formula_is_sure():
    replies = [r"\boxed{2x}", "x + x", "It comes to $2x$.", "\\boxed{3x}\n\\boxed{2x}"]
    verdicts = [verdict_on("2x", text) for text in replies]
    assert [(verdict.score, verdict.sure) for verdict in verdicts] == [(1, True), (1, True), (1, False), (1, False)]


@pytest.mark.parametrize(
    ("text", "score", "sure"),
    [
        (r"\boxed{5\text{ cm}}", 1, True),
        (r"\boxed{5}", 1, True),
        (r"\boxed{6\text{ cm}}", 0, True),
        (r"\boxed{5\text{ centimetres}}", 1, False),
        (r"\boxed{5\text{ m}}", 0, False),
        (r"\boxed{5\text{ cm}^2}", 0, False),
        (r"\boxed{50\text{ mm}}", 0, False),
    ],
)
def test_another_unit_is_never_sure_and_passes_only_as_the_same_one_spelled_out(text, score, sure):
    verdict = verdict_on(r"5\text{ cm}", text)
    assert (verdict.score, verdict.sure) == (score, sure)


@pytest.mark.parametrize(
    ("text", "sure"), [("x = 6", True), ("f(1 + 1) = 6", True), ("2x = 6", False), ("|x| = 6", False)]
)
def test_an_equation_surely_gives_its_last_side_only_for_a_name(text, sure):
    verdict = verdict_on("6", rf"\boxed{{{text}}}")
    assert (verdict.score, verdict.sure) == (1, sure)


def test_an_inequality_for_an_interval_is_left_to_a_judge():
    assert not verdict_on(r"(2, \infty)", r"\boxed{x > 2}").sure
    assert verdict_on(r"(2, \infty)", r"\boxed{(3, \infty)}").sure


def test_the_time_limit_holds_off_the_main_thread_and_the_next_comparison_works(monkeypatch):
    with ThreadPoolExecutor(1) as pool, monkeypatch.context() as patch:
        patch.setattr(formulas, "CPU_SECONDS", 0.3)
        verdict = pool.submit(verdict_on, "2x", r"\boxed{9^{9^{9^{9}}}}").result(timeout=60)
    assert (verdict.score, verdict.sure) == (0, False)
    assert "too long" in verdict.reason
    assert verdict_on("2x", r"\boxed{x + x}").score == 1
