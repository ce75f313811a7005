"""From the pages of one language to the links worth adding among them."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice, starmap
from typing import NamedTuple
from urllib.parse import urlsplit

from siteinsight.errors import SiteInsightError
from siteinsight.suggestions.inlinks import Inlinks
from siteinsight.suggestions.markup import can_link, parsed
from siteinsight.suggestions.mentions import as_anchor, mentions_in
from siteinsight.suggestions.names import Name, Titled, as_name, is_coined, names_of, other_numbers
from siteinsight.suggestions.phrase_index import PhraseIndex, folded, places_of, tokens_of
from siteinsight.suggestions.prose import Prose
from siteinsight.suggestions.vocabulary import Topic, Vocabulary, likeness

_TARGET_TYPES = ("article", "product")
_MOST_A_PAGE, _MOST_TRIED_A_PAGE = 3, 8
# A name such as "pg_dump" that is code in one place is code in most, so no more pages are parsed.
_REFUSALS_OF_CODE = 2
# Of a target's mentions, only so many are weighed, those on the pages of highest rank.
_MOST_WEIGHED = 8
_MOST_SAMPLED = 150
# A phrase on more of the pages than this is the site's everyday language.
_EVERYDAY_SHARE, _EVERYDAY_PAGES = 0.1, 20
# The commoner the words, the more the text around them must be on the target's subject.
_LIKENESS_OF_A_PROPER_NAME, _LIKENESS_OF_A_PRODUCT = 0.025, 0.05
_LIKENESS_IN_A_SECTION, _LIKENESS_ACROSS_SECTIONS = 0.11, 0.17
_AROUND = 700

# In the database, so that memory does not grow with them.
_MENTION = """CREATE TEMP TABLE mention (
    from_id INTEGER, to_id INTEGER, phrase TEXT, start INTEGER, context TEXT)"""
_UNREPEATED = """
SELECT to_id, from_id, phrase, start FROM mention
JOIN page ON url_id = from_id JOIN url ON id = from_id
WHERE from_id != to_id AND NOT search_nofollow
AND context IN (SELECT context FROM mention GROUP BY context HAVING min(from_id) = max(from_id))
AND phrase IN (SELECT phrase FROM mention GROUP BY phrase HAVING count(DISTINCT from_id) <= ?)
ORDER BY to_id, pagerank DESC, url, start
"""


class Suggestion(NamedTuple):
    from_id: int
    to_id: int
    anchor: str
    sentence: str


class _Found(NamedTuple):
    to_id: int
    from_id: int
    phrase: str
    start: int


def choose_links(
    db: sqlite3.Connection,
    pages: Sequence[Titled],
    prose: Prose,
    inlinks: Inlinks,
) -> Iterator[Suggestion]:
    """`pages` are in URL order."""
    best = _candidates(db, pages, prose, inlinks)
    place = {page.id: n for n, page in enumerate(pages)}
    best.sort(key=lambda each: (-each[0], place[each[1].from_id], each[1].anchor))
    return _linkable([suggestion for _, suggestion in best], prose)


def _candidates(
    db: sqlite3.Connection, pages: Sequence[Titled], prose: Prose, inlinks: Inlinks
) -> list[tuple[float, Suggestion]]:
    """A step of its own, so that the site's names are freed before these are sorted."""
    # A listing's text is other pages'. Its title can still make a name ambiguous.
    sources = [page.id for page in pages if page.type != "listing"]
    vocabulary = Vocabulary(map(prose.of, sources[:: 1 + len(sources) // _MOST_SAMPLED]))
    targets = (
        (page, inlinks.anchors_of(page.id))
        for page in pages
        if page.type in _TARGET_TYPES and inlinks.are_few(page.id)
    )
    names = names_of(pages, targets, prose, vocabulary)
    _record_mentions(db, sources, names, prose, inlinks)
    everyday = max(_EVERYDAY_SHARE * len(sources), _EVERYDAY_PAGES)
    judge = _Judge({page.id: page for page in pages}, names, prose, inlinks, vocabulary)
    mentions = map(_Found._make, db.execute(_UNREPEATED, (everyday,)))
    by_target = groupby(mentions, lambda found: found.to_id)
    return list(chain.from_iterable(starmap(judge.related, by_target)))


def _record_mentions(
    db: sqlite3.Connection,
    sources: list[int],
    names: dict[str, Name],
    prose: Prose,
    inlinks: Inlinks,
) -> None:
    db.execute("DROP TABLE IF EXISTS temp.mention")
    db.execute(_MENTION)
    index = PhraseIndex(names)
    headed: Counter[str] = Counter()
    for from_id in sources if names else ():
        found = mentions_in(prose.of(from_id), index)
        rows = [(from_id, names[mention.phrase].page_id, *mention) for mention in found]
        db.executemany("INSERT INTO mention VALUES (?, ?, ?, ?, ?)", rows)
        # Other pages have their own "Security considerations". A teaser's heading is a link.
        for phrase in names.keys() & map(as_name, prose.headings_of(from_id)):
            to_id = names[phrase].page_id
            if from_id != to_id and not inlinks.has_link(from_id, to_id):
                headed[phrase] += 1
    db.execute("CREATE INDEX temp.mention_phrase ON mention (phrase, from_id)")
    generic = [phrase for phrase, pages in headed.items() if pages > 1]
    generic += [form for phrase in generic for form in other_numbers(phrase)]
    db.executemany("DELETE FROM mention WHERE phrase = ?", zip(generic))


@dataclass(frozen=True)
class _Judge:
    pages: dict[int, Titled]
    names: dict[str, Name]
    prose: Prose
    inlinks: Inlinks
    vocabulary: Vocabulary

    def related(self, to_id: int, mentions: Iterable[_Found]) -> Iterator[tuple[float, Suggestion]]:
        """With how alike the target and the text around each are."""
        topic: Topic | None = None
        for found, suggestion in islice(self._first_on_each_page(to_id, mentions), _MOST_WEIGHED):
            topic = topic or self.vocabulary.topic_of(self.prose.of(to_id))
            text, start = self.prose.of(found.from_id), found.start
            # The phrase itself proves nothing: "file system" may mean two things.
            around = folded(text[max(start - _AROUND, 0) : start + _AROUND])
            related = likeness(topic, self.vocabulary.topic_of(around.replace(found.phrase, " ")))
            if related >= self._least_likeness(suggestion):
                yield related, suggestion

    def _first_on_each_page(
        self, to_id: int, mentions: Iterable[_Found]
    ) -> Iterator[tuple[_Found, Suggestion]]:
        for from_id, on_page in groupby(mentions, lambda found: found.from_id):
            for found in () if self.inlinks.has_link(from_id, to_id) else on_page:
                text, name = self.prose.of(from_id), self.names[found.phrase]
                written = as_anchor(text, found.start, found.phrase, name)
                if written and not self._means_another(found):
                    yield found, Suggestion(from_id, to_id, *written)
                    break

    def _means_another(self, found: _Found) -> bool:
        """The page is itself called so, or links those words to somewhere else."""
        source, target = self.pages[found.from_id], self.pages[found.to_id]
        own_words = tokens_of(folded(f"{source.h1 or ''} {source.title or ''}"))
        if source.type == target.type and set(tokens_of(found.phrase)).issubset(own_words):
            return True
        linked = folded("\n".join(self.inlinks.texts_from(found.from_id)))
        return next(places_of(found.phrase, linked), None) is not None

    def _least_likeness(self, suggestion: Suggestion) -> float:
        from_id, to_id, anchor, _ = suggestion
        rare_words = self.vocabulary.rare_words_in(anchor)
        is_product = self.pages[to_id].type == "product"
        is_near = _section(self.pages[from_id].url) == _section(self.pages[to_id].url)
        # Two rare words are not side by side by chance, though another section may have its own
        # sense of them. Nor are those of a product's whole name.
        if rare_words > 1 and (is_product or is_near):
            return 0
        if is_product and self.names[folded(anchor)].share == 1:
            return 0
        if is_coined(anchor) or (anchor[0].isupper() and any(map(str.isupper, anchor[1:]))):
            return _LIKENESS_OF_A_PROPER_NAME
        if is_product:
            return _LIKENESS_OF_A_PRODUCT
        if not is_near:
            return _LIKENESS_ACROSS_SECTIONS / (2 if rare_words > 1 else 1)
        return _LIKENESS_IN_A_SECTION / (2 if rare_words and " " in anchor else 1)


def _section(url: str) -> str:
    """Its first folder, unless that is a year."""
    first, *below = urlsplit(url).path.strip("/").split("/")
    return first if below and not first.isdigit() else ""


def _linkable(suggestions: Sequence[Suggestion], prose: Prose) -> Iterator[Suggestion]:
    """The first few for each page that its HTML has room for."""
    by_source = defaultdict(list)
    for suggestion in suggestions:
        by_source[suggestion.from_id].append(suggestion)
    has_room: set[Suggestion] = set()
    refused: Counter[str] = Counter()
    given: Counter[int] = Counter()
    received: Counter[int] = Counter()

    def is_wanted(suggestion: Suggestion) -> bool:
        from_id, to_id, anchor, _ = suggestion
        is_code = refused[anchor] >= _REFUSALS_OF_CODE and (is_coined(anchor) or anchor.isupper())
        return not is_code and max(given[from_id], received[to_id]) < _MOST_A_PAGE

    for suggestion in filter(is_wanted, suggestions):
        # Parsing is slow, so all of a page's are tried at once.
        if on_page := by_source.pop(suggestion.from_id, None):
            has_room.update(_with_room(suggestion.from_id, filter(is_wanted, on_page), prose))
        if suggestion in has_room:
            given[suggestion.from_id] += 1
            received[suggestion.to_id] += 1
            yield suggestion
        else:
            refused[suggestion.anchor] += 1


def _with_room(from_id: int, suggestions: Iterable[Suggestion], prose: Prose) -> list[Suggestion]:
    try:
        tree = parsed(prose.page(from_id).html())
    except SiteInsightError:
        prose.unread.add(from_id)
        return []
    tried = islice(suggestions, _MOST_TRIED_A_PAGE)
    return [each for each in tried if can_link(tree, each.anchor, each.sentence)]
