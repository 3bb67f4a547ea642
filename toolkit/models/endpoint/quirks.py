"""Ways to word a request, each adopted only after an endpoint has refused the usual one."""

from enum import StrEnum, auto

from toolkit.models.endpoint.refusal import Refusal
from toolkit.tools.tool import JsonObject

SCHEMA_COMPLAINT = r"schema|function_?declarations|function\W+parameters|tools\W+\d+\W+parameters"


class Quirk(StrEnum):
    NO_TEMPERATURE = auto()
    NO_USAGE = auto()
    NO_REASONING = auto()
    RESPONSES = auto()
    NO_ENCRYPTED_REASONING = auto()
    SHORT_DESCRIPTIONS = auto()
    PLAIN_PROPERTY_NAMES = auto()
    BARE_SCHEMAS = auto()
    PLACEHOLDER_SIGNATURE = auto()
    REASONING_REQUIRED = auto()
    REASONING_REFUSED = auto()
    OWN_IDS = auto()
    NO_SYSTEM_ROLE = auto()


# These change what the model reads or does, so the user is told.
NOTED = frozenset(
    {
        Quirk.PLAIN_PROPERTY_NAMES,
        Quirk.NO_TEMPERATURE,
        Quirk.NO_REASONING,
        Quirk.SHORT_DESCRIPTIONS,
        Quirk.BARE_SCHEMAS,
    }
)


def remedy(refusal: Refusal, body: JsonObject, tried: frozenset[Quirk]) -> Quirk | None:
    """The next quirk to try for this refusal of this request."""
    if refusal.status not in (0, 400, 404, 422, 500) or refusal.cause in ("key", "quota", "window"):
        return None
    says, has_tools = refusal.says, "tools" in body
    is_unwanted = says(
        "unsupported|not supported|not permitted|not allowed|extra_forbidden|unknown|unrecogni"
    )
    suits = {
        Quirk.NO_TEMPERATURE: "temperature" in body and says("temperature"),
        Quirk.NO_USAGE: "stream_options" in body and says("stream_options|include_usage"),
        Quirk.NO_REASONING: "messages" in body and says("reasoning.effort"),
        Quirk.RESPONSES: says("/responses|responses api|reasoning.effort") and "messages" in body,
        Quirk.NO_ENCRYPTED_REASONING: "include" in body and says(r"encrypted.content|\binclude\b"),
        Quirk.SHORT_DESCRIPTIONS: has_tools and says("description") and says("too.long|max.{0,8}length|1024"),
        Quirk.PLACEHOLDER_SIGNATURE: says("thought.?signature"),
        Quirk.REASONING_REFUSED: says("reasoning_content") and is_unwanted,
        Quirk.REASONING_REQUIRED: says("reasoning_content") and not is_unwanted,
        Quirk.OWN_IDS: says("tool.call.id"),
        Quirk.NO_SYSTEM_ROLE: says(
            "system.{0,30}not (supported|enabled)|not support\\W+system|developer instr"
        ),
        Quirk.PLAIN_PROPERTY_NAMES: has_tools and says("property keys|(parameter|property) names? must"),
        Quirk.BARE_SCHEMAS: has_tools and says(SCHEMA_COMPLAINT) and not says("tool_use_failed"),
    }
    return next((quirk for quirk, fits in suits.items() if fits and quirk not in tried), None)
