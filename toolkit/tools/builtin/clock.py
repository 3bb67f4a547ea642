"""`get_current_local_time`."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta, tzinfo
from datetime import timezone as fixed_offset
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from toolkit.i18n import LANGUAGES, catalogue, entry, t
from toolkit.tools.tool import JsonObject, ToolError

_OFFSET = re.compile(r"(?:utc|gmt)? ?([-+]) ?(0?\d|1[0-4])(?::?([0-5]\d))?")
_OWN_ZONE = {"", "local", "here", "auto", "current", "本地", "当地"}


def get_current_local_time(own_zone: str | None, /, timezone: str = "") -> JsonObject:
    if _key(timezone) in _OWN_ZONE:
        zone = _find(own_zone) if own_zone else None
    elif (zone := _find(timezone)) is None:
        raise ToolError(t("builtin.get_current_local_time.unknown_zone", name=timezone[:60]))
    now = datetime.now(UTC).astimezone(zone)
    return {
        "date": now.date().isoformat(),
        "time": f"{now:%H:%M:%S}",
        "weekday": entry("builtin.weekdays")[now.weekday()],
        "timezone": str(now.tzinfo),
        "utc_offset": now.isoformat(timespec="seconds")[19:],
    }


def _key(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).casefold().replace("_", " ").replace("−", "-")
    return re.sub(r"[\u0300-\u036f]|(( standard| daylight)? time|时间|市)$", "", plain.strip())


def _find(name: str) -> tzinfo | None:
    key = _key(name)
    if offset := _OFFSET.fullmatch(key):
        sign = -1 if offset[1] == "-" else 1
        return fixed_offset(sign * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    zones = _zones()
    # Models make up names such as Asia/Beijing.
    found = zones.get(key) or zones.get(key.rpartition("/")[2])
    return ZoneInfo(found) if found else None


@cache
def _zones() -> dict[str, str]:
    """IANA names by themselves, by their city, and by the other names in the translation files."""
    names = sorted(available_timezones(), reverse=True)
    # Etc/GMT+8 is eight hours behind, and "Eastern" or "West" alone could be anywhere.
    cities = [name for name in names if not name.startswith(("Etc/", "Brazil/", "Canada/", "Mexico/"))]
    zones = {_key(name.rpartition("/")[2]): name for name in cities} | {_key(name): name for name in names}
    for language in LANGUAGES:
        for name, others in catalogue(language, "builtin")["zones"].items():
            zones.update(dict.fromkeys(map(_key, others.split(", ")), name))
    return zones
