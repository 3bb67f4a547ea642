"""Times the browser, the command line and the Python API, on small and large generated inputs.

python -m benchmarks.interfaces [PART]...
"""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.interfaces.browser import click, forms, lab, launch, step, trace, upload
from benchmarks.interfaces.growth import fresh_home
from benchmarks.interfaces.processes import commands, relay, scale, tasks

PARTS = {
    part.__name__: part
    for part in (commands, scale, tasks, relay, launch, step, click, trace, forms, lab, upload)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    names = parser.parse_args().parts or PARTS
    if unknown := set(names) - set(PARTS):
        parser.error(f"no part is named {', '.join(unknown)}")
    # Ranking by meaning would download a model.
    os.environ["TOOLGLASS_RANKING"] = "words"
    print("| What | At most | Measured |\n|---|---|---|")
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            fresh_home(Path(folder))
            for row in PARTS[name](Path(folder)):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
