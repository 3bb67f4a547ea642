"""What a model's name stands for, and whether its weights are on this machine."""

import json
import os
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from platformdirs import user_cache_path

from toolkit.i18n import InputError, t

DEFAULT = "embedded"
_HUB_NAME = re.compile(r"hf:(\w[\w.-]*/\w[\w.-]*)(?::(\w[\w.-]*))?", re.ASCII)


@dataclass(frozen=True)
class Repository:
    id: str
    quant: str | None = None
    # Bytes to download, where that is known without asking the hub.
    size: int | None = None

    @property
    def title(self) -> str:
        return re.sub(r"-gguf$", "", self.id.split("/")[1], flags=re.IGNORECASE)


# The default model, as a file that is ready to load and as its makers' weights.
PUBLISHED = Repository("ggml-org/SmolLM3-3B-GGUF", "Q4_K_M", 1_920_000_000)
ORIGINAL = Repository("HuggingFaceTB/SmolLM3-3B", size=6_150_000_000)
ENCODER = Repository("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "Q8_0", 471_000_000)


@dataclass(frozen=True)
class Weights:
    """A GGUF file that is ready to load."""

    title: str
    path: str

    @property
    def version(self) -> str:
        """Changes when the file does."""
        file = Path(self.path)
        return f"{file} {file.stat().st_mtime_ns}" if file.is_file() else ""


def is_embedded(name: str) -> bool:
    """Whether a `--model` name is meant for the embedded engine."""
    return name == DEFAULT or name.startswith("hf:") or name.lower().endswith(".gguf")


def repositories(name: str) -> list[Repository]:
    """Where the weights come from, best first. A path has none."""
    if name == DEFAULT:
        return [PUBLISHED, ORIGINAL]
    if not name.startswith("hf:"):
        return []
    if not (match := _HUB_NAME.fullmatch(name)):
        raise InputError(t("embedded.bad_name", name=name))
    return [ENCODER if match.groups() == (ENCODER.id, ENCODER.quant) else Repository(match[1], match[2])]


def local_weights(name: str) -> Weights:
    path = Path(name).expanduser().resolve()
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise InputError(t("embedded.no_file", path=name, error=error.strerror)) from error
    if magic != b"GGUF":
        raise InputError(t("embedded.not_gguf", path=name))
    return Weights(path.stem, str(path))


def cache_folder() -> Path:
    return Path(os.environ.get("TOOLGLASS_CACHE") or user_cache_path("toolglass", appauthor=False))


def prompt_folder() -> Path:
    return cache_folder() / "prompts"


def folder_of(repository: Repository) -> Path:
    parts = [*repository.id.split("/"), (repository.quant or "default").upper()]
    return cache_folder() / "models" / "--".join(parts)


def cached_weights(repository: Repository) -> Weights | None:
    try:
        weights = Weights(**json.loads((folder_of(repository) / "ready.json").read_bytes()))
    except (OSError, ValueError):
        return None
    return weights if Path(weights.path).is_file() else None


def mark_ready(repository: Repository, path: Path) -> Weights:
    """Written last, so that an interrupted download or conversion never counts as done."""
    weights = Weights(repository.title, str(path))
    (folder_of(repository) / "ready.json").write_text(json.dumps(asdict(weights)))
    return weights
