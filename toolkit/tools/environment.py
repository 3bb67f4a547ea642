"""Settings from the environment and `.env`, and the folder for the user's data."""

import io
import os
import re
from pathlib import Path

from toolkit.i18n import InputError, t


def load_environment() -> None:
    """Read `.env` in the working folder. Variables that are already set win."""
    path = Path(".env")
    if not path.is_file():
        return
    from dotenv.main import DotEnv

    from toolkit.tools.text import decode_text

    text = io.StringIO(decode_text(path.read_bytes(), path.name), newline=None)
    values = DotEnv(None, text, override=False).dict()
    for name in values:
        # A Chinese keyboard types ＝ for =. The rest of the line may be a key, so it is not shown.
        if mistyped := re.match(r"(\w+)([＝：])", name, re.ASCII):
            raise InputError(t("tools.bad_env_sign", name=mistyped[1], sign=mistyped[2]))
    for name, value in ({name.upper(): value for name, value in values.items()} | values).items():
        if value is not None:
            os.environ.setdefault(name, value)


def home() -> Path:
    from platformdirs import user_data_path

    configured = os.environ.get("TOOLGLASS_HOME")
    folder = Path(configured).expanduser() if configured else user_data_path("toolglass", appauthor=False)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
