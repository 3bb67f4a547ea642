"""Weather and news from a server on this computer, so that a task's right answer is known."""

import json
import os
import threading
from datetime import date, timedelta
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

# A city's names, its temperature and wind now, and tomorrow's chance of rain.
_CITIES = [
    ("Oslo", 3.6, 14, 65),
    ("Lisbon Lisboa", 17.4, 11, 15),
    ("Madrid", 12.8, 22, 25),
    ("北京 Beijing", 1.5, 9, 5),
    ("上海 Shanghai", 8.3, 16, 40),
    ("呼和浩特 Hohhot", -9.2, 19, 10),
]


def _places(name: str) -> dict[str, Any]:
    found = [n for n, city in enumerate(_CITIES) if name.partition(",")[0] in city[0].split()]
    return {"results": [{"name": name, "latitude": number, "longitude": 0} for number in found]}


def _forecast(number: int, days: int) -> dict[str, Any]:
    _, now, wind, rain = _CITIES[number]
    current = {"weather_code": 3, "temperature_2m": now, "relative_humidity_2m": 71, "wind_speed_10m": wind}
    daily = {
        "time": [str(date.today() + timedelta(day)) for day in range(days)],
        "weather_code": [61 if day == 1 else 3 for day in range(days)],
        "temperature_2m_min": [int(now) - 5 - day for day in range(days)],
        "temperature_2m_max": [int(now) + 3 + day for day in range(days)],
        "precipitation_probability_max": [rain if day == 1 else 20 for day in range(days)],
    }
    return {"current": current, "daily": daily}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        query = dict(parse_qsl(urlsplit(self.path).query))
        if "q" in query:
            titles = [f"A record year for {query['q']}", f"What comes next for {query['q']}"]
            items = "".join(f"<item><title>{escape(title)}</title></item>" for title in titles)
            body = f"<rss version='2.0'><channel><title>Daily</title>{items}</channel></rss>"
        elif "name" in query:
            body = json.dumps(_places(query["name"]))
        else:
            body = json.dumps(_forecast(int(query["latitude"]), int(query["forecast_days"])))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_: Any) -> None:
        pass


def serve() -> None:
    """Start the server, and point the built-in tools at it."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}/"
    os.environ["TOOLGLASS_GEOCODING_URL"] = os.environ["TOOLGLASS_WEATHER_URL"] = address
    os.environ["TOOLGLASS_NEWS_URL"] = address + "?q={topic}"
