"""A scripted OpenAI-compatible server on loopback, for tests and benchmarks.

    with Scripted([call("calculate", {"expression": "6*7"}), text("It is 42.")]) as server:
        Agent(model="test", base_url=server.url).ask("6*7?")
        assert server.requests[1]["messages"][-1]["role"] == "tool"

A script is a list of replies, whose last one repeats, or a function from a request's body to a reply.
A plain string stands for `text(string)`. Every builder takes the fields of `Answer` as keywords.
"""

import itertools
import json
import select
import socket
import struct
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_ids = itertools.count(1)


@dataclass
class Answer:
    # Each dict is sent as one `data:` line, and bytes as they are.
    chunks: object = ()
    # Sent whole, in place of a stream.
    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    # Seconds before the headers, and between chunks.
    delay: float = 0.0
    gap: float = 0.0
    # After the chunks: "done" sends [DONE], "close" does not, "reset" breaks the connection, "hang" waits.
    end: str = "done"


def chunk(delta=None, finish=None, **fields):
    choice = {"index": 0, "delta": delta or {}, "finish_reason": finish}
    head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "test"}
    return {**head, "choices": [choice], **fields}


def raw(chunks, **options):
    return Answer(chunks, **options)


def text(content, *, pieces=1, usage=None, **options):
    """An answer in `pieces` deltas. `usage` is a pair of prompt and completion tokens."""
    deltas = [chunk({"role": "assistant", "content": piece}) for piece in _split(content, pieces)]
    return Answer([*deltas, _last("stop", usage)], **options)


def call(name, arguments=None, **options):
    return calls((name, arguments), **options)


def calls(*requested, preamble="", pieces=1, usage=None, **options):
    """Calls from (name, arguments) pairs. Arguments are a dict, or the exact text to send."""
    chunks = [chunk({"role": "assistant", "content": preamble})] if preamble else []
    for index, (name, arguments) in enumerate(requested):
        opening = {"index": index, "id": f"call_{next(_ids)}", "type": "function"}
        opening["function"] = {"name": name, "arguments": ""}
        chunks.append(chunk({"role": "assistant", "tool_calls": [opening]}))
        written = arguments if isinstance(arguments, str) else json.dumps(arguments or {})
        for piece in _split(written, pieces):
            chunks.append(chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]}))
    return Answer([*chunks, _last("tool_calls", usage)], **options)


def error(status, message="Scripted failure.", *, headers=None, delay=0.0, **fields):
    """An HTTP error. Other keywords, such as `code` and `param`, go into the error object."""
    body = {"error": {"message": message, **fields}}
    return Answer(body=body, status=status, headers=headers or {}, delay=delay)


def _split(whole, pieces):
    return [whole[len(whole) * i // pieces : len(whole) * (i + 1) // pieces] for i in range(pieces)]


def _last(finish, usage):
    if usage is None:
        return chunk(finish=finish)
    counts = {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)}
    return chunk(finish=finish, usage=counts)


class Scripted:
    def __init__(self, script=("OK.",), *, models=("test",), tls=None):
        self.script = script
        self._tls = tls
        # Names for GET /models, or an `Answer`, or a function from the headers to either.
        self.models = models
        # The body, path and headers (in lower case) of each POST, in order of arrival.
        self.requests, self.paths, self.headers = [], [], []
        # Set once a client has left before the end of a reply.
        self.hung_up = threading.Event()
        self.closing = threading.Event()
        self._lock = threading.Lock()

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.scripted = self
        if self._tls:
            self._server.socket = self._tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"http{'s' if self._tls else ''}://127.0.0.1:{self._server.server_address[1]}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, headers, body):
        with self._lock:
            position = len(self.requests)
            self.requests.append(body)
            self.paths.append(path)
            self.headers.append({name.lower(): value for name, value in headers.items()})
        script = self.script
        reply = script(body) if callable(script) else script[min(position, len(script) - 1)]
        return text(reply) if isinstance(reply, str) else reply


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except OSError:
            self.server.scripted.hung_up.set()

    def log_message(self, *_):
        pass

    def do_GET(self):
        models = self.server.scripted.models
        models = models(self.headers) if callable(models) else models
        if not isinstance(models, Answer):
            models = Answer(body={"object": "list", "data": [{"id": name} for name in models]})
        self._send(models)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._send(self.server.scripted.answer(self.path, self.headers, body))

    def _send(self, answer):
        self._pause(answer.delay)
        self.send_response(answer.status)
        for name, value in answer.headers.items():
            self.send_header(name, str(value))
        if answer.body is None:
            self._stream(answer)
            return
        body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def _stream(self, answer):
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for position, each in enumerate(answer.chunks):
            self._pause(answer.gap if position else 0)
            self._write(each if isinstance(each, bytes) else f"data: {json.dumps(each)}\n\n".encode())
        if answer.end == "hang":
            self._pause(3600)
        elif answer.end == "reset":
            self._pause(0.02)
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
            self.close_connection = True
        else:
            if answer.end == "done":
                self._write(b"data: [DONE]\n\n")
            self._write(b"")

    def _write(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def _pause(self, seconds):
        """Wait, but no longer than the client or the server stays."""
        while seconds > 0:
            is_readable = select.select([self.connection], [], [], min(seconds, 0.5))[0]
            if is_readable or self.server.scripted.closing.is_set():
                raise ConnectionAbortedError
            seconds -= 0.5
