"""Each page's final type and template, written to `crawl.db` and then to its folder."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from siteinsight.analysis.site.evidence import evidence_for, facts_of
from siteinsight.analysis.site.model import shipped_model
from siteinsight.analysis.site.study import Study, study_site
from siteinsight.analysis.site.survey import Page
from siteinsight.analysis.site.template_names import name_templates
from siteinsight.analysis.site.theme_text import without_theme
from siteinsight.items import PAGE_TYPES, PageType
from siteinsight.reader import fingerprint
from siteinsight.reader.profile import PROFILE_PREFIX, Profile
from siteinsight.store.db import profiles
from siteinsight.store.db.profiles import FirstVerdict, Verdict
from siteinsight.store.files.refiling import Refiler, Text

# With fewer pages, what the site repeats cannot be told from chance.
FEWEST_PAGES = 8
# Certainty is for a type that the user has set.
_SUREST = 0.99
_CHUNK = 500


def judge_site(db: sqlite3.Connection, root: Path) -> None:
    """It starts from what was first read, so it gives the same however often it has run before."""
    ids = profiles.profiled_pages(db, PROFILE_PREFIX)
    if not ids:
        return
    study = study_site(lambda: _pages(db, ids), len(ids))
    chunks = [slice(start, start + _CHUNK) for start in range(0, len(ids), _CHUNK)]
    decided = [_decide(study, chunk, profiles.first_verdicts(db, ids[chunk])) for chunk in chunks]
    kinds, chances = map(np.concatenate, zip(*decided, strict=True))
    templates = study.kin.templates.tolist()
    alike = Counter(zip(templates, kinds.tolist(), strict=True))
    names = _template_names(study, alike)
    refiler = Refiler(db, root)
    for chunk in chunks:
        firsts = profiles.first_verdicts(db, ids[chunk])
        facts = _facts(study, chunk, kinds[chunk])
        verdicts = []
        for page, first in enumerate(firsts, chunk.start):
            template, kind = templates[page], int(kinds[page])
            reasons, others = next(facts), alike[template, kind] - 1
            verdict = Verdict(ids[page], names[template], *first.as_stored())
            if _is_open(first, len(ids)):
                verdict = _revised(verdict, first, PAGE_TYPES[kind], chances[page], reasons, others)
            verdicts.append(verdict)
        texts = {
            page_id: own
            for page_id, template in zip(ids[chunk], templates[chunk], strict=True)
            if (own := _remove_theme(db, refiler, page_id, study.theme_text.lines_of(template)))
        }
        refiler.write(verdicts, texts)
    refiler.move_to_their_types()


def _pages(db: sqlite3.Connection, ids: list[int]) -> Iterator[Page]:
    return (Page(url, Profile.from_bytes(stored)) for url, stored in profiles.profiles_of(db, ids))


def _is_open(first: FirstVerdict, pages: int) -> bool:
    return len(first.possible_types) > 1 and pages >= FEWEST_PAGES


def _decide(
    study: Study, chunk: slice, firsts: list[FirstVerdict]
) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """Each page's type, and the chance that it is right if one of its possible types is."""
    model, pages = shipped_model(), len(study.urls)
    possible = [
        first.possible_types if _is_open(first, pages) else [first.type] for first in firsts
    ]
    is_possible = np.array([[kind in kinds for kind in PAGE_TYPES] for kinds in possible])
    # A page without links lists nothing, however like its kin it is.
    has_links = study.kin.measures[chunk, study.names.index("links")] > 0
    was_listing = np.array([first.type == "listing" for first in firsts])
    is_possible[:, PAGE_TYPES.index("listing")] &= has_links | was_listing
    odds = model.log_odds(model.standardised(study.kin.features(chunk)))
    odds = np.where(is_possible, odds, -np.inf)
    return odds.argmax(axis=1), np.exp(odds.max(axis=1) - np.logaddexp.reduce(odds, axis=1))


def _facts(study: Study, chunk: slice, kinds: NDArray[np.intp]) -> Iterator[list[str]]:
    model = shipped_model()
    support = model.support(model.standardised(study.kin.features(chunk)), kinds)
    return facts_of(study.names, study.kin.measures[chunk], support)


def _template_names(study: Study, alike: Counter[tuple[int, int]]) -> list[str]:
    urls = defaultdict(list)
    for url, template in zip(study.urls, study.kin.templates.tolist(), strict=True):
        urls[template].append(url)
    kinds = range(len(PAGE_TYPES))
    commonest = [
        max(kinds, key=lambda kind: alike[template, kind]) for template in range(len(urls))
    ]
    return name_templates([(PAGE_TYPES[kind], urls[n]) for n, kind in enumerate(commonest)])


def _revised(
    verdict: Verdict,
    first: FirstVerdict,
    kind: PageType,
    chance: float,
    facts: list[str],
    alike: int,
) -> Verdict:
    evidence = evidence_for(facts, alike, first.evidence if kind == first.type else [])
    verdict = verdict._replace(
        type=kind, confidence=min(round(float(chance), 2), _SUREST), evidence=evidence
    )
    if kind == first.type:
        return verdict
    return verdict._replace(
        product=first.as_product if kind == "product" else None,
        article=first.as_article if kind == "article" else None,
    )


def _remove_theme(
    db: sqlite3.Connection, refiler: Refiler, page_id: int, theme: set[int]
) -> Text | None:
    """An earlier run, on fewer pages, may have taken for the theme's what is not."""
    as_read = profiles.text_as_read(db, page_id)
    if not (theme or as_read) or not (stored := refiler.text_of(page_id)):
        return None
    text, paragraphs = as_read or stored
    own = (
        without_theme(text, paragraphs, theme)
        if theme and isinstance(text, str)
        else (text, paragraphs)
    )
    if own == stored and not as_read:
        return None
    prints = fingerprint.text_hash(own[0]), fingerprint.sketch(own[0])
    profiles.set_own_text(db, page_id, (text, paragraphs), own[0], *prints)
    return own
