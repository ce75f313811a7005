"""How telling each word is on one site, which stands in for a dictionary of its language."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise, repeat
from math import hypot, log, sqrt
from operator import mul
from typing import NamedTuple

from siteinsight.suggestions.phrase_index import folded, is_unspaced, tokens_of

_OPENING_CHARACTERS = 2_000
_FILLER_SHARE, _SHORT_FILLER_SHARE = 0.5, 0.12
_MOST_HOLDERS_IF_RARE = 6
_LONGEST_SHORT = 4
# Of a filler. On a small site, two pages that speak of a tent are a large share.
_FEWEST_HOLDERS = 4


class Topic(NamedTuple):
    """A TF-IDF vector."""

    weights: dict[str, float]
    length: float


class Vocabulary:
    def __init__(self, sample: Iterable[str]) -> None:
        self._holders: Counter[str] = Counter()
        self._as_written: set[str] = set()
        self._pages = 0
        for text in filter(None, sample):
            self._holders.update(set(_terms(text[:_OPENING_CHARACTERS])))
            self._as_written.update(tokens_of(text[:_OPENING_CHARACTERS]))
            self._pages += 1
        self._unmet = log(self._pages + 2)
        self._weights = {term: self._unmet - log(n + 1) for term, n in self._holders.items()}

    def weight(self, phrase: str) -> float:
        return sum([self._weights.get(term, self._unmet) for term in _terms(phrase)])

    def is_filler(self, folded_word: str) -> bool:
        """Such as "the" or "with", which no name begins or ends with."""
        share = _SHORT_FILLER_SHARE if len(folded_word) <= _LONGEST_SHORT else _FILLER_SHARE
        return self._holders[folded_word] >= max(share * self._pages, _FEWEST_HOLDERS)

    def rare_words_in(self, phrase: str) -> int:
        return sum(self._holders[term] <= _MOST_HOLDERS_IF_RARE for term in _terms(phrase))

    def is_article(self, folded_word: str) -> bool:
        """Such as "the" or "el", or else as short and as common."""
        is_common = self._holders[folded_word] >= _FILLER_SHARE * self._pages
        return is_common and len(folded_word) < _LONGEST_SHORT

    def is_ordinary(self, folded_word: str) -> bool:
        """The site writes it in lower case too."""
        return folded_word in self._as_written

    def topic_of(self, text: str) -> Topic:
        """Of its opening."""
        counts = Counter(_terms(text[:_OPENING_CHARACTERS]))
        rarities = map(self._weights.get, counts, repeat(self._unmet))
        weights = list(map(mul, map(sqrt, counts.values()), rarities))
        return Topic(dict(zip(counts, weights, strict=True)), hypot(*weights) or 1)


def likeness(one: Topic, other: Topic) -> float:
    """The cosine of two topics."""
    (ours, our_length), (theirs, their_length) = one, other
    shared = sorted(ours.keys() & theirs.keys())
    return sum([ours[term] / our_length * (theirs[term] / their_length) for term in shared])


def _terms(text: str) -> list[str]:
    """Where there are no spaces, two letters in a row stand in for a word."""
    tokens = tokens_of(folded(text))
    if not is_unspaced(text):
        return tokens
    pairs = pairwise([*tokens, ""])
    return [first + second if is_unspaced(first) else first for first, second in pairs]
