"""Settings from the environment and `.env`, and the folder for the user's data."""

import io
import os
import re
from pathlib import Path

from toolkit.common.masking import remember
from toolkit.i18n import InputError, t

# Each variable that holds an address, with its key's variable and the address that it has when unset.
_ADDRESSES = {
    "OPENAI_BASE_URL": ("OPENAI_API_KEY", "https://api.openai.com/v1"),
    "HF_ENDPOINT": ("HF_TOKEN", "https://huggingface.co"),
    "SMTP_HOST": ("SMTP_PASSWORD", ""),
}

_loaded: dict[str, str] = {}


def load_environment() -> None:
    """Read `.env` in the working folder. The shell wins, but a key stays with its own address."""
    path = Path(".env")
    written = read_env_file(path) if path.is_file() else {}
    remember(written)
    for address, (key, default) in _ADDRESSES.items():
        ours, theirs = (place.get(address, "").strip().rstrip("/") for place in (os.environ, written))
        if ours and ours != (theirs or default):
            written.pop(key, None)
        elif theirs and not ours and (theirs != default or written.get(key)):
            remember({key: os.environ.pop(key, "")})
    for name, value in written.items():
        if name not in os.environ or (name in _ADDRESSES and not os.environ[name].strip()):
            os.environ[name] = _loaded[name] = value


def is_from_file(name: str) -> bool:
    """Whether `.env` gave this variable its value."""
    return name in _loaded and os.environ.get(name) == _loaded[name]


def read_env_file(path: Path) -> dict[str, str]:
    from dotenv.main import DotEnv

    from toolkit.common.text import decode_text

    text = io.StringIO(decode_text(path.read_bytes(), path.name))
    values = DotEnv(None, text, override=False).dict()
    for name in values:
        # A Chinese keyboard types ＝ for =. The rest of the line may be a key, so it is not shown.
        if mistyped := re.match(r"(\w+)([＝：])", name, re.ASCII):
            raise InputError(t("tools.bad_env_sign", name=mistyped[1], sign=mistyped[2]))
    values = {name.upper(): value for name, value in values.items()} | values
    return {name: value for name, value in values.items() if value is not None}


def home() -> Path:
    from platformdirs import user_data_path

    configured = os.environ.get("TOOLGLASS_HOME")
    folder = Path(configured).expanduser() if configured else user_data_path("toolglass", appauthor=False)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
