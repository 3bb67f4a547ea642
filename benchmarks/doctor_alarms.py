"""Every alarm that the doctor raises on real turns, to be read and judged true or false.

    python -m benchmarks.doctor_alarms turns.json

The turns are the lessons' recordings, and a sample of the everyday prompts put to the built-in tools. Those
are kept in the given file as they end, so a second run goes on from there. Weather and news come from a
local server, and mail stays a draft.
"""

import argparse
import json
import os
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import chain
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from benchmarks.embedded_everyday import CHINESE, ENGLISH
from toolkit.agent.agent import Agent
from toolkit.agent.doctor import diagnose
from toolkit.agent.transcript import read_transcript, transcript_json
from toolkit.agent.turn import Turn
from toolkit.i18n import LANGUAGES, speaking
from toolkit.learn.runs import recordings
from toolkit.tools.builtin import BuiltinContext, builtin_tools

FORECAST = {
    "current": {"weather_code": 3, "temperature_2m": 6.4, "relative_humidity_2m": 81, "wind_speed_10m": 14.2},
    "daily": {
        "time": ["2027-01-02", "2027-01-03"],
        "weather_code": [3, 61],
        "temperature_2m_min": [-1.5, 2.8],
        "temperature_2m_max": [7.9, 9.3],
        "precipitation_probability_max": [10, 85],
    },
}
FEED = "<rss version='2.0'><channel><item><title>Talks resume after 9 days</title></item></channel></rss>"


class Services(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        url = urlsplit(self.path)
        place = {"name": parse_qs(url.query).get("name", [""])[0], "latitude": 1, "longitude": 1}
        bodies = {"/GEOCODING": json.dumps({"results": [place]}), "/WEATHER": json.dumps(FORECAST)}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(bodies.get(url.path, FEED).encode())

    def log_message(self, *_: object) -> None:
        pass


def serve_locally() -> None:
    server = HTTPServer(("127.0.0.1", 0), Services)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for name, query in {"GEOCODING": "", "WEATHER": "", "NEWS": "?q={topic}"}.items():
        os.environ[f"TOOLGLASS_{name}_URL"] = f"http://127.0.0.1:{server.server_port}/{name}{query}"


def everyday_turns(path: Path, model: str, every: int, deadline: float) -> list[Turn]:
    turns = read_transcript(path.read_bytes(), path.name)[1] if path.exists() else []
    for language, prompts in {"en": ENGLISH, "zh": CHINESE}.items():
        for prompt in list(chain(*prompts.values()))[::every]:
            if time.monotonic() < deadline and all(turn.prompt != prompt for turn in turns):
                with speaking(language):
                    tools = builtin_tools(BuiltinContext(may_send_email=False))
                    turns.append(Agent(tools, model=model, approve=lambda _: True).ask(prompt))
                path.write_bytes(transcript_json("Everyday turns", turns))
    return turns


def report(title: str, turns: list[Turn], *, with_quiet: bool) -> None:
    for turn in turns:
        findings = diagnose(turn).findings
        if findings or with_quiet:
            print(f"\n{'ALARM' if findings else 'quiet'} {turn.prompt}")
            for step in turn.steps:
                print(f"  {step.call.name} {step.call.arguments} -> {step.result and step.result.text[:400]}")
            print(f"  {turn.answer!r}", *(f"  {each.kind}: {each.cause}" for each in findings), sep="\n")
    kinds = Counter(finding.kind for turn in turns for finding in diagnose(turn).findings)
    alarmed = sum(bool(diagnose(turn).findings) for turn in turns)
    models = {f"{turn.offered.model} ({turn.offered.protocol})" for turn in turns if turn.offered}
    print(f"\n{title}: alarms on {alarmed} of {len(turns)} turns {dict(kinds)}; {', '.join(sorted(models))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("turns", type=Path)
    parser.add_argument("--model", default="embedded")
    parser.add_argument("--every", type=int, default=3, help="ask every Nth everyday prompt")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start no turn after this long")
    parser.add_argument("--all", action="store_true", help="print the quiet turns too, to look for misses")
    options = parser.parse_args()
    serve_locally()
    everyday = everyday_turns(options.turns, options.model, options.every, time.monotonic() + options.seconds)
    recorded = [run.turn for language in LANGUAGES for run in recordings(language).values()]
    by_a_model = [turn for turn in recorded if turn.offered and turn.offered.protocol != "word-match"]
    report("Lessons", by_a_model, with_quiet=options.all)
    report("Everyday", everyday, with_quiet=options.all)


if __name__ == "__main__":
    main()
