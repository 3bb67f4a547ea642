import socket
import ssl
import threading

import pytest
import trustme

from tests.scripted import Scripted, chunk, raw
from toolkit import Agent
from toolkit.common.stop import Stop
from toolkit.models.endpoint import client, retry
from toolkit.models.events import TextDelta


@pytest.fixture
def secure(monkeypatch, tmp_path):
    """An HTTPS server, whose certificate is trusted when asked."""
    monkeypatch.setattr(retry, "FIRST_WAIT_SECONDS", 0.005)
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    client._tls.cache_clear()
    with Scripted(tls=context) as server:
        server.trust = lambda: monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        yield server
    client._tls.cache_clear()


def test_an_unknown_certificate_is_named_and_gets_no_key(secure):
    turn = Agent([], model="test", base_url=secure.url, api_key="sk-canary-0123").ask("Hi")
    assert "certificate" in turn.error.lower()
    assert secure.headers == []


def test_a_stop_hangs_up_over_https_and_the_next_turn_works(secure):
    secure.trust()
    secure.script = [raw([chunk({"content": "So"})], end="hang"), "Fine."]
    chat, stop = Agent([], model="test", base_url=secure.url), Stop()
    for event in chat.run("Hi", stop):
        if isinstance(event, TextDelta):
            stop.request()
    assert secure.hung_up.wait(10)
    assert chat.ask("Again").answer == "Fine."


def test_a_stop_does_not_wait_for_a_handshake():
    stop = Stop()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        accepted = []
        threading.Thread(target=lambda: (accepted.append(silent.accept()[0]), stop.request())).start()
        url = f"https://127.0.0.1:{silent.getsockname()[1]}/v1"
        assert Agent([], model="test", base_url=url).ask("Hi", stop).status == "stopped"
        accepted[0].close()


def test_a_proxy_carries_all_but_loopback(monkeypatch):
    with Scripted(["By proxy."]) as proxy, Scripted(["Direct."]) as local:
        for name in ("http_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, proxy.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert Agent([], model="test", base_url=local.url).ask("Hi").answer == "Direct."
        assert Agent([], model="test", base_url="http://models.invalid/v1").ask("Hi").answer == "By proxy."
    assert proxy.paths == ["http://models.invalid/v1/chat/completions"]
