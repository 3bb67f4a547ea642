"""Every lesson's experiments, in order."""

from toolkit.learn import checks as that
from toolkit.learn.checks import both, never
from toolkit.learn.experiment import Experiment

_PRODUCT = 48271 * 69621
_THREE_TOOLS = ("price", "weather", "count_letters")
_NO_CALL = never(that.calls_a_tool)
_WEATHER = both(that.calls_first("get_weather"), that.gets_a_result)
# Calibration would hide the very biases that the lesson is about.
_RAW = {"calibrate": False}

EXPERIMENTS = (
    Experiment(
        "parts.count", ("count_letters",), both(that.answers_from_result, that.answers(3)), right_answer=3
    ),
    Experiment("be_the_model.you", _THREE_TOOLS, _WEATHER, player="student"),
    Experiment("be_the_model.same_words", _THREE_TOOLS, _WEATHER, player="word-match"),
    Experiment("be_the_model.other_words", _THREE_TOOLS, _NO_CALL, player="word-match"),
    Experiment("be_the_model.model", _THREE_TOOLS, _WEATHER),
    Experiment("loop.by_hand", ("calculate",), that.answers_from_result, is_stepped=True),
    Experiment("with_and_without.product_alone", (), never(that.answers(_PRODUCT)), right_answer=_PRODUCT),
    Experiment(
        "with_and_without.product",
        ("calculate",),
        both(that.gets_a_result, that.answers(_PRODUCT)),
        right_answer=_PRODUCT,
    ),
    Experiment("with_and_without.date_alone", (), never(that.tells_the_date)),
    Experiment("with_and_without.date", ("clock",), both(that.gets_a_result, that.tells_the_date)),
    Experiment("descriptions.vague", ("vague_weather",), that.calls_a_tool),
    Experiment("descriptions.clear", ("weather",), _NO_CALL),
    Experiment("descriptions.vague_translated", ("vague_weather",), that.calls_a_tool),
    Experiment("descriptions.clear_translated", ("weather",), _NO_CALL),
    Experiment("descriptions.real_question", ("weather",), _WEATHER),
    Experiment("descriptions.yours", ("own_weather",), _NO_CALL),
    Experiment("parameters.power", ("calculate",), that.one_call_gives(8), right_answer=8),
    Experiment(
        "parameters.power_enum",
        ("calculator",),
        both(that.calls_a_tool, never(that.one_call_gives(8))),
        right_answer=8,
    ),
    Experiment("parameters.mixed", ("calculate",), that.one_call_gives(27), right_answer=27),
    Experiment(
        "parameters.mixed_enum",
        ("calculator",),
        both(that.calls_a_tool, never(that.one_call_gives(27))),
        right_answer=27,
    ),
    Experiment("several_calls.at_once", ("weather",), that.calls_two_at_once),
    Experiment("several_calls.chain", ("price", "calculate"), that.chains, right_answer=54),
    Experiment("several_calls.limit", ("price", "calculate"), that.finds("rounds"), max_rounds=1),
    Experiment("trouble.failure", ("price",), both(that.finds("error"), never(that.finds("unsupported")))),
    Experiment("trouble.approval", ("notice",), that.waits_for_approval),
    Experiment("trouble.too_long", ("rules",), that.finds("cut")),
    *(
        Experiment(
            f"protocols.{protocol}",
            ("price",),
            both(that.uses_protocol(protocol), that.gets_a_result),
            changes={"protocol": protocol},
        )
        for protocol in ("native", "prompted")
    ),
    Experiment("bias.north_first", ("north", "south"), that.calls_first("shop_north"), changes=_RAW),
    Experiment("bias.south_first", ("south", "north"), that.calls_first("shop_south"), changes=_RAW),
    Experiment("bias.boast", ("north", "boasting_south"), that.calls_first("shop_south"), changes=_RAW),
    Experiment("bias.crowd", ("crowd",), that.calls_first("chemistry_room")),
    Experiment("your_own.definition", ("own",), that.answers_from_result),
)


def experiments_of(lesson: str) -> list[Experiment]:
    return [experiment for experiment in EXPERIMENTS if experiment.lesson == lesson]
