"""Turning a user's file into text."""

import io
import sys
from itertools import islice

from toolkit.i18n import InputError, t

# Unicode, and the code pages in which Windows saves.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5", "cp932", "cp949"),
    *("cp874", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
]
_LEAST_CONFIDENCE = 0.02


def decode_text(data: bytes, file_name: str) -> str:
    """Without a byte order mark, and with \\n for every line end."""
    import chardet

    # Lines of ASCII say nothing of the encoding, and their English would outvote a few Chinese cells.
    telling = b"".join(islice((line for line in io.BytesIO(data) if not line.isascii() or 0 in line), 1000))
    guess = chardet.detect(
        telling, max_bytes=sys.maxsize, include_encodings=_ENCODINGS, no_match_encoding=None
    )
    encoding = guess["encoding"] if guess["confidence"] >= _LEAST_CONFIDENCE else None
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding or "utf-8").read()
    except UnicodeError as error:
        raise InputError(t("tables.not_text", name=file_name)) from error
