"""Settings from the environment and `.env`, and the folder for the user's data."""

import io
import os
from pathlib import Path


def load_environment() -> None:
    """Read `.env` in the working folder. Variables that are already set win."""
    path = Path(".env")
    if path.is_file():
        from dotenv import load_dotenv

        from toolkit.tools.text import decode_text

        load_dotenv(stream=io.StringIO(decode_text(path.read_bytes(), path.name), newline=None))


def home() -> Path:
    from platformdirs import user_data_path

    configured = os.environ.get("TOOLGLASS_HOME")
    folder = Path(configured).expanduser() if configured else user_data_path("toolglass", appauthor=False)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
