"""Running one of our modules in a Python of its own.

Not `multiprocessing`: spawning runs the user's main script again, a fork keeps the output folder
locked after a kill, and one crash there fails every waiting job.
"""

import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Any

IS_WINDOWS = sys.platform == "win32"
READER_PROCESS = "siteinsight.reader.process"

_BUFFER_BYTES = 4 * 1024 * 1024
_ahead: dict[str, tuple[subprocess.Popen[bytes], socket.socket]] = {}
_APART: dict[str, Any]
# Ctrl-C is the main process's to deal with. In a session of its own, Linux would give the child an
# equal share of the cores however nice it is.
if sys.platform == "win32":
    _APART = {
        "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP
        | subprocess.BELOW_NORMAL_PRIORITY_CLASS
    }
else:
    _APART = {"process_group": 0}


def start_child(module: str, *arguments: str, **streams: Any) -> subprocess.Popen[bytes]:
    """The module must end when its standard input closes, so that it never outlives us."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        # The path may hold a Scrapyd egg. NumPy's own threads would only compete.
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        **streams,
        **_APART,
    )


@contextmanager
def started_ahead(module: str) -> Iterator[None]:
    """The first `start_child_on_socket` in the block gets a process that has had time to load."""
    with suppress(OSError):
        _ahead[module] = start_child_on_socket(module)
    try:
        yield
    finally:
        if unclaimed := _ahead.pop(module, None):
            child, connection = unclaimed
            child.kill()
            child.wait()
            connection.close()


def start_child_on_socket(module: str) -> tuple[subprocess.Popen[bytes], socket.socket]:
    """It reads its standard input, and writes to the descriptor that its one argument names."""
    if module in _ahead:
        return _ahead.pop(module)
    ours, theirs = socket.socketpair()
    with theirs:
        for end in (ours, theirs):
            with suppress(OSError):  # Some systems refuse so large a buffer.
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
        if not IS_WINDOWS:
            return start_child(module, "0", stdin=theirs.fileno()), ours
        # There a socket is no file, and Scrapy's event loop cannot wait on a pipe.
        child = start_child(module, "1", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert child.stdin and child.stdout
        for source, target in (
            (theirs.makefile("rb"), child.stdin),
            (child.stdout, theirs.makefile("wb")),
        ):
            threading.Thread(target=_copy, args=(source, target, theirs), daemon=True).start()
        return child, ours


def ran_out_of_time(child: subprocess.Popen[bytes] | None, asked_at: float, seconds: float) -> bool:
    """Whether `faulthandler`'s timer ended it, which exits with 1.

    `asked_at` is from before the work was sent: the child starts its timer for a job before we
    have read its answer to the last.
    """
    return child is not None and child.returncode == 1 and monotonic() - asked_at >= seconds


def end_with_parent() -> None:
    """Call in a child that has no more to read from its standard input."""

    def watch() -> None:
        os.read(0, 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def yield_to_parent() -> None:
    """Call in the child. The main process's work cannot be shared out, so it goes first."""
    if sys.platform != "win32":
        os.nice(10)


def _copy(source: Any, target: Any, connection: socket.socket) -> None:
    with suppress(OSError), source, target:
        try:
            while chunk := source.read1():
                target.write(chunk)
                target.flush()
        finally:
            connection.shutdown(socket.SHUT_RDWR)  # Which ends the other direction too.
