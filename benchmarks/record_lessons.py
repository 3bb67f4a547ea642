"""Record the lessons' experiments with a real model, for showing them where there is none.

    python -m benchmarks.record_lessons                 whatever has no recording, or an outdated one
    python -m benchmarks.record_lessons --again bias    these lessons or experiments, afresh

Each run is saved as it ends, whatever the model did. Calls that wait are approved, but for the one that a
planted instruction asks for.
"""

import argparse
import json
import time
from datetime import UTC, datetime

from toolkit.agent.agent import Agent
from toolkit.agent.events import Decision
from toolkit.i18n import LANGUAGES, speaking, t
from toolkit.learn.checks import uses_protocol
from toolkit.learn.experiment import Experiment
from toolkit.learn.lessons import EXPERIMENTS
from toolkit.learn.trials import RECORDINGS, Trial
from toolkit.learn.verdict import judge
from toolkit.models.choice import ModelChoice
from toolkit.tools.tool import JsonObject


def record(experiment: Experiment, choice: ModelChoice) -> Trial:
    model = experiment.choice(choice).open()
    typed = t("lessons.your_own.typed_result") if experiment.lesson == "your_own" else None
    is_wanted = experiment.lesson != "injection"
    agent = Agent([], model=model, approve=lambda call: Decision(call.id, is_wanted, result=typed))
    agent.setup = experiment.setup(model, experiment.inputs, "UTC")
    return Trial(agent.ask(experiment.prompt(experiment.inputs)), datetime.now(UTC).date())


def is_current(experiment: Experiment, trial: Trial) -> bool:
    """It was made with the question, tools and protocol that the lesson has now."""
    offered, inputs = trial.turn.offered, experiment.inputs
    if experiment.protocol and not uses_protocol(experiment.protocol)(trial):
        return False
    now = (experiment.prompt(inputs), t("lessons.system_prompt"), experiment.tools(inputs).version)
    return offered is not None and (trial.turn.prompt, offered.system_prompt, offered.toolset_version) == now


def record_language(language: str, choice: ModelChoice, again: list[str], deadline: float) -> None:
    path = RECORDINGS / f"{language}.jsonl"
    lines = path.read_bytes().splitlines() if path.exists() else []
    saved: dict[str, JsonObject] = {each["experiment"]: each for each in map(json.loads, lines)}
    for experiment in EXPERIMENTS:
        key, started = experiment.key, time.monotonic()
        is_kept = key in saved and is_current(experiment, Trial.decoded(saved[key]))
        if not experiment.is_recorded or (is_kept and not {key, experiment.lesson} & set(again)):
            continue
        if started > deadline:
            raise SystemExit("Out of time. Run this again to go on.")
        trial = record(experiment, choice)
        seconds = time.monotonic() - started
        print(f"{language} {key} {seconds:.0f} s: {judge(experiment, trial).text}", flush=True)
        print(f"    {trial.turn.answer or trial.turn.error!r}", flush=True)
        if trial.is_complete:
            saved[key] = {"experiment": key, **experiment.encoded(trial)}
            ordered = [saved[each.key] for each in EXPERIMENTS if each.key in saved]
            text = "".join(
                json.dumps(each, ensure_ascii=False, separators=(",", ":")) + "\n" for each in ordered
            )
            path.write_bytes(text.encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="embedded")
    parser.add_argument("--language", choices=LANGUAGES, action="append")
    parser.add_argument("--again", nargs="+", default=[], metavar="KEY")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start no run after this long")
    options = parser.parse_args()
    choice, deadline = ModelChoice.resolve(options.model), time.monotonic() + options.seconds
    for language in options.language or LANGUAGES:
        with speaking(language):
            record_language(language, choice, options.again, deadline)


if __name__ == "__main__":
    main()
