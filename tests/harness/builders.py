"""Small pages, redirects and images for test sites."""

import io
import random
from html import escape

from PIL import Image

from tests.harness.server import Reply


def page(*hrefs, title="A page", body="", images=(), head=""):
    """HTML that links to each href. `body` and `head` are markup; the rest is escaped."""
    links = "".join(f'<a href="{escape(href)}">link {n}</a>\n' for n, href in enumerate(hrefs))
    pictures = "".join(f'<img src="{escape(src)}" alt="A picture">\n' for src in images)
    return (
        f'<!doctype html><html lang="en"><head><title>{escape(title)}</title>{head}</head>'
        f"<body><h1>{escape(title)}</h1>{body}{pictures}{links}</body></html>"
    )


def redirect(to, status=302):
    return Reply(status=status, headers={"Location": to})


def png(width=40, height=30, seed=0):
    """The bytes of a PNG; different seeds give different bytes."""
    pixels = random.Random(seed).randbytes(4 * 4 * 3)
    buffer = io.BytesIO()
    Image.frombytes("RGB", (4, 4), pixels).resize((width, height)).save(buffer, "PNG")
    return buffer.getvalue()
