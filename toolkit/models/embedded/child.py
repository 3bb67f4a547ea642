"""The engine process: a llama.cpp server that lives as long as its standard input is open.

It reads its settings as one line of JSON, so that the key is on no command line, and prints its address.
"""

import json
import os
import platform
import sys
import threading
from typing import Any


def serve(settings: dict[str, Any]) -> Any:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = settings["path"]
    params.model_alias = {settings["title"]}
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [settings["key"]]
    params.ui = params.endpoint_slots = False
    params.verbosity = 1
    if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        params.n_gpu_layers = 0  # Metal is reported to give garbage on Intel Macs.
    if settings["embeds"]:
        params.embedding = True
        params.n_parallel = 1
        params.n_ctx = params.n_batch = params.n_ubatch = 512
        return xllamacpp.Server(params)
    params.chat_template = settings["template"]
    # Each slot keeps one prompt read. They share one memory, and idle ones give way when it is full.
    params.n_ctx = settings["context"]
    params.n_parallel = settings["slots"]
    params.kv_unified = params.swa_full = True
    params.cache_idle_slots = False
    params.cache_ram_mib = 0
    params.slot_save_path = settings["prompt_folder"]
    # A request can be given up only between batches. This is the smallest for which attention is quick.
    params.n_batch = params.n_ubatch = 64
    params.enable_reasoning = 0
    params.default_template_kwargs = {"enable_thinking": "false"}
    return xllamacpp.Server(params)


def exit_with_parent() -> None:
    # The pipe closes however the parent ends, even by kill -9.
    sys.stdin.buffer.read()
    os._exit(0)


if __name__ == "__main__":
    given = json.loads(sys.stdin.buffer.readline())
    watcher = threading.Thread(target=exit_with_parent, daemon=True)
    watcher.start()
    try:
        server = serve(given)
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    print(server.listening_address, flush=True)
    watcher.join()
