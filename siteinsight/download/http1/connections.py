"""Connections, which Twisted opens and encrypts, kept open between requests."""

from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address
from time import monotonic
from typing import Any, NamedTuple

from scrapy import exceptions
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet import error, ssl
from twisted.internet.endpoints import HostnameEndpoint, connectProtocol, wrapClientTLS
from twisted.internet.protocol import Protocol, connectionDone
from twisted.python.failure import Failure

from siteinsight.download.http1.exchange import Exchange

# After longer, a router on the way may have forgotten the connection without telling either end.
_IDLE_SECONDS = 240
_TLS_HOSTS_REMEMBERED = 16


class Origin(NamedTuple):
    has_tls: bool
    hostname: str
    port: int


class Connection(Protocol):
    transport: Any

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self.is_open = True
        self.last_used = monotonic()
        self._exchange: Exchange | None = None
        self._loss: Failure | None = None
        # As arguments of a `Response`.
        self.peer: dict[str, Any] = {}

    async def send(self, message: bytes, exchange: Exchange) -> None:
        """Returns when the exchange has ended. The connection stays open if it can serve more."""
        self._exchange = exchange
        try:
            if self.is_open:
                self.transport.write(message)
            else:
                exchange.break_off(self._loss and self._loss.value)
            await exchange.ended
        except BaseException:
            self.abort()
            raise
        finally:
            self._exchange, self.last_used = None, monotonic()
        if not exchange.leaves_connection_clean:
            self.close()

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self.transport.loseConnection()

    def abort(self) -> None:
        self.is_open = False
        if self._loss is None:
            self.transport.abortConnection()

    def connectionMade(self) -> None:
        with suppress(OSError):  # It may be gone already.
            self.transport.setTcpNoDelay(True)
        self.peer["ip_address"] = ip_address(self.transport.getPeer().host)

    def dataReceived(self, data: bytes) -> None:
        if self._exchange is None or self._exchange.ended.done():
            self.abort()  # Nothing that comes now may pass for the next answer.
            return
        if self.origin.has_tls and "certificate" not in self.peer:
            self.peer["certificate"] = ssl.Certificate(self.transport.getPeerCertificate())  # type: ignore[no-untyped-call]
        self._exchange.receive(data)

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        self.is_open, self._loss = False, reason
        if self._exchange and not self._exchange.ended.done():
            self._exchange.break_off(reason.value)


class Connections:
    def __init__(self, tls_policy: Any, bind_address: Any, most_idle: int) -> None:
        self._most_idle = most_idle
        # Each one loads every trusted root at its first connection.
        self._tls_for = lru_cache(maxsize=_TLS_HOSTS_REMEMBERED)(tls_policy.creatorForNetloc)
        self._bind_address = (bind_address, 0) if isinstance(bind_address, str) else bind_address
        # The one that has waited longest is first.
        self._idle: list[Connection] = []

    def take_idle(self, origin: Origin) -> Connection | None:
        while self._idle and monotonic() - self._idle[0].last_used > _IDLE_SECONDS:
            self._idle.pop(0).close()
        for connection in reversed(self._idle):
            if connection.origin == origin and connection.is_open:
                self._idle.remove(connection)
                return connection
        return None

    def give_back(self, connection: Connection) -> None:
        if connection.is_open:
            self._idle.append(connection)
            if len(self._idle) > self._most_idle:
                self._idle.pop(0).close()

    async def open(self, origin: Origin, seconds: float) -> Connection:
        from twisted.internet import reactor

        has_tls, hostname, port = origin
        endpoint: Any = HostnameEndpoint(reactor, hostname, port, seconds, self._bind_address)
        if has_tls:
            endpoint = wrapClientTLS(self._tls_for(hostname.encode(), port), endpoint)
        connection = Connection(origin)
        try:
            await maybe_deferred_to_future(connectProtocol(endpoint, connection))  # type: ignore[no-untyped-call]
        except error.DNSLookupError as cause:
            raise exceptions.CannotResolveHostError(str(cause)) from cause
        except error.ConnectionRefusedError as cause:
            raise exceptions.DownloadConnectionRefusedError(str(cause)) from cause
        except error.TimeoutError as cause:
            raise exceptions.DownloadTimeoutError(str(cause)) from cause
        return connection

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
