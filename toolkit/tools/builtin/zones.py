"""The time zones that a name may stand for."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from importlib.resources import files
from zoneinfo import available_timezones

from toolkit.i18n import LANGUAGES, catalogue

# The other IANA names end in words such as "Eastern" or "West", which could be anywhere.
_CITY_ZONE = re.compile(
    r"(?:Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Indian|Pacific)/(?!(?:North|South|West)$)([^/]+)"
)


def name_key(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).casefold().replace("_", " ").replace("−", "-")
    plain = plain.strip().replace("&", "and").removeprefix("the ")
    return re.sub(r"[\u0300-\u036f]|(( standard| daylight)? time|时间|市)$", "", plain)


def zones_named(name: str) -> list[str]:
    """For an IANA name, a city or a country."""
    known = _zones()
    if found := known.get(name_key(name)):
        return found
    # "Paris, France", or a name that a model made up, such as Asia/Beijing. The two parts must agree.
    region, _, place = name.rpartition("/") if "/" in name else name.partition(",")[::-1]
    inside = known.get(name_key(region), [])
    return [
        zone
        for zone in known.get(name_key(place), [])
        if zone in inside or name_key(zone).startswith(f"{name_key(region)}/")
    ]


@cache
def _zones() -> dict[str, list[str]]:
    places, others = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    countries = {code: name for code, name, *_ in _tzdata_table("iso3166.tab")}
    for code, _, zone, *_ in _tzdata_table("zone.tab"):
        # "Korea (South)" is both Korea and South Korea.
        country, _, part = countries[code].removesuffix(")").partition(" (")
        for name in {country, f"{part} {country}"}:
            places[name_key(name)].append(zone)
    names = sorted(available_timezones())
    for zone in names:
        if city := _CITY_ZONE.fullmatch(zone):
            places[name_key(city[1])].append(zone)
    for language in LANGUAGES:
        for zone, listed in catalogue(language, "builtin")["zones"].items():
            for name in listed.split(", "):
                others[name_key(name)].append(zone)
    return {**places, **{name_key(zone): [zone] for zone in names}, **others}


def _tzdata_table(name: str) -> list[list[str]]:
    lines = (files("tzdata") / "zoneinfo" / name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]
