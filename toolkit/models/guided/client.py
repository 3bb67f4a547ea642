"""Requests to the llama.cpp server, recorded for the trace and broken off by a stop."""

import http.client
import json
import re
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from toolkit.common.stop import Stop
from toolkit.i18n import t
from toolkit.models.base import ModelError
from toolkit.models.events import Exchange, Usage
from toolkit.models.guided.memory import Memory, kind_of, shared_length
from toolkit.tools.tool import JsonObject

# Stands for the text that is not known yet, in a prompt that is read ahead.
GAP = "\ue000"
_SILENCE_SECONDS = 900
_LINE_TOKENS = 12
_TOKEN_FIELDS = ["tokens_evaluated", "tokens_predicted"]
_LOOP = re.compile(r"(.{12,200}?)\1{3}$", re.DOTALL)


class EngineDied(ModelError):
    def __init__(self) -> None:
        super().__init__(t("embedded.died"), "address")


def inert(text: str) -> str:
    """The text without anything that the tokenizer would take for a marker between turns."""
    text = text.replace("<|", "< |").replace("<｜", "< ｜").replace("_of_turn>", "_of_turn >")
    return text.encode(errors="replace").decode()


def is_looping(text: str) -> bool:
    """Greedy decoding never leaves a loop, so there is no use in waiting for its end."""
    return bool(_LOOP.search(text[-800:]))


class Client:
    """The requests of one reply."""

    def __init__(self, address: str, key: str, memory: Memory, stop: Stop) -> None:
        self._address, self._key, self._stop = address, key, stop
        self.memory = memory
        self.usage = Usage(0, 0)
        self._exchanges: list[Exchange] = []

    def take_exchanges(self) -> list[Exchange]:
        taken, self._exchanges = self._exchanges, []
        return taken

    def render(self, messages: Sequence[JsonObject]) -> str:
        """The messages in the model's own chat template, up to where its reply begins."""
        safe = [message | {"content": inert(message["content"])} for message in messages]
        body = {"messages": safe, "chat_template_kwargs": {"enable_thinking": False}}
        prompt: str = self._lookup("/apply-template", body)["prompt"]
        # Some templates open a thought whatever they are told.
        return f"{prompt}\n</think>\n\n" if prompt.rstrip().endswith("<think>") else prompt

    def tokens(self, text: str) -> list[int]:
        tokens: list[int] = self._lookup("/tokenize", {"content": text})["tokens"]
        return tokens

    def next_tokens(self, slot: str, prompt: str, count: int, then: Sequence[int] = ()) -> list[JsonObject]:
        """The `id`, `token` and `logprob` of the likeliest tokens after the prompt and `then`."""
        options = {
            "prompt": [prompt, *then] if then else prompt,
            "n_predict": 1,
            "n_probs": count,
            # The server reports nothing if it samples half a character. The scores ignore the grammar.
            "grammar": 'root ::= "."',
            "response_fields": ["completion_probabilities", *_TOKEN_FIELDS],
        }
        found: list[JsonObject] = self._complete(slot, prompt, options)["completion_probabilities"]
        return list(found[0]["top_logprobs"])

    def line(self, slot: str, prompt: str, grammar: str) -> str:
        """A few words, under a grammar."""
        with self.stream(slot, prompt, grammar=grammar, n_predict=_LINE_TOKENS, stop=["\n"]) as chunks:
            return "".join(chunk["content"] for chunk in chunks).strip()

    def read(self, slot: str, prompt: str) -> int:
        """Have a slot read the prompt, so that a later one which starts the same costs less."""
        counts = self._complete(slot, prompt, {"n_predict": 0, "response_fields": _TOKEN_FIELDS})
        return int(counts["tokens_evaluated"])

    def begin(self, slot: str, lead: str) -> None:
        """Before a prompt that starts with `lead`. A slot's first lead is saved for the engine's next run."""
        is_first = not self.memory.is_in_use(slot)
        self.recall(slot, lead)
        if is_first:
            self.keep(slot, lead)

    def recall(self, slot: str, lead: str) -> None:
        """Have the slot take up a saved prompt, if one has more of `lead` than it has read already."""
        saved, held = self.memory.saved, self.memory.already_read(slot, lead)
        if held == len(lead):
            return
        closest = lead if saved.state(lead) else saved.text(kind_of(slot)) or ""
        if shared_length(closest, lead) > held and (file := saved.state(closest)):
            try:
                self._on_file(self.memory.occupy(slot, closest), "restore", file)
            except ModelError as error:
                self.memory.occupy(slot, "")
                # A damaged file ends the engine, and whatever damaged it may have reached the others.
                saved.drop_states(None if isinstance(error, EngineDied) else file)

    def keep(self, slot: str, lead: str) -> None:
        """Read the start of the slot's prompts, and save it for the engine's next run."""
        if not self.memory.saved.state(lead):
            tokens, number = self.read(slot, lead), self.memory.occupy(slot, lead)

            def save(file: Path) -> bool:
                # Any other number of tokens means that someone's question has come in between.
                return bool(self._on_file(number, "save", file)["n_saved"] == tokens)

            with suppress(ModelError):
                self.memory.saved.put_state(kind_of(slot), lead, save)

    @contextmanager
    def stream(self, slot: str, prompt: str, **options: object) -> Iterator[Iterator[JsonObject]]:
        """The chunks of a greedy completion. Leaving the block hangs up."""
        fields = ["content", "stop_type", *_TOKEN_FIELDS]
        body = self._body(slot, prompt, {"stream": True, "response_fields": fields, **options})
        chunks: list[JsonObject] = []
        started = time.perf_counter()

        def read(response: http.client.HTTPResponse) -> Iterator[JsonObject]:
            for line in response:
                if line.startswith(b"data: "):
                    chunks.append(_checked(json.loads(line[6:])))
                    yield chunks[-1]
            if not chunks or "stop_type" not in chunks[-1]:
                raise ConnectionResetError

        with self._post("/completion", body) as response:
            yield read(response)
        self._record(body, chunks, chunks[-1], started)

    def _body(self, slot: str, prompt: str, options: JsonObject) -> JsonObject:
        return {"prompt": prompt, "id_slot": self.memory.occupy(slot, prompt), "temperature": 0, **options}

    def _complete(self, slot: str, prompt: str, options: JsonObject) -> JsonObject:
        body = self._body(slot, prompt, options)
        started = time.perf_counter()
        with self._post("/completion", body) as response:
            result: JsonObject = json.load(response)
        self._record(body, result, result, started)
        return result

    def _record(self, body: JsonObject, response: Any, counts: JsonObject, started: float) -> None:
        self._exchanges.append(
            Exchange(f"{self._address}/completion", body, response, time.perf_counter() - started)
        )
        self.usage = Usage(
            self.usage.prompt_tokens + counts.get("tokens_evaluated", 0),
            self.usage.completion_tokens + counts.get("tokens_predicted", 0),
        )

    def _on_file(self, number: int, action: str, file: Path) -> Any:
        with self._post(f"/slots/{number}?action={action}", {"filename": file.name}) as report:
            return json.load(report)

    def _lookup(self, path: str, body: JsonObject) -> Any:
        """A request that runs no model, so its answer never changes."""

        def ask() -> Any:
            with self._post(path, body) as response:
                return json.load(response)

        return self.memory.remembered((path, json.dumps(body)), ask)

    @contextmanager
    def _post(self, path: str, body: JsonObject) -> Iterator[http.client.HTTPResponse]:
        host = self._address.removeprefix("http://")
        headers = {"Authorization": f"Bearer {self._key}", "Content-Type": "application/json"}
        try:
            with closing(http.client.HTTPConnection(host, timeout=_SILENCE_SECONDS)) as connection:
                connection.connect()
                wire = connection.sock
                with self._stop.interrupting(lambda: _hang_up(wire)):
                    connection.request("POST", path, json.dumps(body), headers)
                    with connection.getresponse() as response:
                        if response.status != 200:
                            _checked({"error": response.reason} | json.load(response))
                        yield response
        except (OSError, http.client.HTTPException, json.JSONDecodeError) as error:
            self._stop.check()
            raise EngineDied from error


def _hang_up(wire: socket.socket) -> None:
    with suppress(OSError):
        wire.shutdown(socket.SHUT_RDWR)


def _checked(answer: JsonObject) -> JsonObject:
    if not (error := answer.get("error")):
        return answer
    message = str(error.get("message", error) if isinstance(error, dict) else error)
    if "context size" in message.lower():
        raise ModelError(t("embedded.too_long"), "window")
    raise ModelError(t("embedded.request_failed", error=message))
