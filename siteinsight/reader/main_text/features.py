"""What the scorer sees of each line: its shape, its place, and the boxes and lines around it."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from siteinsight.reader.main_text.layout import Layout

Floats = NDArray[np.float64]

_KINDS = {
    tag: kind
    for kind, tags in enumerate(("p", "h1", "h2 h3 h4 h5 h6", "li dd dt", "tr", "pre"), start=1)
    for tag in tags.split()
}
_KIND_COLUMNS = np.eye(max(_KINDS.values()) + 1)[:, 1:]
_SENTENCE_ENDS = tuple('.!?:\u201d"\u3002\uff01\uff1f\u0964\u061f')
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
        # In UTF-8 a Chinese or Japanese sentence is about as long as its English translation.
        self.sizes = np.array([len(line.text.encode()) for line in lines], dtype=float)
        self._box = np.array([line.box for line in lines])
        starts = np.array([box.start for box in boxes])
        ends = np.array([box.end for box in boxes])

        # Spans of lines around each line: ever larger boxes, then windows before and after.
        larger = [0] * len(boxes)
        for index, box in enumerate(boxes):
            parent = boxes[box.parent]
            is_wrapped = parent.end - parent.start == box.end - box.start
            larger[index] = larger[box.parent] if is_wrapped else box.parent
        step = np.array(larger)
        levels = [np.where((ends - starts)[self._box] > 1, self._box, step[self._box])]
        while len(levels) < _ANCESTORS:
            levels.append(step[levels[-1]])
        self._ancestors = np.array(levels)
        here, count = np.arange(len(lines)), len(lines)
        near = _WINDOWS[:, None] + 0 * here
        before, after = np.maximum(here - near, 0), np.minimum(here + 1 + near, count)
        at = here + 0 * near
        self._from = np.vstack([starts[self._ancestors], before, at + 1, 0 * here, here + 1])
        self._to = np.vstack([ends[self._ancestors], at, after, here, 0 * here + count])
        self._span_sizes = self._span_sums(self.sizes) + 1

        # Lines of one template, such as the titles of all cards, tend to share a fate.
        numbers: dict[tuple[int, tuple[str, ...]], int] = {}
        templates = [0]
        for box in boxes[1:]:
            key = (templates[box.parent], box.words[:_TEMPLATE_WORDS])
            templates.append(numbers.setdefault(key, len(numbers) + 1))
        self._template = np.array(templates)[self._box]

    def of_page(
        self, name_weights: Mapping[str, float], word_weights: Mapping[str, float]
    ) -> Floats:
        """One row a feature, one column a line."""
        lines, sizes = self._layout.lines, self.sizes
        texts = [line.text for line in lines]
        repeats = Counter(texts)
        linked, ends_sentence, is_cut, repeated, links, images, priced, wording = np.array(
            [
                (
                    line.link_characters / len(text),
                    text.endswith(_SENTENCE_ENDS),
                    text.endswith(_CUT_SHORT),
                    repeats[text] - 1,
                    line.links,
                    line.images,
                    len(text) < _PROSE_BYTES and _CURRENCY.search(text) is not None,
                    sum([word_weights.get(word, 0) for word in opening_words(text)]),
                )
                for line, text in zip(lines, texts, strict=True)
            ],
            dtype=float,
        ).T
        prose = sizes * (1 - linked) * (sizes > _PROSE_BYTES)
        own, path, worst, in_article, depth, kinds = self._box_traits(name_weights)
        box = self._box
        main = self._layout.main_lines
        in_main = np.zeros(len(lines))
        in_main[main.start : main.stop] = self._layout.main.tag != "body"
        hint = np.tanh((path[box] + wording) / 2)
        is_title = (kinds[box] == _KINDS["h1"]).astype(float)
        after_title = np.cumsum(is_title) > 0
        is_heading = (kinds[box] == _KINDS["h2"]) + is_title > 0
        heading = np.maximum.accumulate(np.arange(len(lines)) * is_heading)
        line_counts = self._to - self._from + 1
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
                self._span_sums(is_title)[:_ANCESTORS] > 0,
                np.log1p(self._span_sums(priced)[:_ANCESTORS]),
                linked,
                ends_sentence,
                is_cut,
                np.log1p([repeated, links, images]),
                repeated > 0,
                [wording, hint, after_title],
                [own[box], path[box], worst[box], in_main, in_article[box]],
                np.abs(depth[box] - np.average(depth[box], weights=prose + 1)) ** 0.5,
                np.clip(path[box] - np.average(path[box], weights=prose + 1), -4, 4),
                _KIND_COLUMNS[kinds[box].astype(int)].T,
                np.repeat(np.array(page)[:, None], len(lines), axis=1),
                own[self._ancestors],
                np.log(line_counts[:_ANCESTORS]),
                np.log(self._span_sizes / line_counts),
                self._span_sums(prose) / (prose.sum() + 1),
                self._span_means(linked),
                self._span_means(hint),
                np.log1p(self._span_sums(images) / line_counts)[:_ANCESTORS],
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

    def _span_sums(self, values: Floats) -> Floats:
        totals = np.concatenate([[0], np.cumsum(values)])
        sums: Floats = totals[self._to] - totals[self._from]
        return sums

    def _span_means(self, values: Floats) -> Floats:
        return self._span_sums(values * self.sizes) / self._span_sizes

    def _box_traits(self, weights: Mapping[str, float]) -> Floats:
        rows = [(0.0, 0.0, 0.0, False, 0, 0)]
        boxes = self._layout.boxes[1:]
        weight_of = {
            words: sum([weights.get(word, 0) for word in words]) / len(words) ** 0.5
            for words in {box.words for box in boxes}
        }
        for box in boxes:
            own = weight_of[box.words]
            _, path, worst, in_article, depth, kind = rows[box.parent]
            rows.append(
                (
                    own,
                    path + own,
                    min(worst, own),
                    in_article or box.tag == "article",
                    depth + 1,
                    _KINDS.get(box.tag, kind),
                )
            )
        return np.array(rows, dtype=float).T
