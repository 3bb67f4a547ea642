import pytest

from toolkit.common.stop import Stop
from toolkit.models.base import ModelError
from toolkit.models.guided import embedded_model

SMALLEST = "hf:HuggingFaceTB/SmolLM2-135M-Instruct:Q8_0"


@pytest.fixture(scope="package")
def small_model(tmp_path_factory):
    """The real engine on the smallest model. It is downloaded once, into the user's cache."""
    model = embedded_model(SMALLEST)
    model.engine.prompt_folder = tmp_path_factory.mktemp("prompts")
    if not model.engine.is_downloaded:
        try:
            list(model.engine.wait(Stop()))
        except ModelError as error:
            pytest.skip(f"no model to test with: {error}")
    list(model.engine.wait(Stop()))
    yield model
    model.background.wait()
    model.engine.close()
