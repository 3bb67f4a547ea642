"""`get_weather`, from Open-Meteo: https://open-meteo.com/en/docs and /en/docs/geocoding-api."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from toolkit.common.words import is_chinese
from toolkit.i18n import entry, t
from toolkit.tools.builtin.web import fetch, unreadable
from toolkit.tools.tool import JsonObject, ToolError

MAX_DAYS = 16
_GEOCODING_URL = "https://geocoding-api.open-meteo.com/v1/search"
_FORECAST_URL = "https://api.open-meteo.com/v1/forecast"
# The service's variables, and their names in the result, which carry its default units.
_CURRENT = {
    "temperature_2m": "temperature_c",
    "relative_humidity_2m": "humidity_percent",
    "wind_speed_10m": "wind_kmh",
}
_DAILY = {
    "temperature_2m_min": "min_c",
    "temperature_2m_max": "max_c",
    "precipitation_probability_max": "precipitation_chance_percent",
}


def get_weather(city: str, days: int = 2) -> JsonObject:
    place = _locate(city)
    url = os.environ.get("TOOLGLASS_WEATHER_URL") or _FORECAST_URL
    with _expecting_data(url):
        query = {
            "latitude": place["latitude"],
            "longitude": place["longitude"],
            "current": ",".join(["weather_code", *_CURRENT]),
            "daily": ",".join(["weather_code", *_DAILY]),
            # Models ask for one day when they mean tomorrow.
            "forecast_days": max(int(days), 2),
            "timezone": "auto",
        }
        reply = json.loads(fetch(url, query))
        now, daily = reply["current"], reply["daily"]
        return {
            "place": ", ".join(dict.fromkeys(filter(None, map(place.get, ["name", "admin1", "country"])))),
            "now": {"weather": _weather(now["weather_code"]), **{n: now[v] for v, n in _CURRENT.items()}},
            "rows": [_day(daily, index) for index in range(len(daily["time"]))],
            "source": "Open-Meteo.com",
        }


@contextmanager
def _expecting_data(url: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise unreadable(url) from error


def _locate(city: str) -> JsonObject:
    city = city.replace("，", ",").strip()
    url = os.environ.get("TOOLGLASS_GEOCODING_URL") or _GEOCODING_URL
    # A name is matched only in the language asked for, and two characters only exactly. The capital
    # is listed as 北京市 while 北京 finds villages, so both are asked for and the largest place wins.
    in_chinese = is_chinese(city)
    names = [city]
    if in_chinese:
        name, comma, region = re.sub(r"^(中国)?(.{2,3}省|.{2,6}自治区)?(?=..)", "", city).partition(",")
        names = [name.removesuffix("市") + ending + comma + region for ending in ("", "市")]
    places: list[JsonObject] = []
    with _expecting_data(url):
        for name in names:
            query = {"name": name, "count": "10", "language": "zh" if in_chinese else "en"}
            places += json.loads(fetch(url, query)).get("results", [])
        if not places:
            raise ToolError(t("builtin.get_weather.unknown_city", city=city[:60]))
        return max(places, key=lambda place: place.get("population") or 0) if in_chinese else places[0]


def _day(daily: JsonObject, index: int) -> JsonObject:
    day = date.fromisoformat(daily["time"][index])
    near = entry("builtin.get_weather.near_days")
    return {
        # A date is slow for a small model to read, and beside "tomorrow" it misleads it.
        "day": near[index] if index < len(near) else f"{entry('builtin.weekdays')[day.weekday()]} {day}",
        "weather": _weather(daily["weather_code"][index]),
        **{name: daily[variable][index] for variable, name in _DAILY.items()},
    }


def _weather(code: int | None) -> str | None:
    names: dict[str, str] = entry("builtin.get_weather.codes")
    return None if code is None else names.get(str(code), f"WMO {code}")
