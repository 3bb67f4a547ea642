import pytest

from tests.scripted import Scripted
from toolkit.models.choice import ModelChoice
from toolkit.workspace.host import Host


@pytest.fixture
def server():
    with Scripted() as scripted:
        yield scripted


@pytest.fixture
def start(server):
    """Each call is a launch on the same data folder."""
    hosts = []

    def start(model="test"):
        hosts.append(Host(["builtin"], ModelChoice(model, server.url), "http://127.0.0.1:1"))
        return hosts[-1]

    yield start
    for host in hosts:
        host.close()


@pytest.fixture
def host(start):
    return start()


def join(host):
    return host.workspace(host.classroom.door.admit("here", "", host.classroom.door.code.lower(), "A"))
