"""Our HTTP/1.1 client: against Scrapy's own on the same bytes, and its framing in any pieces."""

import json
import socket
import ssl
import sys
from itertools import takewhile
from socketserver import StreamRequestHandler

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st
from scrapy import Request

from siteinsight.download.http1.client import as_plain
from siteinsight.download.http1.framing import LONGEST_HEAD, BadResponse, ResponseParser
from tests.harness import page
from tests.harness.server import LoopbackServer

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: Chunked\r\n\r\n"
HI = OK + b"Content-Length: 2\r\n\r\nhi"
# The server hangs up after each.
ANSWERS = {
    "sized": OK + b"content-type: text/html\r\nA: 1\r\na: 2\r\nContent-Length: 2\r\n\r\nhi",
    "empty": OK + b"Content-Length: 0\r\nConnection: close\r\nKeep-Alive: max=1\r\n\r\n",
    "unsized": b"HTTP/1.0 404\r\nA: caf\xe9\r\n\r\nto the end",
    "chunked": CHUNKED + b"2;x=y\r\nhi\r\nA\r\n0123456789\r\n0\r\nTrailer: 1\r\n\r\n",
    "chunked-and-sized": OK + b"Content-Length: 9\r\n" + CHUNKED[len(OK) :] + b"0\r\n\r\n",
    "bare-line-feeds": b"HTTP/1.1 200 OK\nA: 1\nContent-Length: 2\n\nhi",
    "folded": OK + b"A: 1\r\n\t2\r\nno colon\r\nB:\r\nContent-Length: 2\r\n\r\nhi",
    "early-hints": b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + HI,
    "not-modified": b"HTTP/1.1 304 Not Modified\r\nContent-Length: 7\r\nETag: x\r\n\r\n",
    "no-content": b"HTTP/1.1 204 No Content\r\n\r\n",
    "length-twice": OK + b"Content-Length: 2\r\nContent-Length: 2, 2\r\n\r\nhi",
    "too-much": HI + b" and more",
    "two-lengths": OK + b"Content-Length: 2\r\nContent-Length: 3\r\n\r\nhi",
    "negative-length": OK + b"Content-Length: -2\r\n\r\nhi",
    "unknown-coding": OK + b"Transfer-Encoding: gzip\r\n\r\nhi",
    "cut-body": OK + b"Content-Length: 9\r\n\r\nhi",
    "cut-chunk": CHUNKED + b"9\r\nhi",
    "no-last-chunk": CHUNKED + b"2\r\nhi\r\n",
    "bad-chunk": CHUNKED + b"2\r\nhi\r\nzz\r\n",
    "cut-head": OK + b"A: 1",
    "no-http": b"SSH-2.0\r\n",
    "nothing": b"",
    "declared-too-large": OK + b"Content-Length: 101\r\n\r\n",
    "too-large": CHUNKED + b"65\r\n" + b"x" * 101 + b"\r\n0\r\n\r\n",
}
BOTH_CLIENTS = """
import json, sys
from scrapy import Request, Spider
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import AsyncCrawlerProcess
from siteinsight.download.http_handler import HttpHandler

async def result(handler, url, method, meta):
    try:
        r = await handler.download_request(Request(url, method=method, meta=meta))
    except Exception as error:
        return type(error).__name__
    peer = r.protocol, r.ip_address, r.certificate and r.certificate.serialNumber()
    return repr((type(r), r.url, r.status, r.headers, r.body, r.flags, peer))

class Both(Spider):
    name = "both"

    async def start(self):
        ways = [("GET", {}), ("HEAD", {}), ("GET", {"download_fail_on_dataloss": False})]
        for kind in (HTTP11DownloadHandler, HttpHandler):
            handler = kind(self.crawler)
            found = {
                f"{url} {way}": await result(handler, url, *way)
                for url in sys.argv[1:] for way in ways
            }
            print(json.dumps(found))
            await handler.close()
        return
        yield

settings = {"DOWNLOAD_MAXSIZE": 100, "LOG_ENABLED": False, "TELNETCONSOLE_ENABLED": False}
process = AsyncCrawlerProcess({**settings, "REMOTE_CONTROL_ENABLED": False})
process.crawl(Both)
process.start()
"""


class CannedHandler(StreamRequestHandler):
    def handle(self):
        head = b"".join(takewhile(bytes.strip, self.rfile))
        self.server.owner.append(head)
        self.wfile.write(ANSWERS[head.split()[1].decode().partition("?")[0].strip("/")])
        self.connection.shutdown(socket.SHUT_WR)
        self.rfile.read()


@pytest.mark.parametrize("scheme", ["http", pytest.param("https", marks=pytest.mark.slow)])
def test_it_sends_and_gives_what_scrapys_client_does(runner, authority, scheme):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    server = LoopbackServer(CannedHandler, requests := [], tls=tls if scheme == "https" else None)
    urls = [f"{scheme}://127.0.0.1:{server.server_address[1]}/{name}" for name in ANSWERS]
    urls += [f"{urls[0]}?a=%7e&b#place"]
    try:
        result = runner.start([sys.executable, "-c", BOTH_CLIENTS, *urls]).wait()
    finally:
        server.stop()
    scrapys, ours = map(json.loads, result.log.splitlines())
    assert ours == scrapys
    assert len(set(requests)) == 2 * len(urls)


def parse(pieces):
    parser, body = ResponseParser("GET"), b""
    for piece in pieces:
        rest = piece if parser.head else parser.feed_head(piece)
        if parser.head:
            body += parser.feed_body(rest)
    return parser, body


@seed(1)
@given(st.lists(st.binary(min_size=1)), st.booleans(), st.integers(1, 40))
def test_a_response_is_the_same_in_pieces_of_any_size(parts, is_chunked, size):
    body = b"".join(parts)
    if is_chunked:
        sent = CHUNKED + b"".join(b"%x\r\n%b\r\n" % (len(part), part) for part in [*parts, b""])
    else:
        sent = OK + b"Content-Length: %d\r\n\r\n" % len(body) + body
    sent = b"HTTP/1.1 100 Continue\r\n\r\n" + sent + b"next"
    parser, found = parse(sent[start : start + size] for start in range(0, len(sent), size))
    assert (parser.head.status, found, parser.is_done, parser.unread) == (200, body, True, b"next")


@pytest.mark.parametrize("start", [OK + b"A: ", CHUNKED + b"1;", CHUNKED + b"0\r\nA: "])
def test_a_line_without_end_is_given_up(start):
    with pytest.raises(BadResponse):
        parse([start, b"x" * LONGEST_HEAD, b"x"])


@pytest.mark.parametrize(
    "how",
    [
        {"method": "POST"},
        {"body": "a"},
        {"meta": {"proxy": "http://127.0.0.1:1"}},
        {"headers": {"A": "1\r\nB: 2"}},
        {"headers": {"A b": "1"}},
        {"url": "http://127.0.0.1/a b", "meta": {"verbatim_url": True}},
        {"url": "http://me@127.0.0.1/"},
    ],
)
def test_any_other_request_is_left_to_scrapy(how):
    assert as_plain(Request("http://127.0.0.1/"))
    assert as_plain(Request(**{"url": "http://127.0.0.1/", **how})) is None


def test_the_host_is_named_as_a_browser_names_it():
    plain = as_plain(Request("https://[::1]:443/a?b#c"))
    assert plain.origin == (True, "::1", 443)
    assert plain.message == b"GET /a?b HTTP/1.1\r\nHost: [::1]\r\n\r\n"


class ForgetfulHandler(StreamRequestHandler):
    """Answers one request, and hangs up on the next as if the connection had been idle too long."""

    def handle(self):
        paths = []
        self.server.owner.append(paths)
        while len(paths) < 2 and (head := b"".join(takewhile(bytes.strip, self.rfile))):
            paths.append(head.split()[1].decode())
            if len(paths) == 1:
                body = page("/a", "/b", title=paths[0]).encode()
                self.wfile.write(OK + b"Content-Length: %d\r\n\r\n" % len(body) + body)


@pytest.mark.reads_inline
def test_a_connection_is_used_again_and_its_loss_costs_no_retry(crawl):
    server = LoopbackServer(ForgetfulHandler, connections := [])
    try:
        result = crawl(f"http://127.0.0.1:{server.server_address[1]}/", "-s", "RETRY_ENABLED=0")
    finally:
        server.stop()
    assert (result.status, set(result.pages)) == (0, {"/", "/a", "/b"})
    assert connections[0] == ["/robots.txt", "/"]
