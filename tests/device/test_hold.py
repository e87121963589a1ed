"""`lab hold` gives any command its turn."""

import os
import signal
import subprocess

import pytest

from console.host.processes import lab_command
from tests.support.holding import is_running, job_in_queue, loaded
from tests.support.lab import case, eventually, lines_of


def holding(lab, script, before=(), **options):
    """The wrapper, and the pid of its job once that has said that it is ready."""
    wrapper = lab.start([*before, *lab_command("hold", "--as", "trainer", "--", "sh", "-c", script)], **options)
    pid = int(next(lines_of(wrapper.stdout)))
    eventually(lambda: lab.json("status")["holder"]["pid"] == pid)
    return wrapper, pid


@pytest.mark.parametrize(("script", "status"), [("exit 0", 0), ("exit 7", 7), ("kill -9 $$", 137)])
def test_the_exit_status_is_the_commands(lab, script, status):
    assert lab("hold", "--", "sh", "-c", script).status == status
    assert lab.json("status")["holder"] is None


def test_it_waits_its_turn_and_unloads_our_idle_server_first(lab, tmp_path):
    server = loaded(lab)
    with job_in_queue(lab, "first"):
        wrapper = lab.spawn("hold", "--", "touch", "ran")
        assert next(lines_of(wrapper.stderr)) == "waiting for job first\n"
        assert is_running(server)
        assert not (tmp_path / "ran").exists()
    assert wrapper.communicate(timeout=60)[1] == "unloaded own\n"
    assert (tmp_path / "ran").exists()
    eventually(lambda: not is_running(server))


def test_signals_are_passed_on(lab):
    traps = "".join(f"trap 'echo {name}' {name}; " for name in ("INT", "HUP", "USR1"))
    script = traps + "trap 'exit 9' TERM; echo $$; while :; do sleep 0.02; done"

    def heed_all():  # The tests themselves may run in the background, or under nohup.
        for which in (signal.SIGINT, signal.SIGHUP):
            signal.signal(which, signal.SIG_DFL)

    wrapper, _ = holding(lab, script, preexec_fn=heed_all)
    for name in ("INT", "HUP", "USR1"):
        wrapper.send_signal(signal.Signals[f"SIG{name}"])
        assert next(lines_of(wrapper.stdout)).strip() == name
    wrapper.terminate()
    assert wrapper.wait(60) == 9


def test_under_nohup_a_hangup_does_not_end_the_job(lab):
    wrapper, _ = holding(lab, "echo $$; read line; exit 3", ["nohup"], stdin=subprocess.PIPE)
    os.killpg(wrapper.pid, signal.SIGHUP)
    wrapper.communicate("go\n", timeout=60)
    assert wrapper.returncode == 3


def test_the_job_holds_while_it_lives_though_suspended_and_without_its_wrapper(lab):
    wrapper, job = holding(lab, "echo $$; exec sleep 100")
    os.killpg(wrapper.pid, signal.SIGSTOP)
    assert lab.json("status")["holder"]["name"] == "trainer"
    os.killpg(wrapper.pid, signal.SIGCONT)
    wrapper.kill()
    wrapper.wait()
    assert lab.json("status")["holder"]["pid"] == job
    os.kill(job, signal.SIGKILL)
    eventually(lambda: not is_running(job))
    assert lab.json("status")["holder"] is None


def test_what_the_job_leaves_behind_does_not_keep_the_device(lab, tmp_path):
    assert lab("hold", "--", "sh", "-c", "sleep 100 >/dev/null 2>&1 & echo $! > left").status == 0
    holder = lab.json("status")["holder"]
    os.kill(int((tmp_path / "left").read_text()), signal.SIGKILL)
    assert holder is None


def test_a_nested_command_is_refused_and_does_not_wait_for_itself(lab, capfd):
    inner = lab_command("run", "fake", lab.suite("s", [case("a")]))
    assert lab("hold", "--as", "outer", "--", *inner).status == 2
    assert "inside `lab hold --as outer`" in capfd.readouterr().err
    assert lab("hold", "--", *lab_command("hold", "--", "true")).status == 2


def test_a_missing_program_or_a_misspelt_device_is_refused_before_the_queue(lab):
    assert "no program 'no-such-program'" in lab("hold", "--", "no-such-program").err
    refused = lab("hold", "--device", "loacl", "--", "true")
    assert (refused.status, "devices are local" in refused.err) == (2, True)
    assert lab.rows("select * from tickets") == []
