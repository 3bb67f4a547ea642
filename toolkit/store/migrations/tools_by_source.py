"""Edits move from a tool's name to its id, and definitions from the browser become tools of their own."""

import json
import zlib
from sqlite3 import Connection

# The CRC-32 of each built-in description in version 1, in English and in Chinese.
_BUILTIN_TEXTS = {
    "calculate": (0x0DCFF1F2, 0x828DEBB2),
    "get_current_local_time": (0xD364FFC6, 0xB780CFEB),
    "get_weather": (0xF19D13CE, 0x46F8775D),
    "fetch_article": (0x3E38E4F2, 0x3442B01A),
    "query_data": (0xC1437E46, 0x45B21081),
    "read_file": (0x21518E79, 0x87B2436C),
    "send_email": (0xC8100123, 0xE53B73E5),
}


def tie_tools_to_sources(connection: Connection) -> None:
    # No other source was recorded, so other edits keep the bare name until `EditStore` meets their tool.
    for row, name, base in connection.execute("SELECT id, tool, base FROM edits").fetchall():
        description = json.loads(base)["description"].encode(errors="replace")
        if zlib.crc32(description) in _BUILTIN_TEXTS.get(name, ()):
            connection.execute("UPDATE edits SET tool = ? WHERE id = ?", [f"builtin#{name}", row])
    saved = connection.execute("SELECT rowid, value FROM settings WHERE name = 'definitions'").fetchall()
    for row, value in saved:
        files = {label: {"text": text, "rewords": True} for label, text in json.loads(value).items()}
        connection.execute("UPDATE settings SET value = ? WHERE rowid = ?", [json.dumps(files), row])
