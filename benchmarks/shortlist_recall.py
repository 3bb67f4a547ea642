"""How often the right tool is among the first 20 of a long list, by words alone and with meaning.

    python -m benchmarks.shortlist_recall TOOLS.json REQUESTS.csv

TOOLS.json maps names to descriptions, as MetaTool's `plugin_des.json` does. REQUESTS.csv has the column
`expected`, and a column of prompts for each language.
"""

import argparse
import csv
import json
import os
from pathlib import Path

from toolkit.models.shortlist import ranked
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", type=Path)
    parser.add_argument("requests", type=Path)
    options = parser.parse_args()
    tools = Toolset(Tool(*entry) for entry in json.loads(options.tools.read_bytes()).items())
    rows = list(csv.DictReader(options.requests.read_text(encoding="utf-8").splitlines()))
    for ranking in ("words", "words and meaning"):
        os.environ["TOOLGLASS_RANKING"] = ranking
        for column in [name for name in rows[0] if name != "expected"]:
            places = [ranked(tools, row[column]).index(tools[row["expected"]]) for row in rows]
            shares = (f"first {n}: {sum(place < n for place in places) / len(rows):.0%}" for n in (10, 20))
            print(f"{ranking}, {column}, {len(rows)} requests, {len(tools)} tools", *shares, sep=" | ")


if __name__ == "__main__":
    main()
