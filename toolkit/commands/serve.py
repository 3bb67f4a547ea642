"""`toolglass serve`: the app."""

import os
import runpy
import socket
import sys
import time
import webbrowser
from argparse import ArgumentParser, Namespace
from pathlib import Path

from toolkit.commands import options
from toolkit.commands.terminal import show
from toolkit.i18n import InputError, t
from toolkit.tools.stop import spawn

_ADDRESS = "127.0.0.1"
_DEFAULT_PORTS = range(8501, 8601)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=options.positive_int, metavar="N", help=t("cli.serve.port"))
    parser.add_argument("--no-browser", action="store_true", help=t("cli.serve.no_browser"))
    options.add_tool_options(parser, edits=False)
    options.add_model_options(parser)


def run(args: Namespace) -> int:
    from toolkit.workspace.host import Host, set_host

    port = _free_port(args.port)
    names_a_model = args.model or args.base_url or args.api_key_env or args.protocol or args.no_calibration
    set_host(Host(args.tools, options.model_choice(args) if names_a_model else None))
    spawn(lambda: _announce(port, open_browser=not args.no_browser and _has_screen()))
    script = str(_app_script())
    # Streamlit looks for `.streamlit/config.toml` beside the script that was launched.
    sys.argv = [script]
    config = {"server.address": _ADDRESS, "server.port": port, "server.headless": True}
    try:
        runpy.run_path(script)["app"].run(config={**config, "logger.hideWelcomeMessage": True})
    finally:
        set_host(None)
    return 0


def _app_script() -> Path:
    package = Path(__file__).resolve().parents[1]
    installed = package / "site" / "app.py"
    return installed if installed.is_file() else package.parent / "app.py"


def _free_port(wanted: int | None) -> int:
    if wanted and wanted > 65535:
        raise InputError(t("cli.serve.bad_port", port=wanted))
    for port in [wanted] if wanted else _DEFAULT_PORTS:
        try:
            socket.create_server((_ADDRESS, port)).close()
        except OSError:
            continue
        return port
    raise OSError(t("cli.serve.port_taken", port=port))


def _has_screen() -> bool:
    # Without one, `webbrowser` would start a text browser in this terminal.
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _announce(port: int, *, open_browser: bool) -> None:
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((_ADDRESS, port)) == 0:
                break
        time.sleep(0.05)
    url = f"http://localhost:{port}"
    show(t("cli.serve.running", url=url))
    if open_browser:
        webbrowser.open(url)
