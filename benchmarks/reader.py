"""Score `read_page` on a labelled corpus, beside Resiliparse and trafilatura."""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from decimal import Decimal
from pathlib import Path
from statistics import mean

import trafilatura
from resiliparse.extract.html2text import extract_plain_text
from w3lib.encoding import html_to_unicode

from siteinsight import read_page
from siteinsight.items import PAGE_TYPES, PageItem
from siteinsight.reader.page import read_document
from training import main_text as text_training
from training.corpus import Page, read_corpus
from training.page_types import validation
from training.page_types.examples import example_of
from training.page_types.small_pages import small_pages

_PRODUCT_FIELDS = ("price", "sku", "availability")
_EXTRACTORS: dict[str, Callable[[Page], str | None]] = {
    "read_page": lambda page: read_page(page.url, page.body).text,
    "Resiliparse": lambda page: extract_plain_text(
        html_to_unicode(None, page.body)[1], main_content=True
    ),
    "trafilatura": lambda page: trafilatura.extract(page.body),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.reader", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with labels.jsonl.gz and pages/")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth page")
    arguments = parser.parse_args()
    pages = list(read_corpus(arguments.corpus, arguments.every))
    corpus = [example_of(page) for page in pages]
    models = validation.held_out_models(corpus, [example_of(page) for page in small_pages()])
    print(*validation.report(models, corpus), sep="\n")

    # The shipped model has seen these pages, so each is read as its cross-validated type.
    kinds = [PAGE_TYPES[validation.choice(row)] for row in validation.scores_of(models, corpus)]
    items = [
        read_document(page.url, page.body, page_types=[kind]).item
        for page, kind in zip(pages, kinds, strict=True)
    ]
    # Likewise for the line scorer, which is trained again on each fold.
    own_text_f1 = text_training.cross_validate(text_training.load_pages(arguments.corpus), 3)["all"]
    print("", *_product_report(pages, items), "", *_text_report(pages, own_text_f1), sep="\n")


def _product_report(pages: list[Page], items: list[PageItem]) -> Iterator[str]:
    for field in _PRODUCT_FIELDS:
        normal = Decimal if field == "price" else str
        hits = given = expected = 0
        for page, item in zip(pages, items, strict=True):
            if (accepted := page.label.get(field)) is not None:
                value = item.product.get(field) if item.product else None
                expected += bool(accepted)
                given += value is not None
                hits += value is not None and normal(str(value)) in map(normal, accepted)
        yield f"{field:14}F1 {validation.f1(hits, given, expected):.3f} on {expected} pages"


def _text_report(pages: list[Page], own_f1: float) -> Iterator[str]:
    seconds: dict[str, float] = defaultdict(float)
    scores = defaultdict(list)
    for page in pages:
        texts = {}
        for name, extract in _EXTRACTORS.items():
            started = time.process_time()
            texts[name] = extract(page)
            seconds[name] += time.process_time() - started
        if truth := page.label.get("main_content"):
            for name, text in texts.items():
                scores[name].append(text_training.word_f1(text or "", truth))
    scores["read_page"] = [own_f1]
    yield f"{'':14}{'main text word F1':>18}{'CPU ms a page':>15}"
    for name in _EXTRACTORS:
        yield f"{name:14}{mean(scores[name]):18.3f}{1000 * seconds[name] / len(pages):15.1f}"
    share = seconds["read_page"] / seconds["trafilatura"]
    yield f"read_page takes {share:.0%} of trafilatura's CPU"


if __name__ == "__main__":
    main()
