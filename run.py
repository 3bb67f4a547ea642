"""Sets Toolglass up in .venv and starts it. Needs only Python 3.11 or later.

python3 run.py             the app
python3 run.py test        the tests; further arguments go to pytest
python3 run.py ask "Hi"    any other `toolglass` command
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)


def install(requirements: str) -> None:
    """Install a requirements file, unless the same requirements are already in place."""
    listed = b"".join(path.read_bytes() for path in sorted(ROOT.glob("requirements*.txt")))
    digest, stamp = hashlib.sha256(listed).hexdigest(), VENV / f"{requirements}.installed"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing {requirements} in {VENV} ...", file=sys.stderr)
    if not PYTHON.exists() or not any(PYTHON.parent.glob("pip*")):
        venv.create(VENV, with_pip=True, clear=True, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.run([*pip, "-r", str(ROOT / requirements)], stdout=sys.stderr).returncode:
        sys.exit("The installation failed; pip's message is above. Run this again to retry.")
    stamp.write_text(digest)


def hand_over(*arguments: str) -> None:
    command = [str(PYTHON), *arguments]
    if os.name == "nt":  # Windows cannot replace a process.
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def main(arguments: "list[str]") -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"Toolglass needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    if arguments[:1] == ["test"]:
        install("requirements-dev.txt")
        os.chdir(ROOT)
        hand_over("-m", "pytest", *arguments[1:])
    install("requirements.txt")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    hand_over("-P", "-m", "toolkit", *arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
