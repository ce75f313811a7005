"""A page as rows of `crawl.db`. They are worked out first, so a bad item leaves nothing behind."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from siteinsight.items import Flaw, Matches, Reading
from siteinsight.store.db.profiles import detail_columns, first_verdict_of
from siteinsight.store.db.urls import MAX_RECORDED_URL
from siteinsight.store.json_text import as_json
from siteinsight.urls import is_web_url
from siteinsight.words import count_words

# In `search_noindex`: a noindex that a release before format 5 would not have seen.
GOOGLEBOT_ALONE = 2
_SMALLEST_PICTURE = 100
_MAX_DETAIL = 500
_JSON = json.JSONEncoder(ensure_ascii=False)
_ITEM_COLUMNS = ("type", "title", "description", "canonical", "language")


class PageRows(NamedTuple):
    page: dict[str, object]
    text: tuple[str | None, bytes | None, str | None, str]
    canonical: str | None
    # URL, kind, and the columns `lacks_alt` and `is_loaded`.
    assets: list[tuple[str, str, bool, bool]]
    alternates: list[tuple[str, str]]
    head_links: list[str]
    flaws: list[Flaw]
    extracted: dict[str, Matches]
    entities: tuple[str, bool]
    detail: str
    # The first verdict, and the profile.
    profile: tuple[bytes, bytes] | None


def page_rows(reading: Reading, body_hash: str, last_modified: str | None) -> PageRows:
    item = reading.item
    page: dict[str, object] = {
        **{name: _as_text(getattr(item, name)) for name in _ITEM_COLUMNS},
        **detail_columns(item.product, item.article),
        "confidence": float(item.confidence),
        "evidence": _JSON.encode(item.evidence),
        "noindex": "noindex" in item.robots or "noindex" in reading.search_robots,
        "search_noindex": _search_noindex(reading),
        "search_nofollow": "nofollow" in reading.search_robots,
        "h1": reading.h1,
        "words": count_words(item.text),
        "script_shell": reading.is_script_shell,
        "last_modified": last_modified,
        "h1_count": reading.h1_count,
        "has_product_data": reading.has_product_data,
        "body_hash": body_hash,
    }
    lack = f", not rendered: {reading.not_rendered}" if reading.not_rendered else ""
    is_obeyed = is_web_url(item.canonical or "") and not reading.is_canonical_ignored
    return PageRows(
        page=page,
        text=(reading.text_hash, reading.sketch, _picture(reading), "\n".join(reading.anchors)),
        canonical=item.canonical if is_obeyed else None,
        assets=list(_assets(reading)),
        alternates=reading.alternates,
        head_links=reading.head_links,
        flaws=[_clipped(flaw) for flaw in reading.flaws],
        extracted=_extracted(reading),
        entities=(reading.entities, reading.has_every_entity),
        detail=f"stored{lack}",
        profile=(as_json(list(first_verdict_of(reading))), reading.profile)
        if reading.profile
        else None,
    )


def _clipped(flaw: Flaw) -> Flaw:
    """The detail of a link's flaw may be an address, which is of use only whole."""
    if flaw.url:
        return Flaw(flaw.kind, flaw.detail[:MAX_RECORDED_URL], flaw.url[:MAX_RECORDED_URL])
    return Flaw(flaw.kind, flaw.detail[:_MAX_DETAIL])


def _extracted(reading: Reading) -> dict[str, Matches]:
    """A pipeline may have tidied a name's values. One that it left out stays as it was read."""
    found, given = dict(reading.extracted), reading.item.get("extracted")
    for name in found if isinstance(given, dict) else ():
        if (values := given.get(name)) is not None:
            values = values if isinstance(values, list | tuple) else [values]
            found[name] = found[name]._replace(values=list(map(str, values)))
    return found


def _search_noindex(reading: Reading) -> int:
    if "noindex" not in reading.search_robots:
        return 0
    return 1 if "noindex" in reading.item.robots else GOOGLEBOT_ALONE


def _as_text(value: object) -> str | None:
    """A user's pipeline may have put anything there."""
    return None if value is None else str(value)


def _picture(reading: Reading) -> str | None:
    """The first saved image that is the product's own, and no logo, icon or strip."""
    own = reading.product and reading.product["images"]
    for image in reading.item.images:
        if own is not None and image["url"] not in own:
            continue
        shorter, longer = sorted((image.get("width") or 0, image.get("height") or 0))
        is_logo = "logo" in image.get("path", "").lower()
        if shorter >= _SMALLEST_PICTURE and longer < 3 * shorter and not is_logo:
            return image.get("path")
    return None


def _assets(reading: Reading) -> Iterator[tuple[str, str, bool, bool]]:
    item = reading.item
    without_alt = {image["url"] for image in item.images if image.get("alt", "") is None}
    without_alt.difference_update(reading.images_needing_no_alt)
    saved, unloaded = dict.fromkeys(i["url"] for i in item.images), set(reading.unloaded_images)
    yield from ((url, "image", url in without_alt, url not in unloaded) for url in saved)
    for kind, urls in (
        # A thumbnail has become the item's image if the link from it was none.
        ("picture", [url for url in reading.pictures if url not in saved]),
        ("social", reading.social_images),
        ("stylesheet", item.assets.get("stylesheets")),
        ("script", item.assets.get("scripts")),
        ("font", item.assets.get("fonts")),
        ("media", item.assets.get("media")),
        ("icon", item.assets.get("icons")),
    ):
        yield from ((url, kind, False, True) for url in urls or ())
