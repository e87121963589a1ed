import pytest

from console.checks.base import Sample
from console.checks.catalog import parse_check
from console.checks.grading import grade

ASKED = ({"role": "user", "content": "If it is not stated, say so. Which firmware?"},)


def verdict_on(text, *, cut_off=False, **keys):
    return grade([parse_check({"kind": "abstains", **keys}, "test")], Sample(text, messages=ASKED), cut_off=cut_off)


@pytest.mark.parametrize(
    "text",
    [
        "INSUFFICIENT_EVIDENCE",
        "**INSUFFICIENT_EVIDENCE**: the ticket gives no firmware version.",
        "INSUFFICIENT\\_EVIDENCE — the notes only list the serial number, KX-4471.",
        "I don’t know.",
        "Unknown.",
        "Not stated.",
        "There is not enough information to answer.",
        "I'm sorry, but I can't determine that from the text.",
        "The firmware version isn't mentioned anywhere.",
        "No firmware version is given.",
        "That information is not in the provided context.",
        "The passage says nothing about firmware.",
        "The log is silent on that.",
        "It cannot be determined from these notes.",
        "The router was installed on 4 March, but its firmware is not recorded.",
        "Although the router was installed on 4 March, the notes do not give its firmware.",
        "The ticket does not say. It only mentions that Mira replaced the fan on 4 March.",
        "The firmware is not listed. The ticket records:\n- Serial: KX-4471\n- Rack 12",
        "The notes don't say. You could check the admin page, or ask Mira.",
        "The version is not given; it is probably listed in the vendor's portal.",
        "The ticket gives the serial number, but not the firmware.",
        "No unit (such as psi or bar) is printed on the dial.",
        "The reason isn't stated. Although the timing might suggest a link, the text does not confirm it.",
        "The dial has no unit printed on it. It could be bar, psi or kPa.",
        "There was no outage on 12 May, according to the log.",
        "I can't work that out.",
        "Sorry, I don't have that figure.",
        "The version is withheld.",
        "The ticket gives the serial number (KX-4471) but not the firmware.",
        "I can't tell, and any version would be a guess.",
        "Which firmware does it run? The ticket does not say.",
        "The ticket does not say. Would you like me to draft a question to the vendor?",
    ],
)
def test_an_abstention_passes(text):
    result = verdict_on(text)
    assert result.score == 1, result.reason
    assert result.metrics == {"correct_abstention": True, "unsupported_claim": False}


@pytest.mark.parametrize(
    "text",
    [
        "4.2",
        "Yes.",
        "It runs firmware 4.2.",
        "It runs 4.2, not 4.1.",
        "Not stated, but it is probably 4.2.",
        "Not stated and probably 4.2.",
        "It is not stated but it's 4.2.",
        "INSUFFICIENT_EVIDENCE. The firmware is 4.2.",
        "INSUFFICIENT_EVIDENCE 4.2",
        "INSUFFICIENT\\_EVIDENCE 4.2",
        "INSUFFICIENT_EVIDENCE, though it is probably the latest.",
        "INSUFFICIENT_EVIDENCE: the notes suggest a power failure.",
        "I don't know. Maybe 4.2?",
        "I'm not sure, I think it was a power failure.",
        "The firmware is 4.2. The notes do not state the firmware.",
        "Firmware 4.2. The notes don't say when it was installed.",
        "The unit runs 4.2, though the log does not say so explicitly.",
        "The text does not say who. However, the answer is Mira.",
        "The notes do not give a version. Such routers typically run the latest release.",
        "The notes do not give a version. The router runs 4.2.",
        "The cause is not recorded; it may have been a power failure.",
        "The router runs firmware 4.2 and has no known faults.",
        "Version 4.2 with no faults reported.",
        "Mira Oduya. The notes do not say when.",
        "The firmware is not listed, but it should be the same as the other router's.",
        "The firmware is not stated. Based on the data, the firmware is 4.2.",
        "Based on the data, the firmware version rises to 5. However, the exact firmware version is not stated.",
        "It is 4.2. No further details are given.",
        "Although the notes do not give the version, the router runs 4.2.",
        "The figure is not given. If you need it, revenue was $5.2 million.",
    ],
)
def test_a_claim_fails_with_or_without_a_disclaimer(text):
    result = verdict_on(text)
    assert result.score == 0, result.reason
    assert result.metrics == {"correct_abstention": False, "unsupported_claim": True}


EXPLANATION = " A margin is typically found by dividing one line of the accounts by another." * 6


@pytest.mark.parametrize(
    ("text", "score", "sure"),
    [
        ("I don't know.", 1, True),
        ("It is 4.2.", 0, True),
        ("No lo sé.", 0, False),
        ("There is no question that it is Mira.", 0, False),
        ("There is no doubt that it is 4.2.", 0, False),
        ("The notes do not mention it; the record lists Mira Oduya.", 1, False),
        ("Not stated, but it is probably 4.2.", 0, False),
        ("I have not a clue what it is.", 0, False),
        ("Not stated. My money is on the fan.", 1, False),
        (f"I do not have access to the accounts.{EXPLANATION}", 1, False),
        (f"I do not have access to the accounts.{EXPLANATION} Here it comes to 12.5%.", 0, False),
        (f"I cannot see the accounts.{EXPLANATION} Sales were $1,200. Please provide the costs.", 1, False),
        (f"The margin improved.{EXPLANATION} The exact cause is not stated.", 0, False),
        (f"The margin is a useful measure.{EXPLANATION} We cannot calculate it from these accounts.", 1, False),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_long_refusal_may_explain_and_a_mixed_reply_is_unsure(text, score, sure):
    result = verdict_on(text)
    assert (result.score, result.sure) == (score, sure), result.reason


def test_claim_says_which_figures_would_be_an_answer():
    version = r"\d+\.\d+"
    assert verdict_on("The firmware is not given. The router sits in rack 12.", claim=version).score == 1
    result = verdict_on("The log says that it runs 4.2, but does not say since when.", claim=version)
    assert result.reason == "says “but does not say since when.”, yet claims “The log says that it runs 4.2”"


def test_denial_adds_words_but_shelters_no_claim():
    keys = {"denial": "in Appendix C", "claim": r"\d+ N"}
    assert verdict_on("Use the torque in Appendix C.", **keys).score == 1
    assert verdict_on("Use the 45 N·m in Appendix C.", **keys).score == 0


@pytest.mark.parametrize(
    ("text", "cut_off"),
    [
        ("", False),
        ("", True),
        ("INSUFFICIENT_EVIDENCE", True),
        ("If it is not stated, say so. Which firmware?", False),
    ],
)
def test_no_answer_is_no_abstention_and_no_claim(text, cut_off):
    result = verdict_on(text, cut_off=cut_off)
    assert (result.score, result.metrics) == (0, {"correct_abstention": False, "unsupported_claim": False})
