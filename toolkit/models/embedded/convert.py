"""Turn a safetensors model into a GGUF file, without torch."""

import base64
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16, which the weights are stored in)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from toolkit.models.embedded.families import LAYOUTS, Layout

_KIND = gguf.TokenType


def can_convert(settings: Mapping[str, Path]) -> bool:
    """Whether these small files, by name, describe a model of a known layout."""
    return _is_encoder(settings) or bool(_layout(settings) and _template(settings))


def convert(
    settings: Mapping[str, Path],
    shards: Sequence[Path],
    target: Path,
    quant: str,
    report: Callable[[float], None],
) -> None:
    """Write the model to `target`, calling `report` with the share done."""
    config, tokenizer = _read(settings["config.json"]), _read(settings["tokenizer.json"])
    if layout := _layout(settings):
        writer = gguf.GGUFWriter(target, layout.architecture)
        _describe_decoder(writer, config)
        _describe_pairs(writer, tokenizer, config, layout)
        writer.add_chat_template(_template(settings))
    else:
        writer = gguf.GGUFWriter(target, "bert")
        _describe_encoder(writer, config, tokenizer)
    _describe_network(writer, config)
    [architecture] = [kind for kind, name in gguf.MODEL_ARCH_NAMES.items() if name == writer.arch]
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    for shard_number, shard in enumerate(shards):
        with safe_open(shard, "numpy") as tensors:
            keys = tensors.keys()
            for number, key in enumerate(keys):
                name = names.get_name(key, try_suffixes=(".weight", ".bias"))
                if name is not None and not key.startswith("pooler."):
                    weights = tensors.get_tensor(key).astype(np.float32)
                    weights = _reorder(name, weights, config) if layout else weights
                    kind = gguf.GGMLQuantizationType[_storage(name, weights, quant)]
                    writer.add_tensor(name, gguf.quantize(weights, kind), raw_dtype=kind)
                report((shard_number + (number + 1) / len(keys)) / len(shards))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _layout(settings: Mapping[str, Path]) -> Layout | None:
    config = _read(settings["config.json"])
    steps = (_read(settings["tokenizer.json"]).get("pre_tokenizer") or {}).get("pretokenizers", [])
    kind = (config.get("model_type"), tuple(step["type"] for step in steps))
    return None if config.get("rope_scaling") else LAYOUTS.get(kind)


def _is_encoder(settings: Mapping[str, Path]) -> bool:
    is_bert = _read(settings["config.json"]).get("model_type") == "bert"
    return bool(is_bert and _read(settings["tokenizer.json"])["model"].get("type") == "Unigram")


def _template(settings: Mapping[str, Path]) -> str:
    if file := settings.get("chat_template.jinja"):
        return file.read_text(encoding="utf-8")
    return str(_read(settings["tokenizer_config.json"]).get("chat_template", ""))


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])


def _describe_decoder(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_vocab_size(config["vocab_size"])


def _describe_pairs(
    writer: gguf.GGUFWriter, tokenizer: dict[str, Any], config: dict[str, Any], layout: Layout
) -> None:
    """A byte-pair tokenizer."""
    added = {token["id"]: token for token in tokenizer["added_tokens"]}
    texts = {number: text for text, number in tokenizer["model"]["vocab"].items()}
    texts |= {number: token["content"] for number, token in added.items()}
    kinds = {n: _KIND.CONTROL if token["special"] else _KIND.USER_DEFINED for n, token in added.items()}
    numbers = range(config["vocab_size"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(layout.pre_tokenizer)
    writer.add_token_list([texts.get(number, f"[PAD{number}]") for number in numbers])
    writer.add_token_types([kinds.get(number, _KIND.NORMAL) for number in numbers])
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _describe_encoder(writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    """A sentence encoder with a unigram tokenizer."""
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    pieces = tokenizer["model"]["vocab"]
    pieces += [[f"[PAD{number}]", -1e4] for number in range(len(pieces), config["vocab_size"])]
    special = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("t5")
    writer.add_token_list([text for text, _ in pieces])
    writer.add_token_scores([score for _, score in pieces])
    writer.add_token_types([_KIND.CONTROL if text in special else _KIND.NORMAL for text, _ in pieces])
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_precompiled_charsmap(base64.b64decode(tokenizer["normalizer"]["precompiled_charsmap"]))
    writer.add_add_space_prefix(True)
    writer.add_remove_extra_whitespaces(True)
    writer.add_bos_token_id(special["<s>"])
    writer.add_eos_token_id(special["</s>"])
    writer.add_unk_token_id(special["<unk>"])
    writer.add_add_bos_token(True)
    writer.add_add_eos_token(True)


def _reorder(name: str, weights: NDArray[np.float32], config: dict[str, Any]) -> NDArray[np.float32]:
    """llama.cpp rotates neighbouring rows of a head, where transformers rotates its halves."""
    if name.endswith("attn_q.weight"):
        heads = config["num_attention_heads"]
    elif name.endswith("attn_k.weight"):
        heads = config["num_key_value_heads"]
    else:
        return weights
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def _storage(name: str, weights: NDArray[np.float32], quant: str) -> str:
    if weights.ndim == 1 or name in ("position_embd.weight", "token_types.weight"):
        return "F32"
    # Every probability is read off these two, so they keep more bits.
    return "Q8_0" if quant == "Q4_0" and name in ("token_embd.weight", "output.weight") else quant
