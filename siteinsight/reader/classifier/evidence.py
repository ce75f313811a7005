"""The reasons for a type: what the model weighed most, said as facts about the page."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from siteinsight.reader.classifier.model import Scores, Weighing
from siteinsight.reader.classifier.signals import Signals

_MIN_REASONS = 3
_MAX_REASONS = 5
# A fourth or fifth reason must weigh this much beside the first.
_MIN_SHARE = 0.2
_QUOTED_WORDS = 3
_MIN_WORD_SUPPORT = 0.1
_MIN_WORD_LETTERS = 4
# What a page has tells a reader more than what it lacks.
_ABSENCE_DISCOUNT = 0.4


class _Fact(NamedTuple):
    """A sentence about the first of `signals`, which stands for the weight of them all."""

    signals: str
    present: str
    absent: str | None = None


_FACTS = (
    _Fact("address_home", "it is the site's home page"),
    _Fact("address_slug", "its address ends in a name of {n} word{s}"),
    _Fact("address_year", "its address holds a year"),
    _Fact("author_named", "it names an author"),
    _Fact("declared_products", "its structured data describes {n} product{s}"),
    _Fact("declared_article", "its structured data describes an article"),
    _Fact("declared_gallery", "its structured data describes a gallery"),
    _Fact("declared_list", "its structured data describes a list of things"),
    _Fact("declared_discussion", "its structured data describes a discussion"),
    _Fact("declared_business", "its structured data describes a business or service"),
    _Fact("shared_product", "its sharing tags call it a product"),
    _Fact("shared_article", "its sharing tags call it an article"),
    _Fact("shared_price", "its sharing tags give a price"),
    _Fact("shared_date", "its sharing tags give a date of publication"),
    _Fact("characters main_characters", "it has {n} character{s} of text", "it has no text"),
    _Fact(
        "long_paragraphs longest_paragraph mean_paragraph prose_share",
        "it has {n} long paragraph{s}",
        "it has no long paragraph",
    ),
    _Fact(
        "prose_run_share prose_run prose_blocks",
        "one run of paragraphs holds {share} of its text",
        "it has no run of paragraphs",
    ),
    _Fact(
        "pictures picture_density bare_pictures", "it shows {n} picture{s}", "it shows no picture"
    ),
    _Fact("mostly_pictures", "it has many pictures and little text"),
    _Fact("gallery_markup", "part of its layout is named as a gallery"),
    _Fact("address_pictures", "its address speaks of pictures"),
    _Fact("picture_links", "it has {n} link{s} to a full-size picture"),
    _Fact("pictured_links", "it has {n} picture{s} leading to another page"),
    _Fact("link_share links", "links make up {share} of its text", "its text holds no link"),
    _Fact("heading_links", "it has {n} linked heading{s}"),
    _Fact("subheadings heading_density", "it has {n} subheading{s}"),
    _Fact("code", "it shows {n} piece{s} of code"),
    _Fact("list_items", "it has {n} list item{s}"),
    _Fact("table_rows", "it has {n} table row{s}"),
    _Fact("buttons", "it has {n} button{s}"),
    _Fact(
        "series series_share series_spacing series_pictures series_label outside_series"
        " before_series",
        "it repeats {n} links of the same form",
        "it has no series of cards or links",
    ),
    _Fact("series_prices", "its repeated entries show {n} price{s}"),
    _Fact("form_fields", "it has a form for a message, an email address or a password"),
    _Fact("prices price_density opening_prices", "it shows {n} price{s}", "it shows no price"),
    _Fact("lead_prices", "a price stands near its top"),
    _Fact("buy_offers", "it offers to buy in {n} place{s}", "it has no buy button"),
    _Fact("single_offer", "it shows a price and a buy button"),
    _Fact("price_without_offer", "it names a price but has no buy button"),
    _Fact("priced_sentences", "it mentions a price within a sentence"),
    _Fact("sentences", "it has {n} paragraph{s} of running text"),
    _Fact("repeated_offers", "it has several prices and several buy buttons"),
    _Fact("priced_button", "it has one price and one button"),
    _Fact("stock_words", "it mentions stock, quantity or an item number"),
    _Fact("sorting_words", "it mentions sorting, filtering or seeing more"),
    _Fact("read_more", "it invites to read more {n} time{s}"),
    _Fact("discussion_words", "it uses {n} word{s} typical of a discussion"),
    _Fact("sales_talk", 'it speaks of "we", "us" or "our"'),
    _Fact("calls_to_action", "it has {n} phrase{s} typical of a service on offer"),
    _Fact("dates", "it shows {n} date{s}"),
    _Fact("lead_date", "a date stands near its top"),
    _Fact("site_matter", "its heading or title is that of an about, contact, login or legal page"),
    _Fact("picture_heading", "its heading or title speaks of pictures"),
)
_FACTS_AND_SIGNALS = [(fact, fact.signals.split()) for fact in _FACTS]
_WORD_PLACES = {
    "address": "its address contains",
    "title": "its title contains",
    "headings": "its headings use",
    "classes": "its layout is named with",
    "targets": "its links lead to addresses with",
    "buttons": "its buttons say",
    "text": "its text uses",
}


def strongest_reasons(signals: Signals, weighing: Weighing, kind: int) -> list[str]:
    reasons = [*_facts(signals, weighing, kind), *_quotations(weighing, kind)]
    reasons.sort(reverse=True)
    floor = max(_MIN_SHARE * reasons[0][0], 0)
    return [
        reason
        for rank, (support, reason) in enumerate(reasons[:_MAX_REASONS])
        if rank < _MIN_REASONS or support > floor
    ]


def _support(scores: Scores, kind: int) -> float:
    return scores[kind] - (sum(scores) - scores[kind]) / (len(scores) - 1)


def _facts(signals: Signals, weighing: Weighing, kind: int) -> Iterator[tuple[float, str]]:
    """The strongest only, as wording one takes longer than weighing it."""
    weighed = []
    for fact, names in _FACTS_AND_SIGNALS:
        if (value := signals.get(names[0], 0)) or fact.absent:
            support = sum([_support(weighing.by_signal[name], kind) for name in names])
            weighed.append((support if value else support * _ABSENCE_DISCOUNT, fact, value))
    least = min(sorted([each[0] for each in weighed])[-_MAX_REASONS:])
    return ((support, _worded(fact, value)) for support, fact, value in weighed if support >= least)


def _worded(fact: _Fact, value: float) -> str:
    if fact.absent and not value:
        return fact.absent
    share = f"{value:.0%}" if value >= 0.01 else "under 1%"
    return fact.present.format(n=f"{value:,.0f}", s="s" * (value != 1), share=share)


def _quotations(weighing: Weighing, kind: int) -> Iterator[tuple[float, str]]:
    by_place = defaultdict(list)
    for (place, word), scores in weighing.by_word.items():
        if (
            len(word) >= _MIN_WORD_LETTERS
            and (support := _support(scores, kind)) >= _MIN_WORD_SUPPORT
        ):
            by_place[place].append((support, word))
    for place, words in by_place.items():
        strongest = sorted(words, reverse=True)[:_QUOTED_WORDS]
        quoted = ", ".join(f'"{word}"' for _, word in strongest)
        yield sum(support for support, _ in strongest), f"{_WORD_PLACES[place]} {quoted}"
