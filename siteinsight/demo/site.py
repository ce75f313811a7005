"""What the sample site answers at each path: site.toml, put through the templates."""

import tomllib
from dataclasses import dataclass
from http import HTTPStatus
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined

from siteinsight.demo.pictures import draw_still_life

DATA = files(__package__)
HTML = "text/html; charset=utf-8"
FILE_TYPES = {
    "/robots.txt": "text/plain; charset=utf-8",
    "/sitemap.xml": "application/xml",
    "/style.css": "text/css",
    "/logo.svg": "image/svg+xml",
}


@dataclass(frozen=True)
class Answer:
    body: bytes = b""
    content_type: str = HTML
    status: HTTPStatus = HTTPStatus.OK
    location: str | None = None


class SampleSite:
    def __init__(self, origin: str) -> None:
        content = tomllib.loads((DATA / "site.toml").read_text(encoding="utf-8"))
        self._redirects: dict[str, str] = content["redirects"]
        self._pages = {page["path"]: page for page in content["pages"]}
        self._pictures = {
            f"/images/{picture['name']}.jpg": picture["pots"]
            for page in content["pages"]
            for picture in page.get("pictures", [])
            if "pots" in picture
        }
        self._templates = Environment(
            loader=FunctionLoader(_read_template),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.globals.update(origin=origin, pages=content["pages"])

    def answer(self, path: str) -> Answer:
        if page := self._pages.get(path):
            return Answer(self._render(f"{page['template']}.html", page=page))
        if pots := self._pictures.get(path):
            return Answer(draw_still_life(pots, seed=path), "image/jpeg")
        if target := self._redirects.get(path):
            return Answer(status=HTTPStatus.MOVED_PERMANENTLY, location=target)
        if content_type := FILE_TYPES.get(path):
            return Answer(self._render(path.removeprefix("/")), content_type)
        return Answer(self._render("not_found.html"), status=HTTPStatus.NOT_FOUND)

    def _render(self, template: str, **values: Any) -> bytes:
        return self._templates.get_template(template).render(values).encode()


def _read_template(name: str) -> str:
    return (DATA / "templates" / name).read_text(encoding="utf-8")
