import pytest

from tests.support.lab import Lab
from tests.support.scripted import ScriptedServer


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
