"""What is a page's own once the theme is taken away, and where it stands in the site."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from siteinsight.analysis.site.survey import Page, Survey, Thing, folder_of
from siteinsight.analysis.site.vocabulary import word_groups
from siteinsight.items import PAGE_TYPES
from siteinsight.reader.profile import Mark, Numbers, signal_names

Column = NDArray[np.float64]
Measures = dict[str, Column]
_Total = Callable[[NDArray[Any]], Column]

_LONG_LINE = 120
_SENTENCE = 48
_MOSTLY = 0.5
_LEADING_LINES = 8
_LEAST_LOG_CHANCE = -8
_NUMBERED_PAGE = re.compile(r"[/?&_-](?:page|paged)[/=_-]?\d+(?:[/&.]|$)")


def measure(pages: list[Page], start: int, survey: Survey) -> Measures:
    """A column each, for the pages from place `start` in the survey."""
    counted = np.array(survey.is_counted[start : start + len(pages)])
    own_urls = survey.url_hashes[start : start + len(pages)]
    measures = {
        **_first_verdict(pages),
        **_text(pages, counted, survey),
        **_links(pages, own_urls, survey),
        **_images(pages, counted, survey),
        **_words(pages, survey),
        **_standing(pages, own_urls, survey),
    }
    is_second_hand = measures["unique_share"] < _MOSTLY
    for kind in ("article", "product"):
        measures[f"{kind}_teasers"] *= is_second_hand
    return measures


def _joined(parts: list[Numbers]) -> tuple[Numbers, NDArray[np.intp], _Total]:
    """All pages' rows, the page of each, and a function that sums a column by page."""
    owners = np.repeat(np.arange(len(parts)), list(map(len, parts)))

    def total(column: NDArray[Any]) -> Column:
        return np.bincount(owners, column, len(parts)).astype(np.float64)

    return np.concatenate(parts), owners, total


def _has(marks: Numbers, mark: Mark) -> NDArray[np.bool_]:
    return marks & int(mark) > 0


def _first_verdict(pages: list[Page]) -> Measures:
    table = np.array([page.profile.signals for page in pages], np.float64)
    scores, signals = table[:, : len(PAGE_TYPES)], table[:, len(PAGE_TYPES) :]
    logs = scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
    odds = np.maximum(logs, _LEAST_LOG_CHANCE) - _LEAST_LOG_CHANCE
    return {
        **{f"chance_{kind}": np.exp(logs[:, n]) for n, kind in enumerate(PAGE_TYPES)},
        **{f"odds_{kind}": np.expm1(odds[:, n]) for n, kind in enumerate(PAGE_TYPES)},
        **dict(zip(signal_names(), signals.T, strict=True)),
    }


def _text(pages: list[Page], counted: NDArray[np.bool_], survey: Survey) -> Measures:
    lines, owners, total = _joined([page.profile.lines for page in pages])
    hashes, openings, size, linked, marks = lines.T
    own = ~survey.is_theme(Thing.LINE, hashes)
    elsewhere = survey.pages_with(Thing.OPENING, openings) - counted[owners]
    unique, borrowed = own & (elsewhere <= 0), own & (elsewhere > 0)
    heading, main = own & _has(marks, Mark.HEADING), _has(marks, Mark.MAIN_TEXT)
    price, is_link = own & _has(marks, Mark.PRICE), 2 * linked > size
    prose = (size >= _SENTENCE) & ~is_link
    own_lines = total(own)
    # Each own line's place among its page's own lines.
    place = np.cumsum(own) - np.r_[0, np.cumsum(own_lines)][owners]
    leading, is_first = own & (place <= _LEADING_LINES), own & (place == 1)
    own_text = total(own * size)
    return {
        "own_text": own_text,
        "own_lines": own_lines,
        "own_main_text": total((own & main) * size),
        "own_share": own_text / (total(size) + 1),
        "unique_text": total(unique * size),
        "unique_share": total(unique * size) / (own_text + 1),
        "unique_prose": total((unique & prose) * size),
        "unique_prose_share": total((unique & prose) * size) / (own_text + 1),
        "unique_paragraphs": total(unique & (size >= _LONG_LINE)),
        "unique_lines": total(unique),
        "borrowed_paragraphs": total(borrowed & prose),
        "borrowed_line_share": total(borrowed) / (own_lines + 1),
        "own_link_share": total(own * linked) / (own_text + 1),
        "own_link_lines": total(own & is_link),
        "own_link_line_share": total(own & is_link) / (own_lines + 1),
        "own_headings": total(heading & ~is_link),
        "own_linked_headings": total(heading & is_link),
        "leading_linked_headings": total(leading & heading & is_link),
        "leading_links": total(leading & is_link),
        "opens_with_link": total(is_first & is_link),
        "own_prices": total(price),
        "leading_prices": total(leading & price),
        "own_dates": total(own & _has(marks, Mark.DATE)),
        "leading_dates": total(leading & _has(marks, Mark.DATE)),
    }


def _links(pages: list[Page], own_urls: Numbers, survey: Survey) -> Measures:
    links, owners, total = _joined([page.profile.links for page in pages])
    targets, texts, marks = links.T
    is_theme = survey.is_theme(Thing.TARGET, targets) | _has(marks, Mark.NAVIGATION)
    own = ~is_theme & (targets != own_urls[owners])
    internal = own & _has(marks, Mark.INTERNAL)
    titled = internal & (texts != 0) & (survey.pages_with(Thing.NAME, texts) > 0)
    leads_to = survey.first_type_at(targets)
    return {
        "own_internal_links": total(internal),
        "own_external_links": total(own & ~internal),
        "title_links": total(titled),
        "title_link_share": total(titled) / (total(internal) + 1),
        **{
            f"{kind}_teasers": total(titled & (leads_to == PAGE_TYPES.index(kind)))
            for kind in ("article", "product")
        },
        "links_to_itself": total((targets == own_urls[owners]) & ~_has(marks, Mark.NAVIGATION)),
        **{
            f"links_to_{kind}": total(internal & (leads_to == n))
            for n, kind in enumerate(PAGE_TYPES)
        },
    }


def _images(pages: list[Page], counted: NDArray[np.bool_], survey: Survey) -> Measures:
    images, owners, total = _joined([page.profile.images for page in pages])
    own = ~survey.is_theme(Thing.IMAGE, images)
    unique = own & (survey.pages_with(Thing.IMAGE, images) <= counted[owners])
    return {"own_images": total(own), "unique_images": total(unique)}


def _words(pages: list[Page], survey: Survey) -> Measures:
    words, _, total = _joined([page.profile.words for page in pages])
    own = ~survey.is_everywhere(Thing.WORD, words)
    return {
        name: np.minimum(total(own & np.isin(words, group)), 1)
        for name, group in word_groups().items()
    }


def _standing(pages: list[Page], own_urls: Numbers, survey: Survey) -> Measures:
    names = np.array([page.profile.names for page in pages])
    is_own_name = (names != 0) & ~survey.is_theme(Thing.NAME, names)
    linked_by_name = survey.pages_with(Thing.LINK_TEXT, names) * is_own_name
    in_theme = survey.is_theme(Thing.TARGET, own_urls)
    folders = [folder_of(page.url) for page in pages]
    columns = {
        "in_menu": survey.is_theme(Thing.MENU_TARGET, own_urls),
        "in_theme": in_theme,
        "inlinks": survey.pages_with(Thing.TARGET, own_urls) * ~in_theme,
        "linked_by_name": linked_by_name.max(axis=1) * ~in_theme,
        "has_own_heading": is_own_name[:, 0],
        "has_own_title": is_own_name[:, 1],
        "namesakes": (survey.pages_with(Thing.NAME, names) * is_own_name).max(axis=1) > 1,
        "children": [survey.children[folder_of(p.url)] * ("?" not in p.url) for p in pages],
        "address_steps": [folder.count("/") - 2 for folder in folders],
        "address_query": ["?" in page.url for page in pages],
        "address_page_number": [bool(_NUMBERED_PAGE.search(page.url)) for page in pages],
    }
    return {name: np.array(column, np.float64) for name, column in columns.items()}
