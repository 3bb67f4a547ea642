"""`get_current_local_time`."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from datetime import timezone as fixed_offset
from zoneinfo import ZoneInfo

from toolkit.i18n import entry, t
from toolkit.tools.builtin.zones import name_key, zones_named
from toolkit.tools.tool import JsonObject, ToolError

_OFFSET = re.compile(r"(?:utc|gmt)? ?([-+]) ?(0?\d|1[0-4])(?::?([0-5]\d))?")
_OWN_ZONE = {"", "local", "here", "auto", "current", "本地", "当地"}


def get_current_local_time(own_zone: str | None, /, timezone: str = "") -> JsonObject:
    if name_key(timezone) not in _OWN_ZONE:
        zone: tzinfo | None = _find(timezone)
    else:
        zone = _find(own_zone) if own_zone and zones_named(own_zone) else None
    now = datetime.now(UTC).astimezone(zone)
    return {
        "date": now.date().isoformat(),
        "time": f"{now:%H:%M:%S}",
        "weekday": entry("builtin.weekdays")[now.weekday()],
        "timezone": str(now.tzinfo),
        "utc_offset": now.isoformat(timespec="seconds")[19:],
    }


def _find(name: str) -> tzinfo:
    if offset := _OFFSET.fullmatch(name_key(name)):
        sign = -1 if offset[1] == "-" else 1
        return fixed_offset(sign * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    by_offset: dict[timedelta | None, ZoneInfo] = {}
    for zone in map(ZoneInfo, zones_named(name)):
        by_offset.setdefault(datetime.now(zone).utcoffset(), zone)
    if len(by_offset) == 1:
        return by_offset.popitem()[1]
    key = "several_zones" if by_offset else "unknown_zone"
    zones = ", ".join(map(str, by_offset.values()))
    raise ToolError(t(f"builtin.get_current_local_time.{key}", name=name[:60], zones=zones))
