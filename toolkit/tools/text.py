"""Turning a user's file into text."""

from contextlib import suppress
from io import BytesIO
from itertools import islice

from toolkit.i18n import InputError, t

# What editors and spreadsheets write in English and Chinese locales.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252"]


def decode_text(data: bytes, file_name: str) -> str:
    import chardet

    # Lines of plain ASCII say nothing of the encoding, and would outvote a few Chinese ones.
    telling = b"".join(islice((line for line in BytesIO(data) if not line.isascii() or 0 in line), 1000))
    encoding = chardet.detect(telling or b"ascii", include_encodings=_ENCODINGS)["encoding"]
    if encoding:
        with suppress(UnicodeDecodeError):
            return data.decode(encoding)
    raise InputError(t("tools.not_text", name=file_name))
