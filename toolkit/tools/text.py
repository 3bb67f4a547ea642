"""Turning a user's file into text."""

from toolkit.i18n import InputError, t

# What editors and spreadsheets write in English and Chinese locales.
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


def decode_text(data: bytes, file_name: str) -> str:
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if best is None:
        raise InputError(t("tools.not_text", name=file_name))
    return str(best)
