"""One holder at a time, first come first served, on kernel locks."""

import os
import random
import signal
import subprocess
import sys
from contextlib import suppress

import psutil

from console.device.status import device_status
from console.store.writers import enlist
from tests.support.holding import job_in_queue
from tests.support.lab import case, eventually, lines_of

# Forks, to pay for the imports once. The one pipe gives the true order of what they did.
RACE = """
import asyncio, os
from console.device.queue import join_queue, turn
from console.store.db import open_store
from console.store.writers import writing_as
import psutil

async def race(name):
    store = open_store()
    with writing_as(store, "job", name) as writer:
        for _ in range(3):
            ticket = join_queue(store, writer, "local", "job")
            async with turn(store, ticket, lambda _: None):
                os.write(1, b"begin %d %s\\n" % (ticket, name.encode()))
                await asyncio.sleep(0.02)
                os.write(1, b"end %d %s\\n" % (ticket, name.encode()))

for number in range(20):
    if os.fork() == 0:
        asyncio.run(race(f"racer{number}"))
        os._exit(0)
for _ in range(20):
    os.wait()
"""


def test_twenty_racers_some_killed_never_overlap_and_never_starve(lab):
    assert device_status(lab.store).holder is None
    with job_in_queue(lab, "starter"):
        race = lab.start([sys.executable, "-c", RACE])
        eventually(lambda: len(device_status(lab.store).waiting) == 20)
        pids = {party.name: party.pid for party in device_status(lab.store).waiting}
    log, killed, dice = [], set(), random.Random(1)
    for line in lines_of(race.stdout):
        what, ticket, name = line.split()
        log.append((what, int(ticket), name))
        # In turn the holder and anybody else.
        if what == "begin" and len(log) > 4 * len(killed) and len(killed) < 6:
            victim = name if len(killed) % 2 else dice.choice(sorted(pids.keys() - killed))
            killed.add(victim)
            for racer in psutil.Process(race.pid).children():
                if racer.pid == pids[victim]:
                    with suppress(psutil.NoSuchProcess):
                        racer.kill()
    assert len(killed) == 6
    tickets = [ticket for _, ticket, _ in log]
    assert tickets == sorted(tickets), "a holder acted after the next one had begun, or one jumped the queue"
    ended = [name for what, _, name in log if what == "end"]
    assert {name: ended.count(name) for name in pids.keys() - killed} == dict.fromkeys(pids.keys() - killed, 3)
    assert device_status(lab.store).holder is None


def test_status_names_the_holder_and_those_who_wait_in_order(lab):
    with job_in_queue(lab, "trainer"):
        run = lab.spawn("run", "fake", lab.suite("s", [case("a")]), "--as", "ada")
        eventually(lambda: lab.json("status")["waiting"])
        with job_in_queue(lab, "late"):
            status, text = lab.json("status"), lab("status").out
        assert lab.server.bodies == []
    holder = status["holder"]
    assert (holder["kind"], holder["name"], holder["pid"], holder["since"][-1]) == ("job", "trainer", os.getpid(), "Z")
    assert [(each["kind"], each["name"]) for each in status["waiting"]] == [("run", "ada"), ("job", "late")]
    assert "held by job trainer" in text
    assert "waiting   run 1 (ada)" in text
    assert run.wait(60) == 0


def test_another_device_has_a_queue_of_its_own(lab):
    lab.model("far", device="studio")
    with job_in_queue(lab):
        assert lab.json("run", "far", lab.suite("s", [case("a")]))["status"] == "complete"


def test_a_reused_pid_is_never_the_holder_and_is_never_signalled(lab):
    bystander = lab.start(["sleep", "100"], stdout=subprocess.DEVNULL)
    with job_in_queue(lab) as ticket:
        pass
    # As if the holder had been killed with its rows open, and its pid given to another program.
    lab.store.update("tickets", ticket, released_at=None)
    lab.store.execute("update writers set ended_at = null, pid = ?", bystander.pid)
    assert lab.json("status")["holder"] is None

    server = enlist(lab.store, "server", "own")
    lab.store.update("writers", server.id, pid=bystander.pid, pid_started=1.0)
    row = dict.fromkeys(("model", "target", "url", "wire_name", "log", "started_by"), "own")
    lab.store.insert(
        "servers", device="local", state="ready", writer_id=server.id, started_at="2027-01-01T00:00Z", **row
    )
    os.close(server.descriptor)
    assert lab.json("stop", "--force")["stopped"] == []
    bystander.send_signal(signal.SIGUSR1)
    assert bystander.wait(60) == -signal.SIGUSR1
