"""Turning a user's file into text."""

from contextlib import suppress
from io import BytesIO
from itertools import islice

from toolkit.i18n import InputError, t

_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("gb18030", "big5", "cp932", "cp949", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254"),
]
# Below this confidence chardet's guesses are often wrong. Our users' own encodings need less to be believed.
_SURE = 0.04
_SURE_OF = {"Windows-1252": 0.01, "GB18030": 0.01}


def decode_text(data: bytes, file_name: str) -> str:
    import chardet

    # Lines of plain ASCII say nothing of the encoding, and would outvote a few Chinese ones.
    telling = b"".join(islice((line for line in BytesIO(data) if not line.isascii() or 0 in line), 1000))
    guess = chardet.detect(telling or b"ascii", include_encodings=_ENCODINGS)
    # Turkish, taken for Windows-1252, looks Icelandic.
    least = _SURE if guess["language"] == "is" else _SURE_OF.get(guess["encoding"] or "", _SURE)
    if guess["encoding"] and guess["confidence"] >= least:
        with suppress(UnicodeDecodeError):
            return data.decode(guess["encoding"])
    raise InputError(t("tables.not_text", name=file_name))
