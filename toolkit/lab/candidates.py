"""New text for the tools that went wrong in a run: mined from the cases, or written by a model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from toolkit.agent.setup import Setup
from toolkit.common.words import estimate_tokens
from toolkit.i18n import t
from toolkit.lab.lint_wording import BOAST
from toolkit.lab.merit import misroutes, wrong_parameters
from toolkit.lab.mining import Miner, Recipe, describe_parameter
from toolkit.lab.run import Run
from toolkit.lab.runner import Runner, Sampler
from toolkit.lab.writing import rewrite, rewrite_parameter
from toolkit.models.base import Model, ModelError
from toolkit.models.events import Progress
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Edit, Toolset

MOST_ADDED_TOKENS = 120

Edits = Mapping[str, Edit]


def mined(setup: Setup, recipe: Recipe, start: Run, best: Edits, run: Run) -> Edits:
    # What went wrong at the start is still worth quoting, even where a quote has since put it right.
    pairs = zip(start.results, run.results, strict=True)
    miner = Miner([then if now.is_correct else now for then, now in pairs])
    # A description that already draws its own prompts has more to lose than to gain.
    needy = {name for result in misroutes(run) for name in result.choice.aim}
    if recipe.counterexamples:
        needy |= {name for result in misroutes(run) for name in result.choice.routed}
    tools = list(setup.tools.only(needy))
    room = _room(setup, tools, best)
    edits = {tool.name: Edit(miner.describe(tool, recipe, room)) for tool in tools}
    for name, wrong in wrong_parameters(run).items():
        texts = {
            each: describe_parameter(setup.tools[name], each, results) for each, results in wrong.items()
        }
        edits[name] = replace(edits.get(name, Edit()), parameters=texts)
    return edits


def written(
    originals: Toolset,
    writer: Model,
    runner: Runner,
    on_progress: Callable[[Progress], object],
    best: Edits,
    run: Run,
) -> Edits:
    tools, wrong = originals.edited(best), wrong_parameters(run)
    sampler = Sampler(replace(runner, cache=None), writer)
    names = {name for result in misroutes(run) for name in (*result.choice.aim, *result.choice.routed)}
    places: list[tuple[str, str | None]] = [(name, None) for name in tools.only(names).names]
    places += [(name, parameter) for name in wrong for parameter in wrong[name]]
    texts: dict[tuple[str, str | None], str] = {}

    def write(position: int) -> None:
        on_progress(Progress(t("lab.tune.writing", model=writer.name), len(texts) / len(places)))
        name, parameter = places[position]
        try:
            if parameter is None:
                text = rewrite(sampler, tools[name], tools, run.results)
            else:
                text = rewrite_parameter(sampler, tools[name], parameter, wrong[name][parameter])
        except ModelError as error:
            # A poor reply costs one rewrite. A writer that cannot be reached is the user's to fix.
            if error.cause not in ("empty", "cut_off"):
                raise
        else:
            texts[name, parameter] = text

    runner.each(sampler.slots, len(places), write)
    edits: dict[str, Edit] = {}
    for (name, parameter), text in texts.items():
        edit = _over(edits.get(name, Edit()), Edit(parameters={parameter: text}) if parameter else Edit(text))
        added = tokens_of(Edit.text_of(edit.apply(originals[name]))) - tokens_of(
            Edit.text_of(originals[name])
        )
        if text and added <= MOST_ADDED_TOKENS * (bool(edit.description) + len(edit.parameters)):
            edits[name] = edit
    return edits


def merged(tools: Toolset, best: Edits, new: Edits) -> dict[str, Edit]:
    """Without new boasts: they win calls from rivals, on any suite, and tell the model nothing."""
    changes = {name: edit.beyond(tools[name]) for name, edit in new.items()}
    return {
        **best,
        **{
            name: _over(best.get(name, Edit()), edit)
            for name, edit in changes.items()
            if edit and _boasts(edit) <= _boasts(Edit.text_of(tools[name]))
        },
    }


def tokens_of(edit: Edit) -> int:
    return estimate_tokens(_text(edit))


def _over(old: Edit, new: Edit) -> Edit:
    return Edit(new.description or old.description, {**old.parameters, **new.parameters})


def _text(edit: Edit) -> str:
    return " ".join([edit.description or "", *edit.parameters.values()])


def _boasts(edit: Edit) -> set[str]:
    return {found[0].lower() for found in BOAST.finditer(_text(edit))}


def _room(setup: Setup, tools: Sequence[Tool], best: Edits) -> int:
    """The tokens that each tool may gain without pushing the toolset into a shortlist."""
    model = setup.model
    others = setup.tools.edited(best).without({tool.name for tool in tools})
    spare = min(model.max_tool_tokens, model.window // 2) - sum(map(model.tool_tokens, [*others, *tools]))
    if spare < 0 or len(setup.tools) > model.max_tools:
        return MOST_ADDED_TOKENS // 2
    return min(MOST_ADDED_TOKENS, spare // max(1, len(tools)) - 10)
