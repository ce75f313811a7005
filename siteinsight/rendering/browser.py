"""One Chromium, started when first needed and again after it dies.

scrapy-playwright starts it, so its settings hold. Its download handler is not used: that lets the
browser follow redirects on its own, past robots.txt and the address guard.
"""

import asyncio
import logging
from contextlib import suppress

from playwright.async_api import Browser as Chromium
from playwright.async_api import Error as PlaywrightError
from scrapy.settings import Settings
from scrapy_playwright.handler import Config
from scrapy_playwright.provider import PlaywrightBrowserProvider

from siteinsight.errors import SiteInsightError
from siteinsight.rendering.cache import CodeCache
from siteinsight.rendering.jobs import Load, Rendered, RenderJob
from siteinsight.rendering.tab import Tab
from siteinsight.rendering.window import Window

_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
)
_CHANCES = 2


class Browser:
    def __init__(self, program: str, settings: Settings) -> None:
        config = Config.from_settings(settings)
        config.launch_options = {
            "executable_path": program,
            "handle_sigint": False,  # Ctrl-C is ours to deal with.
            **config.launch_options,
            "args": [*_NO_NETWORK, *config.launch_options.get("args", [])],
        }
        logging.getLogger("scrapy-playwright").setLevel(logging.WARNING)
        self._program = program
        self._provider = PlaywrightBrowserProvider(config)
        self._chromium: Chromium | None = None
        self._starting = asyncio.Lock()
        self._cache = CodeCache()
        self._idle: list[Window] = []

    async def render(self, job: RenderJob, load: Load) -> Rendered:
        """Raises only if the browser cannot be started."""
        for _ in range(_CHANCES):  # Another page may have brought the browser down.
            chromium = await self._running()
            with suppress(PlaywrightError, TimeoutError):
                return await self._render_in(chromium, job, load)
        return Rendered(fault="it crashed the browser")

    async def close(self) -> None:
        async with self._starting:
            if self._chromium:
                with suppress(PlaywrightError):
                    await self._chromium.close()
            await self._provider.close()

    async def _render_in(self, chromium: Chromium, job: RenderJob, load: Load) -> Rendered:
        window = await self._window_for(chromium, job)
        is_reusable = False
        try:
            rendered = await Tab(job, load, self._cache).render(window)
            is_reusable = rendered.html is not None and await window.wipe(job.url)
            return rendered
        finally:
            if is_reusable:
                self._idle.append(window)
            else:
                await window.close()

    async def _window_for(self, chromium: Chromium, job: RenderJob) -> Window:
        while self._idle:
            window = self._idle.pop()
            if window.crawl == job.crawl and not window.page.is_closed():
                return window
            await window.close()
        return await Window.open(chromium, job)

    async def _running(self) -> Chromium:
        async with self._starting:
            if self._chromium is None or not self._chromium.is_connected():
                self._idle.clear()
                try:
                    if self._provider.playwright is None:
                        await self._provider.start()
                    self._chromium = await self._provider.launch_browser()
                except (PlaywrightError, TypeError) as error:
                    cause = str(error).partition("\n")[0].rpartition("launch: ")[2]
                    raise SiteInsightError(
                        f"{self._program} could not be started ({cause}); check that it runs, "
                        "or name another as the option browser."
                    ) from error
            return self._chromium
