"""Getting a repository's weights from the Hugging Face hub, as one loadable GGUF file."""

import hashlib
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

import huggingface_hub as hub
from filelock import FileLock
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers, tqdm  # type: ignore[attr-defined]

from toolkit.i18n import t
from toolkit.models.embedded.source import Repository, Weights, cached_weights, folder_of, mark_ready

# Takes the stage, the share of it that is done, and the size of the download.
Report = Callable[[Literal["downloading", "converting"], float, int], None]

_REFUSALS = {401, 403, 404, 451}
_PREFERRED_QUANTS = ("Q4_K_M", "Q4_0", "Q8_0", "")
_CONVERTED_QUANTS = ("Q4_0", "Q8_0", "F16")
_CONVERSION_INPUTS = ("config.json", "tokenizer.json", "tokenizer_config.json")
_SHARD = re.compile(r"-\d{5}-of-\d{5}(?=\.gguf$)")


class Refused(Exception):
    """The hub answered, but does not give out this repository. It holds the HTTP status."""


class Unusable(Exception):
    """The repository gave nothing that can be run. The message is translated."""


def fetch(repository: Repository, report: Report) -> Weights:
    """Download and convert whatever is missing. Safe to interrupt, and to run in two processes at once."""
    try:
        info = hub.model_info(repository.id, files_metadata=True, timeout=20)
        folder = folder_of(repository)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            return cached_weights(repository) or mark_ready(repository, _build(repository, info, report))
    except HfHubHTTPError as error:
        if error.response.status_code in _REFUSALS:
            raise Refused(error.response.status_code) from error
        raise


def pick_gguf(names: Sequence[str], repository: Repository) -> list[str]:
    """The file of the wanted quantisation, or all its shards."""
    models = sorted(name for name in names if name.endswith(".gguf") and "mmproj" not in name.lower())
    for quant in [repository.quant] if repository.quant else _PREFERRED_QUANTS:
        ending = re.compile(rf"(^|[-_./]|(?=\.gguf)){re.escape(quant)}\.gguf$", re.IGNORECASE)
        if first := next((name for name in models if ending.search(_SHARD.sub("", name))), None):
            return [name for name in models if _SHARD.sub("", name) == _SHARD.sub("", first)]
    if models:
        raise Unusable(t("embedded.no_quant", quant=repository.quant, found=", ".join(models)))
    return []


def _build(repository: Repository, info: hub.ModelInfo, report: Report) -> Path:
    names = [file.rfilename for file in info.siblings or []]
    folder = folder_of(repository)
    if shards := pick_gguf(names, repository):
        return _download(info, shards, folder, report)[0]

    from toolkit.models.embedded.convert import can_convert, convert

    quant = (repository.quant or _CONVERTED_QUANTS[0]).upper()
    if quant not in _CONVERTED_QUANTS:
        raise Unusable(t("embedded.no_quant", quant=quant, found=", ".join(_CONVERTED_QUANTS)))
    tensors = [name for name in names if re.fullmatch(r"model[\w-]*\.safetensors", name)]
    originals = folder / "originals"
    if not tensors or not set(_CONVERSION_INPUTS) <= set(names):
        raise Unusable(t("embedded.cannot_convert"))
    # The small files come first, so that a model of another kind is refused before the long download.
    small = [name for name in names if name in (*_CONVERSION_INPUTS, "chat_template.jinja")]
    settings = {path.name: path for path in _download(info, small, originals, lambda *_: None)}
    if not can_convert(settings):
        raise Unusable(t("embedded.cannot_convert"))
    paths = _download(info, tensors, originals, report)
    size = sum(path.stat().st_size for path in paths)
    target = folder / f"{repository.title}-{quant}.gguf"
    convert(settings, paths, target, quant, lambda fraction: report("converting", fraction, size))
    shutil.rmtree(originals, ignore_errors=True)
    return target


def _download(info: hub.ModelInfo, names: Sequence[str], folder: Path, report: Report) -> list[Path]:
    urls = [hub.hf_hub_url(info.id, name, revision=info.sha) for name in names]
    files = [hub.get_hf_file_metadata(url) for url in urls]
    total = sum(file.size or 0 for file in files)
    digests = {file.rfilename: file.lfs.sha256 for file in info.siblings or [] if file.lfs}
    paths: list[Path] = []

    def advance(done: int) -> None:
        done += sum(path.stat().st_size for path in paths)
        report("downloading", min(1.0, done / max(total, 1)), total)

    for name, url, file in zip(names, urls, files, strict=True):
        advance(0)
        shared = hub.try_to_load_from_cache(info.id, name, revision=info.sha)
        path = Path(shared) if isinstance(shared, str) else folder / Path(name).name
        if not path.is_file():
            _resume(url, file.size, digests.get(name), path, advance)
        paths.append(path)
    return paths


def _resume(
    url: str, size: int | None, sha256: str | None, target: Path, advance: Callable[[int], None]
) -> None:
    """`hf_hub_download` starts again from nothing after an interruption, which is too much to lose."""
    target.parent.mkdir(exist_ok=True)
    partial = target.with_name(f"{target.name}.partial")
    with partial.open("ab") as output:

        class Bar(tqdm):
            def __init__(self, **options: Any) -> None:
                super().__init__(disable=True)  # type: ignore[no-untyped-call]

            def update(self, n: float | None = 1) -> None:
                advance(output.tell())

        headers = build_hf_headers()
        http_get(url, output, resume_size=output.tell(), headers=headers, expected_size=size, tqdm_class=Bar)
    if sha256:
        with partial.open("rb") as written:
            intact = hashlib.file_digest(written, "sha256").hexdigest() == sha256
        if not intact:
            partial.unlink()
            raise Unusable(t("embedded.damaged", file=target.name))
    partial.replace(target)
