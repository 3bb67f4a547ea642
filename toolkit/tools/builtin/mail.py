"""`send_email`: through SMTP where it is configured, and otherwise as a draft."""

import os
import re
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from toolkit.common.hosts import is_loopback_host
from toolkit.i18n import t
from toolkit.tools.tool import Download, JsonObject, OutcomeUnknown, ToolError, WithDownload

if TYPE_CHECKING:
    from email.message import EmailMessage

MAX_RECIPIENTS = 20
TIMEOUT_SECONDS = 10.0
_MAX_HEADER_CHARACTERS = 1000
_TLS_PORT, _SUBMISSION_PORT = 465, 587
_LINE_BREAK = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\x85\u2028\u2029]")
_ADDRESS = r"[\w%+'-]+(?:\.[\w%+'-]+)*@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+"
_RECIPIENT = re.compile(rf"({_ADDRESS})|[^<>@]*<({_ADDRESS})>", re.ASCII)
_LIST_ITEM = re.compile(r'(?:"[^"]*"|[^,;，；、])+')


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    # "ssl" or "starttls"; or "none", which no setting can ask for and only this machine gets.
    security: str
    sender: str
    user: str
    password: str = field(repr=False)

    @classmethod
    def from_environment(cls) -> "Server":
        host, user = _setting("HOST"), _setting("USER")
        security, sender = _setting("SECURITY").lower(), _setting("FROM") or user
        port = _setting("PORT") or str(_TLS_PORT if security == "ssl" else _SUBMISSION_PORT)
        for name, is_valid in [
            ("PORT", port.isdecimal() and 0 < int(port) < 2**16),
            ("SECURITY", security in ("", "ssl", "starttls")),
            ("FROM", _RECIPIENT.fullmatch(sender)),
        ]:
            if not is_valid:
                raise ToolError(t(f"builtin.send_email.bad_setting.{name}"))
        usual = "ssl" if int(port) == _TLS_PORT else "none" if is_loopback_host(host) else "starttls"
        return cls(host, int(port), security or usual, sender, user, os.environ.get("SMTP_PASSWORD", ""))


def _setting(name: str) -> str:
    return os.environ.get(f"SMTP_{name}", "").strip()


def mail_route(may_send: bool) -> str:
    """The server that mail goes to; empty where it becomes a draft."""
    return _setting("HOST") if may_send else ""


def send_email(may_send: bool, /, to: str, subject: str, body: str) -> JsonObject | WithDownload:
    recipients = _recipients(to)
    message = _message(recipients, subject, body)
    summary = {"to": ", ".join(recipients), "subject": subject}
    if mail_route(may_send):
        refused = _deliver(Server.from_environment(), message, recipients)
        reached = ", ".join(address for address in recipients if address not in refused)
        return {"sent": True, **summary, "to": reached, **({"refused": refused} if refused else {})}
    # Mail programs open a message with this header for editing.
    message["X-Unsent"] = "1"
    status = t("builtin.send_email.draft" if may_send else "builtin.send_email.draft_only")
    draft = Download("draft.eml", "message/rfc822", message.as_string())
    return WithDownload({"sent": False, "status": status, **summary}, draft)


def _header(text: str) -> str:
    from email.policy import SMTP

    # The email package decodes =?utf-8?q?=0A?= too, so look at what it makes of the text as well.
    if len(text) > _MAX_HEADER_CHARACTERS or _LINE_BREAK.search(text + SMTP.header_factory("Subject", text)):
        raise ToolError(t("builtin.send_email.bad_header", limit=_MAX_HEADER_CHARACTERS))
    return text


def _recipients(to: str) -> list[str]:
    addresses = []
    for item in [item.strip() for item in _LIST_ITEM.findall(_header(to.strip())) if item.strip()] or [""]:
        if not (found := _RECIPIENT.fullmatch(item)):
            raise ToolError(t("builtin.send_email.bad_address", address=item[:80]))
        addresses.append(found[1] or found[2])
    if len(addresses) > MAX_RECIPIENTS:
        raise ToolError(t("builtin.send_email.too_many", limit=MAX_RECIPIENTS))
    return list(dict.fromkeys(addresses))


def _message(recipients: list[str], subject: str, body: str) -> "EmailMessage":
    from email.message import EmailMessage
    from email.policy import SMTP
    from email.utils import formatdate

    message = EmailMessage(SMTP.clone(cte_type="7bit"))
    message["To"] = ", ".join(recipients)
    message["Subject"] = _header(subject.strip())
    message["Date"] = formatdate(localtime=True)
    message.set_content(body)
    return message


def _deliver(server: Server, message: "EmailMessage", recipients: list[str]) -> list[str]:
    """Send the message, and return the recipients that the server refused."""
    import smtplib
    import ssl
    from email.utils import make_msgid

    import truststore

    message["From"] = server.sender
    domain = message["From"].addresses[0].domain
    message["Message-ID"] = make_msgid(domain=domain)
    tls, is_handed_over = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT), False
    try:
        # Naming the domain saves a reverse look-up of this machine, which can take many seconds.
        if server.security == "ssl":
            client: smtplib.SMTP = smtplib.SMTP_SSL(
                server.host, server.port, domain, timeout=TIMEOUT_SECONDS, context=tls
            )
        else:
            client = smtplib.SMTP(server.host, server.port, domain, timeout=TIMEOUT_SECONDS)
        with closing(client):
            if server.security == "starttls":
                client.starttls(context=tls)
            if server.user:
                client.login(server.user, server.password)
            client.ehlo_or_helo_if_needed()
            is_handed_over = True
            refused = client.send_message(message, to_addrs=recipients)
            with suppress(OSError):
                client.quit()
            return list(refused)
    except (smtplib.SMTPAuthenticationError, UnicodeEncodeError):
        # Without the error's own text, which can quote the password.
        raise ToolError(t("builtin.send_email.bad_login", host=server.host)) from None
    except OSError as error:
        was_refused = isinstance(error, smtplib.SMTPResponseException | smtplib.SMTPRecipientsRefused)
        facts = {"host": server.host, "error": str(error)[:200]}
        if is_handed_over and not was_refused:
            raise OutcomeUnknown(t("builtin.send_email.unknown", **facts)) from error
        raise ToolError(t("builtin.send_email.failed", **facts)) from error
