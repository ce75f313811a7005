"""Headless Chromium, for driving `report.html`."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
]


@contextmanager
def chromium():
    if not (program := shutil.which("chromium")):
        give_up = pytest.fail if os.environ.get("SITEINSIGHT_TESTS_NO_SKIP") else pytest.skip
        give_up("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET)
        yield browser
        browser.close()


@contextmanager
def opened(browser, path, **settings):
    """A tab on the file. Fails on a console error, a dialog or a request that is not for a file."""
    faults = []

    def note_request(request):
        if not request.url.startswith("file:"):
            faults.append(request.url)

    with browser.new_context(offline=True, **settings) as context:
        tab = context.new_page()
        tab.on("console", lambda message: faults.append(message.text))
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        tab.on("request", note_request)
        tab.goto(path.as_uri())
        yield tab
    assert not faults, faults
