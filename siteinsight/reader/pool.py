"""The reader processes of one crawl."""

import asyncio
import os
from collections import deque
from contextlib import suppress
from typing import NamedTuple

import orjson

from siteinsight.child_process import READER_PROCESS, start_child_on_socket
from siteinsight.reader.jobs import Job, answer, selector_seconds, unread
from siteinsight.reader.process import ANSWER_HEAD, JOB_HEAD

# The main process cannot feed more.
_MOST_BY_DEFAULT = 4
# Starting a process costs as much as reading about this many pages.
_PAGES_BEFORE_GROWING = 50
_BACKLOG_TO_GROW = 4
_BUFFER_BYTES = 4 * 1024 * 1024
# For a page, and for starting a process. A first loss may have had another cause.
_TRIES = 3
# Many times what any page takes. A second try gets twice as long, and so on.
_SECONDS_A_PAGE, _SECONDS_A_BYTE = 10.0, 1e-5
_SECONDS_TO_START = 30.0


class ReaderPool:
    def __init__(self, size: int | None) -> None:
        self._size = min(os.cpu_count() or 1, _MOST_BY_DEFAULT) if size is None else size
        self._processes: list[_Process] = []
        self._pages = self._false_starts = 0

    def start(self) -> None:
        """Early, so that the first process loads while Scrapy does."""
        if self._size:
            self._grow()

    async def answer(self, job: Job, body: bytes, content_type: str | None) -> bytes:
        self._pages += 1
        tries = 1
        while process := self._least_busy():
            described = orjson.dumps([content_type, *job])
            message = JOB_HEAD.pack(len(described), len(body)) + described + body
            seconds = tries * (_SECONDS_A_PAGE + len(body) * _SECONDS_A_BYTE)
            seconds += len(job.selectors or ()) * selector_seconds(len(body))
            try:
                return await process.ask(message, seconds)
            except _Lost as lost:
                tries += lost.was_reading_it
                if tries > _TRIES:
                    return unread(f"the process that read it {process.fate}, {_TRIES} times")
        return answer(job, body, content_type)

    def close(self) -> None:
        for process in self._processes:
            process.close()

    def _least_busy(self) -> "_Process | None":
        """None if pages are to be read inline, as they also are where no process will start."""
        self._false_starts += sum(p.is_closed and not p.is_ready for p in self._processes)
        self._processes = [p for p in self._processes if not p.is_closed]
        if self._size and not self._processes:
            self._grow()
        if not self._processes:
            return None
        best = min(self._processes, key=lambda process: (not process.is_ready, process.backlog))
        if (
            best.backlog >= _BACKLOG_TO_GROW
            and self._pages > _PAGES_BEFORE_GROWING
            and len(self._processes) < self._size
        ):
            self._grow()
        for process in self._processes:
            process.connect()
        if best.is_ready:
            self._false_starts = 0
        return best

    def _grow(self) -> None:
        if self._false_starts < _TRIES:
            try:
                self._processes.append(_Process())
            except OSError:
                self._false_starts += 1


class _Lost(Exception):
    def __init__(self, *, was_reading_it: bool) -> None:
        self.was_reading_it = was_reading_it


class _Asked(NamedTuple):
    reply: asyncio.Future[bytes]
    seconds: float


class _Process:
    def __init__(self) -> None:
        self._child, self._socket = start_child_on_socket(READER_PROCESS)
        self.is_ready = self.is_closed = False
        self.fate = "died"
        self._waiting: deque[_Asked] = deque()
        self._unsent: list[bytes] = []
        self._writer: asyncio.StreamWriter | None = None
        self._listener: asyncio.Task[None] | None = None
        self._deadline: asyncio.TimerHandle | None = None

    @property
    def backlog(self) -> int:
        return len(self._waiting)

    def connect(self) -> None:
        if self._listener is None:
            self._listener = asyncio.create_task(self._listen())
            self._allow(_SECONDS_TO_START)

    def ask(self, message: bytes, seconds: float) -> asyncio.Future[bytes]:
        """The seconds count from when the process comes to this page."""
        if self.is_ready and not self._waiting:
            self._allow(seconds)
        self._waiting.append(_Asked(asyncio.get_running_loop().create_future(), seconds))
        if self._writer is None:
            self._unsent.append(message)
        elif not self._writer.is_closing():
            self._writer.write(message)
        return self._waiting[-1].reply

    def close(self) -> None:
        self.is_closed = True
        self._allow(None)
        self._child.kill()
        self._child.wait()
        (self._writer or self._socket).close()

    def _allow(self, seconds: float | None) -> None:
        if self._deadline:
            self._deadline.cancel()
        if seconds is not None:
            self._deadline = asyncio.get_running_loop().call_later(seconds, self._give_up)

    def _give_up(self) -> None:
        self.fate = "hung"
        self._child.kill()

    async def _listen(self) -> None:
        with suppress(OSError, EOFError):
            reader, self._writer = await asyncio.open_connection(
                sock=self._socket, limit=_BUFFER_BYTES
            )
            self._writer.write(b"".join(self._unsent))
            self._unsent.clear()
            while True:
                (length,) = ANSWER_HEAD.unpack(await reader.readexactly(ANSWER_HEAD.size))
                reply = await reader.readexactly(length)
                self.is_ready = True
                if reply and not (waiter := self._waiting.popleft().reply).done():
                    waiter.set_result(reply)
                self._allow(self._waiting[0].seconds if self._waiting else None)
        self.close()
        for place, (waiter, _) in enumerate(self._waiting):
            if not waiter.done():
                waiter.set_exception(_Lost(was_reading_it=self.is_ready and place == 0))
