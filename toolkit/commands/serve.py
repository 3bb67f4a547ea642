"""`toolglass serve`: the app."""

import re
import runpy
import socket
import sys
import time
from argparse import ArgumentParser, Namespace
from ipaddress import ip_address
from pathlib import Path

from toolkit.commands import options
from toolkit.commands.terminal import show
from toolkit.common.hosts import open_in_browser
from toolkit.common.stop import spawn
from toolkit.i18n import InputError, t
from toolkit.workspace.classroom.door import Door

_LOOPBACK = "127.0.0.1"
_EVERY_ADDRESS = "0.0.0.0"
_DEFAULT_PORTS = range(8501, 8601)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=options.whole_number(1, 65535), metavar="N", help=t("cli.serve.port"))
    parser.add_argument("--no-browser", action="store_true", help=t("cli.serve.no_browser"))
    parser.add_argument("--classroom", action="store_true", help=t("cli.serve.classroom"))
    parser.add_argument("--public-url", metavar="URL", help=t("cli.serve.public_url"))
    options.add_tool_options(parser, edits=False)
    options.add_model_options(parser)


def run(args: Namespace) -> int:
    from toolkit.workspace.host import Host, set_host

    address = _EVERY_ADDRESS if args.classroom else _LOOPBACK
    port = _free_port(address, args.port)
    names_a_model = args.model or args.base_url or args.api_key_env or args.protocol or args.no_calibration
    host = Host(args.tools, options.model_choice(args) if names_a_model else None, _class_url(args, port))
    set_host(host)
    door = host.classroom.door if host.classroom else None
    spawn(lambda: _announce(port, door, open_browser=not args.no_browser))
    script = str(_app_script())
    # Streamlit looks for `.streamlit/config.toml` beside the script that was launched.
    sys.argv = [script]
    config = {"server.address": address, "server.port": port, "server.headless": True}
    try:
        runpy.run_path(script)["app"].run(config={**config, "logger.hideWelcomeMessage": True})
    finally:
        set_host(None)
    return 0


def _app_script() -> Path:
    package = Path(__file__).resolve().parents[1]
    installed = package / "site" / "app.py"
    return installed if installed.is_file() else package.parent / "app.py"


def _free_port(address: str, wanted: int | None) -> int:
    for port in [wanted] if wanted else _DEFAULT_PORTS:
        try:
            socket.create_server((address, port)).close()
        except OSError:
            continue
        return port
    raise OSError(t("cli.serve.port_taken", port=port))


def _class_url(args: Namespace, port: int) -> str | None:
    if args.public_url and not (args.classroom and re.fullmatch(r"https?://[^/?#@\s]+/?", args.public_url)):
        raise InputError(t("cli.serve.bad_public_url"))
    return (args.public_url or f"http://{_network_address()}:{port}") if args.classroom else None


def _network_address() -> str:
    """This machine's likeliest address on the room's network. Virtual adapters mostly use 172.16/12."""
    import ifaddr

    found = [each.ip for adapter in ifaddr.get_adapters() for each in adapter.ips if isinstance(each.ip, str)]
    usable = [ip for ip in found if not (ip_address(ip).is_loopback or ip_address(ip).is_link_local)]
    return min(usable, key=lambda ip: ip.startswith("172."), default=_LOOPBACK)


def _announce(port: int, door: Door | None, *, open_browser: bool) -> None:
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((_LOOPBACK, port)) == 0:
                break
        time.sleep(0.05)
    url = f"http://localhost:{port}"
    if door:
        url = door.teacher_link(url)
        show(t("cli.serve.class_running", join=door.join_link, code=door.code, teacher=url))
    else:
        show(t("cli.serve.running", url=url))
    if open_browser:
        open_in_browser(url)
