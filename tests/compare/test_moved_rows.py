def test_rows_that_moved_pair_by_their_question(lab):
    def run(*words):
        rows = [f"Repeat exactly: {word},{word if word != 'beta' else 'other'}" for word in words]
        (lab.folder / "cases.csv").write_text("\n".join(["prompt,expected", *rows]))
        lab.json("run", "fake", "cases.csv")

    run("alpha", "beta", "gamma")
    run("new", "alpha", "beta", "gamma")
    found = lab.json("compare", 1, 2)
    assert (found["changed"], found["paired"], found["left_out"]) == (["cases"], 3, {"only in B": 1})
    assert [case["change"] for case in found["cases"]] == ["same"] * 3
