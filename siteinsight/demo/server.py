"""Serves the sample site on loopback."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer

from siteinsight.demo.site import SampleSite
from siteinsight.errors import SiteInsightError

HOST = "127.0.0.1"
# On another port it is another site, with no earlier crawl to reuse or compare with.
USUAL_PORT = 8741


@contextmanager
def serve_sample_site(port: int | None = 0) -> Iterator[str]:
    """Serve from a background thread, and yield the home page's URL.

    Port 0 takes a free one, as does None if the usual one is taken.
    """
    try:
        server = _on_the_usual_port() if port is None else SampleServer(port)
    except (OSError, OverflowError) as error:
        cause = getattr(error, "strerror", None) or "ports run from 0 to 65535"
        raise SiteInsightError(
            f"Cannot serve the sample site on port {port} ({cause}); choose another with --port."
        ) from error
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"{server.origin}/"
        finally:
            server.shutdown()


class SampleServer(ThreadingHTTPServer):
    request_queue_size = 64
    # On Windows it would take a port that is in use.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, port: int) -> None:
        super().__init__((HOST, port), SampleHandler)
        self.origin = f"http://{HOST}:{self.server_address[1]}"
        self.site = SampleSite(self.origin)

    def server_bind(self) -> None:
        # HTTPServer's own asks DNS for this machine's name, which can take seconds.
        TCPServer.server_bind(self)


def _on_the_usual_port() -> SampleServer:
    try:
        return SampleServer(USUAL_PORT)
    except OSError:
        return SampleServer(0)


class SampleHandler(BaseHTTPRequestHandler):
    server: SampleServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        answer = self.server.site.answer(self.path.partition("?")[0])
        self.send_response(answer.status)
        self.send_header("Content-Type", answer.content_type)
        self.send_header("Content-Length", str(len(answer.body)))
        if answer.location:
            self.send_header("Location", answer.location)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(answer.body)

    def do_HEAD(self) -> None:
        self.do_GET()

    def log_message(self, format: str, *args: object) -> None:
        """Stay quiet: the crawl's progress line shares this terminal."""
