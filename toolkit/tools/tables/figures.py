"""Numbers, dates and times as people write them. Each gives two readings, since some have two."""

import re
import unicodedata
from datetime import date, datetime, timedelta
from functools import lru_cache

Number = int | float

MISSING = re.compile(r"|n/?a|n\.a\.|nan|null|none|nil|\\N|[-–—/?.]+|#[A-Z/0]+[!?]?|无|暂无", re.IGNORECASE)
BOUND = re.compile(r"[<>≤≥＜＞]=? ?[-$€£¥]?[\d.]")

# Forms that any parser reads alike: counts, negative counts, and decimals that are not like 1.234.
PLAIN_NUMBERS = (
    r"(?:[1-9][0-9]{0,14}|0)",
    r"-[1-9][0-9]{0,14}",
    r"-?(?:(?:0|[1-9][0-9]{3,14})\.[0-9]{1,20}|[1-9][0-9]{0,2}\.(?:[0-9]{1,2}|[0-9]{4,20}))",
)
# Already in ISO order. A leap day is left to the calendar.
PLAIN_DATES = (
    r"[12][0-9]{3}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])"
    r"|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)"
    r"(?: (?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]+)?)?",
)
_CURRENCY = (
    r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₱฿元円]|USD|EUR|GBP|CNY|RMB|CHF|JPY|CAD|AUD|NZD|HKD|TWD|SGD|INR|KRW"
    r"|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR|AED|THB|MYR|IDR)"
)
_SCALES = {"万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_DRESSED = re.compile(
    rf"(?P<before>[-+(]?) ?(?P<unit>{_CURRENCY})? ?(?P<inner>[-(]?)"
    r"(?P<digits>[0-9.,][0-9.,' ’]*?(?:[eE][-+]?[0-9]{1,3})?)"
    rf" ?(?P<scale>[万萬亿億])?(?P<suffix>%|{_CURRENCY})?(?P<after>[-)]?)"
)
_WITH_POINT = re.compile(
    r"(0|[1-9]\d*|[1-9]\d{0,2}([,' ’]\d{3})+|[1-9]\d?(,\d\d)+,\d{3}|(?=\.\d))(\.\d*)?([eE][-+]?\d+)?"
)
_WITH_COMMA = re.compile(r"(0|[1-9]\d*|[1-9]\d{0,2}([.' ’]\d{3})+)(,\d+)?([eE][-+]?\d+)?")
_FROM_POINT = str.maketrans("", "", ",' ’")
_FROM_COMMA = str.maketrans(",", ".", ".' ’")
_CODE = re.compile(r"0\d+|\d{16,}|\+(?:\d ?){10,}|\d+[eE]\d+")

_DATE_AND_TIME = re.compile(
    r"(?P<date>.{6,24}?)(?:(?:T|,? +)(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)"
    r"(?P<second>:[0-5]\d(?:\.\d+)?)? ?(?P<half>[AaPp][Mm])?(?P<zone>Z|[-+][01]\d:?[0-5]\d)?)?"
)
_TIME = re.compile(r"(-?)([0-9]{1,6}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]{1,6})?))?")
_SERIAL = re.compile(r"[2-5][0-9]{4}([.,][0-9]+)?")
_SHORT_YEAR = re.compile(r"\d\d?[-/]\w+[-/](\d\d)(?!\d)")
_YEARS_AHEAD, _YEARS_UNCLEAR = 10, 45
_ONE_WAY = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%d.%m.%Y", "%d-%b-%Y", "%d-%b-%y"),
    *("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
)
_DAY_FIRST = (*_ONE_WAY, "%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y")
_MONTH_FIRST = (*_ONE_WAY, "%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y")


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def is_code(text: str) -> bool:
    """Digits that would be damaged as a number: 007, a card number, a phone number, 12E3."""
    return bool(_CODE.fullmatch(text))


def read_number(text: str) -> tuple[Number | None, Number | None]:
    """The value with a decimal point, and with a decimal comma."""
    found = _dressed(text)
    if not found:
        return None, None
    signs, digits = found["before"] + found["inner"] + found["after"], found["digits"]
    if signs not in ("", "+", "-", "()") or is_code(text):
        return None, None

    def value(plain: str) -> Number:
        number = int(plain) if plain.isdigit() and len(plain) < 19 else float(plain)
        if found["suffix"] == "%":
            number = float(f"{number / 100:.15g}")
        if found["scale"]:
            number = float(f"{number * _SCALES[found['scale']]:.15g}")
        return -number if signs in ("-", "()") else number

    return (
        value(digits.translate(_FROM_POINT)) if _WITH_POINT.fullmatch(digits) else None,
        value(digits.translate(_FROM_COMMA)) if _WITH_COMMA.fullmatch(digits) else None,
    )


def currency_of(text: str) -> str:
    found = None if text[0].isdigit() and text[-1].isdigit() else _dressed(text)
    return (found["unit"] or found["suffix"] or "").strip("%") if found else ""


def _dressed(text: str) -> re.Match[str] | None:
    if len(text) > 40:
        return None
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    return _DRESSED.fullmatch(text)


def read_date(text: str, is_past: bool = False) -> tuple[str | None, str | None]:
    """The date, and its time if it has one, in ISO order: with the day first, and with the month first."""
    found = _DATE_AND_TIME.fullmatch(text)
    if not found:
        return None, None
    time = ""
    if found["hour"]:
        hour = int(found["hour"])
        if found["half"]:
            hour = hour % 12 + (12 if found["half"].lower() == "pm" else 0)
        time = f" {hour:02}:{found['minute']}{found['second'] or ':00'}{found['zone'] or ''}"
    latest = date.today().year + (0 if is_past else _YEARS_AHEAD)
    day_first, month_first = (_iso(found["date"], formats, latest) for formats in (_DAY_FIRST, _MONTH_FIRST))
    return day_first and day_first + time, month_first and month_first + time


def read_time(text: str, leading_unit: int | None = None) -> tuple[int | None, int | None]:
    """The microseconds in 26:30:00. For 3:45, `leading_unit` must give the seconds that the 3 stands for."""
    found = _TIME.fullmatch(text)
    if not found or not (unit := 3600 if found[4] else leading_unit):
        return None, None
    seconds = unit * int(found[2]) + unit // 60 * int(found[3]) + float(found[4] or 0)
    value = round(seconds * 10**6) * (-1 if found[1] else 1)
    return value, value


def written_time(time: timedelta) -> str:
    """In hours, however many days they make."""
    hours, rest = divmod(abs(time), timedelta(hours=1))
    return f"{'-' * (time.days < 0)}{hours}{str(rest)[1:]}"


def has_unclear_century(text: str) -> bool:
    """Whether a year of two digits may as well be a loan's end in 2055 as a birth in 1955."""
    found = _SHORT_YEAR.match(text)
    return bool(found and _YEARS_AHEAD < (int(found[1]) - date.today().year) % 100 <= _YEARS_UNCLEAR)


def read_serial_date(text: str) -> str | None:
    """Excel's count of days, which is what a date becomes when it loses its format. From 1954 to 2064."""
    if not _SERIAL.fullmatch(text):
        return None
    moment = datetime(1899, 12, 30) + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    return moment.isoformat(" ").removesuffix(" 00:00:00")


@lru_cache(maxsize=20_000)
def _iso(text: str, formats: tuple[str, ...], latest_year: int) -> str | None:
    for form in formats:
        try:
            day = datetime.strptime(text, form).date()
            if "%y" in form:
                day = day.replace(year=latest_year - (latest_year - day.year) % 100)
        except ValueError:
            continue
        return day.isoformat()
    return None
