"""Which model to ask, as plain data, and which key may go to it."""

import os
from dataclasses import dataclass
from typing import Literal

from toolkit.common.environment import is_from_file, load_environment
from toolkit.i18n import InputError, t
from toolkit.models.base import Model
from toolkit.models.embedded import engine_for, is_embedded
from toolkit.models.endpoint.address import checked_address, same_address
from toolkit.models.endpoint.presets import OPENAI, PRESETS, key_variable_for, preset_at
from toolkit.models.guided import embedded_model

PROTOCOLS = ("native", "prompted", "guided")
APIS = ("auto", "responses")
WORD_MATCH = "word-match"
MIN_WINDOW = 512


@dataclass(frozen=True)
class ModelChoice:
    """It never holds a key, so it can be saved and shown."""

    name: str = "embedded"
    base_url: str | None = None
    key_env: str | None = None
    # None stands for the usual protocol of this kind of model.
    protocol: str | None = None
    calibrate: bool = True
    temperature: float | None = None
    window: int | None = None
    # `auto` is Chat Completions, until the endpoint asks for the Responses API.
    api: str = "auto"
    # The address for which the command line named `key_env`. At any other, only its own variable is read.
    key_url: str | None = None

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise InputError(t("endpoint.no_model"))
        if self.protocol not in (None, *PROTOCOLS):
            raise InputError(t("endpoint.not_one_of", value=self.protocol, choices=", ".join(PROTOCOLS)))
        if self.api not in APIS:
            raise InputError(t("endpoint.not_one_of", value=self.api, choices=", ".join(APIS)))
        if self.window is not None and self.window < MIN_WINDOW:
            raise InputError(t("endpoint.small_window", least=MIN_WINDOW))
        if self.protocol == "guided" and self.kind == "endpoint":
            raise InputError(t("endpoint.guided_needs_embedded"))
        if self.base_url:
            if self.base_url.partition("?")[0].rstrip("/ ").endswith("/responses"):
                object.__setattr__(self, "api", "responses")
            object.__setattr__(self, "base_url", checked_address(self.base_url))

    @classmethod
    def resolve(
        cls,
        model: str | None = None,
        base_url: str | None = None,
        api_key_env: str | None = None,
        protocol: str | None = None,
        *,
        calibrate: bool = True,
    ) -> "ModelChoice":
        """The choice that these options, the environment and `.env` make together."""
        load_environment()
        name = (model or _variable("OPENAI_MODEL_NAME")).strip()
        address = base_url or _variable("OPENAI_BASE_URL")
        if not (name or address or api_key_env or _variable(OPENAI.key_env)):
            name = "embedded"
        # Servers name their models after GGUF files too, so such a name may be an endpoint's.
        is_served = name != "embedded" and (base_url or (address and not model))
        if name == WORD_MATCH or (is_embedded(name) and not is_served):
            return cls(name, protocol=protocol, calibrate=calibrate)
        url = checked_address(address or OPENAI.base_url)
        if api_key_env:
            _check_named_variable(api_key_env, url, is_address_named=bool(base_url))
        key_env = api_key_env or key_variable_for(url)
        return cls(name, address or url, key_env, protocol, calibrate, key_url=url if api_key_env else None)

    @property
    def kind(self) -> Literal["endpoint", "embedded", "word-match"]:
        if self.name == WORD_MATCH:
            return "word-match"
        return "embedded" if is_embedded(self.name) and not self.base_url else "endpoint"

    @property
    def address(self) -> str:
        return self.base_url or OPENAI.base_url

    @property
    def key_variable(self) -> str | None:
        """The one variable whose key may go to this address."""
        if self.key_env and self.key_url and same_address(self.key_url, self.address):
            return self.key_env
        return key_variable_for(self.address)

    def key(self, api_key: str | None = None) -> str:
        """The key to send: the given one, or else the environment's. An empty `api_key` sends none."""
        key = _variable(self.key_variable) if api_key is None else api_key.strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(t("endpoint.bad_key"))
        if not key and (preset := preset_at(self.address)) and preset.needs_key:
            variable = self.key_variable or "--api-key-env"
            raise InputError(t("endpoint.no_key", provider=preset.name, variable=variable))
        return key

    def open(self, api_key: str | None = None) -> Model:
        """The model, at once: nothing is loaded or contacted until it is asked."""
        if self.kind == "word-match":
            from toolkit.models.word_match import WordMatch

            return WordMatch()
        if self.kind == "embedded" and self.protocol in (None, "guided"):
            return embedded_model(self.name, calibrate=self.calibrate)

        from toolkit.models.endpoint.engine import EngineModel
        from toolkit.models.endpoint.model import EndpointModel
        from toolkit.models.endpoint.transport import Endpoint
        from toolkit.models.prompted import PromptedModel

        is_prompted = self.protocol == "prompted"
        temperature = 0 if is_prompted and self.temperature is None else self.temperature
        model: EndpointModel
        if self.kind == "embedded":
            model = EngineModel(engine_for(self.name), temperature)
        else:
            endpoint = Endpoint(self.address, self.key(api_key))
            model = EndpointModel(self.name, endpoint, temperature, self.window, self.api)
        return PromptedModel(model) if is_prompted else model


def _variable(name: str | None) -> str:
    return os.environ.get(name or "", "").strip()


def _check_named_variable(name: str, url: str, *, is_address_named: bool) -> None:
    if not _variable(name):
        # What was given may be the key itself, by mistake.
        looks_like_a_name = name.isidentifier() and name.isupper()
        raise InputError(t("endpoint.unset_variable", name=name if looks_like_a_name else "***"))
    if is_address_named or key_variable_for(url) == name:
        return
    if any(preset.key_env == name for preset in PRESETS):
        raise InputError(t("endpoint.variable_needs_address", name=name))
    if is_from_file("OPENAI_BASE_URL") and not is_from_file(name):
        raise InputError(t("endpoint.variable_from_shell", name=name))
