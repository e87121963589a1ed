import pytest
from hypothesis import settings

from tests.support.lab import Lab, case
from tests.support.scripted import Say, ScriptedServer

# The same examples on every machine, and no failure for being on a busy one.
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test touches the operator's store or registry."""
    monkeypatch.setenv("LAB_HOME", str(tmp_path / "home"))
    for name in ("LAB_REGISTRY", "LAB_HELD_LOCKS"):
        monkeypatch.setenv(name, "")


@pytest.fixture
def server():
    server = ScriptedServer().start()
    yield server
    server.stop()


@pytest.fixture
def lab(tmp_path, server, monkeypatch, own_home):
    lab = Lab(tmp_path, server)
    monkeypatch.setenv("LAB_REGISTRY", str(lab.registry))
    monkeypatch.chdir(tmp_path)
    yield lab
    lab.close()


@pytest.fixture
def gateway(lab):
    from tests.support.gateway import Gateway

    with Gateway(lab) as gateway:
        yield gateway


@pytest.fixture
def hostile(lab):
    """A run whose every text is markup, escapes, or far too long."""
    text = "[/bold] [@click=app.quit]x \x1b]0;owned\x07\x1b[2J 漢字 \u202e"
    lab.server.script = lambda _: Say([text, "word 漢 " * 600_000, "THE END"])
    lab.json("run", "fake", lab.suite("s", [case("[red]id", prompt=text, category="[/]")]), "--as", "[b]me")
    return lab
