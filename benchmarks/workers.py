"""Crawl a slow site through 1, 2 and 4 workers, and a quick one to find the ceiling."""

import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.generated_crawl import crawl
from benchmarks.generated_site import Site
from benchmarks.measuring import SITEINSIGHT, print_table, verdict
from benchmarks.network import steady_rate
from tests.harness.brokers import RabbitMQ, Redis

_BROKERS = {"RabbitMQ": RabbitMQ, "Redis": Redis}
_THREADS = 4
_DELAY = 0.2
_PAGES_A_WORKER = 300
_TARGET = 3.5


@contextmanager
def workers(broker_url: str, count: int, threads: int) -> Iterator[None]:
    command = [SITEINSIGHT, "worker", "--broker-url", broker_url, "--threads", str(threads)]
    with ExitStack() as stack:
        for _ in range(count):
            worker = stack.enter_context(
                subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
            )
            stack.callback(worker.terminate)
            if not any(b"Ready to" in line for line in worker.stderr or ()):
                sys.exit("A worker did not start; run `siteinsight worker` to see why.")
        yield


def scaling(broker_url: str) -> list[str]:
    rates = []
    for count in (1, 2, 4):
        with workers(broker_url, count, _THREADS):
            site = Site(_PAGES_A_WORKER * count, delay=_DELAY)
            _, served = crawl(site, "--broker-url", broker_url, "-t", str(2 * _THREADS * count))
        rates.append(steady_rate(list(served.pages.values())))
    ratio = rates[-1] / rates[0]
    return [*(f"{r:.1f}" for r in rates), f"{ratio:.2f}", f"{_TARGET:g}", verdict(ratio >= _TARGET)]


def ceiling(broker_url: str, pages: int) -> list[str]:
    """The workers and the broker share these cores, so the coordinator's CPU is what tells."""
    with workers(broker_url, 2, 16):
        usage, served = crawl(Site(pages), "--broker-url", broker_url, "-t", "32")
    rate = steady_rate(list(served.pages.values()))
    return [f"{rate:.0f}", f"{pages / usage.cpu_seconds:.0f}"]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--brokers", nargs="+", choices=list(_BROKERS), default=list(_BROKERS))
    parser.add_argument("--pages", type=int, default=5000, help="for the ceiling")
    arguments = parser.parse_args()
    slow = [["", "1 worker", "2", "4", "4 over 1", "target", ""]]
    quick = [["", "pages a second, all on this machine", "pages a second of the coordinator's CPU"]]
    for name in arguments.brokers:
        with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
            broker = _BROKERS[name](Path(folder))
            stack.callback(broker.stop)
            broker.start()
            slow.append([name, *scaling(broker.url)])
            quick.append([name, *ceiling(broker.url, arguments.pages)])
    print_table(f"Pages a second at {_DELAY * 1000:g} ms, with {_THREADS} threads a worker", slow)
    print_table("A site that answers at once", quick)


if __name__ == "__main__":
    main()
