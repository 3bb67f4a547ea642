"""What commit 829fdef saved for one teacher and one student. `version_1/make.py` says what is in it."""

import shutil
from pathlib import Path

from toolkit.common.environment import home

VERSION_1 = Path(__file__).parent / "version_1"


def copy_old_home():
    """Put it in this test's data folder, and return the database's path."""
    shutil.copytree(VERSION_1 / "home", home(), dirs_exist_ok=True)
    return home() / "toolglass.sqlite3"


def files_holding(text):
    return [path.name for path in home().rglob("*") if path.is_file() and text.encode() in path.read_bytes()]
