"""A loopback web server that answers from a table and remembers what it was asked."""

import socket
import ssl
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import TCPServer, ThreadingMixIn


@dataclass
class Reply:
    """A body that is an iterator is sent chunk by chunk, so it may drip or never end.

    `headers` is a dict or a list of pairs. `content_type=None` sends no such header.
    """

    body: str | bytes | Iterable[str | bytes] = ""
    status: int = 200
    headers: dict[str, str] | list[tuple[str, str]] = field(default_factory=dict)
    content_type: str | None = "text/html; charset=utf-8"
    delay: float = 0


@dataclass
class Request:
    """`path` includes the query. Times are `time.monotonic()`; `end` is None while in flight."""

    method: str
    path: str
    headers: Message
    start: float = field(default_factory=time.monotonic)
    end: float | None = None
    body: bytes = b""


class LoopbackServer(ThreadingMixIn, HTTPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, handler, owner, port=0, tls=None):
        super().__init__(("127.0.0.1", port), handler)
        self.owner = owner
        self.tls = tls
        self.stopping = threading.Event()
        self.connections = set()
        self.errors = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_bind(self):
        TCPServer.server_bind(self)  # HTTPServer's own asks DNS for this machine's name.

    def finish_request(self, connection, address):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            if self.tls:
                connection = self.tls.wrap_socket(connection, server_side=True)
            self.connections.add(connection)
            super().finish_request(connection, address)
        except OSError:
            pass  # Clients hang up and refuse certificates on purpose.
        except Exception as error:
            self.errors.append(error)
        finally:
            self.connections.discard(connection)
            connection.close()

    def stop(self):
        if self.stopping.is_set():
            return
        self.stopping.set()
        self.shutdown()
        self.server_close()
        for connection in list(self.connections):
            with suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)
        if self.errors:
            raise self.errors[0]


class QuietHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *args):
        pass


def as_bytes(body):
    return body.encode() if isinstance(body, str) else body


class SiteHandler(QuietHandler):
    def do_GET(self):
        # self.path has had its leading slashes collapsed; the request line has not.
        request = Request(self.command, self.requestline.split()[1], self.headers)
        request.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.owner.requests.append(request)
        try:
            reply = self.server.owner.answer(request)
            if self.server.stopping.wait(reply.delay):
                self.close_connection = True
            elif isinstance(reply.body, str | bytes):
                body = as_bytes(reply.body)
                # Stamped before the client can react, so that its next request never overlaps.
                request.end = time.monotonic()
                self.send_head(reply, {"Content-Length": str(len(body))})
                if self.command != "HEAD":
                    self.wfile.write(body)
            else:
                self.stream(reply)
        finally:
            request.end = request.end or time.monotonic()

    do_HEAD = do_POST = do_DELETE = do_GET

    def send_head(self, reply, framing):
        given = list(reply.headers.items() if isinstance(reply.headers, dict) else reply.headers)
        names = {name.lower() for name, _ in given}
        self.send_response(reply.status)
        if reply.content_type and "content-type" not in names:
            self.send_header("Content-Type", reply.content_type)
        declares_length = "content-length" in names
        if declares_length:
            self.close_connection = True  # The declared length may be a lie.
        for name, value in given if declares_length else [*given, *framing.items()]:
            self.send_header(name, value)
        self.end_headers()
        return declares_length

    def stream(self, reply):
        declares_length = self.send_head(reply, {"Transfer-Encoding": "chunked"})
        if self.command == "HEAD":
            return
        for chunk in filter(None, map(as_bytes, reply.body)):
            self.wfile.write(chunk if declares_length else b"%x\r\n%s\r\n" % (len(chunk), chunk))
        if not declares_length:
            self.wfile.write(b"0\r\n\r\n")


class Site:
    """`routes` maps a path with its query to HTML, a PNG, a Reply or a function of the Request.

    It may itself be such a function. None, or a path that is not there, is a 404. The table is
    read on every request, so a test may fill it in once it knows the port.
    """

    def __init__(self, routes, tls: ssl.SSLContext | None = None):
        self.routes = routes
        self.requests: list[Request] = []
        self.scheme = "https" if tls else "http"
        self.port = 0
        self._tls = tls
        self.start()

    def start(self):
        """Listen; after `stop`, on the same port as before."""
        self._server = LoopbackServer(SiteHandler, self, self.port, self._tls)
        self.port = self._server.server_address[1]

    def stop(self):
        self._server.stop()

    def url(self, path="/", host="127.0.0.1"):
        return f"{self.scheme}://{host}:{self.port}{path}"

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def peak_concurrency(self, matches=lambda request: True):
        """The most matching requests that were ever in flight at once."""
        changes = []
        for request in filter(matches, list(self.requests)):
            changes += [(request.start, 1), (request.end or float("inf"), -1)]
        peak = active = 0
        for _, change in sorted(changes):
            active += change
            peak = max(peak, active)
        return peak

    def answer(self, request):
        found = self.routes if callable(self.routes) else self.routes.get(request.path)
        if callable(found):
            found = found(request)
        if found is None:
            return Reply("Not found", 404)
        if isinstance(found, bytes) and found.startswith(b"\x89PNG"):
            return Reply(found, content_type="image/png")
        return found if isinstance(found, Reply) else Reply(found)
