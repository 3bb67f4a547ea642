import ctypes
import os
import sys
from types import SimpleNamespace

import pytest

from toolkit.i18n import system_language

SIMPLIFIED_CHINESE = 0x0804


@pytest.mark.parametrize(
    ("platform", "variables", "language"),
    [
        ("win32", {}, "zh"),
        ("win32", {"LANG": "en_GB.UTF-8"}, "en"),
        ("linux", {"LC_MESSAGES": "zh_CN.UTF-8", "LANG": "en_GB.UTF-8"}, "zh"),
        ("linux", {}, "en"),
    ],
)
def test_the_shell_or_else_windows_names_the_language(platform, variables, language, monkeypatch):
    kernel = SimpleNamespace(GetUserDefaultUILanguage=lambda: SIMPLIFIED_CHINESE)
    with monkeypatch.context() as patch:
        patch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel), raising=False)
        patch.setattr(sys, "platform", platform)
        patch.setattr(os, "environ", variables)
        found = system_language()
    assert found == language
