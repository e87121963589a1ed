import json

from tests.support.gateway import chat
from tests.support.lab import lines_of


def test_follow_prints_each_arrival_and_each_ending(lab, gateway):
    call = gateway(chat("!hang"))
    gateway.row(state="in_flight")
    printed = lines_of(lab.spawn("tail", "--follow", "--json").stdout)
    assert json.loads(next(printed))["state"] == "in_flight"
    assert gateway(chat(model="unknown")).status == 404
    call.leave()
    wanted = {(1, "client_closed"), (2, "failed")}
    while wanted:
        row = json.loads(next(printed))
        wanted.discard((row["id"], row["state"]))
