"""Turn a SmolLM2-style safetensors model into a GGUF file, without torch."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16, which the weights are stored in)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open


def can_convert(settings: Mapping[str, Path]) -> bool:
    """Whether these JSON files, by name, describe a plain Llama network with SmolLM2's kind of tokenizer."""
    config = _read(settings["config.json"])
    splitters = (_read(settings["tokenizer.json"]).get("pre_tokenizer") or {}).get("pretokenizers", [])
    return (
        config.get("model_type") == "llama"
        and not config.get("rope_scaling")
        and [splitter["type"] for splitter in splitters] == ["Digits", "ByteLevel"]
        and "chat_template" in _read(settings["tokenizer_config.json"])
    )


def convert(
    settings: Mapping[str, Path],
    shards: Sequence[Path],
    target: Path,
    quant: str,
    report: Callable[[float], None],
) -> None:
    """Write the model to `target`, calling `report` with the share done."""
    config = _read(settings["config.json"])
    writer = gguf.GGUFWriter(target, "llama")
    _describe_network(writer, config)
    _describe_tokenizer(writer, settings, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for shard_number, shard in enumerate(shards):
        with safe_open(shard, "numpy") as tensors:
            keys = tensors.keys()
            for number, key in enumerate(keys):
                name = names.get_name(key, try_suffixes=(".weight",))
                if name is not None:
                    weights = _reorder(name, tensors.get_tensor(key).astype(np.float32), config)
                    kind = gguf.GGMLQuantizationType[_storage(name, weights, quant)]
                    writer.add_tensor(name, gguf.quantize(weights, kind), raw_dtype=kind)
                report((shard_number + (number + 1) / len(keys)) / len(shards))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_vocab_size(config["vocab_size"])


def _describe_tokenizer(
    writer: gguf.GGUFWriter, settings: Mapping[str, Path], config: dict[str, Any]
) -> None:
    tokenizer = _read(settings["tokenizer.json"])
    added = {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
    texts = {number: text for text, number in tokenizer["model"]["vocab"].items()} | added
    numbers = range(config["vocab_size"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([texts.get(number, f"[PAD{number}]") for number in numbers])
    writer.add_token_types([gguf.TokenType.CONTROL if n in added else gguf.TokenType.NORMAL for n in numbers])
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_read(settings["tokenizer_config.json"])["chat_template"])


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
    if weights.ndim == 1:
        return "F32"
    # Every probability is read off these two, so they keep more bits.
    return "Q8_0" if quant == "Q4_0" and name in ("token_embd.weight", "output.weight") else quant
