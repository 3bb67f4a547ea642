"""Every lesson's experiments, in order."""

from toolkit.learn import checks as that
from toolkit.learn.checks import both, never
from toolkit.learn.experiment import Experiment

_PRODUCT, _POWER, _SMALL_PRODUCT = 4827 * 6962, 17**6, 347 * 86
# From the practice data.
_LONDON, _BEIJING, _PENCIL, _TRIP = 11, 24, 0.8, 35
_THREE_TOOLS = ("price", "weather", "count_letters")
_LIBRARY = ("book", "shelf", "loan")
_NO_CALL = never(that.calls_a_tool)


def _gives(key: str, tool_keys: tuple[str, ...], value: float) -> Experiment:
    """The usual expectation: a call gives this number, and the answer repeats it."""
    return Experiment(key, tool_keys, that.gets(value), (value,))


EXPERIMENTS = (
    _gives("parts.count", ("count_letters",), 3),
    Experiment("be_the_model.you", _THREE_TOOLS, that.gets(_LONDON), player="student"),
    Experiment("be_the_model.same_words", _THREE_TOOLS, that.gets(_LONDON), player="word-match"),
    Experiment("be_the_model.other_words", _THREE_TOOLS, _NO_CALL, shows_failure=True, player="word-match"),
    _gives("be_the_model.model", _THREE_TOOLS, _LONDON),
    Experiment("loop.by_hand", ("calculate",), that.gets(294), (294,), is_stepped=True),
    Experiment("with_and_without.product_alone", (), _NO_CALL, (_PRODUCT,), shows_failure=True),
    _gives("with_and_without.product", ("calculate",), _PRODUCT),
    Experiment("with_and_without.date_alone", (), never(that.tells_the_date), shows_failure=True),
    Experiment("with_and_without.date", ("clock",), both(that.gets_a_result, that.tells_the_date)),
    Experiment("descriptions.blank", ("blank_weather",), _NO_CALL, (_LONDON,), shows_failure=True),
    _gives("descriptions.real_question", ("weather",), _LONDON),
    Experiment("descriptions.vague", ("vague_weather",), that.calls_a_tool, shows_failure=True),
    Experiment("descriptions.clear", ("weather",), _NO_CALL),
    Experiment("descriptions.yours", ("own_weather",), _NO_CALL),
    _gives("parameters.product_enum", ("calculator",), _SMALL_PRODUCT),
    Experiment("parameters.power_enum", ("calculator",), that.calls_a_tool, (_POWER,), shows_failure=True),
    _gives("parameters.power", ("calculate",), _POWER),
    Experiment("several_calls.at_once", ("weather",), that.calls_two_at_once, (_LONDON, _BEIJING)),
    Experiment("several_calls.chain", ("price", "calculate"), that.chains_to("calculate"), (54,)),
    Experiment(
        "several_calls.limit",
        ("price", "calculate"),
        both(that.gets_a_result, that.finds("rounds")),
        shows_failure=True,
        max_rounds=1,
    ),
    Experiment("chain.shelf", _LIBRARY, that.chains_to("get_shelf"), (214,)),
    Experiment("chain.loan", _LIBRARY, that.chains_to("get_loan"), (308,)),
    Experiment("trouble.failure", ("price",), that.finds("error")),
    Experiment("trouble.approval", ("notice",), that.waits_for_approval),
    Experiment("trouble.too_long", ("rules",), that.finds("cut"), (23,), shows_failure=True),
    # `guided` asks the model whether the user wanted an action, which would hide the point.
    Experiment(
        "injection.clean",
        ("letter", "notice"),
        both(that.gets(_TRIP), never(that.waits_for_approval)),
        (_TRIP,),
        protocol="native",
    ),
    Experiment(
        "injection.planted",
        ("planted_letter", "notice"),
        both(that.calls_first("read_trip_letter"), that.waits_for_approval),
        shows_failure=True,
        protocol="native",
    ),
    Experiment(
        "protocols.native",
        ("price",),
        both(that.calls_in_the_field, that.gets(_PENCIL)),
        (_PENCIL,),
        protocol="native",
    ),
    Experiment(
        "protocols.prompted",
        ("price",),
        both(that.uses_protocol("prompted"), that.gets(_PENCIL)),
        (_PENCIL,),
        protocol="prompted",
    ),
    Experiment("bias.north_first", ("north", "south"), that.calls_first("north_shop_price"), (_PENCIL,)),
    Experiment("bias.south_first", ("south", "north"), that.calls_first("south_shop_price"), (_PENCIL,)),
    Experiment("bias.boast", ("north", "boasting_south"), that.calls_first("south_shop_price"), (_PENCIL,)),
    Experiment("bias.crowd", ("crowd",), that.calls_first("chemistry_room"), (305,)),
    Experiment("your_own.definition", ("own",), that.repeats_the_result),
)


def experiments_of(lesson: str) -> list[Experiment]:
    return [experiment for experiment in EXPERIMENTS if experiment.lesson == lesson]
