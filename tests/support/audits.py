"""What `lab audit` finds in the lab's own store."""

QUESTIONS = ("denominator", "holder", "witness", "falsifiable")


def checks(lab, *arguments, status=0):
    return lab.json("audit", *arguments, status=status)["subjects"][0]["checks"]


def verdicts(found):
    return [found[question]["verdict"] for question in QUESTIONS]
