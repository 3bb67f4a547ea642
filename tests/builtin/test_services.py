"""Weather, news and mail, against servers on this machine only."""

import email
import email.policy
import json
import os
import socket
import ssl
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from toolkit.tools.builtin import BuiltinContext, builtin_tools, mail
from toolkit.tools.execute import execute
from toolkit.tools.tool import ToolCall

PLACES = {
    "北京": [{"name": "北京", "latitude": 30.7, "longitude": 108.7, "admin1": "重庆市"}],
    "北京市": [
        {"name": "北京市", "latitude": 39.9, "longitude": 116.4, "population": 9**7, "country": "中国"}
    ],
}
FORECAST = {
    "current": {"weather_code": 3, "temperature_2m": 1.5, "relative_humidity_2m": 40, "wind_speed_10m": 9},
    "daily": {
        "time": ["2026-01-06"],
        "weather_code": [71],
        "temperature_2m_min": [-4],
        "temperature_2m_max": [2],
        "precipitation_probability_max": [None],
    },
}
ITEM = (
    "<item><title>Story {0} - Daily</title><source url='http://example.com'>Daily</source>"
    "<description>topic{0}</description><pubDate>Tue, 06 Jan 2026 08:00:00 GMT</pubDate></item>"
)
FEED = f"<rss version='2.0'><channel>{''.join(map(ITEM.format, range(8)))}</channel></rss>"
LETTER = {"to": "Team <team@example.com>；b@example.com", "subject": "日报", "body": "你好\n.\nBye"}


def call(name, context=None, **arguments):
    return execute(ToolCall(name, arguments), builtin_tools(context))


def closed_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(autouse=True)
def no_real_services(monkeypatch):
    for name in ("GEOCODING", "WEATHER", "NEWS"):
        monkeypatch.setenv(f"TOOLGLASS_{name}_URL", f"http://127.0.0.1:{closed_port()}/?key=secret")
    for name in [name for name in os.environ if name.startswith("SMTP_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def web(monkeypatch):
    state = SimpleNamespace(queries=[], status=200, body=None)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            query = dict(parse_qsl(urlsplit(self.path).query))
            state.queries.append(query)
            places = {"results": PLACES[query["name"]]} if query.get("name") in PLACES else {}
            bodies = {"/GEOCODING": json.dumps(places), "/WEATHER": json.dumps(FORECAST), "/NEWS": FEED}
            self.send_response(state.status)
            self.end_headers()
            self.wfile.write((state.body or bodies[urlsplit(self.path).path]).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name in ("GEOCODING", "WEATHER", "NEWS"):
            monkeypatch.setenv(f"TOOLGLASS_{name}_URL", f"http://127.0.0.1:{server.server_port}/{name}")
        yield state
        server.shutdown()


def test_weather_picks_the_city_over_a_village_of_its_name(web):
    data = call("get_weather", city="北京", days=1).data
    assert data["place"] == "北京市, 中国"
    assert (data["now"]["temperature_c"], data["rows"][0]["weather"]) == (1.5, "light snow")
    assert (web.queries[0]["language"], web.queries[-1]["latitude"]) == ("zh", "39.9")
    assert "No place" in call("get_weather", city="Atlantis").error


def test_news_searches_or_filters(web, monkeypatch):
    assert [row["title"] for row in call("fetch_article", topic="topic6").data["rows"]] == ["Story 6"]
    assert "no headlines" in call("fetch_article", topic="bees").error
    monkeypatch.setenv("TOOLGLASS_NEWS_URL", os.environ["TOOLGLASS_NEWS_URL"] + "?q={topic}")
    rows = call("fetch_article", topic="R&D 科技").data["rows"]
    assert len(rows) == 5 and rows[0] == {"title": "Story 0", "source": "Daily", "date": "2026-01-06"}
    assert web.queries[-1] == {"q": "R&D 科技"}


@pytest.mark.parametrize(
    ("name", "arguments"), [("get_weather", {"city": "a"}), ("fetch_article", {"topic": "a"})]
)
def test_failures_say_what_happened(name, arguments, request):
    offline = call(name, **arguments).error
    assert "offline" in offline and "secret" not in offline
    web = request.getfixturevalue("web")
    web.body = "<html>Log in</html>"
    assert "expected data" in call(name, **arguments).error
    web.status = 429
    assert "HTTP 429" in call(name, **arguments).error


@pytest.fixture
def certificate(tmp_path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=localhost")
    now, day, pem = datetime.now(UTC), timedelta(days=1), serialization.Encoding.PEM
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    signed = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), False)
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (path := tmp_path / "server.pem").write_bytes(
        signed.sign(key, hashes.SHA256()).public_bytes(pem) + private
    )
    return path


@pytest.fixture
def smtp(monkeypatch, request):
    def start(**options):
        received = []

        class Inbox:
            async def handle_DATA(self, server, session, envelope):
                received.append(envelope)
                return "250 OK"

        controller = Controller(
            Inbox(),
            hostname="127.0.0.1",
            port=closed_port(),
            server_hostname="localhost",
            authenticator=lambda *given: AuthResult(success=given[-1].password == b"pw", handled=False),
            auth_require_tls=False,
            **options,
        )
        controller.start()
        request.addfinalizer(controller.stop)
        settings = {"HOST": "localhost", "PORT": controller.port, "USER": "me@example.com", "PASSWORD": "pw"}
        for name, value in settings.items():
            monkeypatch.setenv(f"SMTP_{name}", str(value))
        return received

    return start


def test_without_a_server_there_is_a_draft():
    result = call("send_email", **LETTER)
    assert result.data["sent"] is False and "Nothing was sent" in result.data["status"]
    draft = email.message_from_string(result.download.text, policy=email.policy.default)
    assert (draft["Subject"], draft.get_content().splitlines()) == ("日报", ["你好", ".", "Bye"])


def test_mail_is_sent_only_where_allowed(smtp, monkeypatch):
    draft_trust = builtin_tools()["send_email"].trust_key
    received = smtp()
    assert builtin_tools()["send_email"].trust_key != draft_trust
    assert call("send_email", BuiltinContext(may_send_email=False), **LETTER).download and not received
    assert call("send_email", **LETTER).data["sent"] is True
    assert [envelope.rcpt_tos for envelope in received] == [["team@example.com", "b@example.com"]]
    monkeypatch.setenv("SMTP_PASSWORD", "wrong")
    assert "refused the login" in call("send_email", **LETTER).error


@pytest.mark.parametrize(("security", "option"), [("starttls", "tls_context"), ("ssl", "ssl_context")])
def test_tls_is_verified(security, option, smtp, certificate, monkeypatch):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    received = smtp(**{option: context})
    monkeypatch.setenv("SMTP_SECURITY", security)
    assert "CERTIFICATE_VERIFY_FAILED" in call("send_email", **LETTER).error and not received
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert call("send_email", **LETTER).data["sent"] is True and received


def test_another_machine_must_offer_tls(smtp, monkeypatch):
    received = smtp()
    monkeypatch.setattr(mail, "is_loopback_host", lambda host: False)
    assert "STARTTLS" in call("send_email", **LETTER).error and not received


@pytest.mark.parametrize(
    "change",
    [
        {"subject": "Hi\nBcc: x@example.com"},
        {"subject": "=?utf-8?q?Hi=0ABcc:_x@example.com?="},
        {"to": "a@example.com\r\nBcc: x@example.com"},
        {"to": "my boss"},
        {"to": ""},
    ],
)
def test_bad_headers_are_refused(change):
    assert "othing was sent" in call("send_email", **LETTER | change).error


def test_a_connection_that_breaks_while_sending_has_an_unknown_outcome(smtp, monkeypatch):
    def hang_up(*_, **__):
        raise ConnectionResetError

    smtp()
    monkeypatch.setattr("smtplib.SMTP.send_message", hang_up)
    assert call("send_email", **LETTER).cause == "unknown"
