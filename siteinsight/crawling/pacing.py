"""When each host may next be asked: one clock for pages, images and all else."""

import asyncio
from time import monotonic


class HostPace:
    def __init__(self, delay: float) -> None:
        self.delay = delay
        self._last_request = float("-inf")
        self._turn = asyncio.Lock()

    async def wait(self) -> None:
        async with self._turn:
            while (remaining := self._last_request + self.delay - monotonic()) > 0:
                await asyncio.sleep(remaining)
            self._last_request = monotonic()
