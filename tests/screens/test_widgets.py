from screens.widgets.spans import keep_ending


def test_a_long_name_keeps_its_ending():
    assert keep_ending("hallucination-v2", 12) == ("halluc…on-v2", "plain")
    assert keep_ending("smoke", 12) == "smoke"
