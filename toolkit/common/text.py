"""Turning a user's file into text."""

import io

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

    guess = chardet.detect(
        data,
        # Rows of English or figures would outvote a Chinese header.
        max_bytes=len(data) + 1 if data[:64].isascii() else 80,
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
    )
    encoding = guess["encoding"] if guess["confidence"] >= _LEAST_CONFIDENCE else None
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding or "utf-8").read()
    except UnicodeError as error:
        raise InputError(t("tables.not_text", name=file_name)) from error
