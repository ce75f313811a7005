"""What the scorer sees of each line: its shape, its place, and the boxes and lines around it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from siteinsight.reader.main_text.layout import Layout

Floats = NDArray[np.float64]
# The number of the parent's lineage, and a box's words, of which the first is its tag.
_Lineage = tuple[int, tuple[str, ...]]

_KINDS = {
    f"<{tag}>": kind
    for kind, tags in enumerate(("p", "h1", "h2 h3 h4 h5 h6", "li dd dt", "tr", "pre"), start=1)
    for tag in tags.split()
}
_KIND_COLUMNS = np.eye(max(_KINDS.values()) + 1)[:, 1:]
_SENTENCE_ENDS = frozenset('.!?:\u201d"\u3002\uff01\uff1f\u0964\u061f')
_CUT_SHORT = ("...", "\u2026", "\u2026]")
_WORD = re.compile(r"[^\W\d]+|[\u00a9$\u20ac\u00a3|@]")
_OPENING_CHARACTERS = 32
_PROSE_BYTES = 80
_ANCESTORS = 4
_TEMPLATE_WORDS = 3
_CURRENCY = re.compile("[$\u20ac\u00a3\u00a5\u20b9]")
_WINDOWS = np.array([1, 3, 10])


def opening_words(text: str) -> list[str]:
    return _WORD.findall(text[:_OPENING_CHARACTERS].lower())


class Features:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        lines, boxes = layout.lines, layout.boxes
        self._texts = [line.text for line in lines]
        # In UTF-8 a Chinese or Japanese sentence is about as long as its English translation.
        self.sizes = _floats(map(len, map(str.encode, self._texts)))
        self._box = np.array([line.box for line in lines])
        starts = np.array([box.start for box in boxes])
        ends = np.array([box.end for box in boxes])
        parents = np.array([box.parent for box in boxes])

        # Spans of lines around each line: ever larger boxes, then windows before and after.
        heights = ends - starts
        # A box that fills its parent comes just after it.
        outermost = np.maximum.accumulate(np.arange(len(boxes)) * (heights < heights[parents]))
        step = parents[outermost]
        levels = [np.where(heights[self._box] > 1, self._box, step[self._box])]
        while len(levels) < _ANCESTORS:
            levels.append(step[levels[-1]])
        self._ancestors = np.array(levels)
        here, count = np.arange(len(lines)), len(lines)
        near = _WINDOWS[:, None] + 0 * here
        before, after = np.maximum(here - near, 0), np.minimum(here + 1 + near, count)
        at = here + 0 * near
        self._from = np.concatenate([starts[self._ancestors], before, at + 1, [0 * here, here + 1]])
        self._to = np.concatenate([ends[self._ancestors], at, after, [here, 0 * here + count]])
        self._span_sizes = self._span_sums(self.sizes) + 1

        # Most boxes repeat the lineage of another: the same words, within the same lineage.
        self._lineages: dict[_Lineage, int] = {}
        of_box, number = [0], self._lineages.setdefault
        for box in boxes[1:]:
            of_box.append(number((of_box[box.parent], box.words), len(self._lineages) + 1))
        self._lineage = np.array(of_box)

        # Lines of one template, such as the titles of all cards, tend to share a fate.
        numbers: dict[_Lineage, int] = {}
        templates = [0]
        for parent, words in self._lineages:
            key = (templates[parent], words[:_TEMPLATE_WORDS])
            templates.append(numbers.setdefault(key, len(numbers) + 1))
        self._template = np.array(templates)[self._lineage[self._box]]

    def of_page(
        self, name_weights: Mapping[str, float], word_weights: Mapping[str, float]
    ) -> Floats:
        """One row a feature, one column a line."""
        lines, texts, sizes = self._layout.lines, self._texts, self.sizes
        linked = _floats([line.link_characters for line in lines]) / _floats(map(len, texts))
        links = _floats([line.links for line in lines])
        images = _floats([line.images for line in lines])
        ends_sentence = _floats([text[-1] in _SENTENCE_ENDS for text in texts])
        is_cut = _floats([text.endswith(_CUT_SHORT) for text in texts])
        repeated = _floats(map(Counter(texts).__getitem__, texts)) - 1
        priced = _floats([len(t) < _PROSE_BYTES and _CURRENCY.search(t) is not None for t in texts])
        wording = _wording(texts, word_weights)
        prose = sizes * (1 - linked) * (sizes > _PROSE_BYTES)
        traits = self._lineage_traits(name_weights)
        own, path, worst, in_article, depth, kinds = traits[:, self._lineage[self._box]]
        main = self._layout.main_lines
        in_main = np.zeros(len(lines))
        in_main[main.start : main.stop] = self._layout.main.tag != "body"
        hint = np.tanh((path + wording) / 2)
        is_title = (kinds == _KINDS["<h1>"]).astype(float)
        after_title = np.cumsum(is_title) > 0
        is_heading = (kinds == _KINDS["<h2>"]) + is_title > 0
        heading = np.maximum.accumulate(np.arange(len(lines)) * is_heading)
        line_counts, weights = self._to - self._from + 1, prose + 1
        page = [np.log(sizes.sum()) / 4, prose.sum() / sizes.sum(), after_title[-1], in_main.max()]
        page += [np.log1p(priced.sum()), linked.mean(), np.log1p(images.sum()), is_heading.mean()]
        return np.vstack(
            [
                np.log(sizes),
                [priced, wording[heading], linked[heading], is_title[heading]],
                np.log1p(np.cumsum(is_heading * after_title)),
                np.log1p(np.cumsum(sizes * after_title) / 1000),
                np.log(self._template_sums(np.ones(len(lines)))),
                self._template_sums(sizes) / sizes.sum(),
                self._template_sums(linked * sizes) / self._template_sums(sizes),
                self._span_sums(is_title, _ANCESTORS) > 0,
                np.log1p(self._span_sums(priced, _ANCESTORS)),
                linked,
                ends_sentence,
                is_cut,
                np.log1p([repeated, links, images]),
                repeated > 0,
                [wording, hint, after_title],
                [own, path, worst, in_main, in_article],
                np.abs(depth - (depth * weights).sum() / weights.sum()) ** 0.5,
                np.clip(path - (path * weights).sum() / weights.sum(), -4, 4),
                _KIND_COLUMNS[kinds.astype(int)].T,
                np.repeat(np.array(page)[:, None], len(lines), axis=1),
                traits[0][self._lineage[self._ancestors]],
                np.log(line_counts[:_ANCESTORS]),
                np.log(self._span_sizes / line_counts),
                self._span_sums(prose) / (prose.sum() + 1),
                self._span_means(linked),
                self._span_means(hint),
                np.log1p(self._span_sums(images, _ANCESTORS) / line_counts[:_ANCESTORS]),
            ]
        )

    def of_chances(self, chances: Floats) -> Floats:
        """How a first scoring judged each line and its surroundings."""
        expected = chances * self.sizes
        shares = self._span_sums(expected) / (expected.sum() + 1)
        overall = np.full_like(chances, expected.sum() / self.sizes.sum())
        alike = self._template_sums(expected) / self._template_sums(self.sizes)
        return np.vstack([chances, overall, alike, self._span_means(chances), shares])

    def _template_sums(self, values: Floats) -> Floats:
        sums: Floats = np.bincount(self._template, values).astype(float)[self._template]
        return sums

    def _span_sums(self, values: Floats, spans: int | None = None) -> Floats:
        totals = np.zeros(len(values) + 1)
        values.cumsum(out=totals[1:])
        sums: Floats = totals.take(self._to[:spans]) - totals.take(self._from[:spans])
        return sums

    def _span_means(self, values: Floats) -> Floats:
        return self._span_sums(values * self.sizes) / self._span_sizes

    def _lineage_traits(self, weights: Mapping[str, float]) -> Floats:
        rows = [(0.0, 0.0, 0.0, False, 0, 0)]
        for parent, words in self._lineages:
            own = sum(map(weights.get, words, repeat(0))) / len(words) ** 0.5
            _, path, worst, in_article, depth, kind = rows[parent]
            rows.append(
                (
                    own,
                    path + own,
                    min(worst, own),
                    in_article or words[0] == "<article>",
                    depth + 1,
                    _KINDS.get(words[0], kind),
                )
            )
        return _floats(chain.from_iterable(rows)).reshape(len(rows), -1).T


def _wording(texts: list[str], weights: Mapping[str, float]) -> Floats:
    """The summed weights of each text's opening words."""
    zeros = repeat(0)
    return _floats([sum(map(weights.get, opening_words(text), zeros)) for text in texts])


def _floats(values: Iterable[float]) -> Floats:
    return np.fromiter(values, float)
