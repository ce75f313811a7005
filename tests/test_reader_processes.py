"""Pages are read in other processes, which may die and must not outlive the crawl."""

import asyncio
import os
import signal
import subprocess
import sys

import pytest

from siteinsight import child_process
from siteinsight.reader import pool, read_document
from siteinsight.reader.jobs import Job, Unread, from_answer
from tests.harness import Reply, page, wait_until
from tests.harness.faults import failing
from tests.harness.snapshot import snapshot


def wide_site(delay=0.0):
    pages = {f"/{n}": Reply(page("/", title=f"Page {n}"), delay=delay) for n in range(120)}
    return {"/": page(*pages), **pages}


def children_of(running):
    listed = subprocess.run(["ps", "-Ao", "pid=,ppid="], capture_output=True, text=True).stdout
    pairs = (map(int, line.split()) for line in listed.splitlines())
    return [pid for pid, parent in pairs if parent == running.process.pid]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


JOB = Job("http://site.test/", ["article"])


@pytest.mark.parametrize("is_claimed", [True, False])
def test_a_process_that_was_started_ahead_is_used_or_ended(monkeypatch, is_claimed):
    def start_and_note(*args, start=child_process.start_child, **streams):
        started.append(start(*args, **streams))
        return started[-1]

    started = []
    monkeypatch.setattr(child_process, "start_child", start_and_note)
    with child_process.started_ahead(child_process.READER_PROCESS):
        if is_claimed:
            assert read_in_a_pool("<title>Ahead</title>").item.title == "Ahead"
    (only,) = started
    assert only.returncode is not None


def read_in_a_pool(body, before=lambda: None):
    """`before` is called once a process has read a page, and so is surely ready."""

    async def read():
        readers = pool.ReaderPool(1)
        try:
            await readers.answer(JOB, b"<p>First", None)
            before()
            return from_answer(await readers.answer(JOB, body.encode(), None))
        finally:
            readers.close()
            await asyncio.sleep(0.01)

    return asyncio.run(read())


@pytest.fixture
def started(monkeypatch):
    """The processes that the pool starts."""
    children = []

    def start(*args, start=child_process.start_child, **streams):
        children.append(start(*args, **streams))
        return children[-1]

    monkeypatch.setattr(child_process, "start_child", start)
    return children


@pytest.mark.parametrize("is_windows", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_reading_survives_the_journey(monkeypatch, started, is_windows):
    monkeypatch.setattr(child_process, "IS_WINDOWS", is_windows)
    body = page("/a#b", body=f"<footer><a href=/c>c</a></footer><p id=x>{'some words ' * 50_000}")
    reading = read_in_a_pool(body, lambda: is_windows and started[0].kill())
    assert reading == read_document(JOB.url, body.encode(), None, JOB.page_types)
    assert len(started) == 1 + is_windows


@pytest.mark.slow
def test_a_reader_that_hangs_is_replaced(monkeypatch, started):
    monkeypatch.setattr(pool, "_SECONDS_A_PAGE", 1.0)
    reading = read_in_a_pool(page(title="Read"), lambda: started[0].send_signal(signal.SIGSTOP))
    assert (reading.item.title, started[0].returncode) == ("Read", -signal.SIGKILL)


def use_stand_in(monkeypatch, code):
    def start(*_, **streams):
        return subprocess.Popen([sys.executable, "-S", "-c", code], **streams)

    monkeypatch.setattr(child_process, "start_child", start)


@pytest.mark.parametrize(("then", "fate"), [("os.read(0, 1)", "died"), ("time.sleep(99)", "hung")])
def test_a_page_that_loses_every_reader_is_unread(monkeypatch, then, fate):
    if fate == "hung":
        monkeypatch.setattr(pool, "_SECONDS_A_PAGE", 0.01)
    use_stand_in(monkeypatch, f"import os, time; os.write(0, bytes(8)); {then}")
    with pytest.raises(Unread, match=f"{fate}, 3 times"):
        read_in_a_pool(page())


def test_where_no_reader_starts_pages_are_read_inline(monkeypatch):
    use_stand_in(monkeypatch, "exit")
    assert read_in_a_pool(page(title="Read")).item.title == "Read"


@pytest.mark.reads_inline
def test_an_unread_page_is_not_the_sites_fault(serve, crawl):
    site = serve({"/": page("/a"), "/a": page(title="A")})
    result = crawl(site.url(), *failing("siteinsight.reader.page.read_document", "MemoryError", 2))
    assert (result.status, result.outcomes["/a"]) == (1, "queued")
    assert "1 page could not be processed" in result.log.splitlines()[-1]
    assert "server_error" not in result.text("findings.csv")
    resumed = crawl(site.url())
    assert (resumed.status, list(resumed.pages), site.paths.count("/")) == (0, ["/", "/a"], 1)


@pytest.mark.slow
def test_a_killed_reader_costs_no_page(serve, crawl, start_crawl):
    site = serve(wide_site(delay=0.03))
    running = start_crawl(site.url())
    wait_until(lambda: len(site.requests) > 20)
    for pid in children_of(running):
        os.kill(pid, signal.SIGKILL)
    inline = crawl(site.url(), output_dir="inline", reader_processes=0)
    assert snapshot(running.wait()) == snapshot(inline)


def test_readers_end_with_a_killed_crawl(serve, start_crawl):
    site = serve(wide_site(delay=600))
    running = start_crawl(site.url())
    wait_until(lambda: len(site.requests) > 3)
    (reader,) = children_of(running)
    running.signal(signal.SIGKILL)
    assert wait_until(lambda: not is_running(reader))
