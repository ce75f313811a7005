"""Timing a whole process, and printing the figures."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

SITEINSIGHT = Path(sys.executable).with_name("siteinsight")
AT_ONCE = 16
_SAMPLE_SECONDS = 0.1


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    # Of resident memory, summed over the process and its descendants; shared pages count in each.
    peak_mb: float


def crawl_command(url: str) -> list[str | Path]:
    return [SITEINSIGHT, "crawl", url, "-t", str(AT_ONCE), "-ti", str(AT_ONCE)]


def measure(command: Sequence[str | Path], folder: Path) -> Usage:
    """Run it in `folder`. If it fails, exit with the end of what it printed."""
    # Loopback needs no proxy, and an installed program has its bytecode.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.lower().endswith("_proxy") and name != "PYTHONDONTWRITEBYTECODE"
    }
    # advertools starts the `scrapy` that it finds there.
    environment["PATH"] = f"{Path(command[0]).parent}{os.pathsep}{os.environ['PATH']}"
    samples = [0]
    ended = threading.Event()

    def sample() -> None:
        while not ended.wait(_SAMPLE_SECONDS):
            samples.append(_resident_bytes(process.pid))

    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        threading.Thread(target=sample, daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        ended.set()
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{log.read()[-2000:]}")
    return Usage(seconds, usage.ru_utime + usage.ru_stime, max(samples) / 1e6)


def _resident_bytes(pid: int) -> int:
    total = 0
    with suppress(OSError):  # It has just ended.
        total = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(_resident_bytes(int(child)) for child in children.read_text().split())
    return total


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def print_table(title: str, rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print(f"\n{title}")
    for name, *cells in rows:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ", flush=True)
