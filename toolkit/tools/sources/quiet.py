"""Keeping a user's code off the streams that a command's output and protocol use."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """Within the block, all output goes to standard error, a child process's too, and input is empty."""
    stdin, stdout = sys.stdin, sys.stdout
    stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    sys.stdin, sys.stdout = io.TextIOWrapper(io.BytesIO()), sys.stderr
    try:
        yield
    finally:
        stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
        sys.stdin, sys.stdout = stdin, stdout
