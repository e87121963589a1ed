"""Scripted models that pass the cases that they are told to."""

from tests.support.lab import case
from tests.support.scripted import Refuse, question_of


def numbered(count, prefix="c", **keys):
    return [case(f"{prefix}{number}", **keys) for number in range(count)]


def sit(lab, suite, *options, model="fake", fails=(), errs=(), says="wrong"):
    """Runs a suite of `case`s, and returns the run's id. `fails` get the answer `says`, and `errs` an HTTP error."""

    def script(body):
        asked = question_of(body).rpartition("Repeat exactly: ")[2]
        return Refuse(400) if asked in errs else says if asked in fails else asked

    if model not in lab.models:
        lab.model(model)
    lab.server.script = script
    return lab.json("run", model, suite, *options, status=1 if errs else 0)["id"]


def ids(numbers, prefix="c"):
    return {f"{prefix}{number}" for number in numbers}
