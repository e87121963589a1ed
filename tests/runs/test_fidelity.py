"""`lab fidelity`, on scripted models whose distance from their reference is known."""

import json
from math import log

import pytest

import labconsole
from console.results.measured.tokens import kl_divergence
from tests.support.audits import checks, verdicts
from tests.support.scripted import Handler, Refuse, Say

# The chance that each model gives the token "a", at each of its four places. The rest goes to "b".
CHANCES = {
    "f16": [0.9, 0.9, 0.6, 0.9],
    "q8": [0.88, 0.88, 0.58, 0.88],
    "q4": [0.8, 0.8, 0.4, 0.01],
}


def place(chance):
    # In no order, and adding up to more than 1, as mlx-lm sends them.
    top = [
        {"id": 2, "token": "b", "logprob": log(1 - chance) + 0.05},
        {"id": 1, "token": "a", "logprob": log(chance) + 0.05},
    ]
    return top[0] | {"top_logprobs": top}


def kl(p, q):
    return p * log(p / q) + (1 - p) * log((1 - p) / (1 - q))


@pytest.fixture
def quantised(lab, monkeypatch):
    say = Handler.say

    def say_with_logprobs(handler, action, body):
        if not body.get("logprobs"):
            return say(handler, action, body)
        choice = {"index": 0, "finish_reason": "stop", "message": {"content": "".join(action.pieces)}}
        choice["logprobs"] = {"content": list(map(place, CHANCES[body["model"]]))}
        return handler.whole(200, {"choices": [choice], "usage": {"prompt_tokens": 30, "completion_tokens": 4}})

    monkeypatch.setattr(Handler, "say", say_with_logprobs)
    lab.server.script = lambda body: Say(["a" if chance > 0.5 else "b" for chance in CHANCES[body["model"]]])
    for alias in CHANCES:
        lab.model(alias)
    return lab


def test_quantisations_come_in_order_and_a_model_loses_nothing_against_itself(quantised):
    reference, itself, q8, q4 = quantised.json("fidelity", "f16", "f16", "q8", "q4", "--prompts", 5)

    assert (reference["loss"], q4["reference"]) == (None, reference["id"])
    figures = ("identical", "shared_tokens", "top_token_agreement", "kl_divergence")
    assert [[run["loss"][name]["value"] for name in figures] for run in (itself, q8, q4)] == [
        [1, 4, 1, 0],
        [1, 4, 1, pytest.approx((3 * kl(0.9, 0.88) + kl(0.6, 0.58)) / 4)],
        # The fourth place follows different text, so it is left out.
        [0, 2, pytest.approx(2 / 3), pytest.approx((2 * kl(0.9, 0.8) + kl(0.6, 0.4)) / 3)],
    ]
    low, high = q4["loss"]["top_token_agreement"]["interval"]
    assert 0.3 < low < 2 / 3 < high < 0.9
    assert verdicts(checks(quantised)) == ["holds"] * 4
    assert "0 of 5 answers of q4 are those of f16" in quantised("show", 4).out
    assert quantised.json("compare", 3, 4)["loss"]["identical"]["value"] == 0
    assert json.loads(quantised("export", 4, "--format", "jsonl").out.splitlines()[0])["answer"] == "aabb"
    assert "KL divergence" in quantised("export", 1, "--format", "html").out


def test_a_server_without_log_probabilities_gets_the_rest(quantised):
    answer = quantised.server.script
    refusal = Refuse(400, "logprobs are off")
    quantised.server.script = lambda body: refusal if body["model"] == "q4" and "logprobs" in body else answer(body)

    _, q4 = labconsole.fidelity("f16", "q4", prompts=3)

    assert (q4.loss.identical.value, q4.loss.shared_tokens.value, q4.loss.kl_divergence) == (0, 2, None)
    assert "gave no log-probabilities" in quantised("show", q4.id).out


def test_a_rerun_measures_another_model_against_the_stored_reference(quantised):
    quantised.json("fidelity", "f16", "q8", "--prompts", 2)

    q4 = quantised.json("rerun", 2, "--model", "q4")

    assert (q4["reference"], q4["loss"]["prompts"]) == (1, 2)
    quantised.json("delete", 1, "--yes")
    assert quantised.json("show", 3)["loss"] is None
    assert verdicts(checks(quantised)) == ["holds"] * 4


def test_it_is_not_compared_with_a_run_of_another_kind(quantised):
    quantised.json("fidelity", "f16", "q8", "--prompts", 1)
    quantised.json("speed", "f16", "--depths", 0, "--seconds", 1e-9)

    assert "cannot be compared" in quantised("compare", 1, 3).err
    assert "There are 48 prompts" in quantised("fidelity", "f16", "q8", "--prompts", 49).err


def test_a_token_that_the_other_model_does_not_list_still_counts():
    reference = {"a": log(0.9), "b": log(0.1)}

    assert kl_divergence(reference, {"b": log(0.9), "c": log(0.1)}) == pytest.approx(kl(0.9, 0.1))
