import re

import pytest

from benchmarks import __main__ as runner
from tests.app_driver import ROOT

# Tools for development, which print no documented figure.
NO_FIGURE = {"__main__", "record_lessons", "routing_development"}


def test_the_one_command_names_every_script():
    folder = ROOT / "benchmarks"
    scripts = {path.stem for path in folder.glob("*.py") if "__name__ ==" in path.read_text("utf-8")}
    scripts |= {path.parent.name for path in folder.glob("*/__main__.py")}
    named = set(re.findall(r'script\("(\w+)"', (folder / "__main__.py").read_text("utf-8")))
    assert named == scripts - NO_FIGURE


def test_it_says_what_it_skipped_and_what_failed_and_goes_on(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setitem(runner.BENCHMARKS, "broken", lambda _: [runner.script("absent")])
    monkeypatch.setitem(
        runner.BENCHMARKS, "few", lambda _: [runner.script("verdict_simulation", "--trials", 4)]
    )
    assert runner.main(["shortlist", "task-suite", "broken", "few", "--data", str(tmp_path)]) == 1
    *figures, no_data, no_peer, failure = capfd.readouterr().out.splitlines()
    assert no_data.startswith(f"Skipped shortlist: there is no data set at {tmp_path}")
    assert (no_peer, failure) == ("Skipped task-suite: promptfoo is not on PATH.", "Failed: broken.")
    assert any("%" in line for line in figures)


def test_an_unknown_name_is_refused_with_the_known_ones(capsys):
    with pytest.raises(SystemExit):
        runner.main(["clas"])
    assert "interfaces" in capsys.readouterr().err
