"""The ready-made class challenge on a real model, as handed out and with good descriptions.

    python -m benchmarks.challenge [--model embedded] [--language zh]

Its prompts were written for the built-in tools, so their descriptions stand for a good entry.
"""

import argparse

from toolkit.agent.setup import Setup, default_system_prompt
from toolkit.i18n import LANGUAGES, entry, speaking
from toolkit.lab.runner import Runner
from toolkit.lab.suite import Suite
from toolkit.lab.tune import split, with_descriptions
from toolkit.models.base import Model
from toolkit.models.choice import ModelChoice
from toolkit.tools.builtin import builtin_tools
from toolkit.workspace.classroom.challenge import MAX_DESCRIPTION_CHARS
from toolkit.workspace.classroom.ready_made import ready_made


def measure(model: Model) -> None:
    tools, cases = ready_made()
    visible, hidden = split(cases)
    builtin, jobs = builtin_tools(), entry("classroom.cases")
    good = {
        name: builtin[job].description[:MAX_DESCRIPTION_CHARS]
        for name, job in zip(tools.names, jobs, strict=False)
    }
    for label, descriptions in (("As handed out", {}), ("Good descriptions", good)):
        setup = Setup(model, with_descriptions(tools, descriptions), default_system_prompt())
        marks = [
            f"{Suite(part).run(setup, Runner()).summary.correct} of {len(part)} {name}"
            for name, part in (("hidden", hidden), ("visible", visible))
        ]
        print(f"  {label}: {', '.join(marks)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="embedded")
    parser.add_argument("--language", choices=LANGUAGES, action="append")
    options = parser.parse_args()
    model = ModelChoice(options.model).open()
    for language in options.language or LANGUAGES:
        print(f"{model.name}, {model.protocol}, {language}")
        with speaking(language):
            measure(model)


if __name__ == "__main__":
    main()
