"""Three of Debian's manuals, served by an nginx of our own."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

MANUALS = {
    "Python": Path("/usr/share/doc/python3.11/html"),
    "PostgreSQL": Path("/usr/share/doc/postgresql-doc-15/html"),
    "GIMP": Path("/usr/share/gimp/2.0/help/en"),
}
_PACKAGES = "nginx-light python3.11-doc postgresql-doc-15 gimp-help-en"
_CONFIG = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    types {{
        text/html html; text/css css; application/javascript js; image/png png;
        image/jpeg jpg jpeg; image/gif gif; image/svg+xml svg;
    }}
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    log_not_found off;
    log_format answers '$status $body_bytes_sent $uri';
    access_log access.log answers;
    server {{ listen 127.0.0.1:{port}; root {root}; }}
}}
"""


class Answer(NamedTuple):
    status: int
    body_bytes: int
    path: str


class Server(NamedTuple):
    url: str
    log: Path

    def take_answers(self) -> list[Answer]:
        """Those since the last call."""
        lines = [line.split(" ", 2) for line in self.log.read_text().splitlines()]
        self.log.write_text("")
        return [Answer(int(status), int(size), path) for status, size, path in lines]

    def take_paths(self) -> set[str]:
        return {answer.path for answer in self.take_answers() if answer.status == 200}


@contextmanager
def serving(root: Path) -> Iterator[Server]:
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if not nginx or not (root / "index.html").exists():
        missing = root if nginx else "nginx"
        sys.exit(f"{missing} is missing; on Debian 12, run `apt-get install {_PACKAGES}`.")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "nginx.conf").write_text(_CONFIG.format(port=port, root=root))
        with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
            try:
                # It writes this once it listens.
                while not (folder / "nginx.pid").exists():
                    if process.poll() is not None:
                        sys.exit("nginx did not start; its reason is above.")
                    time.sleep(0.02)
                yield Server(f"http://127.0.0.1:{port}/", folder / "access.log")
            finally:
                process.terminate()


def reachable_pages(root: Path) -> set[str]:
    """The paths that links lead to from the front page, found on disk with no crawler."""
    found, waiting = {"/index.html"}, ["/index.html"]
    while waiting:
        path = waiting.pop()
        links = LexborHTMLParser((root / path[1:]).read_bytes()).css("a[href]")
        for href in {(link.attributes["href"] or "").partition("#")[0] for link in links}:
            target = urlsplit(urljoin(path, href.strip()))
            page = unquote(target.path)
            is_new = not target.netloc and page.endswith(".html") and page not in found
            if is_new and (root / page[1:]).is_file():
                found.add(page)
                waiting.append(page)
    return found
