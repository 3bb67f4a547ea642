"""This machine: telling it from others, and its browser."""

import ipaddress
import os
import sys
import webbrowser

from toolkit.common.stop import spawn


def is_loopback_host(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def open_in_browser(url: str) -> None:
    # Without a screen, `webbrowser` would start a text browser in this terminal.
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        spawn(lambda: webbrowser.open(url))
